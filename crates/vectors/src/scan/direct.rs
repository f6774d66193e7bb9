//! The scan of the rows themselves, for the first few queries.

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use pulp::{Arch, Simd, WithSimd};

use super::{LIMIT, Scanner, codes::BLOCK, grid::MOST_COLUMNS, magnitude};
use crate::{Metric, Neighbour, neighbour::Best};

/// Room for the difference between two orders of summation, and for squares that underflow.
const SHARE_OF_ROOM: f32 = 0.01;
const LEAST_ROOM: f32 = 1e-30;
/// Runs of rows that are read side by side, which keeps more requests to memory in flight.
const STREAMS: usize = 4;
/// Rows whose sums add up to no more, from a query with no larger entry, are in range.
const MODEST: f32 = LIMIT / 4.0;

/// For each query, the `count` nearest rows of these blocks. Sets `is_in_doubt` unless their sums
/// prove all these rows to be in range.
pub(super) fn scan(
    rows: &Scanner,
    queries: &[f32],
    blocks: Range<usize>,
    count: usize,
    is_in_doubt: &AtomicBool,
) -> Vec<Best> {
    let numbers = blocks.start * BLOCK..rows.len().min(blocks.end * BLOCK);
    let search = |query| {
        let search = Search { rows, numbers: numbers.clone(), query, count };
        let (best, are_modest) = Arch::new().dispatch(search);
        is_in_doubt.fetch_or(!are_modest, Relaxed);
        best
    };
    queries.chunks(rows.columns).map(search).collect()
}

struct Search<'a> {
    rows: &'a Scanner<'a>,
    numbers: Range<usize>,
    query: &'a [f32],
    count: usize,
}

impl WithSimd for Search<'_> {
    /// Also whether the query and all sums were modest.
    type Output = (Best, bool);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (Best, bool) {
        match self.rows.metric {
            Metric::Euclidean => self.run::<S, true>(simd),
            Metric::Manhattan => self.run::<S, false>(simd),
        }
    }
}

impl Search<'_> {
    /// Sums each row in the order that is fastest here, and only the near ones in the exact order.
    #[inline(always)]
    fn run<S: Simd, const EUCLIDEAN: bool>(self, simd: S) -> (Best, bool) {
        let Self { rows, numbers, query, count } = self;
        let columns = query.len().min(MOST_COLUMNS);
        let (own, rest) = S::as_simd_f32s(&query[..columns]);
        // The last register overlaps the one before, since a partial load is slow.
        let is_new = (0..columns).map(|column| f32::from(column >= columns - rest.len()));
        let is_new = last_register(simd, &is_new.collect::<Vec<_>>());
        let own_last = last_register(simd, &query[..columns]);

        let (mut best, mut limit) = (Best::new(count), f32::INFINITY);
        let mut total = simd.splat_f32s(0.0);
        // The last runs may overlap those before.
        let length = numbers.len().div_ceil(STREAMS);
        let starts: [_; STREAMS] = std::array::from_fn(|stream| {
            (numbers.start + stream * length).min(numbers.end - length)
        });
        let runs = starts.map(|start| &rows.entries[start * query.len()..][..length * query.len()]);
        for step in 0..length {
            let (mut entries, mut sums) = ([own; STREAMS], [simd.splat_f32s(0.0); STREAMS]);
            for stream in 0..STREAMS {
                let row = &runs[stream][step * query.len()..][..columns];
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
            let mut near = 0_u8;
            for (stream, sum) in sums.into_iter().enumerate() {
                total = simd.add_f32s(total, sum);
                near |= u8::from(simd.reduce_sum_f32s(sum) <= limit) << stream;
            }
            while near != 0 {
                let stream = near.trailing_zeros() as usize;
                near &= near - 1;
                let index = starts[stream] + step;
                if index >= numbers.start + stream * length {
                    let distance = rows.metric.inline_distance(query, rows.row(index as u32));
                    best.offer(Neighbour { index: index as u32, distance });
                    let reach = if EUCLIDEAN { best.reach * best.reach } else { best.reach };
                    limit = reach * (1.0 + SHARE_OF_ROOM) + LEAST_ROOM;
                }
            }
        }
        let are_modest = magnitude(query) <= MODEST && simd.reduce_sum_f32s(total) <= MODEST;
        (best, are_modest && columns == query.len())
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
