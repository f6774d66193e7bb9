//! Smooth forms with bumps, to be the ancestors of specimens.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Mesh, Point, Vector, primitives};

use crate::Error;

/// What an ancestor looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Organ {
    /// The open crown of a molar, with four or five cusps round a basin.
    Crown,
    /// The open end of a long bone, with two condyles and a few processes.
    BoneEnd,
    /// A closed long bone, with knobs at both ends.
    LongBone,
    /// A closed, roundish bone of the wrist.
    Carpal,
}

/// A Gaussian swelling of the unit sphere.
struct Bump {
    centre: Vector,
    height: f64,
    width: f64,
}

impl Organ {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Crown, Self::BoneEnd, Self::LongBone, Self::Carpal];

    /// A form without symmetry, of about 10,000 vertices. Each seed gives another.
    pub fn ancestor(self, seed: u64) -> Result<Mesh, Error> {
        let bumps = self.bumps(&mut Pcg64::seed_from_u64(seed));
        // The half axes, and the angle from the top at which the surface ends.
        let (axes, rim) = match self {
            Self::Crown => ([1.15, 1.0, 0.6], Some(1.7)),
            Self::BoneEnd => ([1.0, 0.8, 1.2], Some(2.2)),
            Self::LongBone => ([0.5, 0.42, 2.0], None),
            Self::Carpal => ([1.1, 1.0, 0.85], None),
        };
        let swollen = |direction: &Point| {
            let rise = |bump: &Bump| {
                let gap = (direction.coords - bump.centre).norm() / bump.width;
                bump.height * (-0.5 * gap * gap).exp()
            };
            let radius = 1.0 + bumps.iter().map(rise).sum::<f64>();
            Point::from(direction.coords.component_mul(&Vector::from(axes)) * radius)
        };
        let directions = rim.map_or_else(|| Ok(primitives::sphere(5)), cap)?;
        Ok(directions.map_positions(swollen)?)
    }

    fn bumps(self, random: &mut Pcg64) -> Vec<Bump> {
        let cusps = random.random_range(4..=5);
        // Each ring has a count, an angle from the top, a height and a width.
        let rings: &[(u32, f64, f64, f64)] = match self {
            Self::Crown => &[(cusps, 0.7, 0.45, 0.2), (1, 0.1, -0.15, 0.3), (1, 1.3, 0.12, 0.2)],
            Self::BoneEnd => &[(2, 0.7, 0.3, 0.35), (3, 1.5, 0.2, 0.22)],
            Self::LongBone => &[(2, 0.55, 0.45, 0.25), (3, 2.6, 0.35, 0.22), (1, 1.4, 0.25, 0.3)],
            Self::Carpal => &[(3, 0.9, 0.25, 0.35), (3, 2.1, -0.2, 0.4), (2, 1.6, 0.2, 0.2)],
        };
        let mut bumps = Vec::new();
        for &(count, tilt, height, width) in rings {
            let start = random.random_range(0.0..TAU);
            for place in 0..count {
                let mut about = |spread: f64| 1.0 + spread * random.random_range(-1.0..1.0);
                let turn = start + TAU * (f64::from(place) + about(0.2)) / f64::from(count);
                let centre = direction(tilt + about(0.15) - 1.0, turn);
                bumps.push(Bump { centre, height: height * about(0.5), width: width * about(0.2) });
            }
        }
        bumps
    }
}

fn direction(tilt: f64, turn: f64) -> Vector {
    Vector::new(tilt.sin() * turn.cos(), tilt.sin() * turn.sin(), tilt.cos())
}

/// The unit sphere from its top down to the angle `rim`.
fn cap(rim: f64) -> Result<Mesh, shapeprint_mesh::Error> {
    primitives::square(100).map_positions(|point| {
        let [x, y] = [point.x, point.y].map(|along| 2.0 * along - 1.0);
        direction(rim * x.abs().max(y.abs()), y.atan2(x)).into()
    })
}
