//! Exact nearest neighbours among bit strings.

use std::hint::black_box;

use ndarray::{ArrayView2, Axis, aview1};
use rayon::prelude::*;

use crate::{Error, Neighbour, error::check_count, neighbour::Best};

/// Rows that are compared with a query side by side.
const BLOCK: usize = 32;
/// Words that every query of a batch meets before the next ones are read: 16 kB, to stay in cache.
const WORDS_PER_TILE: usize = 2048;
/// Queries that share one pass over the rows.
const QUERIES_AT_ONCE: usize = 128;
/// The fewest pairs of words worth handing to another thread.
const WORDS_PER_TASK: usize = 1 << 20;
/// The longest code, in words. Its distances are still exact in single precision.
const MOST_WORDS: usize = 1 << 18;

/// Rows of bits, 64 to a word, ready for exact queries by Hamming distance.
///
/// Equal distances come in the order of the rows.
///
/// ```
/// use ndarray::array;
/// use shapeprint_vectors::HammingScanner;
///
/// let scanner = HammingScanner::new(array![[0b0000], [0b0111], [0b1111]].view())?;
/// let nearest = scanner.nearest(&[0b0011], 1)?[0];
/// assert_eq!((nearest.index, nearest.distance), (1, 1.0));
/// # Ok::<(), shapeprint_vectors::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct HammingScanner {
    /// For each block of rows, one entry for each word of a code.
    blocks: Vec<Lanes>,
    words: usize,
    rows: usize,
}

/// The same word of each row of a block.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Lanes([u64; BLOCK]);

/// Compares the queries with the blocks from the given one on, and offers the rows to each's list.
type Kernel = fn(&HammingScanner, usize, &[Lanes], &[u64], &mut [Best]);

impl HammingScanner {
    /// Takes a table with one code in each row.
    pub fn new(codes: ArrayView2<u64>) -> Result<Self, Error> {
        let (rows, words) = codes.dim();
        if !(1..=MOST_WORDS).contains(&words) || u32::try_from(rows).is_err() {
            return Err(Error::UnusableSize { rows, columns: words });
        }
        let mut blocks = Vec::with_capacity(rows.div_ceil(BLOCK) * words);
        for block in codes.axis_chunks_iter(Axis(0), BLOCK) {
            blocks.extend(block.columns().into_iter().map(|column| {
                Lanes(std::array::from_fn(|lane| column.get(lane).copied().unwrap_or(0)))
            }));
        }
        Ok(Self { blocks, words, rows })
    }

    /// The `count` rows nearest to `query`, nearest first; all of them, if there are fewer.
    pub fn nearest(&self, query: &[u64], count: usize) -> Result<Vec<Neighbour>, Error> {
        Ok(self.nearest_batch(aview1(query).insert_axis(Axis(0)), count)?.swap_remove(0))
    }

    /// [`Self::nearest`] for each row of `queries`.
    pub fn nearest_batch(
        &self,
        queries: ArrayView2<u64>,
        count: usize,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        check_count("words", self.words, queries.ncols())?;
        let queries: Vec<u64> = queries.iter().copied().collect();
        Ok(self.scan(kernels().next().unwrap_or(scan_tile), &queries, count))
    }

    fn scan(&self, kernel: Kernel, queries: &[u64], count: usize) -> Vec<Vec<Neighbour>> {
        let blocks_per_tile = WORDS_PER_TILE.div_ceil(BLOCK * self.words);
        let batches = queries.par_chunks(QUERIES_AT_ONCE * self.words);
        // With too few batches for the threads, each batch is split by rows.
        let parts = rayon::current_num_threads().div_ceil(batches.len().max(1));
        let search = |batch: &[u64]| {
            let empty = || vec![Best::new(count); batch.len() / self.words];
            let tiles = self.blocks.par_chunks(blocks_per_tile * self.words).enumerate();
            let least = WORDS_PER_TASK.div_ceil(blocks_per_tile * BLOCK * batch.len());
            let step = tiles.len().div_ceil(parts).max(least);
            let found = tiles.fold_chunks(step, empty, |mut lists, (number, tile)| {
                kernel(self, number * blocks_per_tile, tile, batch, &mut lists);
                lists
            });
            found.reduce_with(Best::merge).unwrap_or_else(empty).into_iter().map(Best::into_sorted)
        };
        batches.flat_map_iter(search).collect()
    }
}

#[inline(always)]
fn scan_tile(
    rows: &HammingScanner,
    first: usize,
    tile: &[Lanes],
    queries: &[u64],
    lists: &mut [Best],
) {
    for (query, best) in queries.chunks_exact(rows.words).zip(lists) {
        // A constant length keeps a short query in registers.
        match *query {
            [a] => scan_for(&[a], rows, first, tile, best),
            [a, b] => scan_for(&[a, b], rows, first, tile, best),
            _ => scan_for(query, rows, first, tile, best),
        }
    }
}

