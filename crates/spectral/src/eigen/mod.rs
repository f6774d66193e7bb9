//! The lowest eigenpairs of a sparse symmetric pencil.
//!
//! [`components`] splits the problem and checks the result, [`sweep`] covers a component's spectrum
//! with shifts that [`shift`] places, and [`lanczos`] finds the pairs around each.

mod band;
mod basis;
mod components;
mod dense;
mod error;
mod lanczos;
mod measure;
mod orthonormal;
mod pencil;
mod ritz;
mod shift;
mod sweep;

pub use basis::Eigenbasis;
use components::Merged;
pub use error::EigenError;
use measure::Pair;
use ndarray::Array2;
use pencil::Matrices;
use rayon::prelude::*;
use sprs::CsMatView;

use crate::{
    block::{CHUNK, WIDTH, extend, in_pool, reserve},
    cholesky::check_shape,
};

/// What [`lowest_eigenpairs`] computes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EigenOptions {
    /// The number of pairs, at most the size of the matrices. Default 100.
    pub count: usize,
    /// The largest residual `‖L φ − λ M φ‖`, in the M⁻¹ norm, relative to the largest `|λ|` returned
    /// (or to the next one, if all are zero). From 1e-10 to 0.01; default 1e-6. Eigenvalues that
    /// stand apart are right to about its square.
    pub tolerance: f64,
    /// Seeds the start vectors, which choose the basis of a repeated eigenvalue. Default 0.
    pub seed: u64,
}

impl Default for EigenOptions {
    fn default() -> Self {
        Self { count: 100, tolerance: 1e-6, seed: 0 }
    }
}

/// The algebraically lowest eigenpairs of `L φ = λ M φ`, with every copy of a repeated eigenvalue.
///
/// `stiffness` (L) is any symmetric matrix, singular or indefinite ones included; `mass` (M) is
/// symmetric positive definite, and fastest when diagonal. Both store both triangles, by rows or by
/// columns. The result is the same at any number of threads.
///
/// Each residual is measured on the matrices themselves, and is within the tolerance or else as
/// small as the rounding error of the product `L φ`; otherwise the call fails.
///
/// Time is about one sparse factorisation plus O(n k²), and memory the factor plus 3.5 n k numbers.
///
/// ```
/// use shapeprint_spectral::{EigenOptions, lowest_eigenpairs};
/// use shapeprint_spectral::sprs::{CsMat, TriMat};
///
/// // A string of 999 beads between two walls.
/// let mut stiffness = TriMat::new((999, 999));
/// for i in 0..999 {
///     stiffness.add_triplet(i, i, 2.0);
///     if i > 0 {
///         stiffness.add_triplet(i, i - 1, -1.0);
///         stiffness.add_triplet(i - 1, i, -1.0);
///     }
/// }
/// let options = EigenOptions { count: 10, ..Default::default() };
/// let basis = lowest_eigenpairs(stiffness.to_csr().view(), CsMat::eye(999).view(), &options)?;
/// let exact = 2.0 - 2.0 * (std::f64::consts::PI / 1000.0).cos();
/// assert!((basis.values[0] / exact - 1.0).abs() < 1e-8);
/// # Ok::<(), shapeprint_spectral::EigenError>(())
/// ```
pub fn lowest_eigenpairs(
    stiffness: CsMatView<f64>,
    mass: CsMatView<f64>,
    options: &EigenOptions,
) -> Result<Eigenbasis, EigenError> {
    let (count, size) = (options.count, stiffness.rows());
    if count > size {
        return Err(EigenError::TooManyPairs { count, size });
    }
    solve(Matrices { stiffness, mass, least_mass: None }, options, 0)
}

/// Like [`lowest_eigenpairs`], but the lowest pairs of all connected components share the first
/// column, and there are fewer than `options.count` columns if the pairs run out.
pub(crate) fn lowest_with_shared_ground(
    stiffness: CsMatView<f64>,
    mass: CsMatView<f64>,
    options: &EigenOptions,
) -> Result<Eigenbasis, EigenError> {
    let count = options.count.min(stiffness.rows()).saturating_sub(1);
    solve(Matrices { stiffness, mass, least_mass: None }, &EigenOptions { count, ..*options }, 1)
}

