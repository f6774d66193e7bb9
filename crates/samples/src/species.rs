//! Body plans. Creatures stand along +y and face +z; angles are in degrees.

/// A kind of creature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Species {
    /// Three body segments, six legs and two feelers.
    Ant,
    /// Four short legs, a long tail and pointed ears.
    Cat,
    /// Two strong legs, two small arms, a large head and a heavy tail.
    Dinosaur,
    /// Four long legs and a long neck.
    Giraffe,
    /// Two arms, two legs and a round head.
    Human,
    /// A round mantle and eight arms.
    Octopus,
    /// One long body.
    Snake,
    /// Five thick arms.
    Starfish,
}

impl Species {
    /// Every species, in alphabetical order.
    pub const ALL: &[Self] = &[
        Self::Ant,
        Self::Cat,
        Self::Dinosaur,
        Self::Giraffe,
        Self::Human,
        Self::Octopus,
        Self::Snake,
        Self::Starfish,
    ];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        self.description().0
    }

    pub(crate) fn plan(self) -> &'static [ChainPlan] {
        self.description().1
    }

    fn description(self) -> (&'static str, &'static [ChainPlan]) {
        match self {
            Self::Ant => ("ant", ANT),
            Self::Cat => ("cat", CAT),
            Self::Dinosaur => ("dinosaur", DINOSAUR),
            Self::Giraffe => ("giraffe", GIRAFFE),
            Self::Human => ("human", HUMAN),
            Self::Octopus => ("octopus", OCTOPUS),
            Self::Snake => ("snake", SNAKE),
            Self::Starfish => ("starfish", STARFISH),
        }
    }
}

/// Bones end to end, growing from the nearest bone of an earlier chain.
pub(crate) struct ChainPlan(pub Part, pub Copies, pub &'static [Node]);

/// A position, the radius there, and how the bone that starts there can turn.
pub(crate) type Node = ([f64; 3], f64, Joint);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Part {
    Trunk,
    Limb,
    Head,
}

pub(crate) enum Copies {
    One,
    Mirrored,
    AroundY(u32),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Joint {
    Fixed,
    /// Swings any way, up to the angle.
    Ball(f64),
    /// Turns towards the direction, by an angle between the two.
    Hinge([f64; 3], f64, f64),
    /// Bends up to the angle, in a wave that runs along the chain.
    Curl(f64),
}

use Copies::{AroundY, Mirrored, One};
use Joint::{Ball, Curl, Fixed, Hinge};
use Part::{Head, Limb, Trunk};

const FORWARD: [f64; 3] = [0.0, 0.0, 1.0];
const BACK: [f64; 3] = [0.0, 0.0, -1.0];
const DOWN: [f64; 3] = [0.0, -1.0, 0.0];

#[rustfmt::skip]
const ANT: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, 0.24], 0.11, Fixed), ([0.0, 0.02, 0.0], 0.125, Fixed), ([0.0, 0.0, -0.22], 0.1, Fixed), ([0.0, 0.01, -0.37], 0.06, Ball(35.0)), ([0.0, 0.04, -0.44], 0.06, Fixed)]),
    ChainPlan(Trunk, One, &[([0.0, 0.07, -0.5], 0.09, Ball(20.0)), ([0.0, 0.08, -0.68], 0.21, Fixed), ([0.0, 0.05, -0.8], 0.2, Fixed), ([0.0, -0.04, -1.02], 0.07, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.03, 0.33], 0.065, Ball(30.0)), ([0.0, 0.07, 0.44], 0.065, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.11, 0.55], 0.155, Fixed), ([0.0, 0.03, 0.7], 0.08, Fixed)]),
    ChainPlan(Head, Mirrored, &[([0.08, 0.22, 0.6], 0.034, Ball(25.0)), ([0.19, 0.43, 0.66], 0.032, Ball(45.0)), ([0.3, 0.47, 0.92], 0.034, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.09, -0.02, 0.25], 0.046, Ball(30.0)), ([0.38, 0.1, 0.42], 0.04, Hinge(DOWN, -35.0, 35.0)), ([0.6, -0.2, 0.6], 0.034, Ball(25.0)), ([0.7, -0.36, 0.72], 0.032, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.1, -0.02, 0.02], 0.046, Ball(30.0)), ([0.45, 0.11, 0.02], 0.04, Hinge(DOWN, -35.0, 35.0)), ([0.73, -0.2, 0.0], 0.034, Ball(25.0)), ([0.89, -0.36, 0.0], 0.032, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.08, -0.02, -0.2], 0.046, Ball(30.0)), ([0.44, 0.12, -0.36], 0.04, Hinge(DOWN, -35.0, 35.0)), ([0.7, -0.2, -0.6], 0.034, Ball(25.0)), ([0.82, -0.36, -0.76], 0.032, Fixed)]),
];

