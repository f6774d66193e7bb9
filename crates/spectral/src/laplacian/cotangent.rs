use shapeprint_mesh::Mesh;
use sprs::CsMat;

use super::{Laplacian, assembly::stiffness_matrix};
use crate::{Error, block::with_room};

/// A triangle lower than this share of its longest side is a line, up to rounding.
const FLAT: f64 = 1e-14;

/// The cotangent Laplacian of the triangles as they are, with a third of each area at each corner.
///
/// Pinkall and Polthier, "Computing discrete minimal surfaces and their conjugates", 1993. Obtuse
/// triangles can give negative edge weights, and zero-area triangles are an error;
/// [`robust_laplacian`](crate::robust_laplacian) has neither fault. Boundaries are free (Neumann).
pub fn cotangent_laplacian(mesh: &Mesh) -> Result<Laplacian, Error> {
    if mesh.is_point_cloud() {
        return Err(Error::NoTriangles);
    }
    let mut mass = vec![0.0; mesh.positions().len()];
    let mut edges = with_room(3 * mesh.triangles().len());
    let mut flat = Vec::new();
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        let [a, b, c] = mesh.corners(triangle);
        let sides = [b - a, c - b, a - c];
        let longest_squared = sides.iter().fold(0.0, |most, side| side.norm_squared().max(most));
        let area = mesh.area_vector(triangle).norm();
        if !area.is_finite() {
            return Err(Error::ExtremeScale { length: sides[0].amax().max(sides[1].amax()) });
        }
        if 2.0 * area <= FLAT * longest_squared {
            flat.push(number);
            continue;
        }
        for side in 0..3 {
            let [next, previous] = [(side + 1) % 3, (side + 2) % 3];
            let weight = -sides[next].dot(&sides[previous]) / (4.0 * area);
            edges.push(([triangle[side], triangle[next]], weight));
            mass[triangle[side] as usize] += area / 3.0;
        }
    }
    if !flat.is_empty() {
        return Err(Error::ZeroAreaTriangles { triangles: flat });
    }
    Ok(Laplacian { stiffness: stiffness_matrix(mass.len(), &edges), mass })
}

/// The mass matrix of linear finite elements: each triangle gives a sixth of its area to each
/// corner, and a twelfth to each side.
pub(crate) fn consistent_mass(mesh: &Mesh) -> CsMat<f64> {
    let mut edges = with_room(3 * mesh.triangles().len());
    for triangle @ &[a, b, c] in mesh.triangles() {
        let twelfth = mesh.area_vector(triangle).norm() / 12.0;
        edges.extend([[a, b], [b, c], [c, a]].map(|ends| (ends, twelfth)));
    }
    // A corner has two sides, so only the signs differ from those of a stiffness matrix.
    let mut mass = stiffness_matrix(mesh.positions().len(), &edges);
    mass.map_inplace(|entry| entry.abs());
    mass
}