/// The lowest values alone, or all there are. The matrices are symmetric, and `least_mass` is a
/// positive bound under the eigenvalues of the mass at unit diagonal.
pub(crate) fn lowest_values(
    stiffness: CsMatView<f64>,
    mass: CsMatView<f64>,
    least_mass: f64,
    options: &EigenOptions,
) -> Result<Vec<f64>, EigenError> {
    let options = EigenOptions { count: options.count.min(stiffness.rows()), ..*options };
    let matrices = Matrices { stiffness, mass, least_mass: Some(least_mass) };
    let merged = in_pool(stiffness.rows(), || components::solve(matrices, &options, 0))?;
    Ok(merged.pairs.iter().map(|(_, pair)| pair.value).collect())
}

fn solve(
    matrices: Matrices,
    options: &EigenOptions,
    shared: usize,
) -> Result<Eigenbasis, EigenError> {
    if !(1e-10..=0.01).contains(&options.tolerance) {
        return Err(EigenError::BadTolerance { tolerance: options.tolerance });
    }
    let size = matrices.stiffness.rows();
    // Reserved first, so that an impossible request fails before any work.
    let mut entries = Vec::new();
    reserve(&mut entries, size.saturating_mul(options.count + shared))?;
    in_pool(size, || {
        check_shape("stiffness", matrices.stiffness, size)?;
        check_shape("mass", matrices.mass, size)?;
        let merged = components::solve(matrices, options, shared)?;
        let pairs = || merged.pairs.iter().map(|(_, pair)| pair);
        let ground = || std::iter::repeat_n(0.0, shared);
        Ok(Eigenbasis {
            values: ground().chain(pairs().map(|pair| pair.value)).collect(),
            residuals: ground().chain(pairs().map(|pair| pair.residual)).collect(),
            vectors: gather(&merged, size, shared, entries),
            mass: matrices.mass.to_owned(),
        })
    })
}

/// The eigenvectors in the caller's row order and scale, in the room that `entries` has.
fn gather(merged: &Merged, size: usize, shared: usize, mut entries: Vec<f64>) -> Array2<f64> {
    let width = shared + merged.pairs.len();
    let mut columns: Vec<Vec<(usize, Pair)>> = Vec::new();
    extend(&mut entries, 0.0, size * width);
    let mut rows: Vec<&mut [f64]> = entries.chunks_mut(width.max(1)).collect();
    rows.resize_with(size, Default::default);
    // In the solver's order, which reads its blocks in sequence and writes whole rows at random.
    let mut placed: Vec<(u32, u32, &mut [f64])> = Vec::with_capacity(size);
    for (index, component) in (0..).zip(&merged.components) {
        columns.push(component.pairs.iter().copied().enumerate().take(shared).collect());
        let (pencil, first) = (&component.pencil, placed.len());
        placed.resize_with(first + pencil.size(), Default::default);
        for (&row, &place) in pencil.rows.iter().zip(&pencil.pattern.place) {
            placed[first + place as usize] =
                (index, place, std::mem::take(&mut rows[row as usize]));
        }
    }
    for (column, &(index, pair)) in (shared..).zip(&merged.pairs) {
        columns[index].push((column, pair));
    }
    placed.into_par_iter().with_min_len(CHUNK).for_each(|(index, place, row)| {
        let (component, place) = (&merged.components[index as usize], place as usize);
        let (length, scale) = (component.pencil.length(), component.pencil.scales[place]);
        let blocks = &component.found.blocks[place..];
        for (column, pair) in &columns[index as usize] {
            row[*column] =
                blocks[pair.column / WIDTH * length].0[pair.column % WIDTH] * pair.factor * scale;
        }
    });
    Array2::from_shape_vec((size, width), entries)
        .expect("there is an entry for each row and column")
}
