use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use shapeprint_mesh::{Mesh, Point, nearest_neighbours, repair};
use shapeprint_persistence::{Complex, Diagram, Error as PersistenceError, Sweep};

use crate::Error;

/// Each point of a cloud is joined to this many others.
const NEIGHBOURS: usize = 8;
/// Values at one place count as the same within this share of the function's range.
const AGREEMENT: f64 = 1e-4;

/// A function on a shape, prepared for persistence. Loose vertices are left out, and a point cloud
/// becomes the graph of each point's 8 nearest neighbours.
///
/// Vertices at one place are welded, so that seams do not cut the shape. But a function that tells
/// any two of them apart belongs to the shape as it is numbered, and then none are welded.
///
/// ```
/// use shapeprint_descriptors::ndarray::Array2;
/// use shapeprint_descriptors::ShapeComplex;
/// use shapeprint_descriptors::mesh::primitives::sphere;
/// use shapeprint_descriptors::persistence::Sweep;
///
/// let ball = sphere(2);
/// let heights = Array2::from_shape_fn((ball.positions().len(), 1), |(v, _)| ball.positions()[v].z);
/// let diagram = ShapeComplex::new(&ball, heights.view())?.diagram(0, Sweep::Sublevel)?;
/// let [(lowest, None)] = diagram.vertices[..] else { panic!("a ball has one valley") };
/// assert!(heights.iter().all(|&height| height >= heights[[lowest as usize, 0]]));
/// # Ok::<(), shapeprint_descriptors::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ShapeComplex {
    /// The vertices that are kept, with their edges and triangles.
    pub complex: Complex,
    /// For each of them, its number in the shape.
    pub originals: Vec<u32>,
    /// For each of them, its row of the function.
    pub values: Array2<f64>,
    /// Two vertices at one place whose values differ, if that prevented welding.
    pub conflict: Option<[u32; 2]>,
}

impl ShapeComplex {
    /// `values` has a row for each vertex of the shape, and a column for each function. NaN is
    /// refused, except at loose vertices.
    pub fn new(shape: &Mesh, values: ArrayView2<f64>) -> Result<Self, Error> {
        let (expected, found) = (shape.positions().len(), values.nrows());
        if expected != found {
            let what = "values, one for each vertex";
            return Err(PersistenceError::Mismatch { what, expected, found }.into());
        }
        let repaired = repair(shape);
        let is_kept = |vertex: &u32| repaired.loose_vertices.binary_search(vertex).is_err();
        let kept: Vec<u32> = (0..found as u32).filter(is_kept).collect();
        let row = |vertex: u32| values.row(vertex as usize);
        if let Some(&vertex) = kept.iter().find(|&&v| row(v).iter().any(|value| value.is_nan())) {
            let vertex = vertex as usize;
            return Err(PersistenceError::BadValue { vertex, value: f64::NAN }.into());
        }

        // The lowest value stands for a place, so that the numbering does not matter.
        let place = |vertex: u32| repaired.vertex_map[vertex as usize] as usize;
        let mut lowest = vec![u32::MAX; repaired.mesh.positions().len()];
        for &vertex in &kept {
            let known = &mut lowest[place(vertex)];
            if *known == u32::MAX || row(vertex).iter().lt(row(*known).iter()) {
                *known = vertex;
            }
        }
        let ranges = values.select(Axis(0), &indices(&kept)).map_axis(Axis(0), finite_range);
        let differ = |&[a, b]: &[u32; 2]| {
            let mut columns = row(a).into_iter().zip(row(b)).zip(&ranges);
            columns.any(|((a, b), range)| a != b && (a - b).abs() > AGREEMENT * range)
        };
        let conflict = kept.iter().map(|&vertex| [lowest[place(vertex)], vertex]).find(differ);

        let (complex, originals) = match conflict {
            None if repaired.mesh.is_point_cloud() => (nearby(repaired.mesh.positions())?, lowest),
            None => (Complex::surface(lowest.len(), repaired.mesh.triangles())?, lowest),
            Some(_) if repaired.mesh.is_point_cloud() => (nearby(shape.positions())?, kept),
            Some(_) => as_numbered(shape, &kept)?,
        };
        let values = values.select(Axis(0), &indices(&originals));
        Ok(Self { complex, originals, values, conflict })
    }

    /// The diagram in dimension 0 of one column, with the shape's vertex numbers.
    pub fn diagram(&self, column: usize, sweep: Sweep) -> Result<Diagram, Error> {
        let (expected, found) = (column.saturating_add(1), self.values.ncols());
        if found < expected {
            return Err(PersistenceError::Mismatch { what: "columns", expected, found }.into());
        }
        let values = self.values.column(column).to_vec();
        Ok(self.complex.diagram(&values, sweep)?.renumbered(&self.originals))
    }
}

fn indices(vertices: &[u32]) -> Vec<usize> {
    vertices.iter().map(|&vertex| vertex as usize).collect()
}

fn finite_range(values: ArrayView1<f64>) -> f64 {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let range = finite().fold(f64::MIN, f64::max) - finite().fold(f64::MAX, f64::min);
    range.clamp(0.0, f64::MAX)
}

fn nearby(points: &[Point]) -> Result<Complex, Error> {
    let near = nearest_neighbours(points, NEIGHBOURS);
    let links = |a: u32| near.of(a as usize).iter().map(move |&b| [a.min(b), a.max(b)]);
    let mut edges: Vec<_> = (0..points.len() as u32).flat_map(links).collect();
    edges.sort_unstable();
    edges.dedup();
    Ok(Complex::graph(points.len(), &edges)?)
}

/// The shape's own triangles among the `kept` vertices, and the vertices that they use.
fn as_numbered(shape: &Mesh, kept: &[u32]) -> Result<(Complex, Vec<u32>), Error> {
    let is_kept = |triangle: &&[u32; 3]| triangle.iter().all(|v| kept.binary_search(v).is_ok());
    let triangles = || shape.triangles().iter().filter(is_kept);
    let mut used: Vec<u32> = triangles().flatten().copied().collect();
    used.sort_unstable();
    used.dedup();
    let number = |vertex: u32| used.partition_point(|&other| other < vertex) as u32;
    let renumbered: Vec<_> = triangles().map(|triangle| triangle.map(number)).collect();
    Ok((Complex::surface(used.len(), &renumbered)?, used))
}
