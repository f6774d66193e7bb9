//! Laying one shape on another from any position: a search over rotations, then ICP.

mod deviation;
mod facets;
mod finish;
mod fit;
pub(crate) mod rotations;
mod search;

pub use deviation::Deviation;
use fit::Fit;
use shapeprint_mesh::{Alignable, Handedness, Mesh, Motion, Size};

/// A reflection must leave at most this share of what the best rotation leaves.
const MIRROR_GAIN: f64 = 0.9;

/// Which motions may be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RigidOptions {
    /// Default: [`Size::Keep`].
    pub size: Size,
    /// Whether to reflect if that fits clearly better. Default: no.
    pub allow_mirror: bool,
}

impl Default for RigidOptions {
    fn default() -> Self {
        Self { size: Size::Keep, allow_mirror: false }
    }
}

/// The best placement found, and how well it fits.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RigidAlignment {
    /// From the moving shape's coordinates to the fixed shape's.
    pub motion: Motion,
    /// What is left between the two.
    pub deviation: Deviation,
}

/// Lays `moving` on `fixed`, whatever their positions. Either may be a mesh or a point cloud, but
/// they should cover about the same object.
///
/// Unlike [`shapeprint_mesh::align`], which asks whether two shapes are copies, this always gives
/// its best fit: judge it by the deviation. It fails only where [`Alignable::new`] does.
///
/// ```
/// use shapeprint_matching::{RigidOptions, align_rigidly};
/// use shapeprint_matching::mesh::{Point, primitives::cube};
///
/// let tall = cube(1).map_positions(|p| Point::new(p.x, 2.0 * p.y, 3.0 * p.z))?;
/// let wide = cube(5).map_positions(|p| Point::new(3.0 * p.x + 7.0, p.y, 2.0 * p.z))?;
/// let found = align_rigidly(&tall, &wide, &RigidOptions::default())?;
/// assert!(found.deviation.largest < 1e-4);
/// # Ok::<(), shapeprint_mesh::Error>(())
/// ```
pub fn align_rigidly(
    moving: &Mesh,
    fixed: &Mesh,
    options: &RigidOptions,
) -> Result<RigidAlignment, shapeprint_mesh::Error> {
    Ok(RigidAlignment::new(&Alignable::new(moving)?, &Alignable::new(fixed)?, options))
}

impl RigidAlignment {
    /// [`align_rigidly`], for shapes that are prepared already.
    pub fn new(moving: &Alignable, fixed: &Alignable, options: &RigidOptions) -> Self {
        let motion = best_rigid_motion(moving, fixed, options);
        Self { motion, deviation: Deviation::new(moving, fixed, &motion) }
    }
}

/// The motion of [`RigidAlignment::new`], without the time that measuring it takes.
pub fn best_rigid_motion(moving: &Alignable, fixed: &Alignable, options: &RigidOptions) -> Motion {
    let is_swapped = is_fuller(moving.mesh(), fixed.mesh(), options.size);
    let (probed, surface) = if is_swapped { (fixed, moving) } else { (moving, fixed) };
    let fit = Fit::new(probed, surface, options.size);
    let mut found = search::best_pose(&fit, Handedness::Same);
    if options.allow_mirror && !fit.is_exact(&found.best) {
        let mirrored = search::best_pose(&fit, Handedness::Mirrored);
        if mirrored.best.cost < MIRROR_GAIN * found.best.cost {
            found = mirrored;
        }
    }
    let is_rotated = found.best.motion.rotation.determinant() > 0.0;
    let finished = match (probed.mesh().is_point_cloud(), surface.mesh().is_point_cloud()) {
        _ if fit.is_exact(&found.best) => None,
        (true, true) => finish::by_facets(&fit, &found),
        (false, false) if is_rotated => finish::by_kept_vertices(&fit, &found.best),
        _ => None,
    };
    let motion = finished.unwrap_or(found.best.motion);
    if is_swapped { motion.inverse() } else { motion }
}

/// Points of one shape are laid on the other, which should be the one with less missing.
fn is_fuller(shape: &Mesh, other: &Mesh, size: Size) -> bool {
    match (shape.is_point_cloud(), other.is_point_cloud()) {
        (true, true) => shape.positions().len() > other.positions().len(),
        (false, false) => size == Size::Keep && shape.area() > 1.01 * other.area(),
        (_, other_is_cloud) => other_is_cloud,
    }
}
