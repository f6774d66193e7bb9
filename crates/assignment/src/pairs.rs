//! The matrix `D`, in each of the forms in which it can be given.

use ndarray::{ArrayView2, aview_mut1, aview1};
use rayon::prelude::*;
use sprs::{CsMat, CsMatView};

use crate::{
    Candidates, Error,
    error::{check_entries, check_shape, check_square, is_moderate},
    graphs::Graphs,
};

/// The score `D[a, b]` for choosing both candidate `a` and candidate `b`.
///
/// A matrix need not be symmetric. Entries of candidates that share a node never count in a score,
/// but mislead the relaxed solvers unless they are zero.
#[derive(Clone, Copy)]
pub enum Pairs<'a> {
    /// A row and a column for each candidate. It is not copied.
    Dense(ArrayView2<'a, f64>),
    /// The same, with zeros left out.
    Sparse(CsMatView<'a, f64>),
    /// Gives `D[a, b] = D[b, a]` for `a < b`, and is never asked about candidates that share a node.
    /// Nothing is stored, so each iteration asks again.
    Callback(&'a (dyn Fn(usize, usize) -> f64 + Sync)),
    /// Two graphs with a length on each edge. Matching `i` to `k` and `j` to `l` scores
    /// `exp(-((source[i, j] - target[k, l]) / width)²)`.
    Lengths {
        /// A row and a column for each source; +∞ where there is no edge. The diagonal is ignored.
        source: ArrayView2<'a, f64>,
        /// The same for the targets.
        target: ArrayView2<'a, f64>,
        /// The difference in length at which the score has fallen to 1/e.
        width: f64,
    },
}

/// The symmetric part of `D`.
pub(crate) enum Matrix<'a> {
    Dense(ArrayView2<'a, f64>),
    Sparse(CsMat<f64>),
    Callback(&'a (dyn Fn(usize, usize) -> f64 + Sync)),
    Graphs(Box<Graphs<'a>>),
}

impl<'a> Matrix<'a> {
    pub fn new(pairs: Pairs<'a>, candidates: &Candidates) -> Result<Self, Error> {
        let (what, count) = ("pair scores", candidates.pairs().len());
        Ok(match pairs {
            Pairs::Dense(matrix) => {
                check_square(what, matrix, count, is_moderate)?;
                Self::Dense(matrix)
            }
            Pairs::Sparse(matrix) => {
                check_shape(what, matrix.shape(), [count; 2])?;
                check_entries(what, matrix.iter().map(|(value, at)| (at, value)), is_moderate)?;
                let sum = &matrix.to_csr() + &matrix.transpose_view().to_csr();
                Self::Sparse(sum.map(|value| value / 2.0))
            }
            Pairs::Callback(score) => Self::Callback(score),
            Pairs::Lengths { source, target, width } => {
                Self::Graphs(Box::new(Graphs::of_lengths(source, target, width, candidates)?))
            }
        })
    }

    pub fn entry(&self, candidates: &Candidates, a: usize, b: usize) -> f64 {
        let (first, second) = (candidates.pairs()[a], candidates.pairs()[b]);
        match self {
            Self::Dense(matrix) => (matrix[[a, b]] + matrix[[b, a]]) / 2.0,
            Self::Sparse(matrix) => matrix.get(a, b).copied().unwrap_or(0.0),
            _ if first[0] == second[0] || first[1] == second[1] => 0.0,
            Self::Callback(score) => score(a.min(b), a.max(b)),
            Self::Graphs(graphs) => graphs.entry(first, second),
        }
    }

    /// Adds `weight` times column `b` to `sums`.
    pub fn add_column(&self, candidates: &Candidates, b: usize, weight: f64, sums: &mut [f64]) {
        if let Self::Sparse(matrix) = self {
            let column = matrix.outer_view(b).expect("a candidate");
            column.iter().for_each(|(a, value)| sums[a] += weight * value);
        } else {
            let add = |(a, sum): (usize, &mut f64)| *sum += weight * self.entry(candidates, b, a);
            sums.par_iter_mut().enumerate().with_min_len(4096).for_each(add);
        }
    }

    pub fn times(&self, candidates: &Candidates, x: &[f64]) -> Result<Vec<f64>, Error> {
        let product = match self {
            Self::Dense(matrix) => dense_times(*matrix, x),
            Self::Sparse(matrix) => each_row(x.len(), |a| {
                matrix.outer_view(a).expect("a candidate").iter().map(|(b, v)| v * x[b]).sum()
            }),
            Self::Graphs(graphs) if let Some(sum) = &graphs.factored => sum.times(candidates, x),
            _ => {
                let used: Vec<usize> = (0..x.len()).filter(|&b| x[b] != 0.0).collect();
                each_row(x.len(), |a| {
                    used.iter().map(|&b| self.entry(candidates, a, b) * x[b]).sum()
                })
            }
        };
        check_finite(&product)?;
        Ok(product)
    }
}

pub(crate) fn check_finite(sums: &[f64]) -> Result<(), Error> {
    let place = sums.iter().position(|sum| !sum.is_finite());
    place.map_or(Ok(()), |candidate| Err(Error::NotFinite { candidate }))
}

fn each_row(count: usize, row: impl Fn(usize) -> f64 + Sync + Send) -> Vec<f64> {
    (0..count).into_par_iter().with_min_len(64).map(row).collect()
}

/// Takes the products with the matrix and with its transpose in one pass through memory.
fn dense_times(matrix: ArrayView2<f64>, x: &[f64]) -> Vec<f64> {
    let matrix = if matrix.t().is_standard_layout() { matrix.t() } else { matrix.view() };
    let mut product = vec![0.0; x.len()];
    for (a, row) in matrix.outer_iter().enumerate() {
        product[a] += row.dot(&aview1(x)) / 2.0;
        if x[a] != 0.0 {
            aview_mut1(&mut product).scaled_add(x[a] / 2.0, &row);
        }
    }
    product
}