#[rustfmt::skip]
const CAT: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, -0.36], 0.17, Fixed), ([0.0, 0.0, -0.12], 0.165, Curl(16.0)), ([0.0, -0.02, 0.1], 0.185, Curl(16.0)), ([0.0, 0.0, 0.32], 0.18, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.07, 0.42], 0.115, Ball(35.0)), ([0.0, 0.19, 0.55], 0.1, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.26, 0.63], 0.15, Fixed), ([0.0, 0.21, 0.77], 0.06, Fixed)]),
    ChainPlan(Head, Mirrored, &[([0.08, 0.36, 0.61], 0.058, Fixed), ([0.125, 0.48, 0.62], 0.024, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.11, -0.08, 0.33], 0.085, Hinge(FORWARD, -35.0, 60.0)), ([0.135, -0.32, 0.3], 0.055, Hinge(FORWARD, -10.0, 45.0)), ([0.14, -0.55, 0.33], 0.043, Hinge(BACK, 0.0, 55.0)), ([0.14, -0.6, 0.39], 0.05, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.1, -0.05, -0.37], 0.115, Hinge(FORWARD, -50.0, 35.0)), ([0.145, -0.27, -0.3], 0.068, Hinge(BACK, -20.0, 35.0)), ([0.145, -0.43, -0.44], 0.044, Hinge(FORWARD, -15.0, 35.0)), ([0.145, -0.59, -0.42], 0.042, Fixed), ([0.145, -0.6, -0.36], 0.048, Fixed)]),
    ChainPlan(Limb, One, &[([0.0, 0.08, -0.49], 0.052, Ball(45.0)), ([0.0, 0.17, -0.62], 0.044, Curl(38.0)), ([0.0, 0.26, -0.74], 0.043, Curl(38.0)), ([0.0, 0.35, -0.86], 0.042, Curl(38.0)), ([0.0, 0.44, -0.98], 0.04, Curl(38.0)), ([0.0, 0.52, -1.09], 0.036, Fixed)]),
];

#[rustfmt::skip]
const DINOSAUR: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, -0.12], 0.24, Fixed), ([0.0, 0.05, 0.14], 0.27, Ball(18.0)), ([0.0, 0.2, 0.42], 0.2, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.27, 0.51], 0.15, Ball(28.0)), ([0.0, 0.46, 0.62], 0.115, Ball(32.0)), ([0.0, 0.6, 0.74], 0.155, Fixed), ([0.0, 0.6, 1.06], 0.085, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.5, 0.78], 0.08, Fixed), ([0.0, 0.38, 1.0], 0.045, Fixed)]),
    ChainPlan(Limb, One, &[([0.0, 0.01, -0.26], 0.2, Curl(15.0)), ([0.0, 0.0, -0.5], 0.15, Curl(22.0)), ([0.0, 0.0, -0.73], 0.115, Curl(28.0)), ([0.0, 0.0, -0.95], 0.085, Curl(30.0)), ([0.0, 0.0, -1.16], 0.06, Curl(30.0)), ([0.0, 0.0, -1.38], 0.035, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.17, -0.08, -0.08], 0.165, Hinge(FORWARD, -40.0, 35.0)), ([0.25, -0.4, 0.08], 0.095, Hinge(BACK, -20.0, 35.0)), ([0.25, -0.66, -0.1], 0.062, Hinge(FORWARD, -15.0, 30.0)), ([0.25, -0.86, -0.03], 0.062, Fixed), ([0.27, -0.88, 0.16], 0.052, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.16, 0.1, 0.47], 0.055, Ball(30.0)), ([0.27, -0.02, 0.55], 0.042, Ball(40.0)), ([0.28, 0.0, 0.72], 0.038, Fixed)]),
];

#[rustfmt::skip]
const GIRAFFE: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, -0.28], 0.18, Fixed), ([0.0, 0.03, 0.0], 0.205, Ball(10.0)), ([0.0, 0.1, 0.24], 0.21, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.21, 0.33], 0.125, Hinge(FORWARD, -15.0, 45.0)), ([0.0, 0.46, 0.46], 0.085, Curl(22.0)), ([0.0, 0.7, 0.56], 0.068, Curl(22.0)), ([0.0, 0.94, 0.64], 0.06, Ball(25.0)), ([0.0, 1.1, 0.7], 0.085, Fixed), ([0.0, 1.05, 0.94], 0.045, Fixed)]),
    ChainPlan(Head, Mirrored, &[([0.05, 1.15, 0.68], 0.03, Fixed), ([0.115, 1.26, 0.64], 0.028, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.115, -0.02, 0.27], 0.085, Hinge(FORWARD, -25.0, 50.0)), ([0.14, -0.27, 0.27], 0.052, Fixed), ([0.15, -0.55, 0.28], 0.043, Hinge(BACK, 0.0, 70.0)), ([0.155, -0.98, 0.28], 0.036, Fixed), ([0.155, -1.03, 0.3], 0.046, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.1, -0.05, -0.3], 0.11, Hinge(FORWARD, -35.0, 25.0)), ([0.14, -0.3, -0.27], 0.06, Hinge(BACK, -5.0, 25.0)), ([0.15, -0.57, -0.38], 0.043, Hinge(FORWARD, -5.0, 45.0)), ([0.155, -0.98, -0.36], 0.036, Fixed), ([0.155, -1.03, -0.34], 0.046, Fixed)]),
    ChainPlan(Limb, One, &[([0.0, 0.07, -0.43], 0.036, Ball(35.0)), ([0.0, 0.0, -0.6], 0.03, Ball(35.0)), ([0.0, -0.13, -0.73], 0.038, Fixed)]),
];

