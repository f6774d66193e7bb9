//! Rounding vectors to one byte an entry.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;
use shapeprint_base::prefetch;

use super::codes::{BLOCK, Terms};
use crate::Metric;

/// Sums over more columns could overflow. Leaving the rest out only weakens the bound.
pub(super) const MOST_COLUMNS: usize = 1 << 16;
/// Rows that the grid is fitted to. Any grid gives a valid bound.
const SAMPLE: usize = 1024;
/// The smallest slack and step: their squares must not vanish.
const TINY: f32 = 1e-18;
/// Adding this leaves the nearest integer in the lowest bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
/// Entries in the widest register.
const WIDEST: usize = 16;

/// Rounded vectors, each padded to whole registers.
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
        let stride = rows.len().div_ceil(SAMPLE).max(1);
        let sample = rows.step_by(stride);
        if metric == Metric::Euclidean {
            let (share, mut origin) = (1.0 / sample.len() as f32, vec![0.0; kept]);
            for row in sample {
                origin.iter_mut().zip(row).for_each(|(mean, entry)| *mean += share * entry);
            }
            return Self { metric, origin, step: 0.0 };
        }
        let mut origin = entries.get(..kept).map_or(vec![0.0; kept], Vec::from);
        let mut highest = origin.clone();
        for row in sample {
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

    /// The entries of each vector in [`Steps`].
    pub fn padded_columns(&self) -> usize {
        self.columns().next_multiple_of(WIDEST)
    }

    pub fn empty_steps(&self, vectors: usize) -> Steps {
        let length = vectors * self.padded_columns();
        Steps { wide: vec![0; length], groups: vec![0; length / size_of::<u32>()] }
    }

    /// Writes the steps from the origin, plus `shift`, of up to a block of `vectors` with this many
    /// `columns`. Euclidean bytes stand for `-levels..=levels` steps of the vector's own.
    ///
    /// Each stage takes all the vectors, so that none waits for the divisions and sums of its last.
    #[inline(always)]
    pub fn round<S: Simd>(
        &self,
        simd: S,
        (vectors, columns): (&[f32], usize),
        [levels, shift]: [u8; 2],
        rounded: &mut Steps,
    ) -> Terms<[f32; BLOCK]> {
        let is_euclidean = self.metric == Metric::Euclidean;
        let mut steps = [self.step; BLOCK];
        if is_euclidean {
            for (step, vector) in steps.iter_mut().zip(vectors.chunks_exact(columns)) {
                *step = self.largest_offset(simd, vector);
            }
            steps.iter_mut().for_each(|step| *step = (*step / f32::from(levels)).max(TINY));
        }
        let mut scales = steps;
        scales.iter_mut().for_each(|scale| *scale = scale.recip());

        let (mut sizes, mut errors) = ([0.0; BLOCK], [0.0; BLOCK]);
        let outputs = rounded.wide.chunks_exact_mut(self.padded_columns());
        for (lane, (vector, output)) in (0..BLOCK).zip(vectors.chunks_exact(columns).zip(outputs)) {
            let (scale, ahead) = (scales[lane], vectors.len());
            (sizes[lane], errors[lane]) = match is_euclidean {
                true => self.round_one::<S, true>(simd, vector, scale, shift, ahead, output),
                false => self.round_one::<S, false>(simd, vector, scale, shift, ahead, output),
            };
        }
        // Only in a loop of its own is this vectorised.
        for (byte, &wide) in cast_slice_mut(&mut rounded.groups).iter_mut().zip(&rounded.wide) {
            *byte = wide as u8;
        }

        let mut terms = Terms { size: sizes, step: steps, slack: errors };
        for lane in 0..BLOCK {
            let (size, error, step) = (sizes[lane], errors[lane], steps[lane]);
            // Each room covers the worst rounding of the bound and of the distance itself.
            let (size, error, room) = match is_euclidean {
                true => (size * step * step, error.sqrt(), 1.5e-3 * size.sqrt()),
                false => (size * step, error, 5e-4 * size),
            };
            (terms.size[lane], terms.slack[lane]) = (size, (1.005 * error + room) * step + TINY);
        }
        terms
    }

    /// A vector's whole registers, those of the origin, and the offsets of the entries left over.
    #[inline(always)]
    fn registers<'a, S: Simd>(
        &'a self,
        simd: S,
        vector: &'a [f32],
    ) -> (&'a [S::f32s], &'a [S::f32s], S::f32s) {
        let (entries, rest) = S::as_simd_f32s(&vector[..self.columns()]);
        let (origins, origin_rest) = S::as_simd_f32s(&self.origin);
        if rest.is_empty() {
            return (entries, origins, simd.splat_f32s(0.0));
        }
        let last = simd.sub_f32s(simd.partial_load_f32s(rest), simd.partial_load_f32s(origin_rest));
        (entries, origins, last)
    }

    #[inline(always)]
    fn largest_offset<S: Simd>(&self, simd: S, vector: &[f32]) -> f32 {
        let (entries, origins, last) = self.registers(simd, vector);
        let mut largest = simd.abs_f32s(last);
        for (&entry, &origin) in entries.iter().zip(origins) {
            largest = simd.max_f32s(largest, simd.abs_f32s(simd.sub_f32s(entry, origin)));
        }
        simd.reduce_max_f32s(largest)
    }

    /// Leaves each entry's steps in the lowest byte of its `output`, and fetches the vector that is
    /// this many entries `ahead`. Returns the sums of the steps and of their errors, or of their squares.
    #[inline(always)]
    fn round_one<S: Simd, const EUCLIDEAN: bool>(
        &self,
        simd: S,
        vector: &[f32],
        scale: f32,
        shift: u8,
        ahead: usize,
        output: &mut [u32],
    ) -> (f32, f32) {
        let (entries, origins, last) = self.registers(simd, vector);
        let (scale, rounder) =
            (simd.splat_f32s(scale), simd.splat_f32s(ROUNDER + f32::from(shift)));
        let (mut sizes, mut errors) = (simd.splat_u32s(0), simd.splat_f32s(0.0));
        let registers = self.columns().div_ceil(S::F32_LANES);
        for (number, output) in S::as_mut_simd_u32s(output).0[..registers].iter_mut().enumerate() {
            prefetch(vector, ahead + number * S::F32_LANES);
            let offset = match entries.get(number) {
                Some(&entry) => simd.sub_f32s(entry, origins[number]),
                None => last,
            };
            let exact = simd.mul_f32s(offset, scale);
            // A Euclidean vector's own step keeps it in range.
            let clamped = match EUCLIDEAN {
                true => exact,
                false => simd
                    .min_f32s(simd.max_f32s(exact, simd.splat_f32s(0.0)), simd.splat_f32s(255.0)),
            };
            let raised = simd.add_f32s(clamped, rounder);
            let error = simd.sub_f32s(exact, simd.sub_f32s(raised, rounder));
            *output = simd.transmute_u32s_f32s(raised);
            let steps = simd.sub_u32s(*output, simd.transmute_u32s_f32s(rounder));
            if EUCLIDEAN {
                sizes = simd.add_u32s(sizes, simd.mul_u32s(steps, steps));
                errors = simd.mul_add_e_f32s(error, error, errors);
            } else {
                sizes = simd.add_u32s(sizes, steps);
                errors = simd.add_f32s(errors, simd.abs_f32s(error));
            }
        }
        (cast_slice::<_, u32>(&[sizes]).iter().sum::<u32>() as f32, simd.reduce_sum_f32s(errors))
    }
}
