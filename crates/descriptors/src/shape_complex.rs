use ndarray::{Array2, ArrayView2};
use shapeprint_mesh::{Mesh, nearest_neighbours, repair};
use shapeprint_persistence::{Complex, Diagram, Error as PersistenceError, Sweep};

use crate::Error;

/// Each point of a cloud is joined to this many others.
const NEIGHBOURS: usize = 8;

/// A shape prepared for persistence: welded, so that seams do not cut it, and without loose
/// vertices. A point cloud becomes the graph of each point's 8 nearest neighbours.
///
/// ```
/// use shapeprint_descriptors::ShapeComplex;
/// use shapeprint_mesh::primitives::sphere;
/// use shapeprint_persistence::Sweep;
///
/// let ball = sphere(2);
/// let heights: Vec<f64> = ball.positions().iter().map(|point| point.z).collect();
/// let diagram = ShapeComplex::new(&ball)?.diagram(&heights, Sweep::Sublevel)?;
/// let [(lowest, None)] = diagram.vertices[..] else { panic!("a ball has one valley") };
/// assert!(heights.iter().all(|&height| height >= heights[lowest as usize]));
/// # Ok::<(), shapeprint_descriptors::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ShapeComplex {
    /// The repaired copy.
    pub mesh: Mesh,
    /// The copy's vertices, edges and triangles.
    pub complex: Complex,
    /// For each vertex of the copy, the first original vertex that lies there.
    pub originals: Vec<u32>,
    /// For each original vertex, its vertex in the copy, unless it is loose.
    copies: Vec<Option<u32>>,
}

impl ShapeComplex {
    /// Repairs the shape and finds its edges.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let repaired = repair(shape);
        let (mesh, count) = (&repaired.mesh, repaired.mesh.positions().len());
        let mut copies: Vec<_> = repaired.vertex_map.iter().copied().map(Some).collect();
        repaired.loose_vertices.iter().for_each(|&loose| copies[loose as usize] = None);
        let mut originals = vec![0; count];
        for (original, copy) in copies.iter().enumerate().rev() {
            copy.inspect(|&copy| originals[copy as usize] = original as u32);
        }
        let complex = if mesh.is_point_cloud() {
            let near = nearest_neighbours(mesh.positions(), NEIGHBOURS);
            let links = |a: u32| near.of(a as usize).iter().map(move |&b| [a.min(b), a.max(b)]);
            let mut edges: Vec<_> = (0..count as u32).flat_map(links).collect();
            edges.sort_unstable();
            edges.dedup();
            Complex::graph(count, &edges)?
        } else {
            Complex::surface(count, mesh.triangles())?
        };
        Ok(Self { mesh: repaired.mesh, complex, originals, copies })
    }

    /// The diagram in dimension 0. The values and the result use the original's vertex numbers.
    pub fn diagram(&self, values: &[f64], sweep: Sweep) -> Result<Diagram, Error> {
        let column = ArrayView2::from_shape((values.len(), 1), values).expect("one column fits");
        let welded = self.welded(column)?.column(0).to_vec();
        Ok(self.complex.diagram(&welded, sweep)?.renumbered(&self.originals))
    }

    /// Turns a row for each original vertex into a row for each vertex of the copy. Vertices that
    /// were welded get the middle of their values, and those of loose ones are ignored.
    pub fn welded(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let (expected, found) = (self.copies.len(), rows.nrows());
        if expected != found {
            let what = "values, one for each vertex";
            return Err(PersistenceError::Mismatch { what, expected, found }.into());
        }
        let shape = (self.originals.len(), rows.ncols());
        let mut ranges = Array2::from_elem(shape, [f64::INFINITY, f64::NEG_INFINITY]);
        for ((vertex, column), &value) in rows.indexed_iter() {
            let Some(copy) = self.copies[vertex] else { continue };
            let [low, high] = &mut ranges[[copy as usize, column]];
            (*low, *high) = (low.min(value), high.max(value));
            if value.is_nan() || low.midpoint(*high).is_nan() {
                return Err(PersistenceError::BadValue { vertex, value }.into());
            }
        }
        Ok(ranges.mapv(|[low, high]| low.midpoint(high)))
    }
}
