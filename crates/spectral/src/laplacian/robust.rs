use shapeprint_mesh::{Edges, Mesh, Triangle, Vector};

use super::{
    Laplacian, PARALLEL_GRAIN,
    assembly::{WeightedEdge, stiffness_matrix},
    delaunay::rounding_error,
    intrinsic::{BOUNDARY, Triangulation, next},
};
use crate::Error;

/// Two faces whose common edge has a cotangent sum below this share a circumcircle, to the
/// precision of ordinary files.
const TIE: f64 = 1e-4;

/// The intrinsic Delaunay Laplacian of any triangle mesh. No edge weight is negative.
///
/// Sharp and Crane, "A Laplacian for nonmanifold triangle meshes", 2020. The mesh may be
/// non-manifold or badly wound, and may have zero-area triangles. Boundaries are free (Neumann).
/// Vertices are not welded; [`PreparedShape`](crate::PreparedShape) does that.
///
/// Each triangle gives a third of its area to each corner, with one departure from the paper: where
/// several triangles share a circumcircle, as on a rectangular grid, the polygon that they form
/// gives equal shares to its corners. The mass then does not depend on the choice of diagonals.
pub fn robust_laplacian(mesh: &Mesh) -> Result<Laplacian, Error> {
    lifted_mesh_laplacian(mesh, &[])
}

/// `lift` is empty, or has three more coordinates for each vertex.
pub(crate) fn lifted_mesh_laplacian(mesh: &Mesh, lift: &[Vector]) -> Result<Laplacian, Error> {
    let mut elements = Elements::new(mesh.positions().len());
    elements.add(mesh_cover(mesh, lift)?, 1.0);
    Ok(elements.into_laplacian())
}

/// [`delaunay_cover`] of the triangles that have three different corners.
pub(super) fn mesh_cover(mesh: &Mesh, lift: &[Vector]) -> Result<Triangulation, Error> {
    if mesh.is_point_cloud() {
        return Err(Error::NoTriangles);
    }
    let is_proper = |[a, b, c]: &Triangle| (a != b) & (b != c) & (a != c);
    if mesh.triangles().iter().all(is_proper) {
        delaunay_cover(mesh, lift)
    } else {
        let proper = mesh.triangles().iter().copied().filter(is_proper).collect();
        delaunay_cover(&Mesh::new(mesh.positions().to_vec(), proper)?, lift)
    }
}

/// The Delaunay triangulation of the tufted cover, or of one sheet where the two would be alike.
/// No triangle may repeat a corner.
pub(super) fn delaunay_cover(mesh: &Mesh, lift: &[Vector]) -> Result<Triangulation, Error> {
    if mesh.is_point_cloud() {
        return Err(Error::NoArea);
    }
    let (edges, cover) = join_if_large(
        mesh.triangles().len(),
        || Edges::new(mesh),
        || Triangulation::mollified(mesh, lift),
    );
    let mut cover = cover?;
    let junctions = cover.glue_manifold_edges(&edges);
    drop(edges);
    if junctions.is_empty() {
        cover.make_delaunay()?;
        let mut halves = cover.twin.iter().zip(&cover.cotangent);
        if !halves.any(|(&twin, &cotangent)| twin == BOUNDARY && is_tie(cotangent, cotangent)) {
            return Ok(cover);
        }
    }
    cover.add_back_sheet();
    cover.glue_junctions(&junctions, mesh.positions());
    cover.make_delaunay()?;
    Ok(cover)
}

fn join_if_large<A: Send, B: Send>(
    faces: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if faces > PARALLEL_GRAIN { rayon::join(first, second) } else { (first(), second()) }
}

#[inline]
fn is_tie(left: f64, right: f64) -> bool {
    left + right < TIE + rounding_error(left, right)
}

/// The edge weights and vertex masses gathered so far.
pub(super) struct Elements {
    pub edges: Vec<WeightedEdge>,
    pub mass: Vec<f64>,
}

impl Elements {
    pub fn new(vertices: usize) -> Self {
        Self { edges: Vec::new(), mass: vec![0.0; vertices] }
    }

    /// Adds `share` times the Laplacian of a Delaunay triangulation.
    pub fn add(&mut self, cover: Triangulation, share: f64) {
        let share = share / cover.sheets;
        join_if_large(
            cover.area.len(),
            || add_edges(&mut self.edges, &cover, share),
            || add_mass(&mut self.mass, &cover, share),
        );
    }

    pub fn into_laplacian(self) -> Laplacian {
        Laplacian { stiffness: stiffness_matrix(self.mass.len(), &self.edges), mass: self.mass }
    }
}

fn add_edges(edges: &mut Vec<WeightedEdge>, cover: &Triangulation, share: f64) {
    let mut filled = edges.len();
    let boundary = cover.twin.iter().filter(|&&twin| twin == BOUNDARY).count();
    edges.resize(filled + (cover.twin.len() + boundary) / 2 + 1, ([0; 2], 0.0));
    for (face, triangle) in cover.tail.as_chunks::<3>().0.iter().enumerate() {
        for side in 0..3 {
            let half = 3 * face + side;
            let sum = cover.cotangent[half] + cover.cotangent_across(half).unwrap_or(0.0);
            let ends = [triangle[side], triangle[(side + 1) % 3]];
            // Every second half-edge is kept, unpredictably, so a branch would be slow.
            edges[filled] = (ends, 0.5 * share * sum);
            let is_first = half < cover.twin[half] as usize;
            filled += usize::from(is_first & (ends[0] != ends[1]) & (sum > 0.0));
        }
    }
    edges.truncate(filled);
}

/// Grows each face across ties into a polygon, and shares the polygon's area among its corners.
fn add_mass(mass: &mut [f64], cover: &Triangulation, share: f64) {
    let is_diagonal = |half: usize| {
        cover.cotangent_across(half).is_some_and(|across| is_tie(cover.cotangent[half], across))
    };
    let mut is_done = vec![false; cover.area.len()];
    let (mut open, mut corners) = (Vec::new(), Vec::new());
    for face in 0..cover.area.len() {
        let (halves, mut area) = ([3 * face, 3 * face + 1, 3 * face + 2], cover.area[face]);
        if !halves.into_iter().any(is_diagonal) {
            halves.iter().for_each(|&half| mass[cover.tail[half] as usize] += share * area / 3.0);
            continue;
        }
        if std::mem::replace(&mut is_done[face], true) {
            continue;
        }
        open.extend(halves);
        while let Some(half) = open.pop() {
            let twin = cover.twin[half] as usize;
            if is_diagonal(half) && !std::mem::replace(&mut is_done[twin / 3], true) {
                area += cover.area[twin / 3];
                open.extend([next(twin), next(next(twin))]);
            } else {
                corners.push(cover.tail[half]);
            }
        }
        let portion = share * area / corners.len() as f64;
        corners.drain(..).for_each(|corner| mass[corner as usize] += portion);
    }
}
