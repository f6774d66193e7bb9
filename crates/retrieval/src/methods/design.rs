//! Knowing one CAD part in two tessellations.
//!
//! Views of a circle with 12 sides and of one with 96 differ more than views of two similar parts.
//! The [`Layout`] of their curvature does not.

use shapeprint_mesh::{Mesh, repair};

use crate::moments::{Layout, gaussian_curvatures};

/// A mesh with no edge this long, in radii, is no CAD export, and is spared the work.
const LONG_EDGE: f64 = 0.15;
/// The most of a distance between views that facets explain, and the share of it that always stays.
const MOST_FOR_FACETS: f32 = 0.45;
const LEAST_KEPT: f32 = 0.125;
/// A rim that has moved by a thousandth of the radius uses up most of that.
const COST_OF_GAP: f32 = 200.0;

/// All zeros for a shape that has none.
pub(super) fn layout(shape: &Mesh) -> Layout {
    let (centre, radius) = (shape.centroid(), shape.radius());
    let is_long = |triangle| {
        let [a, b, c] = shape.corners(triangle);
        (a - b).norm_squared().max((a - c).norm_squared()) > (LONG_EDGE * radius).powi(2)
    };
    if !shape.triangles().iter().any(is_long) {
        return Layout::default();
    }
    let mesh = repair(shape).mesh;
    // No closed surface has more vertices than triangles.
    if mesh.positions().len() > mesh.triangles().len() {
        return Layout::default();
    }
    let positions = Vec::from_iter(mesh.positions().iter().map(|point| (point - centre) / radius));
    Layout::new(&positions, &gaussian_curvatures(&mesh, &positions))
}

/// The numbers before a layout, and that layout.
pub(super) fn split(numbers: &[f32]) -> (&[f32], Layout) {
    numbers.split_last_chunk().map(|(rest, &last)| (rest, Layout(last))).unwrap_or_default()
}

/// A distance between views, lowered if the layouts agree.
pub(super) fn without_facets(distance: f32, a: &Layout, b: &Layout) -> f32 {
    if [a, b].contains(&&Layout::default()) {
        return distance;
    }
    distance.min((LEAST_KEPT * distance).max(distance - MOST_FOR_FACETS) + COST_OF_GAP * a.gap(b))
}
