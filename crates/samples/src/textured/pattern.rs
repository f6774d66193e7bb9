use std::f64::consts::TAU;

use shapeprint_mesh::{Point, Rgb};

use super::canvas::CENTRES;

const BROWN: Rgb = [84, 52, 30];
const OCHRE: Rgb = [214, 156, 62];
const BLUE: Rgb = [40, 78, 160];
const CREAM: Rgb = [222, 216, 196];
const RED: Rgb = [186, 44, 42];
const GREEN: Rgb = [48, 132, 72];

/// A way to paint a [`Canvas`](super::Canvas). Lengths are for a shape of area 1.
///
/// The patterns come in three families. Within one they cover the same shares of the area with the
/// same colours, so a colour histogram cannot tell them apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pattern {
    /// Half brown and half ochre, across the long axis with a period of 0.14.
    Stripes,
    /// The same with a period of 0.45.
    Bands,
    /// Half brown and half ochre, in cubes 0.14 wide.
    Checks,
    /// A third blue on cream, in 60 spots.
    Spots,
    /// A third blue on cream, along the borders of 24 cells.
    Net,
    /// A third blue on cream, around 6 extremities.
    Tips,
    /// Thirds of red, cream and green along the long axis.
    Flag,
    /// Thirds of cream, red and green along the long axis.
    Ensign,
}

impl Pattern {
    /// Every pattern.
    pub const ALL: [Self; 8] = [
        Self::Stripes,
        Self::Bands,
        Self::Checks,
        Self::Spots,
        Self::Net,
        Self::Tips,
        Self::Flag,
        Self::Ensign,
    ];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stripes => "stripes",
            Self::Bands => "bands",
            Self::Checks => "checks",
            Self::Spots => "spots",
            Self::Net => "net",
            Self::Tips => "tips",
            Self::Flag => "flag",
            Self::Ensign => "ensign",
        }
    }

    /// The colours of equal shares of the area, from where [`Self::level`] is lowest.
    fn palette(self) -> &'static [Rgb] {
        match self {
            Self::Stripes | Self::Bands | Self::Checks => &[BROWN, OCHRE],
            Self::Spots | Self::Net | Self::Tips => &[BLUE, CREAM, CREAM],
            Self::Flag => &[RED, CREAM, GREEN],
            Self::Ensign => &[CREAM, RED, GREEN],
        }
    }

    fn level(self, rest: &Point, centres: &[Point]) -> f64 {
        // The phase keeps a plane of symmetry from being a border.
        let wave = |along: f64, period: f64| (TAU * along / period + 1.0).sin();
        let two_nearest = |count: usize| {
            let distances = centres.iter().take(count).map(|centre| (centre - rest).norm());
            distances
                .fold([f64::MAX; 2], |[first, second], d| [first.min(d), d.clamp(first, second)])
        };
        match self {
            Self::Stripes => wave(rest.x, 0.14),
            Self::Bands => wave(rest.x, 0.45),
            Self::Checks => rest.iter().map(|&along| wave(along, 0.28)).product(),
            Self::Spots => two_nearest(CENTRES)[0],
            Self::Net => {
                let [first, second] = two_nearest(24);
                second - first
            }
            Self::Tips => two_nearest(6)[0],
            Self::Flag | Self::Ensign => rest.x,
        }
    }

    pub(super) fn colours(self, rest: &[Point], centres: &[Point], areas: &[f64]) -> Vec<Rgb> {
        let mut rising: Vec<_> = rest.iter().map(|at| self.level(at, centres)).zip(0..).collect();
        rising.sort_by(|a, b| a.0.total_cmp(&b.0));
        let palette = self.palette();
        let share = areas.iter().sum::<f64>() / palette.len() as f64;
        let (mut colours, mut covered) = (vec![palette[0]; rest.len()], 0.0);
        for (_, vertex) in rising {
            colours[vertex] = palette[((covered / share) as usize).min(palette.len() - 1)];
            covered += areas[vertex];
        }
        colours
    }
}
