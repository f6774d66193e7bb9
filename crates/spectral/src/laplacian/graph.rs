use super::{Laplacian, assembly::stiffness_matrix};
use crate::{Error, error::check_vertex};

/// The most vertices, and the most edges, of a graph.
const LIMIT: usize = 2_000_000_000;

/// The Laplacian D − W of an undirected graph, with a mass of 1 at each vertex.
///
/// Each edge is `(a, b, weight)`, listed once, with a weight of zero or more. Parallel edges add
/// up, and loops have no effect. For the random-walk Laplacian, pass the degrees to
/// [`Laplacian::with_mass`].
pub fn graph_laplacian(vertices: usize, edges: &[(usize, usize, f64)]) -> Result<Laplacian, Error> {
    for (what, count) in [("vertices", vertices), ("edges", edges.len())] {
        if count > LIMIT {
            return Err(Error::TooLarge { what, count, limit: LIMIT });
        }
    }
    let mut links = Vec::with_capacity(edges.len());
    let mut total = 0.0;
    for (edge, &(a, b, weight)) in edges.iter().enumerate() {
        check_vertex(a.max(b), vertices)?;
        total += weight;
        if !(weight >= 0.0 && (2.0 * total).is_finite()) {
            return Err(Error::BadWeight { edge, weight });
        }
        if a != b && weight > 0.0 {
            links.push(([a as u32, b as u32], weight));
        }
    }
    Ok(Laplacian { stiffness: stiffness_matrix(vertices, &links), mass: vec![1.0; vertices] })
}