#[inline(always)]
fn scan_for(query: &[u64], rows: &HammingScanner, first: usize, tile: &[Lanes], best: &mut Best) {
    // Rows come in order, so one that only ties with the farthest cannot enter.
    let mut reach = best.reach.min(u32::MAX as f32) as u64;
    if best.reach.is_infinite() {
        reach = first_reach(query, tile, best.count());
    }
    for (number, block) in (first..).zip(tile.chunks_exact(query.len())) {
        // The top bit of a difference tells that a distance is below the reach.
        let below = |signs: u64, distance: &u64| signs | distance.wrapping_sub(reach);
        if distances(query, block).iter().fold(0, below) >> 63 == 0 {
            continue;
        }
        // Measuring again in this rare case keeps the sums above in registers.
        let distances = black_box(distances(query, black_box(block)));
        let mut near = 0_u32;
        for (lane, &distance) in distances.iter().enumerate() {
            near |= u32::from(distance < reach) << lane;
        }
        while near != 0 {
            let lane = near.trailing_zeros() as usize;
            near &= near - 1;
            if distances[lane] < reach && number * BLOCK + lane < rows.rows {
                let index = (number * BLOCK + lane) as u32;
                best.offer(Neighbour { index, distance: distances[lane] as f32 });
                reach = reach.min(best.reach as u64);
            }
        }
    }
}

/// A distance that at least `count` rows of a tile are below. Starting from it saves listing rows
/// that later ones would push out, which is most of a short scan's time.
#[inline(always)]
fn first_reach(query: &[u64], tile: &[Lanes], count: usize) -> u64 {
    let mut least = [u64::from(u32::MAX); BLOCK];
    // The last block may be padded.
    for block in tile[..tile.len() - query.len()].chunks_exact(query.len()) {
        let distances = distances(query, black_box(block));
        for lane in 0..BLOCK {
            least[lane] = least[lane].min(distances[lane]);
        }
    }
    // Each lane's nearest is another row.
    let mut least = black_box(least).map(|distance| distance as u32);
    match count {
        1..=BLOCK => u64::from(*least.select_nth_unstable(count - 1).1) + 1,
        _ => u32::MAX.into(),
    }
}

#[inline(always)]
fn distances(query: &[u64], block: &[Lanes]) -> [u64; BLOCK] {
    let mut distances = [0; BLOCK];
    for (word, others) in query.iter().zip(block) {
        // Otherwise the compiler vectorises across the words of a long code, with slow gathers.
        let Lanes(others) = if query.len() > 2 { black_box(others) } else { others };
        for lane in 0..BLOCK {
            distances[lane] += u64::from((word ^ others[lane]).count_ones());
        }
    }
    distances
}

/// The scan compiled for each set of instructions that this processor has, the fastest first.
fn kernels() -> impl Iterator<Item = Kernel> {
    #[cfg(target_arch = "x86_64")]
    macro_rules! compiled_for {
        ($($feature:tt),*) => {{
            $(#[target_feature(enable = $feature)])*
            fn scan(rows: &HammingScanner, first: usize, tile: &[Lanes], queries: &[u64], lists: &mut [Best]) {
                scan_tile(rows, first, tile, queries, lists);
            }
            // SAFETY: the kernel is handed out only if the processor has every one of its features.
            let kernel: Kernel = |rows, first, tile, queries, lists| unsafe {
                scan(rows, first, tile, queries, lists)
            };
            ($(std::arch::is_x86_feature_detected!($feature))&&*).then_some(kernel)
        }};
    }
    #[cfg(target_arch = "x86_64")]
    let kernels = [compiled_for!("popcnt", "avx512vpopcntdq"), compiled_for!("popcnt", "avx2")];
    #[cfg(not(target_arch = "x86_64"))]
    let kernels: [Option<Kernel>; 0] = [];
    kernels.into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::nearest_of;

    #[test]
    fn every_instruction_set_agrees_with_counting_bits() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for (rows, words, count) in [
            (0, 1, 3),
            (5, 1, 9),
            (70, 2, 0),
            (40_001, 1, 10),
            (999, 5, 40),
            (70, 1, 32),
            (300, 2, 1),
        ] {
            let codes = Array2::from_shape_simple_fn((rows, words), || random.random());
            // An empty query is nearest to the padding of the last block.
            let queries: Vec<u64> =
                (0..70 * words).map(|at| if at < words { 0 } else { random.random() }).collect();
            let scanner = HammingScanner::new(codes.view()).unwrap();
            for kernel in kernels().chain([scan_tile as Kernel]) {
                let found = scanner.scan(kernel, &queries, count);
                assert_eq!(found.len(), 70);
                for (query, found) in queries.chunks(words).zip(found) {
                    let distances = codes.outer_iter().map(|code| {
                        code.iter().zip(query).map(|(a, b)| (a ^ b).count_ones() as f32).sum()
                    });
                    assert_eq!(found, nearest_of(distances, count));
                }
            }
            assert!(scanner.nearest(&[0; 3], 1).is_err());
        }
    }
}
