//! Exact nearest neighbours by a scan over all rows.

mod bytes;
mod codes;
mod direct;
mod grid;
mod kernel;

use std::{
    borrow::Cow,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use ndarray::{Array2, ArrayView2, aview1};
use rayon::prelude::*;

pub use self::bytes::{ByteBlocks, ByteRows};
use self::{
    codes::{BLOCK, Codes},
    kernel::{Instructions, Search},
};
use crate::{Error, Metric, Neighbour, error::check_count, neighbour::Best, with_simd};

/// The largest magnitude of an entry.
const LIMIT: f32 = 1e15;
/// Queries that share one pass over the rows.
const QUERIES_AT_ONCE: usize = 128;
/// The fewest entries worth handing to another thread.
const ENTRIES_PER_TASK: usize = 1 << 20;
/// Rounding the rows takes about as long as this many queries without the bytes.
const QUERIES_BEFORE_ROUNDING: usize = 4;

/// Rows of numbers, ready for exact nearest-neighbour queries.
///
/// A scan reads a copy with one byte for each entry. Each row's rounding error is known, so the
/// triangle inequality proves most rows too far; only the others are measured in full. Results
/// equal those of [`Metric::distance`] on every row, bit for bit, and equal distances come in the
/// order of the rows. The copy is made once a few queries have come: until then, all rows are
/// measured in full.
pub struct Scanner<'a> {
    entries: Cow<'a, [f32]>,
    columns: usize,
    metric: Metric,
    instructions: Instructions,
    /// Whether all entries are known to be in range.
    is_checked: AtomicBool,
    codes: OnceLock<Codes>,
    early_queries: AtomicUsize,
}

impl<'a> Scanner<'a> {
    /// Takes a table with one item in each row. Entries must lie between -1e15 and 1e15.
    pub fn new(rows: Array2<f32>, metric: Metric) -> Result<Self, Error> {
        let (count, columns) = rows.dim();
        let entries = if rows.is_standard_layout() {
            let (mut entries, start) = rows.into_raw_vec_and_offset();
            entries.drain(..start.unwrap_or(0));
            entries.truncate(count * columns);
            entries
        } else {
            rows.iter().copied().collect()
        };
        let scanner = Self::unchecked(entries.into(), (count, columns), metric)?;
        scanner.check().map(|()| scanner)
    }

    /// Like [`Self::new`], without a copy if the rows lie one after another. The first query checks
    /// the entries as it reads them, so it is the queries that fail if one is out of range.
    pub fn borrowing(rows: ArrayView2<'a, f32>, metric: Metric) -> Result<Self, Error> {
        let entries = rows.to_slice().map_or_else(|| rows.iter().copied().collect(), Cow::from);
        Self::unchecked(entries, rows.dim(), metric)
    }

    fn unchecked(
        entries: Cow<'a, [f32]>,
        (rows, columns): (usize, usize),
        metric: Metric,
    ) -> Result<Self, Error> {
        if columns == 0 || u32::try_from(rows).is_err() {
            return Err(Error::UnusableSize { rows, columns });
        }
        let (instructions, (is_checked, codes, early_queries)) =
            (Instructions::best(), Default::default());
        Ok(Self { entries, columns, metric, instructions, is_checked, codes, early_queries })
    }

    fn check(&self) -> Result<(), Error> {
        if !self.is_checked.load(Relaxed) {
            check_range(&self.entries, self.columns)?;
            self.is_checked.store(true, Relaxed);
        }
        Ok(())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.entries.len() / self.columns
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, row: u32) -> &[f32] {
        &self.entries[row as usize * self.columns..][..self.columns]
    }

    /// The distance from `query` to each row.
    pub fn distances(&self, query: &[f32]) -> Result<Vec<f32>, Error> {
        check_count("columns", self.columns, query.len())?;
        check_range(query, self.columns)?;
        self.check()?;
        let mut distances = vec![0.0; self.len()];
        let step = ENTRIES_PER_TASK.div_ceil(self.columns);
        let tasks =
            distances.par_chunks_mut(step).zip(self.entries.par_chunks(step * self.columns));
        tasks.for_each(|(distances, rows)| {
            with_simd(
                #[inline(always)]
                || {
                    for (distance, row) in distances.iter_mut().zip(rows.chunks(self.columns)) {
                        *distance = self.metric.inline_distance(query, row);
                    }
                },
            );
        });
        Ok(distances)
    }

    /// The `count` rows nearest to `query`, nearest first; all of them, if there are fewer.
    pub fn nearest(&self, query: &[f32], count: usize) -> Result<Vec<Neighbour>, Error> {
        let queries = aview1(query).insert_axis(ndarray::Axis(0));
        Ok(self.nearest_batch(queries, count)?.swap_remove(0))
    }

