//! Products of a basis, which is a run of equally long blocks, with a block or with small matrices.
//!
//! A general matrix product spends most of its time packing operands this thin; these kernels read
//! them in place. Each keeps eight registers of sums, enough to hide the latency of multiply-add.

use pulp::Simd;
use rayon::prelude::*;
use shapeprint_mesh::prefetch;

use super::{CHUNK, Lanes, Row, Square, WIDTH, ZERO_SQUARE, dispatch};

/// Blocks read in one pass over a chunk.
const STREAMS: usize = 4;
/// Rows to prefetch ahead, since the hardware stops at each page boundary.
const LEAD: usize = 48;

/// `Vᵀ block` for each block `V` of `basis`.
pub(crate) fn inner_products(basis: &[Row], block: &[Row]) -> Vec<Square> {
    let by_chunk = block.par_chunks(CHUNK).enumerate().map(|(chunk, rows)| {
        let pieces = basis.chunks_exact(block.len()).map(|v| &v[chunk * CHUNK..][..rows.len()]);
        pieces.map(|piece| dispatch!(inner_product(piece, rows))).collect::<Vec<_>>()
    });
    let mut by_chunk = by_chunk.collect::<Vec<_>>().into_iter();
    let mut sums = by_chunk.next().unwrap_or_default();
    for terms in by_chunk {
        let terms: &[f64] = bytemuck::cast_slice(&terms);
        for (sum, term) in bytemuck::cast_slice_mut::<_, f64>(&mut sums).iter_mut().zip(terms) {
            *sum += term;
        }
    }
    sums
}

/// `block −= Σ Vⱼ Cⱼ` over the blocks `Vⱼ` of `basis`.
pub(crate) fn subtract_product(block: &mut [Row], basis: &[Row], coefficients: &[Square]) {
    let length = block.len();
    block.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, rows)| {
        let pieces: Vec<_> = basis.chunks_exact(length).map(|v| &v[chunk * CHUNK..]).collect();
        dispatch!(subtract(rows, &pieces, coefficients));
    });
}

/// `block = block · factor`
pub(crate) fn multiply_in_place(block: &mut [Row], factor: &Square) {
    block.par_chunks_mut(CHUNK).for_each(|rows| dispatch!(multiply(rows, factor)));
}

/// Replaces block `i` of `basis` by `−Σⱼ Vⱼ combinations[i][j]`, without a second basis.
pub(crate) fn combine_in_place(basis: &mut [Row], length: usize, combinations: &[Vec<Square>]) {
    // Few enough rows that they stay in the second-level cache across all combinations.
    const ROWS: usize = 128;
    let mut chunks: Vec<Vec<&mut [Row]>> =
        (0..length.div_ceil(CHUNK)).map(|_| Vec::new()).collect();
    for block in basis.chunks_exact_mut(length) {
        chunks.iter_mut().zip(block.chunks_mut(CHUNK)).for_each(|(chunk, rows)| chunk.push(rows));
    }
    chunks.into_par_iter().for_each(|mut pieces| {
        let mut results = vec![[Row::ZERO; ROWS]; combinations.len()];
        for start in (0..pieces[0].len()).step_by(ROWS) {
            let rows = ROWS.min(pieces[0].len() - start);
            let sources: Vec<_> = pieces.iter().map(|piece| &piece[start..]).collect();
            for (result, coefficients) in results.iter_mut().zip(combinations) {
                result.fill(Row::ZERO);
                dispatch!(subtract(&mut result[..rows], &sources, coefficients));
            }
            for (piece, result) in pieces.iter_mut().zip(&results) {
                piece[start..][..rows].copy_from_slice(&result[..rows]);
            }
        }
    });
}

#[inline(always)]
fn inner_product<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    left: &[Row],
    right: &[Row],
) -> Square {
    let mut product = ZERO_SQUARE;
    let tile = WIDTH / N;
    for part in 0..N {
        let mut sums = [lanes.zero(); WIDTH];
        for (r, (row, right)) in left.iter().zip(right).enumerate() {
            prefetch(left, r + LEAD);
            let (left, right) = (&row.0[part * tile..][..tile], lanes.load(right));
            for i in 0..tile {
                sums[i] = lanes.add_scaled(sums[i], left[i], right);
            }
        }
        for i in 0..tile {
            product[part * tile + i] = lanes.store(sums[i]);
        }
    }
    product
}

#[inline(always)]
fn subtract<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    rows: &mut [Row],
    pieces: &[&[Row]],
    coefficients: &[Square],
) {
    let tile = WIDTH / N;
    for (pieces, coefficients) in pieces.chunks(STREAMS).zip(coefficients.chunks(STREAMS)) {
        for (index, rows) in rows.chunks_exact_mut(tile).enumerate() {
            let mut sums = [lanes.zero(); WIDTH];
            for r in 0..tile {
                sums[r] = lanes.load(&rows[r]);
            }
            for (piece, square) in pieces.iter().zip(coefficients) {
                let piece = &piece[index * tile..][..tile];
                for (i, coefficient) in square.iter().enumerate() {
                    let coefficient = lanes.load(coefficient);
                    for r in 0..tile {
                        sums[r] = lanes.sub_scaled(sums[r], piece[r].0[i], coefficient);
                    }
                }
            }
            for r in 0..tile {
                rows[r] = lanes.store(sums[r]);
            }
        }
    }
}

#[inline(always)]
fn multiply<S: Simd, const N: usize>(lanes: Lanes<S, N>, rows: &mut [Row], factor: &Square) {
    for row in rows {
        let mut sum = lanes.zero();
        for (&entry, factor) in row.0.iter().zip(factor) {
            sum = lanes.add_scaled(sum, entry, lanes.load(factor));
        }
        *row = lanes.store(sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small integers, so that every order of summation gives the same answer.
    fn rows(count: usize, salt: usize) -> Vec<Row> {
        let entry = |r: usize, c: usize| ((r * 7 + c * c * 3 + salt * r * c) % 11) as f64 - 5.0;
        (0..count).map(|r| Row(std::array::from_fn(|c| entry(r, c)))).collect()
    }

    fn check<S: Simd, const N: usize>(lanes: Lanes<S, N>) {
        let (left, right) = (rows(24, 1), rows(24, 2));
        let square: Square = rows(WIDTH, 3).try_into().unwrap();
        let product = inner_product(lanes, &left, &right);
        let (mut reduced, mut multiplied) = (right.clone(), left.clone());
        subtract(lanes, &mut reduced, &[&left[..]; 5], &[square; 5]);
        multiply(lanes, &mut multiplied, &square);
        for c in 0..WIDTH {
            for (i, row) in product.iter().enumerate() {
                assert_eq!(row.0[c], (0..24).map(|r| left[r].0[i] * right[r].0[c]).sum::<f64>());
            }
            for r in 0..24 {
                let entry: f64 = (0..WIDTH).map(|i| left[r].0[i] * square[i].0[c]).sum();
                assert_eq!(multiplied[r].0[c], entry);
                assert_eq!(reduced[r].0[c], right[r].0[c] - 5.0 * entry);
            }
        }
    }

    #[test]
    fn every_instruction_set_matches_plain_loops() {
        check(Lanes::<_, 8>(pulp::Scalar::new()));
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = pulp::x86::V3::try_new() {
            check(Lanes::<_, 2>(simd));
        }
        dispatch!(check());
    }
}
