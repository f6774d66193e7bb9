//! Rows rounded to one byte an entry, and the bound on a distance that they give.
//!
//! With `total` an integer sum over the bytes of a query and a row, both metrics take the form
//! `query.size + row.size − 2 · query.step · row.step · total`. For the Euclidean metric, `total`
//! is the dot product, and that is the squared distance between the rounded vectors. For the
//! Manhattan metric it is the sum of minima, and that is the distance itself.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use shapeprint_base::reserve_large;

use super::grid::{Grid, Steps};
use crate::{Metric, with_simd};

/// Rows in a block.
pub(super) const BLOCK: usize = 64;
/// Columns whose bytes share a 32-bit lane.
const GROUP: usize = 4;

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
    /// The Euclidean bytes of a row stand for `-levels..=levels` steps.
    levels: u8,
    groups: usize,
    lines: Vec<Line>,
    terms: Vec<Terms<[f32; BLOCK]>>,
}

impl Codes {
    pub fn new(entries: &[f32], columns: usize, metric: Metric, levels: u8) -> Self {
        let grid = with_simd(
            #[inline(always)]
            || Grid::new(entries, columns, metric),
        );
        let blocks = entries.len().div_ceil(BLOCK * columns);
        let groups = grid.columns().div_ceil(GROUP);
        let mut lines = Vec::new();
        // Without that room, growing the vector fails as any other allocation does.
        let _ = reserve_large(&mut lines, blocks * groups);
        lines.resize(blocks * groups, Line([0; BLOCK]));
        let zeros = [0.0; BLOCK];
        let mut terms = vec![Terms { size: zeros, step: zeros, slack: zeros }; blocks];
        let tasks = (entries.par_chunks(BLOCK * columns), lines.par_chunks_mut(groups), &mut terms);
        let empty = || grid.empty_steps(BLOCK);
        tasks.into_par_iter().with_min_len(16).for_each_init(
            empty,
            |steps, (rows, lines, terms)| {
                let grid = &grid;
                Arch::new().dispatch(RoundBlock {
                    grid,
                    levels,
                    rows,
                    columns,
                    steps,
                    lines,
                    terms,
                });
            },
        );
        Self { grid, levels, groups, lines, terms }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> (&[Line], &Terms<[f32; BLOCK]>) {
        (&self.lines[block * self.groups..][..self.groups], &self.terms[block])
    }

    pub fn encode(&self, query: &[f32]) -> Code {
        Arch::new().dispatch(Encode { codes: self, query })
    }
}

struct RoundBlock<'a> {
    grid: &'a Grid,
    levels: u8,
    rows: &'a [f32],
    columns: usize,
    steps: &'a mut Steps,
    lines: &'a mut [Line],
    terms: &'a mut Terms<[f32; BLOCK]>,
}

impl WithSimd for RoundBlock<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { grid, levels, rows, columns, steps, lines, terms } = self;
        let shift = if grid.metric == Metric::Euclidean { levels } else { 0 };
        *terms = grid.round(simd, (rows, columns), [levels, shift], steps);
        for (lane, row) in (0..BLOCK).zip(steps.groups.chunks_exact(grid.padded_columns() / GROUP))
        {
            for (line, &group) in lines.iter_mut().zip(row) {
                line.0[lane] = group;
                // Otherwise the loop is vectorised, with scatters that are slower.
                std::hint::black_box(());
            }
        }
    }
}

struct Encode<'a> {
    codes: &'a Codes,
    query: &'a [f32],
}

impl WithSimd for Encode<'_> {
    type Output = Code;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Code {
        let Codes { grid, levels, .. } = self.codes;
        let mut steps = grid.empty_steps(1);
        let all = grid.round(simd, (self.query, self.query.len()), [i8::MAX as u8, 0], &mut steps);
        let terms = Terms { size: all.size[0], step: all.step[0], slack: all.slack[0] };
        let groups = steps.groups;
        if grid.metric == Metric::Manhattan {
            return Code { groups, start: 0, terms: Terms { step: 1.0, ..terms } };
        }
        let sum: i32 = bytemuck::cast_slice::<_, i8>(&groups).iter().map(|&b| i32::from(b)).sum();
        Code { groups, start: -sum * i32::from(*levels), terms }
    }
}
