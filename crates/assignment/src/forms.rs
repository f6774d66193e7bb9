//! Common quadratic problems, each set up and solved in one call.

use ndarray::{Array2, ArrayView2};

use crate::{
    Assignment, Candidates, Error, Options, Pairs, Problem,
    error::{check_entries, check_shape, check_size, check_square, is_moderate},
    graphs::Graphs,
    pairs::Matrix,
};

/// The table of distances within a set is held whole.
const MOST_POINTS: usize = 4096;

/// Matches two sets of points (rows) so that the distances within them agree to about `width`.
///
/// The score is that of [`Pairs::Lengths`], which ignores position, rotation and reflection but not
/// scale. The sets may differ in size, up to 4,096 points; an iteration takes about n³ steps.
pub fn match_points(
    source: ArrayView2<f64>,
    target: ArrayView2<f64>,
    width: f64,
    options: &Options,
) -> Result<Assignment, Error> {
    check_shape("target points", target.dim(), [target.nrows(), source.ncols()])?;
    check_size("points", source.nrows().max(target.nrows()), MOST_POINTS)?;
    let (source, target) =
        (distances("source points", source)?, distances("target points", target)?);
    match_graphs(source.view(), target.view(), width, options)
}

/// Matches the nodes of two graphs so that the lengths of their edges agree to about `width`.
///
/// Each is a square table of lengths, with +∞ where there is no edge, as in [`Pairs::Lengths`].
pub fn match_graphs(
    source: ArrayView2<f64>,
    target: ArrayView2<f64>,
    width: f64,
    options: &Options,
) -> Result<Assignment, Error> {
    let candidates = Candidates::all(source.nrows(), target.nrows())?;
    let scores = vec![0.0; candidates.pairs().len()];
    let pairs = Pairs::Lengths { source: source.view(), target: target.view(), width };
    Problem::new(candidates, scores, pairs)?.solve(options)
}

fn distances(what: &'static str, points: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
    check_entries(what, points.indexed_iter(), is_moderate)?;
    Ok(Array2::from_shape_fn((points.nrows(), points.nrows()), |(a, b)| {
        let squares =
            (0..points.ncols()).map(|axis| (points[[a, axis]] - points[[b, axis]]).powi(2));
        squares.sum::<f64>().sqrt()
    }))
}

/// Gives each facility its own location `p`, for a low cost `Σ flows[i, j] · distances[p(i), p(j)]`.
///
/// This is the form of Koopmans and Beckmann, *Assignment Problems and the Location of Economic
/// Activities* (1957). Flows must not be negative, and locations must be enough. Neither table need
/// be symmetric. The `total` is the cost, and [`Options::least_support`] is ignored.
pub fn place_facilities(
    flows: ArrayView2<f64>,
    distances: ArrayView2<f64>,
    options: &Options,
) -> Result<Assignment, Error> {
    let (facilities, locations) = (flows.nrows(), distances.nrows());
    check_size("locations", locations, MOST_POINTS)?;
    check_size("facilities, with one location for each,", facilities, locations)?;
    check_square("flows", flows, facilities, |flow| flow >= 0.0 && is_moderate(flow))?;
    check_square("distances", distances, locations, is_moderate)?;

    // With every facility placed, the highest flow times nearness is the lowest cost.
    let farthest = distances.fold(f64::NEG_INFINITY, |farthest, &next| farthest.max(next));
    let nearness = farthest - &distances;
    let candidates = Candidates::all(facilities, locations)?;
    let own = |&[i, k]: &[u32; 2]| flows[[i as usize; 2]] * nearness[[k as usize; 2]];
    let scores = candidates.pairs().iter().map(own).collect();
    let matrix = Matrix::Graphs(Box::new(Graphs::of_weights(flows.to_owned(), nearness)));
    let options = Options { least_support: 0.0, ..*options };
    let found = Problem { candidates, scores, matrix }.solve(&options)?.targets;

    // A facility that gains nothing anywhere may have been left out.
    let mut free = (0..locations as u32).filter(|&location| !found.contains(&Some(location)));
    let targets: Vec<_> = found.iter().map(|target| target.or_else(|| free.next())).collect();
    let place = |facility: usize| targets[facility].expect("enough locations") as usize;
    let costs = flows.indexed_iter().map(|((i, j), flow)| flow * distances[[place(i), place(j)]]);
    Ok(Assignment { total: costs.sum(), targets })
}
