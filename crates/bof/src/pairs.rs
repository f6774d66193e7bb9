use ndarray::{Array2, ArrayView2, Axis, aview1};

use crate::{
    Error, Real,
    error::{check_count, check_not_negative},
    pooling::normalised,
    real::checked_magnitude,
};

/// The spatially sensitive bag: how much of each word lies near each other word.
///
/// The result is the words × words table Σₓ Σᵧ w(x) w(y) K(x, y) θ(x) θ(y)ᵀ, where θ are the rows
/// of `codes` and w the `weights`, scaled to sum to 1 as in [`pool`](crate::pool). The kernel is
/// K(x, y) = Σₖ `responses[k]` φₖ(x) φₖ(y), with a column of `basis` for each φₖ. It is never
/// formed, so time is linear in the rows.
///
/// For the heat kernel, pass eigenvectors that are orthonormal under w, the constant 1 included,
/// and the responses exp(−λt). Each row of the result then sums to that word's share of the plain
/// bag. A short basis can leave small negative entries.
///
/// From Bronstein, Bronstein, Guibas and Ovsjanikov, "Shape Google: Geometric words and expressions
/// for invariant shape retrieval", 2011.
pub fn pool_pairs<T: Real>(
    codes: ArrayView2<T>,
    weights: Option<&[f64]>,
    basis: ArrayView2<T>,
    responses: &[f64],
) -> Result<Array2<f64>, Error> {
    const BLOCK: usize = 512;
    check_count("rows of the basis", codes.nrows(), basis.nrows())?;
    check_count("responses", basis.ncols(), responses.len())?;
    check_not_negative(responses.iter().copied(), |mode| format!("response {mode}"))?;
    checked_magnitude(codes)?;
    checked_magnitude(basis)?;
    let weights = normalised(weights, codes.nrows())?;

    let mut projected = Array2::zeros((codes.ncols(), basis.ncols()));
    let blocks = codes.axis_chunks_iter(Axis(0), BLOCK).zip(basis.axis_chunks_iter(Axis(0), BLOCK));
    for ((codes, basis), weights) in blocks.zip(weights.chunks(BLOCK)) {
        let weighted = basis.mapv(Into::<f64>::into) * aview1(weights).insert_axis(Axis(1));
        projected += &codes.mapv(Into::<f64>::into).t().dot(&weighted);
    }
    let pairs = (&projected * &aview1(responses)).dot(&projected.t());
    match pairs.iter().find(|entry| !entry.is_finite()) {
        None => Ok(pairs),
        Some(&value) => {
            Err(Error::Invalid { name: "a pair's sum".into(), value, requirement: "finite" })
        }
    }
}
