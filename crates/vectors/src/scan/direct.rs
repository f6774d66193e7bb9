//! The scan of the rows themselves, for the first few queries.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::{Scanner, codes::BLOCK, grid::MOST_COLUMNS};
use crate::{Metric, Neighbour, neighbour::Best};

/// Room for the difference between two orders of summation, and for squares that underflow.
const SHARE_OF_ROOM: f32 = 0.01;
const LEAST_ROOM: f32 = 1e-30;
/// Runs of rows that are read side by side, which keeps more requests to memory in flight.
const STREAMS: usize = 4;

/// For each query, the `count` nearest rows of these blocks.
pub(super) fn scan(
    rows: &Scanner,
    queries: &[f32],
    blocks: Range<usize>,
    count: usize,
) -> Vec<Best> {
    let numbers = blocks.start * BLOCK..rows.len().min(blocks.end * BLOCK);
    let search =
        |query| Arch::new().dispatch(Search { rows, numbers: numbers.clone(), query, count });
    queries.chunks(rows.columns).map(search).collect()
}

struct Search<'a> {
    rows: &'a Scanner,
    numbers: Range<usize>,
    query: &'a [f32],
    count: usize,
}

impl WithSimd for Search<'_> {
    type Output = Best;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Best {
        match self.rows.metric {
            Metric::Euclidean => self.run::<S, true>(simd),
            Metric::Manhattan => self.run::<S, false>(simd),
        }
    }
}

impl Search<'_> {
    /// Sums each row in the order that is fastest here, and only the near ones in the exact order.
    #[inline(always)]
    fn run<S: Simd, const EUCLIDEAN: bool>(self, simd: S) -> Best {
        let Self { rows, numbers, query, count } = self;
        let columns = query.len().min(MOST_COLUMNS);
        let (own, rest) = S::as_simd_f32s(&query[..columns]);
        // The last register overlaps the one before, since a partial load is slow.
        let is_new = (0..columns).map(|column| f32::from(column >= columns - rest.len()));
        let is_new = last_register(simd, &is_new.collect::<Vec<_>>());
        let own_last = last_register(simd, &query[..columns]);

        let (mut best, mut limit) = (Best::new(count), f32::INFINITY);
        let length = numbers.len().div_ceil(STREAMS);
        for first in numbers.start..numbers.start + length {
            let (mut entries, mut sums) = ([own; STREAMS], [simd.splat_f32s(0.0); STREAMS]);
            for stream in 0..STREAMS {
                let row =
                    &rows.row((first + stream * length).min(numbers.end - 1) as u32)[..columns];
                entries[stream] = &S::as_simd_f32s(row).0[..own.len()];
                if !rest.is_empty() {
                    let gap =
                        simd.mul_f32s(is_new, simd.sub_f32s(last_register(simd, row), own_last));
                    sums[stream] = add_term::<S, EUCLIDEAN>(simd, sums[stream], gap);
                }
            }
            for (at, &own) in own.iter().enumerate() {
                for stream in 0..STREAMS {
                    let gap = simd.sub_f32s(entries[stream][at], own);
                    sums[stream] = add_term::<S, EUCLIDEAN>(simd, sums[stream], gap);
                }
            }
            for (stream, sum) in sums.into_iter().enumerate() {
                let index = first + stream * length;
                if simd.reduce_sum_f32s(sum) <= limit && index < numbers.end {
                    let distance = rows.metric.inline_distance(query, rows.row(index as u32));
                    best.offer(Neighbour { index: index as u32, distance });
                    let reach = if EUCLIDEAN { best.reach * best.reach } else { best.reach };
                    limit = reach * (1.0 + SHARE_OF_ROOM) + LEAST_ROOM;
                }
            }
        }
        best
    }
}

#[inline(always)]
fn last_register<S: Simd>(simd: S, row: &[f32]) -> S::f32s {
    match row.len().checked_sub(S::F32_LANES) {
        Some(start) => S::as_simd_f32s(&row[start..]).0[0],
        None => simd.partial_load_f32s(row),
    }
}

#[inline(always)]
fn add_term<S: Simd, const EUCLIDEAN: bool>(simd: S, sum: S::f32s, gap: S::f32s) -> S::f32s {
    if EUCLIDEAN {
        simd.mul_add_e_f32s(gap, gap, sum)
    } else {
        simd.add_f32s(sum, simd.abs_f32s(gap))
    }
}
