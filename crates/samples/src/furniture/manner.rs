//! Styles, and the traits that one piece draws from them.

use rand::{Rng, seq::IndexedRandom};

/// How often a trait comes from a style picked at random, so that no single trait tells the style.
const BORROWED: f64 = 0.15;

/// A family of leg shapes, thicknesses, outlines and infills, shared by all kinds of furniture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FurnitureStyle {
    /// Canes with nodes, and lattices.
    Bamboo,
    /// Bowed legs, scalloped outlines and vase-shaped splats.
    Baroque,
    /// Turned legs, spindles and finials.
    Colonial,
    /// Thin tubes, thin sheets and cross braces.
    Industrial,
    /// Thick square posts, slats and stretchers.
    Mission,
    /// Tapered, splayed legs and rounded panels.
    Nordic,
}

impl FurnitureStyle {
    /// Every style, in alphabetical order.
    pub const ALL: &[Self] = &[
        Self::Bamboo,
        Self::Baroque,
        Self::Colonial,
        Self::Industrial,
        Self::Mission,
        Self::Nordic,
    ];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bamboo => "bamboo",
            Self::Baroque => "baroque",
            Self::Colonial => "colonial",
            Self::Industrial => "industrial",
            Self::Mission => "mission",
            Self::Nordic => "nordic",
        }
    }
}

/// The traits of one piece. Lengths are in metres.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    /// Whose posts, outlines and infills it has.
    pub posts: FurnitureStyle,
    pub outline: FurnitureStyle,
    pub infill: FurnitureStyle,
    /// Half the thickness of a chair's leg.
    pub radius: f64,
    /// The thickness of a seat.
    pub thickness: f64,
    /// How far a leg's foot stands out, for its height.
    pub splay: f64,
    /// The depth of turnings, bows and scallops; about 1.
    pub relief: f64,
    /// The number of beads or nodes on a post.
    pub beads: usize,
    pub has_stretchers: bool,
    pub has_finials: bool,
}

impl Manner {
    pub fn random(style: FurnitureStyle, rng: &mut impl Rng) -> Self {
        let [posts, outline, infill, weight, stance, trim] = std::array::from_fn(|_| {
            let other = *FurnitureStyle::ALL.choose(rng).expect("there are styles");
            if rng.random_bool(BORROWED) { other } else { style }
        });
        // One column for each style, in the order of `ALL`.
        let radius = [0.017, 0.025, 0.023, 0.011, 0.027, 0.019][weight as usize];
        let thickness = [0.030, 0.055, 0.038, 0.018, 0.050, 0.028][weight as usize];
        let splay = [0.02, 0.03, 0.07, 0.05, 0.0, 0.16][stance as usize];
        let stretchers = [0.8, 0.1, 0.7, 0.5, 0.9, 0.1][stance as usize];
        let finials = [0.1, 0.6, 0.9, 0.0, 0.05, 0.0][trim as usize];
        Self {
            posts,
            outline,
            infill,
            radius: radius * rng.random_range(0.8..1.25),
            thickness: thickness * rng.random_range(0.75..1.3),
            splay: splay * rng.random_range(0.5..1.4),
            relief: rng.random_range(0.7..1.3),
            beads: rng.random_range(2..=3),
            has_stretchers: rng.random_bool(stretchers),
            has_finials: rng.random_bool(finials),
        }
    }

    /// How many sides a post has.
    pub fn sides(&self) -> usize {
        if self.posts == FurnitureStyle::Mission { 4 } else { 7 }
    }

    /// Stations from a post's root to its tip: how far along, how thick and how far bowed out, the
    /// last two in radii.
    pub fn profile(&self) -> Vec<[f64; 3]> {
        let (relief, beads) = (self.relief, self.beads as f64);
        let repeated = |motif: &[(f64, f64)]| {
            let motifs = (0..self.beads).flat_map(|bead| {
                motif
                    .iter()
                    .map(move |(at, swell)| [(bead as f64 + at) / beads, 1.0 + swell * relief, 0.0])
            });
            [[0.0, 1.0, 0.0]].into_iter().chain(motifs).chain([[1.0, 0.9, 0.0]]).collect()
        };
        match self.posts {
            FurnitureStyle::Bamboo => repeated(&[(0.42, -0.05), (0.5, 0.3), (0.58, -0.05)]),
            FurnitureStyle::Colonial => repeated(&[(0.1, -0.45), (0.35, 0.35), (0.65, 0.15)]),
            FurnitureStyle::Baroque => {
                [[0.0, 1.1, 0.0], [0.15, 1.4, 1.2], [0.35, 1.0, 0.8], [0.6, 0.65, -0.5]]
                    .into_iter()
                    .chain([[0.82, 0.5, -0.4], [0.94, 0.95, 0.7], [1.0, 0.6, 0.9]])
                    .map(|[at, thickness, bow]| [at, thickness, bow * relief])
                    .collect()
            }
            FurnitureStyle::Nordic => vec![[0.0, 1.2, 0.0], [1.0, 1.0 - 0.4 * relief, 0.0]],
            FurnitureStyle::Industrial | FurnitureStyle::Mission => {
                vec![[0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]
            }
        }
    }

    /// The corners of a slab, anticlockwise, about the square from -1 to 1.
    pub fn corners(&self) -> Vec<[f64; 2]> {
        let cut = 1.0 - 0.12 * self.relief;
        let quarter = match self.outline {
            FurnitureStyle::Mission | FurnitureStyle::Industrial => vec![[1.0, 1.0]],
            FurnitureStyle::Bamboo | FurnitureStyle::Colonial => vec![[1.0, cut], [cut, 1.0]],
            FurnitureStyle::Nordic => vec![[1.0, 0.5], [0.96, 0.8], [0.8, 0.96], [0.5, 1.0]],
            FurnitureStyle::Baroque => {
                vec![[1.06, 0.0], [cut, 0.5], [1.0, 0.85], [0.85, 1.0], [0.5, cut]]
            }
        };
        let turned = |turns: usize| {
            quarter.iter().map(move |&corner| (0..turns).fold(corner, |[x, y], _| [-y, x]))
        };
        (0..4).flat_map(turned).collect()
    }

    /// A slab's edge from bottom to top: the height from -1 to 1, and the inset in thicknesses.
    pub fn edge(&self) -> &'static [[f64; 2]] {
        match self.outline {
            FurnitureStyle::Mission | FurnitureStyle::Industrial => &[[-1.0, 0.0], [1.0, 0.0]],
            FurnitureStyle::Nordic => &[[-1.0, 0.9], [1.0, 0.0]],
            FurnitureStyle::Bamboo => &[[-1.0, 0.3], [0.0, 0.0], [1.0, 0.3]],
            FurnitureStyle::Colonial => &[[-1.0, 0.0], [0.0, 0.0], [0.1, 0.4], [1.0, 0.5]],
            FurnitureStyle::Baroque => &[[-1.0, 0.4], [-0.2, 0.0], [1.0, 0.7]],
        }
    }
}
