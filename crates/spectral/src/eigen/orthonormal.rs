//! Makes a new block orthonormal to a basis and within itself, under the mass matrix.
//!
//! This is block Gram-Schmidt with Cholesky QR, repeated until a pass changes little (Barlow and
//! Smoktunowicz, "Reorthogonalized block classical Gram-Schmidt", 2013).

use nalgebra::SMatrix;
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::pencil::Pencil;
use crate::block::{Row, Square, WIDTH, inner_products, multiply_in_place, subtract_product};

pub(super) type Small = SMatrix<f64, WIDTH, WIDTH>;

const MOST_PASSES: usize = 24;
/// A column whose norm falls by this much in one pass holds nothing but rounding error.
const ANNIHILATED: f64 = 1e-14;

pub(super) fn to_small(square: &Square) -> Small {
    Small::from_fn(|row, column| square[row].0[column])
}

pub(super) fn to_square(small: &Small) -> Square {
    std::array::from_fn(|row| Row(std::array::from_fn(|column| small[(row, column)])))
}

pub(super) struct Orthonormaliser<'a> {
    pencil: &'a Pencil,
    pub random: Pcg64Mcg,
    weighed: Vec<Row>,
    /// The largest coordinate along the basis that the last first pass removed.
    pub overlap: f64,
}

impl<'a> Orthonormaliser<'a> {
    pub fn new(pencil: &'a Pencil, random: Pcg64Mcg) -> Self {
        Self { pencil, random, weighed: Vec::new(), overlap: 0.0 }
    }

    pub fn randomise(&mut self, block: &mut [Row], columns: std::ops::Range<usize>) {
        for row in &mut block[..self.pencil.size()] {
            row.0[columns.clone()].fill_with(|| self.random.random::<f64>() - 0.5);
        }
    }

    /// `Vᵀ M block` for each block `V` of `basis`.
    fn coordinates(&mut self, basis: &[Row], block: &[Row]) -> Vec<Square> {
        if basis.is_empty() {
            return Vec::new();
        }
        inner_products(basis, self.pencil.weigh(block, &mut self.weighed))
    }

    /// Replaces `block` by `Q` and returns the upper triangular `R`, where `Q R` is what was left of
    /// the block outside `basis`. Where that has too low a rank, `Q` gets a random new direction, or
    /// a zero column if none is left.
    pub fn orthonormalise(&mut self, basis: &[Row], block: &mut [Row]) -> Option<Small> {
        let mut total = Small::identity();
        let (mut replaced, mut exhausted) = ([false; WIDTH], [false; WIDTH]);
        let (mut strikes, mut largest) = ([0; WIDTH], 0.0);
        for pass in 0..MOST_PASSES {
            let overlaps = self.coordinates(basis, block);
            subtract_product(block, basis, &overlaps);
            if pass == 0 {
                self.overlap =
                    overlaps.iter().fold(0.0, |most, square| to_small(square).amax().max(most));
            }
            let mut gram = to_small(&self.coordinates(block, block)[0]);
            let removed =
                |j: usize| overlaps.iter().flatten().map(|row| row.0[j].powi(2)).sum::<f64>();
            let before: [f64; WIDTH] = std::array::from_fn(|j| gram[(j, j)] + removed(j));
            if !before.iter().all(|norm| norm.is_finite()) {
                return None;
            }

            if pass == 0 {
                largest = before.into_iter().fold(0.0, f64::max).sqrt();
            }

            let mut is_sound = true;
            for j in 0..WIDTH {
                if !exhausted[j] && gram[(j, j)] <= ANNIHILATED.powi(2) * before[j] {
                    (is_sound, strikes[j]) = (false, 0);
                    total.row_mut(j).fill(0.0);
                    exhausted[j] = std::mem::replace(&mut replaced[j], true);
                    match exhausted[j] {
                        true => block.iter_mut().for_each(|row| row.0[j] = 0.0),
                        false => self.randomise(block, j..j + 1),
                    }
                }
                if exhausted[j] {
                    gram[(j, j)] = 1.0;
                }
            }
            if !is_sound {
                continue;
            }

            let (factor, kept) = cholesky(&gram);
            let mut inverse = factor.solve_upper_triangular(&Small::identity())?;
            total = factor * total;
            for j in 0..WIDTH {
                // Cancellation magnifies the rounding left along the basis and between the columns.
                let has_cancelled = kept[j] * gram[(j, j)] < 1e-3 * before[j];
                strikes[j] = if has_cancelled { strikes[j] + 1 } else { 0 };
                // A column that cancels again and again has nowhere to go. Cleared, it is replaced.
                if strikes[j] >= 3 && total.row(j).norm() <= ANNIHILATED * largest {
                    inverse.column_mut(j).fill(0.0);
                }
            }
            multiply_in_place(block, &to_square(&inverse));
            if strikes == [0; WIDTH] {
                return Some(total);
            }
        }
        None
    }
}

/// The upper Cholesky factor, and the share of each column's squared norm that its predecessors
/// leave. A share lost in rounding is given as 0, and later columns ignore that column.
fn cholesky(gram: &Small) -> (Small, [f64; WIDTH]) {
    const SMALLEST_SHARE: f64 = 1e-12;
    let (mut factor, mut kept) = (Small::zeros(), [0.0; WIDTH]);
    for j in 0..WIDTH {
        let left = |factor: &Small, k: usize| {
            gram[(j, k)] - (0..j).map(|i| factor[(i, j)] * factor[(i, k)]).sum::<f64>()
        };
        let pivot = left(&factor, j);
        let floor = SMALLEST_SHARE * gram[(j, j)];
        factor[(j, j)] = pivot.max(floor).sqrt();
        if pivot > floor {
            kept[j] = pivot / gram[(j, j)];
            for k in j + 1..WIDTH {
                factor[(j, k)] = left(&factor, k) / factor[(j, j)];
            }
        }
    }
    (factor, kept)
}
