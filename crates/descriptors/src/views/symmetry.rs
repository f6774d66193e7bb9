//! The 48 symmetries of a cube, and the Fourier transform over them.
//!
//! The transform splits a descriptor into *blocks*, one for each irreducible representation of the
//! group. Swapping or reversing the shape's axes only mixes the one to three rows of each block, so
//! columns can be compressed freely, and all 48 poses are tried with a few dot products. See
//! Kondor, "Group theoretical methods in machine learning", 2008.

use std::{array::from_fn, sync::LazyLock};

use nalgebra::{Matrix2x3, Matrix3};

pub(super) const SYMMETRIES: usize = 48;

/// The size of one representation's part of a signature.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub rows: usize,
    pub columns: usize,
}

/// A1g, A2g, Eg, T1u, T1g, T2u and T2g, with columns in proportion to what they carry. The other
/// three vanish for any shape with a mirror plane across an axis, and are left out.
pub(super) const BLOCKS: [Block; 7] = [
    Block { rows: 1, columns: 32 },
    Block { rows: 1, columns: 16 },
    Block { rows: 2, columns: 48 },
    Block { rows: 3, columns: 40 },
    Block { rows: 3, columns: 8 },
    Block { rows: 3, columns: 24 },
    Block { rows: 3, columns: 16 },
];
/// The sums over the blocks of rows × columns, and of rows².
pub(super) const POSE_LENGTH: usize = 408;
pub(super) const ENTRIES: usize = 42;

/// The signed permutation matrices.
pub(super) fn symmetries() -> [Matrix3<f32>; SYMMETRIES] {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    from_fn(|number| {
        let sign = |row: usize| if number >> row & 1 == 0 { 1.0 } else { -1.0 };
        Matrix3::from_fn(|row, column| f32::from(ORDERS[number / 8][row] == column) * sign(row))
    })
}

/// Each entry of each representation's matrix, column after column, under every symmetry.
pub(super) static REPRESENTATIONS: LazyLock<[[f32; SYMMETRIES]; ENTRIES]> = LazyLock::new(|| {
    let (half, sixth) = (0.5_f32.sqrt(), 6.0_f32.sqrt().recip());
    let plane = Matrix2x3::new(half, -half, 0.0, sixth, sixth, -2.0 * sixth);
    let by_symmetry = symmetries().map(|matrix| {
        let (handedness, parity) = (matrix.determinant(), matrix.abs().determinant());
        let mut entries = vec![1.0, parity];
        entries.extend(&(plane * matrix.abs() * plane.transpose()));
        for sign in [1.0, handedness, parity, parity * handedness] {
            entries.extend(&(matrix * sign));
        }
        entries
    });
    from_fn(|entry| from_fn(|symmetry| by_symmetry[symmetry][entry]))
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entries_obey_schur_orthogonality() {
        assert_eq!(BLOCKS.iter().map(|b| b.rows * b.columns).sum::<usize>(), POSE_LENGTH);
        let rows: Vec<_> = BLOCKS.iter().flat_map(|b| vec![b.rows; b.rows * b.rows]).collect();
        assert_eq!(rows.len(), ENTRIES);
        for (i, first) in REPRESENTATIONS.iter().enumerate() {
            for (j, second) in REPRESENTATIONS.iter().enumerate() {
                let product: f32 = first.iter().zip(second).map(|(a, b)| a * b).sum();
                let expected = if i == j { (SYMMETRIES / rows[i]) as f32 } else { 0.0 };
                assert!((product - expected).abs() < 1e-4, "{i}, {j}: {product}");
            }
        }
    }
}
