//! Dense eigenproblems: the projected one, and pencils too small for Lanczos to pay.

use faer::{
    Mat, Par,
    diag::DiagMut,
    dyn_stack::{MemBuffer, MemStack},
    linalg::evd,
};

use super::{pencil::Pencil, sweep::Found};
use crate::block::{Row, WIDTH};

/// The ascending eigenvalues and the eigenvectors of the matrix whose lower triangle is given.
pub(super) fn symmetric_eigen(matrix: &Mat<f64>) -> Option<(Vec<f64>, Mat<f64>)> {
    let order = matrix.nrows();
    let (mut values, mut vectors) = (vec![0.0; order], Mat::zeros(order, order));
    let scratch = evd::self_adjoint_evd_scratch::<f64>(
        order,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    evd::self_adjoint_evd(
        matrix.as_ref(),
        DiagMut::from_slice_mut(&mut values),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .ok()?;
    values.iter().all(|value| value.is_finite()).then_some((values, vectors))
}

/// The lowest `count` pairs, if the dense method suits the pencil. Its error is relative to the
/// largest eigenvalue, so on a badly graded pencil the caller's check fails and Lanczos follows.
pub(super) fn lowest(pencil: &Pencil, count: usize) -> Option<Found> {
    let size = pencil.size();
    if pencil.mass.is_some() || size > 2 * count + 48 {
        return None;
    }
    let mut matrix = Mat::zeros(size, size);
    for row in 0..size {
        for at in pencil.pattern.span(row) {
            matrix[(pencil.pattern.columns()[at] as usize, row)] = pencil.stiffness[at];
        }
    }
    let (_, vectors) = symmetric_eigen(&matrix)?;
    let blocks = to_blocks((0..count).map(|column| vectors.col_as_slice(column)), pencil.length());
    Some(Found { blocks, columns: (0..count).collect() })
}

/// Packs vectors into blocks of `length` rows.
pub(super) fn to_blocks<'a>(
    vectors: impl ExactSizeIterator<Item = &'a [f64]>,
    length: usize,
) -> Vec<Row> {
    let mut blocks = vec![Row::ZERO; vectors.len().div_ceil(WIDTH) * length];
    for (column, vector) in vectors.enumerate() {
        let rows = blocks[column / WIDTH * length..].iter_mut();
        rows.zip(vector).for_each(|(row, &value)| row.0[column % WIDTH] = value);
    }
    blocks
}
