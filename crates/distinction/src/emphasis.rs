//! Importance as weights for simplification.

use shapeprint_mesh::Mesh;

use crate::{Error, error::check_values};

/// The most important place would get this many times more triangles for its area than the least.
const MOST_EXTRA: f64 = 45.0;
/// Only the top of the ranking gets much more.
const STEEPNESS: i32 = 6;
/// A collapse costs its weight times the fifth power of its size.
const WEIGHT_POWER: f64 = 2.5;

/// Vertex weights for [`simplify`](shapeprint_mesh::simplify()) that keep detail where `importance`,
/// such as distinction or saliency, is highest.
///
/// Only the order of the values counts: a vertex is weighted by the share of the area that is less
/// important than it. The top tenth gains, and the rest pays evenly.
pub fn emphasis(shape: &Mesh, importance: &[f64]) -> Result<Vec<f64>, Error> {
    check_values(importance, shape.positions().len())?;
    let areas = shape.vertex_areas();
    let total = areas.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut order: Vec<usize> = (0..importance.len()).collect();
    order.sort_by(|&a, &b| importance[a].total_cmp(&importance[b]));
    let (mut weights, mut below) = (vec![1.0; order.len()], 0.0);
    for equals in order.chunk_by(|&a, &b| importance[a] == importance[b]) {
        let share = equals.iter().map(|&vertex| areas[vertex]).sum::<f64>() / total;
        let density = 1.0 + MOST_EXTRA * (below + share / 2.0_f64).powi(STEEPNESS);
        equals.iter().for_each(|&vertex| weights[vertex] = density.powf(WEIGHT_POWER));
        below += share;
    }
    Ok(weights)
}
