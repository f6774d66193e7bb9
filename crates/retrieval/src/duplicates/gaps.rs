//! How much of the deviation between two aligned shapes their facets explain.

use shapeprint_mesh::{Alignment, Motion, Triangle};

use super::comparison::Shape;

/// A gap is among the widest if it has this share of the widest that was probed.
const WIDE: f64 = 0.7;
/// Gaps below this share of the deviation may come from the alignment, and tell nothing.
const MISFIT: f64 = 0.4;
/// Unexplained gaps on a smaller share of the area are stray errors of remeshing.
const SMALLEST_EDIT: f64 = 0.001;

/// How far the surfaces are apart at a point, and how far either's facets sag that way.
struct Gap {
    distance: f64,
    sag: f64,
    area: f64,
}

/// The median sag, by area, where the surfaces are farthest apart, in the fixed shape's units; or 0
/// if some patch is farther off than `granted` and its own sag allow.
///
/// Coarse facets elsewhere explain nothing: a disc's rim does not excuse a hole that has moved.
pub(super) fn explained(
    moving: &Shape,
    fixed: &Shape,
    &Alignment { motion, deviation, .. }: &Alignment,
    granted: f64,
) -> f64 {
    let mut gaps = probe(moving, fixed, &motion, 1.0);
    gaps.extend(probe(fixed, moving, &motion.inverse(), motion.scale));
    let is_edit = |gap: &&Gap| gap.distance > (granted + gap.sag).max(MISFIT * deviation);
    let edited: f64 = gaps.iter().filter(is_edit).map(|gap| gap.area).sum();
    // Each of the two surfaces is covered twice, by its vertices and by its triangles.
    if edited > SMALLEST_EDIT * 4.0 * fixed.alignable.mesh().area() {
        return 0.0;
    }
    let widest = gaps.iter().map(|gap| gap.distance).fold(0.0, f64::max);
    let least = (WIDE * widest).max(MISFIT * deviation);
    gaps.retain(|gap| gap.distance >= least);
    gaps.sort_by(|a, b| a.sag.total_cmp(&b.sag));
    let mut to_go = gaps.iter().map(|gap| gap.area).sum::<f64>() / 2.0;
    let median = gaps.iter().find(|gap| {
        to_go -= gap.area;
        to_go < 0.0
    });
    median.map_or(0.0, |gap| gap.sag)
}

/// At the vertices and triangle centres of `from`. Lengths on `to` are multiplied by `unit`.
fn probe(from: &Shape, to: &Shape, motion: &Motion, unit: f64) -> Vec<Gap> {
    let (mesh, target) = (from.alignable.mesh(), to.alignable.proximity());
    let at_centre = |(corners, area): (Triangle, f64)| {
        let [a, b, c] = mesh.corners(&corners);
        let point = motion.apply(&(a + ((b - a) + (c - a)) / 3.0));
        let at = target.closest(&point)?;
        let way = (point - at.position).try_normalize(0.0)?;
        let own = from.chords.at(corners, [1.0 / 3.0; 3], &motion.rotation.tr_mul(&way));
        let other = to.chords.at(target.mesh().element(at.element), at.weights, &way);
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