#[rustfmt::skip]
const HUMAN: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, 0.0], 0.135, Fixed), ([0.0, 0.17, 0.0], 0.125, Ball(25.0)), ([0.0, 0.39, 0.0], 0.145, Fixed)]),
    ChainPlan(Trunk, Mirrored, &[([0.03, 0.33, 0.0], 0.11, Fixed), ([0.14, 0.46, 0.0], 0.075, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.54, -0.01], 0.056, Ball(25.0)), ([0.0, 0.65, 0.0], 0.052, Fixed)]),
    ChainPlan(Head, One, &[([0.0, 0.7, 0.025], 0.08, Fixed), ([0.0, 0.76, 0.01], 0.108, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.2, 0.46, 0.0], 0.062, Ball(65.0)), ([0.49, 0.41, 0.0], 0.046, Hinge(FORWARD, 0.0, 95.0)), ([0.74, 0.37, 0.02], 0.035, Ball(25.0)), ([0.83, 0.355, 0.025], 0.044, Fixed)]),
    ChainPlan(Limb, Mirrored, &[([0.085, -0.08, 0.0], 0.095, Hinge([0.35, 0.0, 1.0], -25.0, 70.0)), ([0.19, -0.5, 0.01], 0.06, Hinge(BACK, 0.0, 90.0)), ([0.22, -0.64, -0.01], 0.06, Fixed), ([0.26, -0.92, -0.01], 0.042, Hinge(DOWN, -10.0, 25.0)), ([0.28, -0.95, 0.13], 0.038, Fixed)]),
];

#[rustfmt::skip]
const OCTOPUS: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, 0.0, 0.0], 0.23, Fixed), ([0.0, 0.18, 0.0], 0.19, Ball(25.0)), ([0.0, 0.46, -0.04], 0.28, Fixed)]),
    ChainPlan(Limb, AroundY(8), &[([0.2, -0.07, 0.0], 0.075, Ball(22.0)), ([0.37, -0.16, 0.0], 0.064, Curl(30.0)), ([0.53, -0.22, 0.0], 0.057, Curl(42.0)), ([0.68, -0.26, 0.0], 0.051, Curl(46.0)), ([0.82, -0.29, 0.0], 0.046, Curl(50.0)), ([0.95, -0.31, 0.0], 0.042, Curl(50.0)), ([1.07, -0.32, 0.0], 0.038, Fixed)]),
];

#[rustfmt::skip]
const SNAKE: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[
        ([0.0, 0.0, 1.2], 0.055, Fixed), ([0.0, 0.0, 1.05], 0.058, Curl(35.0)), ([0.0, 0.0, 0.9], 0.064, Curl(35.0)),
        ([0.0, 0.0, 0.75], 0.069, Curl(35.0)), ([0.0, 0.0, 0.6], 0.073, Curl(35.0)), ([0.0, 0.0, 0.45], 0.076, Curl(35.0)),
        ([0.0, 0.0, 0.3], 0.078, Curl(35.0)), ([0.0, 0.0, 0.15], 0.078, Curl(35.0)), ([0.0, 0.0, 0.0], 0.077, Curl(35.0)),
        ([0.0, 0.0, -0.15], 0.075, Curl(35.0)), ([0.0, 0.0, -0.3], 0.072, Curl(35.0)), ([0.0, 0.0, -0.45], 0.068, Curl(35.0)),
        ([0.0, 0.0, -0.6], 0.063, Curl(35.0)), ([0.0, 0.0, -0.75], 0.057, Curl(35.0)), ([0.0, 0.0, -0.9], 0.05, Curl(35.0)),
        ([0.0, 0.0, -1.05], 0.043, Curl(35.0)), ([0.0, 0.0, -1.2], 0.035, Curl(35.0)), ([0.0, 0.0, -1.36], 0.025, Fixed),
    ]),
    ChainPlan(Head, One, &[([0.0, 0.0, 1.22], 0.055, Ball(25.0)), ([0.0, 0.01, 1.32], 0.092, Fixed), ([0.0, 0.0, 1.47], 0.046, Fixed)]),
];

#[rustfmt::skip]
const STARFISH: &[ChainPlan] = &[
    ChainPlan(Trunk, One, &[([0.0, -0.005, 0.0], 0.17, Fixed), ([0.0, 0.02, 0.0], 0.17, Fixed)]),
    ChainPlan(Limb, AroundY(5), &[([0.13, 0.0, 0.0], 0.15, Fixed), ([0.3, 0.0, 0.0], 0.128, Curl(24.0)), ([0.48, 0.0, 0.0], 0.103, Curl(32.0)), ([0.64, 0.0, 0.0], 0.08, Curl(36.0)), ([0.78, 0.0, 0.0], 0.06, Curl(36.0)), ([0.92, 0.0, 0.0], 0.04, Fixed)]),
];