    /// [`Self::nearest`] for each row of `queries`, several times faster than one by one.
    pub fn nearest_batch(
        &self,
        queries: ArrayView2<f32>,
        count: usize,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        check_count("columns", self.columns, queries.ncols())?;
        let queries = queries.as_standard_layout();
        let queries = queries.as_slice().expect("the layout is standard");
        check_range(queries, self.columns)?;
        self.scan(queries, count)
    }

    /// The `count` rows nearest to each row, which may include itself.
    pub(crate) fn nearest_to_rows(&self, count: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        self.scan(&self.entries, count)
    }

    /// The bytes, if these and the earlier queries are enough to repay making them.
    fn codes_for(&self, queries: usize) -> Result<Option<&Codes>, Error> {
        if self.codes.get().is_none() {
            let earlier = self.early_queries.fetch_add(queries, Relaxed);
            let is_due = (earlier..earlier + queries).contains(&QUERIES_BEFORE_ROUNDING);
            // Nobody waits for another's rounding, since a waiting thread may hold a share of it.
            if is_due || queries > QUERIES_BEFORE_ROUNDING {
                self.check()?;
                let levels = self.instructions.levels();
                let codes = Codes::new(&self.entries, self.columns, self.metric, levels);
                self.codes.get_or_init(|| codes);
            }
        }
        Ok(self.codes.get())
    }

    fn scan(&self, queries: &[f32], count: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
        let codes = self.codes_for(queries.len() / self.columns)?;
        let is_in_doubt = AtomicBool::new(queries.is_empty());
        let batches = queries.par_chunks(QUERIES_AT_ONCE * self.columns);
        // With too few batches for the threads, each batch is split by rows.
        let parts = rayon::current_num_threads().div_ceil(batches.len().max(1));
        let blocks = self.len().div_ceil(BLOCK);
        let search = |batch: &[f32]| {
            let least = ENTRIES_PER_TASK.div_ceil(BLOCK * batch.len());
            let step = blocks.div_ceil(parts).max(least);
            let part = |number: usize| number * step..blocks.min((number + 1) * step);
            let found = (0..blocks.div_ceil(step).max(1)).into_par_iter();
            let found = found.map(|number| match codes {
                Some(codes) => self.scan_blocks(codes, batch, part(number), count),
                None => direct::scan(self, batch, part(number), count, &is_in_doubt),
            });
            found.reduce_with(Best::merge).into_iter().flatten().map(Best::into_sorted)
        };
        let found = batches.flat_map_iter(search).collect();
        if is_in_doubt.into_inner() {
            self.check()?;
        }
        self.is_checked.store(true, Relaxed);
        Ok(found)
    }

    fn scan_blocks(
        &self,
        codes: &Codes,
        queries: &[f32],
        blocks: Range<usize>,
        count: usize,
    ) -> Vec<Best> {
        let search = |query| Search { query, code: codes.encode(query), best: Best::new(count) };
        let mut searches: Vec<_> = queries.chunks(self.columns).map(search).collect();
        self.instructions.scan(self, codes, blocks, &mut searches);
        searches.into_iter().map(|search| search.best).collect()
    }
}

/// The largest magnitude, or NaN if there is one.
#[inline(always)]
fn magnitude(entries: &[f32]) -> f32 {
    // As integers, magnitudes keep their order and NaN sorts last, so the scan vectorises.
    f32::from_bits(entries.iter().fold(0, |largest, entry| entry.abs().to_bits().max(largest)))
}

fn check_range(entries: &[f32], columns: usize) -> Result<(), Error> {
    let largest = with_simd(
        #[inline(always)]
        || magnitude(entries),
    );
    if largest <= LIMIT {
        return Ok(());
    }
    let place = entries.iter().take_while(|entry| entry.abs() <= LIMIT).count();
    Err(Error::OutOfRange { row: place / columns, column: place % columns, value: entries[place] })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::nearest_of;

    #[test]
    fn every_instruction_set_finds_the_same_rows() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        // Entries at the ends of their range are those that could saturate a 16-bit sum.
        let mut entry = |(row, _)| match row % 2 {
            0 => random.random_range(-1.0..1.0),
            _ => [-1.0, 1.0][random.random_range(0..2)],
        };
        let rows = Array2::from_shape_fn((700, 21), &mut entry);
        let queries = Array2::from_shape_fn((QUERIES_BEFORE_ROUNDING + 3, 21), &mut entry);
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            for instructions in Instructions::available().chain([Instructions::PORTABLE]) {
                let scanner =
                    Scanner { instructions, ..Scanner::borrowing(rows.view(), metric).unwrap() };
                let found = scanner.nearest_batch(queries.view(), 5).unwrap();
                for (query, found) in queries.rows().into_iter().zip(found) {
                    let distances = scanner.distances(query.as_slice().unwrap()).unwrap();
                    assert_eq!(found, nearest_of(distances, 5), "{metric:?} {instructions:?}");
                }
            }
        }
    }
}
