//! Nearest rows between two small tables, in both directions at once.

use shapeprint_mesh::with_simd;

use super::pairing::Pairing;

const BLOCK: usize = 64;
/// A row's number replaces this many of the last bits of a squared distance.
const NUMBER_BITS: u32 = 14;
const NUMBER: u32 = (1 << NUMBER_BITS) - 1;
/// The most rows that a table may have.
pub const MOST_ROWS: usize = 1 << NUMBER_BITS;

/// For each row of `ours` its nearest in `theirs`, and for each of `theirs` its nearest in `ours`.
///
/// Rows have `width` numbers. Distances within 0.1% of each other count as equal.
pub fn nearest_both_ways(ours: &[f32], theirs: &[f32], width: usize) -> Pairing {
    assert!(ours.len().max(theirs.len()) <= MOST_ROWS * width);
    let mut of_ours = vec![[u32::MAX; 16]; ours.len() / width];
    let mut of_theirs = Vec::with_capacity(theirs.len() / width);
    let mut columns = vec![[0.0; BLOCK]; width];
    for rows in theirs.chunks(BLOCK * width) {
        columns.fill([1e15; BLOCK]);
        for (lane, row) in rows.chunks(width).enumerate() {
            columns.iter_mut().zip(row).for_each(|(column, &value)| column[lane] = value);
        }
        let first = of_theirs.len() as u32;
        let best = with_simd(
            #[inline(always)]
            || scan(ours, &columns, first, &mut of_ours),
        );
        of_theirs.extend(best[..rows.len() / width].iter().map(|key| key & NUMBER));
    }
    let of_ours =
        of_ours.iter().map(|lanes| lanes.iter().fold(u32::MAX, |a, &b| a.min(b)) & NUMBER);
    Pairing { forth: of_ours.collect(), back: of_theirs }
}

/// Compares all of `ours` with one block, whose rows are numbered from `first`.
#[inline(always)]
fn scan(
    ours: &[f32],
    columns: &[[f32; BLOCK]],
    first: u32,
    of_ours: &mut [[u32; 16]],
) -> [u32; BLOCK] {
    let mut of_block = [u32::MAX; BLOCK];
    let numbers: [u32; BLOCK] = std::array::from_fn(|lane| first + lane as u32);
    for ((row, best), number) in ours.chunks_exact(columns.len()).zip(of_ours).zip(0..) {
        let mut sums = [0.0_f32; BLOCK];
        for (&value, column) in row.iter().zip(columns) {
            for lane in 0..BLOCK {
                let gap = column[lane] - value;
                sums[lane] += gap * gap;
            }
        }
        // The bits of a float that is not negative sort as it does.
        let mut keys = [0; BLOCK];
        for lane in 0..BLOCK {
            let key = sums[lane].to_bits() & !NUMBER;
            of_block[lane] = of_block[lane].min(key | number);
            keys[lane] = key | numbers[lane];
        }
        for lane in 0..16 {
            let least = keys[lane].min(keys[lane + 16]).min(keys[lane + 32].min(keys[lane + 48]));
            best[lane] = best[lane].min(least);
        }
    }
    of_block
}
