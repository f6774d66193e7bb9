//! Rows rounded to one byte an entry, and the bound on a distance that they give.
//!
//! With `total` an integer sum over the bytes of a query and a row, both metrics take the form
//! `query.size + row.size − 2 · query.step · row.step · total`. For the Euclidean metric, `total`
//! is the dot product, and that is the squared distance between the rounded vectors. For the
//! Manhattan metric it is the sum of minima, and that is the distance itself.

use rayon::prelude::*;

use super::magnitude;
use crate::{Metric, metric::sum_over, with_simd};

/// Rows in a block.
pub(super) const BLOCK: usize = 64;
/// Columns whose bytes share a 32-bit lane.
const GROUP: usize = 4;
/// Sums over more columns could overflow. Leaving the rest out only weakens the bound.
const MOST_COLUMNS: usize = 1 << 16;
/// Rows that the Euclidean origin is the mean of. Any origin gives a valid bound.
const ORIGIN_SAMPLE: usize = 1024;
/// The smallest slack and step: their squares must not vanish.
const TINY: f32 = 1e-18;

/// [`GROUP`] columns of each row of a block.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u32; BLOCK]);

/// What relates the bytes of a vector, or of each row of a block, to true distances.
#[derive(Clone, Copy)]
pub(super) struct Terms<T> {
    pub size: T,
    pub step: T,
    /// The distance from the vector to its rounded form, with room for floating-point error.
    pub slack: T,
}

pub(super) struct Code {
    pub groups: Vec<u32>,
    /// What `total` starts from, to cancel the shift that makes the rows' bytes unsigned.
    pub start: i32,
    pub terms: Terms<f32>,
}

pub(super) struct Codes {
    grid: Grid,
    lines: Vec<Line>,
    terms: Vec<Terms<[f32; BLOCK]>>,
}

struct Grid {
    metric: Metric,
    origin: Vec<f32>,
    /// The Manhattan step, which all vectors share.
    step: f32,
    /// The Euclidean bytes of a row stand for `-levels..=levels` steps of that row's own.
    levels: u8,
}

impl Codes {
    pub fn new(entries: &[f32], columns: usize, metric: Metric, levels: u8) -> Self {
        let grid = with_simd(
            #[inline(always)]
            || Grid::new(entries, columns, metric, levels),
        );
        let (blocks, groups) = (entries.len().div_ceil(BLOCK * columns), grid.groups());
        let mut lines = vec![Line([0; BLOCK]); blocks * groups];
        let zeros = [0.0; BLOCK];
        let mut terms = vec![Terms { size: zeros, step: zeros, slack: zeros }; blocks];
        let shift = if metric == Metric::Euclidean { levels } else { 0 };
        let tasks = (entries.par_chunks(BLOCK * columns), lines.par_chunks_mut(groups), &mut terms);
        tasks.into_par_iter().with_min_len(16).for_each(|(rows, lines, terms)| {
            let (mut scratch, mut code) = (vec![0.0; 2 * grid.origin.len()], vec![0; groups]);
            for (lane, row) in rows.chunks(columns).enumerate() {
                let rounded = grid.round(row, levels, shift, &mut scratch, &mut code);
                lines.iter_mut().zip(&code).for_each(|(line, &group)| line.0[lane] = group);
                terms.size[lane] = rounded.size;
                terms.step[lane] = rounded.step;
                terms.slack[lane] = rounded.slack;
            }
        });
        Self { grid, lines, terms }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> (&[Line], &Terms<[f32; BLOCK]>) {
        let groups = self.grid.groups();
        (&self.lines[block * groups..][..groups], &self.terms[block])
    }

    pub fn encode(&self, query: &[f32]) -> Code {
        let grid = &self.grid;
        let (mut scratch, mut groups) = (vec![0.0; 2 * grid.origin.len()], vec![0; grid.groups()]);
        let terms = grid.round(query, i8::MAX as u8, 0, &mut scratch, &mut groups);
        if grid.metric == Metric::Manhattan {
            return Code { groups, start: 0, terms: Terms { step: 1.0, ..terms } };
        }
        let sum: i32 = bytemuck::cast_slice::<_, i8>(&groups).iter().map(|&b| i32::from(b)).sum();
        Code { groups, start: -sum * i32::from(grid.levels), terms }
    }
}

impl Grid {
    #[inline(always)]
    fn new(entries: &[f32], columns: usize, metric: Metric, levels: u8) -> Self {
        let (rows, kept) = (entries.chunks(columns), columns.min(MOST_COLUMNS));
        if metric == Metric::Euclidean {
            let stride = rows.len().div_ceil(ORIGIN_SAMPLE).max(1);
            let sample = rows.step_by(stride);
            let (share, mut origin) = (1.0 / sample.len() as f32, vec![0.0; kept]);
            for row in sample {
                origin.iter_mut().zip(row).for_each(|(mean, entry)| *mean += share * entry);
            }
            return Self { metric, origin, step: 0.0, levels };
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
        Self { metric, step: ranges.fold(TINY, f32::max), origin, levels }
    }

    #[inline(always)]
    fn groups(&self) -> usize {
        self.origin.len().div_ceil(GROUP)
    }

    /// Writes a vector's steps from the origin, plus `shift`, as the bytes of `groups`.
    fn round(
        &self,
        vector: &[f32],
        levels: u8,
        shift: u8,
        scratch: &mut [f32],
        groups: &mut [u32],
    ) -> Terms<f32> {
        // Adding this leaves the nearest integer in the lowest bits.
        const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
        with_simd(
            #[inline(always)]
            || {
                let (exact, rounded) = scratch.split_at_mut(self.origin.len());
                for ((exact, entry), origin) in exact.iter_mut().zip(vector).zip(&self.origin) {
                    *exact = entry - origin;
                }
                let levels = f32::from(levels);
                let (step, low, high) = match self.metric {
                    Metric::Euclidean => ((magnitude(exact) / levels).max(TINY), -levels, levels),
                    Metric::Manhattan => (self.step, 0.0, 255.0),
                };
                let (bytes, scale) = (bytemuck::cast_slice_mut::<_, u8>(groups), step.recip());
                for ((byte, rounded), exact) in bytes.iter_mut().zip(&mut *rounded).zip(&*exact) {
                    let steps = (exact * scale).clamp(low, high) + ROUNDER;
                    *byte = (steps.to_bits() as u8).wrapping_add(shift);
                    *rounded = (steps - ROUNDER) * step;
                }
                // Each room covers the worst rounding of the bound and of the distance itself.
                let (size, room) = if self.metric == Metric::Euclidean {
                    let steps = bytes[..exact.len()].iter().map(|b| b.wrapping_sub(shift) as i8);
                    let square = steps.map(|steps| i32::from(steps).pow(2)).sum::<i32>();
                    let size = square as f32 * step * step;
                    (size, 1.5e-3 * size.sqrt())
                } else {
                    let size = sum_over(rounded, rounded, |entry, _| entry);
                    (size, 5e-4 * size)
                };
                let error = self.metric.inline_distance(exact, rounded);
                Terms { size, step, slack: 1.001 * error + room + TINY }
            },
        )
    }
}
