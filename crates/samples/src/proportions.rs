use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{Error, error::check_range, species::Part};

/// An individual's build, as factors on the usual build of its species. Each is from 0.7 to 1.4,
/// and 1 by default.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Proportions {
    /// The length of the trunk.
    pub trunk_length: f64,
    /// The thickness of the trunk.
    pub trunk_girth: f64,
    /// The length of arms, legs and tail.
    pub limb_length: f64,
    /// The thickness of arms, legs and tail.
    pub limb_girth: f64,
    /// The size of the neck and head, and of what grows on them.
    pub head_size: f64,
}

impl Default for Proportions {
    fn default() -> Self {
        Self::from_fn(|| 1.0)
    }
}

impl Proportions {
    /// Draws each factor evenly from 1 ± `spread`. A spread of up to 0.3 is always valid.
    pub fn random(spread: f64, seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        Self::from_fn(|| 1.0 + spread * rng.random_range(-1.0..1.0))
    }

    fn from_fn(mut factor: impl FnMut() -> f64) -> Self {
        Self {
            trunk_length: factor(),
            trunk_girth: factor(),
            limb_length: factor(),
            limb_girth: factor(),
            head_size: factor(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        [
            ("trunk_length", self.trunk_length),
            ("trunk_girth", self.trunk_girth),
            ("limb_length", self.limb_length),
            ("limb_girth", self.limb_girth),
            ("head_size", self.head_size),
        ]
        .into_iter()
        .try_for_each(|(option, factor)| check_range(option, factor, 0.7..=1.4))
    }

    pub(crate) fn length_and_girth(&self, part: Part) -> (f64, f64) {
        match part {
            Part::Trunk => (self.trunk_length, self.trunk_girth),
            Part::Limb => (self.limb_length, self.limb_girth),
            Part::Head => (self.head_size, self.head_size),
        }
    }
}
