use crate::{
    Edges, Mesh, Triangle,
    repair::{coincident_vertices, first_copies},
};

/// A triangle lower than this share of its length has no area, to rounding.
const FLAT: f64 = 1e-12;

/// Counts of what keeps a mesh from being a clean closed surface; all zero if nothing does.
///
/// The mesh is taken as given, so an unwelded seam shows as boundary edges and duplicate positions.
/// Edges are counted without the duplicate triangles and those that repeat a corner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defects {
    /// Edges with one triangle.
    pub boundary_edges: usize,
    /// Edges with three triangles or more.
    pub non_manifold_edges: usize,
    /// Edges whose two triangles are wound against each other.
    pub inconsistent_edges: usize,
    /// Triangles whose corners repeat or lie on one line.
    pub zero_area_triangles: usize,
    /// Triangles on the same three vertices as an earlier one, in either winding.
    pub duplicate_triangles: usize,
    /// Vertices in no triangle; 0 for a point cloud.
    pub loose_vertices: usize,
    /// Vertices that [`repair`](crate::repair()) would merge with an earlier one.
    pub duplicate_positions: usize,
}

impl Defects {
    /// Inspects a mesh, in linear time.
    pub fn new(mesh: &Mesh) -> Self {
        let (vertices, triangles) = (mesh.positions().len(), mesh.triangles());
        let mut defects = Self::default();
        let mut distinct: Vec<Triangle> = Vec::with_capacity(triangles.len());
        for (t, first) in first_copies(vertices, triangles).into_iter().enumerate() {
            match first {
                Some(first) if first as usize == t => distinct.push(triangles[t]),
                Some(_) => defects.duplicate_triangles += 1,
                None => {}
            }
            let [a, b, c] = mesh.corners(&triangles[t]);
            let squared_length = (b - a).norm_squared().max((c - a).norm_squared());
            let area = mesh.area_vector(&triangles[t]).norm();
            defects.zero_area_triangles += usize::from(area <= FLAT * squared_length);
        }
        let edges = Edges::of_triangles(vertices, &distinct);
        let start = |side: u32| distinct.as_flattened()[side as usize];
        for edge in 0..edges.ends().len() {
            match *edges.sides(edge) {
                [_] => defects.boundary_edges += 1,
                [a, b] => defects.inconsistent_edges += usize::from(start(a) == start(b)),
                _ => defects.non_manifold_edges += 1,
            }
        }
        defects.loose_vertices = mesh.used_vertices().iter().filter(|used| !**used).count();
        defects.duplicate_positions =
            coincident_vertices(mesh).into_iter().zip(0..).filter(|(root, v)| root != v).count();
        defects
    }
}
