//! How much of the deviation between two aligned shapes their facets explain.

use shapeprint_mesh::{Motion, Triangle};

use super::comparison::Shape;

/// Gaps below this share of the deviation may come from the alignment, and tell nothing.
const MISFIT: f64 = 0.4;
/// A gap that no sag explains is an edit if it has this share of the deviation...
const DEEP: f64 = 0.9;
/// ...or if such gaps cover this share of the area.
const BROAD: f64 = 0.001;
/// Remeshing a free form errs all over: the deviation is at most this many times the gap that
/// [`COMMON`] of the area exceeds, or [`SLIGHT`] of the radius.
const OUTLIER: f64 = 5.0;
const COMMON: f64 = 0.01;
const SLIGHT: f64 = 0.002;
/// The sag of a designed solid is estimated at four times the truth. A vertex on the true surface
/// gets this share of it, so that a slightly wider bore does not pass for other facets.
const AT_VERTICES: f64 = 0.32;

/// How far the surfaces are apart at a point, and how far either's facets sag that way.
struct Gap {
    distance: f64,
    sag: f64,
    area: f64,
}

/// How much deviation beyond `granted` is due to facets, in the fixed shape's units.
///
/// Only the facets where the surfaces part count: a disc's rim does not excuse a hole that has moved.
pub(super) fn explained(
    moving: &Shape,
    fixed: &Shape,
    motion: &Motion,
    deviation: f64,
    granted: f64,
) -> f64 {
    let mut gaps = probe(moving, fixed, motion, 1.0);
    gaps.extend(probe(fixed, moving, &motion.inverse(), motion.scale));
    gaps.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    // Each of the two surfaces is covered twice, by its vertices and by its triangles.
    let area = 4.0 * fixed.alignable.mesh().area();
    let telling = || gaps.iter().take_while(|gap| gap.distance >= MISFIT * deviation);
    let sag = telling().map(|gap| gap.sag).fold(0.0, f64::max);

    // Remeshing rounds off the tips of a free form, so its gaps need not be explained one by one.
    if moving.chords.is_free_form && fixed.chords.is_free_form {
        let mut covered = 0.0;
        let common = gaps.iter().find(|gap| {
            covered += gap.area;
            covered > COMMON * area
        });
        let usual = common.map_or(0.0, |gap| OUTLIER * gap.distance);
        return sag.min(usual.max(SLIGHT * fixed.alignable.radius()));
    }
    let unexplained = || telling().filter(|gap| gap.distance > granted + gap.sag);
    let is_edited = unexplained().any(|gap| gap.distance >= DEEP * deviation)
        || unexplained().map(|gap| gap.area).sum::<f64>() > BROAD * area;
    if is_edited { 0.0 } else { sag }
}

/// At the vertices and triangle centres of `from`. Lengths on `to` are multiplied by `unit`.
fn probe(from: &Shape, to: &Shape, motion: &Motion, unit: f64) -> Vec<Gap> {
    let (mesh, target) = (from.alignable.mesh(), to.alignable.proximity());
    let are_designed = from.chords.is_designed() && to.chords.is_designed();
    let at_centre = |(corners, area): (Triangle, f64)| {
        let [a, b, c] = mesh.corners(&corners);
        let point = motion.apply(&(a + ((b - a) + (c - a)) / 3.0));
        let at = target.closest(&point)?;
        let way = (point - at.position).try_normalize(0.0)?;
        // Vertices lie on the smooth surface, so a spike cannot explain itself.
        let weight = if corners[0] == corners[1] { 0.0 } else { 1.0 / 3.0 };
        let own = from.chords.at(corners, [weight; 3], &motion.rotation.tr_mul(&way));
        let other = to.chords.at(target.mesh().element(at.element), at.weights, &way);
        let other = if are_designed && weight == 0.0 { AT_VERTICES * other } else { other };
        Some(Gap {
            distance: at.distance * unit,
            sag: other.max(own * motion.scale) * unit,
            area: area * (motion.scale * unit).powi(2),
        })
    };
    let vertices = (0..).map(|vertex| [vertex; 3]).zip(mesh.vertex_areas());
    let triangles = mesh.triangles().iter().map(|t| (*t, mesh.area_vector(t).norm()));
    vertices.chain(triangles).filter_map(at_centre).collect()
}
