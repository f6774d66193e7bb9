//! Importance as weights for simplification.

use shapeprint_mesh::Mesh;

use crate::{Error, error::check_values};

/// The most important place would get this many times more triangles for its area than the least.
const MOST_EXTRA: f64 = 45.0;
/// Only the top of the ranking gets much more.
const STEEPNESS: i32 = 10;
/// A collapse costs its weight times the fifth power of its size.
const WEIGHT_POWER: f64 = 2.5;

/// Vertex weights for [`simplify`](shapeprint_mesh::simplify()) that keep detail where `importance`,
/// such as distinction or saliency, is highest.
///
/// Only the order of the values counts: a vertex is weighted by the share of the area that is less
/// important than it or a neighbour, whichever is more, since a triangle is only as safe as its
/// weakest corner. The top tenth gains, and the rest pays evenly.
pub fn emphasis(shape: &Mesh, importance: &[f64]) -> Result<Vec<f64>, Error> {
    check_values(importance, shape.positions().len())?;
    let ranks = shares_below(&shape.vertex_areas(), importance);
    let mut raised = ranks.clone();
    for triangle in shape.triangles() {
        let corners = triangle.map(|vertex| vertex as usize);
        let highest = corners.iter().map(|&vertex| ranks[vertex]).fold(0.0, f64::max);
        corners.iter().for_each(|&vertex| raised[vertex] = raised[vertex].max(highest));
    }
    let weight = |rank: f64| (1.0 + MOST_EXTRA * rank.powi(STEEPNESS)).powf(WEIGHT_POWER);
    Ok(raised.into_iter().map(weight).collect())
}

/// For each vertex, the share of the area that is less important, and half of what is equally so.
fn shares_below(areas: &[f64], importance: &[f64]) -> Vec<f64> {
    let total = areas.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut order: Vec<usize> = (0..importance.len()).collect();
    order.sort_by(|&a, &b| importance[a].total_cmp(&importance[b]));
    let (mut shares, mut below) = (vec![0.0; order.len()], 0.0);
    for equals in order.chunk_by(|&a, &b| importance[a] == importance[b]) {
        let share = equals.iter().map(|&vertex| areas[vertex]).sum::<f64>() / total;
        equals.iter().for_each(|&vertex| shares[vertex] = below + share / 2.0);
        below += share;
    }
    shares
}
