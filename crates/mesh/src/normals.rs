//! Normals and tangent planes, of meshes and of point clouds.

use nalgebra::Matrix3;
use rayon::prelude::*;

use crate::{DisjointSets, Mesh, Neighbours, Point, Vector, nearest_neighbours};

/// Neighbours that fix the surface at a point of a cloud.
pub(crate) const NEIGHBOURS: usize = 16;

/// Two perpendicular unit vectors that make a right-handed frame with `axis`; not finite if it is
/// zero.
#[inline]
pub fn plane_across(axis: Vector) -> [Vector; 2] {
    let x = axis.cross(&Vector::ith(axis.iamin(), 1.0)).normalize();
    [x, axis.cross(&x).normalize()]
}

/// The unit normal, of either sign, of the plane that best fits each point and its neighbours.
pub fn plane_normals(points: &[Point], neighbours: &Neighbours) -> Vec<Vector> {
    let fit = |point: usize| {
        let others = neighbours.of(point).iter().map(|&other| other as usize);
        let offsets = others.chain([point]).map(|other| points[other] - points[point]);
        // Weights fade to zero at the last neighbour, so a lopsided rim does not tilt the plane.
        let rim = offsets.clone().map(|v| v.norm_squared()).fold(f64::MIN_POSITIVE, f64::max);
        let weighted = offsets.map(|v| (v, 1.0 - v.norm_squared() / rim));
        let total: f64 = weighted.clone().map(|(_, weight)| weight).sum();
        let mean = weighted.clone().map(|(v, weight)| v * weight).sum::<Vector>() / total;
        let moments = weighted.map(|(v, weight)| (v - mean) * (v - mean).transpose() * weight);
        let axes = moments.sum::<Matrix3<f64>>().symmetric_eigen();
        axes.eigenvectors.column(axes.eigenvalues.imin()).into_owned()
    };
    (0..points.len()).into_par_iter().with_min_len(1024).map(fit).collect()
}

/// A unit normal at each vertex of the smooth surface that a mesh or a point cloud samples.
///
/// On a mesh they follow the winding, and are exact if the vertices lie on a sphere: Max, *Weights
/// for Computing Vertex Normals from Facet Normals* (1999). A vertex with no area gets the z axis.
/// On a cloud, whose points should be distinct, they are fitted to 16 neighbours and face outward.
pub fn surface_normals(shape: &Mesh) -> Vec<Vector> {
    if shape.is_point_cloud() {
        return cloud_normals(
            shape.positions(),
            &nearest_neighbours(shape.positions(), NEIGHBOURS),
        );
    }
    let mut sums = vec![Vector::zeros(); shape.positions().len()];
    for triangle in shape.triangles() {
        let ([a, b, c], normal) = (shape.corners(triangle), shape.area_vector(triangle));
        let squares = [b - a, c - b, a - c].map(|side| side.norm_squared());
        if !squares.contains(&0.0) {
            for (corner, &vertex) in triangle.iter().enumerate() {
                sums[vertex as usize] += normal / squares[corner] / squares[(corner + 2) % 3];
            }
        }
    }
    sums.iter().map(|sum| sum.try_normalize(0.0).unwrap_or_else(Vector::z)).collect()
}

/// Passes the sign along a spanning tree of the surest links, after Hoppe, DeRose, Duchamp, McDonald
/// and Stuetzle, *Surface Reconstruction from Unorganized Points* (1992).
pub(crate) fn cloud_normals(points: &[Point], neighbours: &Neighbours) -> Vec<Vector> {
    let mut normals = plane_normals(points, neighbours);
    let link = |a: usize, b: u32| {
        let step = (points[b as usize] - points[a]).try_normalize(0.0).unwrap_or_default();
        let (here, there) = (normals[a], normals[b as usize]);
        // On a circular arc, the normals at the ends mirror each other across the bisector.
        let agreement = here.dot(&there) - 2.0 * here.dot(&step) * there.dot(&step);
        let doubt = 1.0 - agreement.abs() + here.dot(&step).abs() + there.dot(&step).abs();
        (doubt as f32, 2 * a as u32, 2 * b + u32::from(agreement < 0.0))
    };
    let links_of = |a: usize| neighbours.of(a).iter().map(move |&b| link(a, b));
    let mut links: Vec<_> = (0..points.len()).into_par_iter().flat_map_iter(links_of).collect();
    links.par_sort_unstable_by_key(|&(doubt, a, b)| (doubt.max(0.0).to_bits(), a, b));

    // Member 2 i is the side that normal i points to, and 2 i + 1 the other.
    let mut sides = DisjointSets::new(2 * points.len());
    for (_, a, b) in links {
        if sides.root(a) / 2 != sides.root(b) / 2 {
            sides.join(a, b);
            sides.join(a ^ 1, b ^ 1);
        }
    }
    let roots: Vec<usize> = sides.into_roots().iter().step_by(2).map(|&r| r as usize).collect();
    let mut centres = vec![(Vector::zeros(), 0.0); points.len()];
    for (point, root) in points.iter().zip(&roots) {
        let (sum, count) = &mut centres[root / 2];
        (*sum, *count) = (*sum + point.coords, *count + 1.0);
    }
    let mut fluxes = vec![0.0; 2 * points.len()];
    for (number, (point, &root)) in points.iter().zip(&roots).enumerate() {
        let (sum, count) = centres[root / 2];
        let farthest = neighbours.of(number).last().map_or(*point, |&other| points[other as usize]);
        let area = (farthest - point).norm_squared();
        fluxes[root] += area * normals[number].dot(&(point.coords - sum / count));
    }
    for (normal, root) in normals.iter_mut().zip(roots) {
        if (fluxes[root], root) < (fluxes[root ^ 1], root ^ 1) {
            *normal = -*normal;
        }
    }
    normals
}
