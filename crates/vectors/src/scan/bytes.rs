//! Squared distances between small sets of rows of bytes, exactly.

use std::ops::Range;

use super::{
    codes::{BLOCK, Line},
    kernel::{Instructions, Job, Lanes, totals},
};

/// Rows of `4 * GROUPS` whole numbers from 0 to [`ByteRows::LARGEST`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ByteRows<const GROUPS: usize> {
    rows: Vec<[u32; GROUPS]>,
    squared_lengths: Vec<i32>,
}

impl<const GROUPS: usize> ByteRows<GROUPS> {
    /// With seven bits, a byte reads the same signed and unsigned, and no 16-bit sum saturates.
    pub const LARGEST: u8 = 127;

    /// Each row is cut or padded with zeros to its length, and entries are capped.
    pub fn new(rows: impl IntoIterator<Item = impl IntoIterator<Item = u8>>) -> Self {
        let mut set = Self { rows: Vec::new(), squared_lengths: Vec::new() };
        for row in rows {
            let mut groups = [[0; 4]; GROUPS];
            let entries = groups.as_flattened_mut();
            entries.iter_mut().zip(row).for_each(|(entry, byte)| *entry = byte.min(Self::LARGEST));
            set.squared_lengths.push(entries.iter().map(|&byte| i32::from(byte).pow(2)).sum());
            set.rows.push(groups.map(u32::from_ne_bytes));
        }
        set
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        bytemuck::cast_slice(&self.rows[row])
    }
}

/// [`ByteRows`] laid out to be measured against many others.
pub struct ByteBlocks<const GROUPS: usize> {
    blocks: Vec<([Line; GROUPS], [i32; BLOCK])>,
    len: usize,
    instructions: Instructions,
}

impl<const GROUPS: usize> ByteBlocks<GROUPS> {
    /// Takes time linear in the bytes.
    pub fn new(set: &ByteRows<GROUPS>) -> Self {
        let mut blocks = vec![([Line([0; BLOCK]); GROUPS], [0; BLOCK]); set.len().div_ceil(BLOCK)];
        for (number, (row, &length)) in set.rows.iter().zip(&set.squared_lengths).enumerate() {
            let (lines, lengths) = &mut blocks[number / BLOCK];
            lines.iter_mut().zip(row).for_each(|(line, &group)| line.0[number % BLOCK] = group);
            lengths[number % BLOCK] = length;
        }
        Self { blocks, len: set.len(), instructions: Instructions::best() }
    }

    /// For each of these rows, the least squared distance to one of `others`; very large if there
    /// are none.
    pub fn least_squares(&self, others: &ByteRows<GROUPS>) -> Vec<i32> {
        let mut least = vec![i32::MAX; self.len];
        self.measure(
            others,
            others.len(),
            #[inline(always)]
            |number| number,
            #[inline(always)]
            |own, squares| {
                let mut nearest = squares[0].1;
                for (_, squares) in &squares[1..] {
                    for lane in 0..BLOCK {
                        nearest[lane] = nearest[lane].min(squares[lane]);
                    }
                }
                for (least, nearest) in least[own].iter_mut().zip(&nearest) {
                    *least = (*least).min(*nearest);
                }
            },
        );
        least
    }

    /// For each of the `chosen` rows of `others` in turn, its squared distance to each of these
    /// rows. Panics if there is no such row.
    pub fn squares(&self, others: &ByteRows<GROUPS>, chosen: &[usize]) -> Vec<i32> {
        let mut table = vec![0; chosen.len() * self.len];
        self.measure(
            others,
            chosen.len(),
            #[inline(always)]
            |number| chosen[number],
            #[inline(always)]
            |own, squares| {
                for (number, squares) in squares {
                    table[number * self.len..][own.clone()].copy_from_slice(&squares[..own.len()]);
                }
            },
        );
        table
    }

    fn measure(
        &self,
        others: &ByteRows<GROUPS>,
        count: usize,
        row: impl Fn(usize) -> usize,
        take: impl FnMut(Range<usize>, &Tile),
    ) {
        self.instructions.run(Measure { own: self, others, count, row, take });
    }
}

/// Four numbered rows, each with its squared distances to the rows of a block.
type Tile = [(usize, [i32; BLOCK]); 4];

struct Measure<'a, const GROUPS: usize, Row, Take> {
    own: &'a ByteBlocks<GROUPS>,
    others: &'a ByteRows<GROUPS>,
    count: usize,
    row: Row,
    take: Take,
}

impl<const GROUPS: usize, Row, Take> Job for Measure<'_, GROUPS, Row, Take>
where
    Row: Fn(usize) -> usize,
    Take: FnMut(Range<usize>, &Tile),
{
    #[inline(always)]
    fn run<L: Lanes, const WIDE: usize>(mut self, lanes: L) {
        for (block, (lines, lengths)) in self.own.blocks.iter().enumerate() {
            for first in (0..self.count).step_by(4) {
                let (mut tile, mut queries) = ([(0, [0; BLOCK]); 4], [(&[][..], 0); 4]);
                let mut other_lengths = [0; 4];
                for slot in 0..4 {
                    // The last row fills the spare slots.
                    tile[slot].0 = (first + slot).min(self.count - 1);
                    let row = (self.row)(tile[slot].0);
                    queries[slot].0 = &self.others.rows[row];
                    other_lengths[slot] = self.others.squared_lengths[row];
                }
                let products = totals::<L, WIDE, 4, true>(lanes, lines, queries);
                for slot in 0..4 {
                    for lane in 0..BLOCK {
                        tile[slot].1[lane] =
                            lengths[lane] + other_lengths[slot] - 2 * products[slot][lane];
                    }
                }
                (self.take)(block * BLOCK..self.own.len.min((block + 1) * BLOCK), &tile);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_plain_sums() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(2);
        let mut set = |rows: usize| {
            let mut row = |_| [(); 11].map(|()| random.random_range(0..=200));
            ByteRows::<3>::new((0..rows).map(&mut row))
        };
        let (own, others) = (set(70), set(9));
        let square = |a: usize, b: usize| -> i32 {
            let pairs = own.row(a).iter().zip(others.row(b));
            pairs.map(|(&a, &b)| i32::from(a.abs_diff(b)).pow(2)).sum()
        };
        let least: Vec<_> = (0..70).flat_map(|a| (0..9).map(|b| square(a, b)).min()).collect();
        let table: Vec<_> = (0..140).map(|at| square(at % 70, [8, 2][at / 70])).collect();
        for instructions in Instructions::available().chain([Instructions::PORTABLE]) {
            let blocks = ByteBlocks { instructions, ..ByteBlocks::new(&own) };
            assert_eq!(blocks.least_squares(&others), least, "{instructions:?}");
            assert_eq!(blocks.squares(&others, &[8, 2]), table, "{instructions:?}");
        }
    }
}
