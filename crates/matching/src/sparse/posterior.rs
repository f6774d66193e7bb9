//! A distribution over the target samples for one source sample.

use rand::Rng;

use super::evidence::at_least;

const LANES: usize = 16;

/// Unnormalised probabilities, the highest of which is 1.
pub(super) struct Posterior {
    pub odds: Vec<f32>,
    pub total: f32,
    /// In nats.
    pub entropy: f32,
    /// The logarithm by which the odds were divided.
    pub peak: f32,
}

impl Posterior {
    #[inline(always)]
    pub fn new(mut logs: Vec<f32>) -> Self {
        let peak = highest(&logs);
        let mut odds = vec![0.0; logs.len()];
        for (odds, log) in odds.iter_mut().zip(&mut logs) {
            let gap = peak - *log;
            *odds = decay(gap);
            *log = *odds * gap;
        }
        let total = reduce(&odds, 0.0, |a, b| a + b);
        let entropy = total.ln() + reduce(&logs, 0.0, |a, b| a + b) / total;
        Self { odds, total, entropy, peak }
    }

    pub fn draw(&self, random: &mut impl Rng) -> usize {
        let mut left = random.random::<f32>() * self.total;
        let is_drawn = |odds: &f32| {
            left -= odds;
            left < 0.0
        };
        self.odds.iter().position(is_drawn).unwrap_or_else(|| best(&self.odds))
    }
}

/// `exp(-gap)` to a few percent where it matters, in steps that vectorise.
#[inline(always)]
fn decay(gap: f32) -> f32 {
    let root = at_least(1.0 - gap / 64.0, 0.5);
    (0..6).fold(root, |power, _| power * power)
}

#[inline(always)]
fn highest(values: &[f32]) -> f32 {
    reduce(values, f32::NEG_INFINITY, |known, next| at_least(next, known))
}

/// The place of the first highest value.
#[inline(always)]
pub(super) fn best(values: &[f32]) -> usize {
    let highest = highest(values);
    values.iter().position(|&value| value == highest).unwrap_or(0)
}

/// A fold in an order that vectorises, and is the same on every processor.
#[inline(always)]
fn reduce(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, value);
        }
    }
    lanes.iter().chain(rest).fold(start, |joined, &value| join(joined, value))
}
