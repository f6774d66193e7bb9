//! Rounding a vector to one byte an entry.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

use super::codes::Terms;
use crate::Metric;

/// Sums over more columns could overflow. Leaving the rest out only weakens the bound.
pub(super) const MOST_COLUMNS: usize = 1 << 16;
/// Rows that the Euclidean origin is the mean of. Any origin gives a valid bound.
const ORIGIN_SAMPLE: usize = 1024;
/// The smallest slack and step: their squares must not vanish.
const TINY: f32 = 1e-18;
/// Adding this leaves the nearest integer in the lowest bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
/// Entries in the widest register.
const WIDEST: usize = 16;

/// A rounded vector, padded to whole registers.
pub(super) struct Steps {
    wide: Vec<u32>,
    /// Four bytes in each.
    pub groups: Vec<u32>,
}

/// The points that bytes can stand for.
pub(super) struct Grid {
    pub metric: Metric,
    origin: Vec<f32>,
    /// The Manhattan step, which all vectors share.
    step: f32,
}

impl Grid {
    #[inline(always)]
    pub fn new(entries: &[f32], columns: usize, metric: Metric) -> Self {
        let (rows, kept) = (entries.chunks(columns), columns.min(MOST_COLUMNS));
        if metric == Metric::Euclidean {
            let stride = rows.len().div_ceil(ORIGIN_SAMPLE).max(1);
            let sample = rows.step_by(stride);
            let (share, mut origin) = (1.0 / sample.len() as f32, vec![0.0; kept]);
            for row in sample {
                origin.iter_mut().zip(row).for_each(|(mean, entry)| *mean += share * entry);
            }
            return Self { metric, origin, step: 0.0 };
        }
        let mut origin = entries.get(..kept).map_or(vec![0.0; kept], Vec::from);
        let mut highest = origin.clone();
        for row in rows {
            for ((low, high), &entry) in origin.iter_mut().zip(&mut highest).zip(row) {
                *low = if entry < *low { entry } else { *low };
                *high = if entry > *high { entry } else { *high };
            }
        }
        let ranges = origin.iter().zip(highest).map(|(low, high)| (high - low) / 255.0);
        Self { metric, step: ranges.fold(TINY, f32::max), origin }
    }

    /// The columns that get a byte.
    pub fn columns(&self) -> usize {
        self.origin.len()
    }

    pub fn empty_steps(&self) -> Steps {
        let length = self.columns().next_multiple_of(WIDEST);
        Steps { wide: vec![0; length], groups: vec![0; length / size_of::<u32>()] }
    }

    /// Writes a vector's steps from the origin, plus `shift`, to `rounded`. Euclidean
    /// bytes stand for `-levels..=levels` steps of the vector's own.
    #[inline(always)]
    pub fn round<S: Simd>(
        &self,
        simd: S,
        vector: &[f32],
        [levels, shift]: [u8; 2],
        rounded: &mut Steps,
    ) -> Terms<f32> {
        let (entries, last_entries) = S::as_simd_f32s(&vector[..self.columns()]);
        let (origins, last_origins) = S::as_simd_f32s(&self.origin);
        let last = simd
            .sub_f32s(simd.partial_load_f32s(last_entries), simd.partial_load_f32s(last_origins));
        let is_euclidean = self.metric == Metric::Euclidean;
        let (step, low, high) = if is_euclidean {
            let (mut largest, levels) = (simd.abs_f32s(last), f32::from(levels));
            for (&entry, &origin) in entries.iter().zip(origins) {
                largest = simd.max_f32s(largest, simd.abs_f32s(simd.sub_f32s(entry, origin)));
            }
            ((simd.reduce_max_f32s(largest) / levels).max(TINY), -levels, levels)
        } else {
            (self.step, 0.0, 255.0)
        };

        let [scale, low, high, rounder] = [step.recip(), low, high, ROUNDER];
        let (mut sizes, mut errors) = (simd.splat_u32s(0), simd.splat_f32s(0.0));
        let registers = entries.len() + usize::from(!last_entries.is_empty());
        let outputs = S::as_mut_simd_u32s(&mut rounded.wide).0;
        for (number, output) in outputs[..registers].iter_mut().enumerate() {
            let offset = match entries.get(number) {
                Some(&entry) => simd.sub_f32s(entry, origins[number]),
                None => last,
            };
            let exact = simd.mul_f32s(offset, simd.splat_f32s(scale));
            let clamped =
                simd.min_f32s(simd.max_f32s(exact, simd.splat_f32s(low)), simd.splat_f32s(high));
            let raised = simd.add_f32s(clamped, simd.splat_f32s(rounder));
            let error = simd.sub_f32s(exact, simd.sub_f32s(raised, simd.splat_f32s(rounder)));
            let bits = simd.transmute_u32s_f32s(raised);
            let steps = simd.sub_u32s(bits, simd.splat_u32s(rounder.to_bits()));
            if is_euclidean {
                sizes = simd.add_u32s(sizes, simd.mul_u32s(steps, steps));
                errors = simd.mul_add_e_f32s(error, error, errors);
            } else {
                sizes = simd.add_u32s(sizes, steps);
                errors = simd.add_f32s(errors, simd.abs_f32s(error));
            }
            *output = simd.add_u32s(steps, simd.splat_u32s(shift.into()));
        }
        // Only in a loop of its own is this vectorised.
        for (byte, &wide) in cast_slice_mut(&mut rounded.groups).iter_mut().zip(&rounded.wide) {
            *byte = wide as u8;
        }

        let size = cast_slice::<_, u32>(&[sizes]).iter().sum::<u32>() as f32;
        let error = simd.reduce_sum_f32s(errors);
        // Each room covers the worst rounding of the bound and of the distance itself.
        let (size, error, room) = match is_euclidean {
            true => (size * step * step, error.sqrt(), 1.5e-3 * size.sqrt()),
            false => (size * step, error, 5e-4 * size),
        };
        Terms { size, step, slack: (1.005 * error + room) * step + TINY }
    }
}
