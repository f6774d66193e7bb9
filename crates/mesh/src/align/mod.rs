//! Laying one shape on another.

mod cuts;
mod deviation;
mod fans;
mod icp;
mod motion;
mod probes;
mod remnants;
mod search;
mod starts;

pub use deviation::largest_deviation;
pub use icp::{Contact, icp, icp_step};
pub use motion::Motion;
pub use remnants::{Remnant, remnants};
pub use search::Alignments;

use crate::{Error, Frame, Mesh, Point, Proximity, repair::weld, sample_surface};

const AREA_SAMPLES: usize = 96;
const VERTEX_SAMPLES: usize = 32;
/// Fourth powers of lengths must neither overflow nor vanish.
const RADII: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

/// A shape prepared for any number of alignments.
#[derive(Debug, Clone)]
pub struct Alignable {
    proximity: Proximity,
    frame: Frame,
    radius: f64,
    area_samples: Vec<Point>,
    /// Vertices crowd on small features, which samples by area miss.
    vertex_samples: Vec<Point>,
}

impl Alignable {
    /// Welds the shape as [`repair`](crate::repair()) does, and finds its frame.
    ///
    /// Fails if the shape is a single point, has triangles but no area, or if its radius is not from
    /// 10⁻³⁰ to 10³⁰.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let mesh = weld(shape).mesh;
        let frame = Frame::new(&mesh)?;
        // Its corners alone would pass for a cloud, which is measured in one direction only.
        if mesh.is_point_cloud() && !shape.is_point_cloud() {
            return Err(Error::NoArea { area: 0.0 });
        }
        let radius = mesh.radius();
        if !RADII.contains(&radius) {
            let (what, expected) = ("the shape's radius", "from 1e-30 to 1e30");
            return Err(Error::BadOption { what, value: radius, expected });
        }
        let vertices = |count: usize| {
            let golden = |i: usize| (i as f64 * 0.618_033_988_749_895).fract();
            let spread = (0..count).map(|i| (golden(i) * mesh.positions().len() as f64) as usize);
            spread.map(|vertex| mesh.positions()[vertex]).collect()
        };
        let area_samples = match sample_surface(&mesh, AREA_SAMPLES, 0) {
            Ok(samples) => samples.iter().map(|sample| sample.position).collect(),
            Err(_) => vertices(AREA_SAMPLES),
        };
        let vertex_samples = vertices(VERTEX_SAMPLES);
        Ok(Self { proximity: Proximity::new(mesh), frame, radius, area_samples, vertex_samples })
    }

    /// The welded shape, in its own coordinates.
    pub fn mesh(&self) -> &Mesh {
        self.proximity.mesh()
    }

    /// Closest points on the welded shape.
    pub fn proximity(&self) -> &Proximity {
        &self.proximity
    }

    /// The shape's centre, size and axes.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The distance from the centroid to the farthest vertex.
    pub fn radius(&self) -> f64 {
        self.radius
    }
}

/// Whether an alignment may rescale.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// The scale stays as it is.
    Keep,
    /// One factor for all axes is fitted.
    Fit,
}

/// Whether an alignment reflects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handedness {
    /// It only rotates.
    Same,
    /// It always reflects.
    Mirrored,
}

/// Which alignments count.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct AlignOptions {
    /// The largest deviation to accept, in the fixed shape's units. Infinity accepts any.
    pub max_deviation: f64,
    /// Default: [`Size::Keep`].
    pub size: Size,
    /// Default: [`Handedness::Same`].
    pub handedness: Handedness,
}

impl AlignOptions {
    /// Rigid motions that leave at most this deviation.
    pub fn within(max_deviation: f64) -> Self {
        Self { max_deviation, size: Size::Keep, handedness: Handedness::Same }
    }
}

/// One shape laid on another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// From the moving shape's coordinates to the fixed shape's.
    pub motion: Motion,
    /// The [`largest_deviation`] that is left, in the fixed shape's units.
    pub deviation: f64,
}

/// Lays `moving` on `fixed` from any position, if they are one shape to within the options'
/// deviation. It is the first of the [`Alignments`], which also describes the search.
///
/// ```
/// use shapeprint_mesh::{AlignOptions, Point, align, primitives::cube};
///
/// let tall = cube(1).map_positions(|p| Point::new(p.x, 2.0 * p.y, 3.0 * p.z))?;
/// let wide = cube(5).map_positions(|p| Point::new(3.0 * p.x + 7.0, p.y, 2.0 * p.z))?;
/// let options = AlignOptions::within(0.01);
/// assert!(align(&tall, &wide, &options)?.is_some_and(|found| found.deviation < 1e-4));
/// assert_eq!(align(&tall, &cube(1), &options)?, None);
/// # Ok::<(), shapeprint_mesh::Error>(())
/// ```
pub fn align(
    moving: &Mesh,
    fixed: &Mesh,
    options: &AlignOptions,
) -> Result<Option<Alignment>, Error> {
    Ok(Alignments::new(&Alignable::new(moving)?, &Alignable::new(fixed)?, options)?.next())
}
