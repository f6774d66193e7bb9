use ndarray::Array2;
use shapeprint_mesh::Mesh;
use shapeprint_persistence::{Complex, Diagram, Sweep};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use super::mean_geodesic::Samples;
use crate::{Error, colour::ColouredSurface, smoother::Smoother};

const EIGENPAIRS: usize = 31;
/// Eigenvalues err by about the square of this, far less than they differ between meshings.
const TOLERANCE: f64 = 1e-2;
/// The duration of one step of smoothing the colours, on a shape of area 1.
const STEP: f64 = 0.0025;
/// The steps to the fine scale, and from there to the coarse one.
const STEPS: [usize; 2] = [2, 8];

/// A welded copy of a shape at a fixed resolution, with what the parts of PHOG share.
pub struct Surface {
    pub(super) shape: PreparedShape,
    pub(super) samples: Samples,
    complex: Complex,
    /// At the fine and the coarse scale, a row of CIELAB values for each vertex.
    colours: Option<[Array2<f64>; 2]>,
}

impl Surface {
    /// Brings a mesh to about `triangles`, as [`ColouredSurface::new`] does. It need not have
    /// colour. A point cloud is refused.
    pub fn new(shape: &Mesh, triangles: usize) -> Result<Self, Error> {
        if shape.is_point_cloud() {
            return Err(Error::NoSurface);
        }
        let copy = ColouredSurface::or_black(shape, triangles)?;
        let options =
            ShapeOptions { eigenpairs: EIGENPAIRS, tolerance: TOLERANCE, ..Default::default() };
        let prepared = PreparedShape::new(&copy.mesh, &options)?;
        let (mesh, originals) = (prepared.mesh(), prepared.original_vertices());
        let smoothed = |_| -> Result<_, Error> {
            let sharp = Array2::from_shape_fn((originals.len(), 3), |(vertex, channel)| {
                copy.colours[originals[vertex]][channel]
            });
            let smoother = Smoother::new(prepared.laplacian()?, STEP * mesh.area())?;
            let fine = smoother.smooth(sharp, STEPS[0])?;
            Ok([fine.clone(), smoother.smooth(fine, STEPS[1])?])
        };
        Ok(Self {
            colours: shape.colouring().map(smoothed).transpose()?,
            samples: Samples::new(mesh)?,
            complex: Complex::surface(originals.len(), mesh.triangles())?,
            shape: prepared,
        })
    }

    /// The copy, whose vertices number all values and diagrams.
    pub fn mesh(&self) -> &Mesh {
        self.shape.mesh()
    }

    /// Whether the shape has colour.
    pub fn has_colour(&self) -> bool {
        self.colours.is_some()
    }

    pub(super) fn colours(&self) -> Result<&[Array2<f64>; 2], Error> {
        self.colours.as_ref().ok_or(Error::NoColour)
    }

    pub(super) fn diagram(&self, values: &[f64], sweep: Sweep) -> Result<Diagram, Error> {
        Ok(self.complex.bounded_diagram(values, sweep)?)
    }

    /// The sublevel diagram and the superlevel one.
    pub(super) fn both_diagrams(&self, values: &[f64]) -> Result<[Diagram; 2], Error> {
        Ok([self.diagram(values, Sweep::Sublevel)?, self.diagram(values, Sweep::Superlevel)?])
    }
}
