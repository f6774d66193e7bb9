//! Whether one mesh is the other with edges collapsed.
//!
//! That moves corners and thin parts further than any edit may, so the distance alone cannot tell.
//! The coarser mesh has to show its descent, and to be as faithful as its triangles allow.

use shapeprint_mesh::{Alignable, Motion, SimplifyOptions, largest_deviation, remnants, simplify};

use super::{comparison::Shape, gaps::vertices_and_centres, offsets::Offsets};
use crate::moments::gaussian_curvatures;

/// At least this share of the coarser mesh's vertices are vertices of the finer.
const KEPT: f64 = 0.15;
/// Beyond this share of the radius it is another shape, however it came about.
const FARTHEST: f64 = 0.05;
/// The yardstick is the finer mesh simplified to this share of the coarser one's triangles. It is
/// below 1 because no two simplifiers choose alike.
const YARDSTICK: f64 = 0.75;
/// The deviation may be this many times the yardstick's; the root mean square gap, once.
const WORSE: f64 = 1.5;
/// [`Offsets`] beyond these shares of the deviation, and of the root mean square gap, are an edit.
const OFFSETS: [f64; 2] = [0.45, 0.15];
/// The coarser mesh leaves the finer by at least this share of the deviation. One that lies on it
/// has had a piece removed.
const BOTH_WAYS: f64 = 0.05;
/// A mesh that keeps over this share of the corners errs in a few spots only: its root mean square
/// gap is within this share of the radius.
const LIGHT: f64 = 0.8;
const LIGHT_RMS: f64 = 5e-4;
/// A vertex with less Gaussian curvature, in radians, adds nothing to the shape.
const CORNER: f64 = 1e-2;

pub(super) struct Simplification {
    /// From the second shape's coordinates to the first's.
    pub motion: Motion,
    pub deviation: f64,
    /// The most that was allowed.
    pub tolerance: f64,
}

impl Simplification {
    /// The finer is the one with more corners. A deviation up to `granted` needs no explanation.
    pub fn new([first, second]: [&Shape; 2], granted: f64) -> Option<Self> {
        let [a, b] =
            [first, second].map(|shape| (corners(shape), shape.alignable.mesh().elements()));
        let (fine, coarse) = if a >= b { (first, second) } else { (second, first) };
        let remnant = *remnants(&coarse.alignable, &fine.alignable).first()?;
        if remnant.share < KEPT {
            return None;
        }
        let farthest = FARTHEST * fine.alignable.radius();
        let errors = Errors::new(&coarse.alignable, &fine.alignable, &remnant.motion, farthest)?;
        let (fewer, more) = (a.0.min(b.0) as f64, a.0.max(b.0) as f64);
        let has_lost_enough = fewer < more
            && (fewer <= LIGHT * more || errors.rms <= LIGHT_RMS * fine.alignable.radius());
        let tolerance = match errors.deviation <= granted {
            true => granted,
            false if has_lost_enough => {
                allowance(&coarse.alignable, &fine.alignable, &remnant.motion, &errors)?
                    .min(farthest)
            }
            false => return None,
        };
        let motion = if a >= b { remnant.motion } else { remnant.motion.inverse() };
        (errors.deviation <= tolerance).then_some(Self {
            motion,
            deviation: errors.deviation,
            tolerance,
        })
    }
}

/// How much deviation the loss of triangles explains; none if the errors are those of an edit.
fn allowance(
    coarse: &Alignable,
    fine: &Alignable,
    motion: &Motion,
    errors: &Errors,
) -> Option<f64> {
    let offsets = Offsets::new(coarse, fine, motion);
    if errors.off_fine < BOTH_WAYS * errors.deviation
        || offsets.largest > OFFSETS[0] * errors.deviation
        || offsets.rms > OFFSETS[1] * errors.rms
    {
        return None;
    }
    let triangles =
        (YARDSTICK * coarse.mesh().elements().min(fine.mesh().elements()) as f64).ceil() as usize;
    let yardstick = simplify(fine.mesh(), &SimplifyOptions::to_triangles(triangles)).ok()?.mesh;
    let usual =
        Errors::new(&Alignable::new(&yardstick).ok()?, fine, &Motion::identity(), f64::INFINITY)?;
    (errors.rms <= usual.rms).then_some(WORSE * usual.deviation)
}

struct Errors {
    deviation: f64,
    /// Over both surfaces, by area.
    rms: f64,
    /// The farthest that the coarser mesh was seen to be from the finer.
    off_fine: f64,
}

impl Errors {
    /// None if a gap is seen to be beyond `limit`.
    fn new(coarse: &Alignable, fine: &Alignable, motion: &Motion, limit: f64) -> Option<Self> {
        let (mut squares, mut area) = (0.0, 0.0);
        let mut farthest = |from: &Alignable, to: &Alignable, motion: &Motion| {
            vertices_and_centres(from.mesh()).into_iter().try_fold(0.0_f64, |most, site| {
                let gap =
                    to.proximity().closest_within(&motion.apply(&site.point), limit)?.distance;
                squares += site.area * gap * gap;
                area += site.area;
                Some(most.max(gap))
            })
        };
        let off_fine = farthest(coarse, fine, motion)?;
        farthest(fine, coarse, &motion.inverse())?;
        let deviation = largest_deviation(coarse, fine, motion);
        Some(Self { deviation, rms: (squares / area).sqrt(), off_fine })
    }
}

/// The sine leaves out a vertex on a straight border, too.
fn corners(shape: &Shape) -> usize {
    let mesh = shape.alignable.mesh();
    let positions = Vec::from_iter(mesh.positions().iter().map(|point| point.coords));
    let angles = gaussian_curvatures(mesh, &positions)
        .into_iter()
        .map(|share| share * 4.0 * std::f64::consts::PI);
    angles.filter(|angle| angle.sin().abs() > CORNER).count()
}
