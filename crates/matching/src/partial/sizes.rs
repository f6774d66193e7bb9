//! The scales at which a part is sought. A scale is the root of its share of the whole's area.

use std::ops::RangeInclusive;

use crate::Error;

/// The ratio of neighbouring scales: each rung has 71% of the area of the last.
pub const STEP: f32 = 1.189_207;
const RUNGS: usize = 8;
/// A stretched or noisy part can measure more than the whole.
const SHARES: RangeInclusive<f64> = 0.001..=1.25;

/// A ladder of scales, from the largest down.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    largest: f32,
    count: usize,
}

impl Sizes {
    pub fn new(share: Option<f64>) -> Result<Self, Error> {
        match share {
            None => Ok(Self { largest: 1.0, count: RUNGS }),
            Some(share) if SHARES.contains(&share) => {
                Ok(Self { largest: share.sqrt() as f32, count: 1 })
            }
            Some(share) if share > *SHARES.end() => Err(Error::PartLarger),
            Some(value) => {
                let (name, expected) = ("the part's area over the whole's", "from 0.001 to 1.25");
                Err(Error::BadOption { name, value, expected })
            }
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn scale(&self, rung: usize) -> f32 {
        self.largest / STEP.powi(rung as i32)
    }

    pub fn nearest(&self, scale: f32) -> usize {
        ((self.largest / scale).log(STEP).round() as usize).min(self.count - 1)
    }

    /// Keeps a scale within half a step of the ladder.
    pub fn clamp(&self, scale: f32) -> f32 {
        scale.clamp(self.scale(self.count - 1) / STEP.sqrt(), self.largest * STEP.sqrt())
    }
}
