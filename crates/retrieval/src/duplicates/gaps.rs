//! How much of the deviation between two aligned shapes their facets explain.

use shapeprint_mesh::{Contact, Mesh, Motion, Point, Size, Triangle, Vector, icp_step};

use super::{comparison::Shape, facets, offsets::Offsets, tolerance::COARSEST};

/// Gaps below this share of the deviation may come from the alignment, and tell nothing.
const MISFIT: f64 = 0.4;
/// Between designed solids, gaps beyond this share of the radius always tell.
const MOST_MISFIT: f64 = 0.002;
/// A face that stands off by this share of the deviation is an edit.
const OFFSET: f64 = 0.7;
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
/// A wall is curved if its facets sag by this share of the deviation.
const CURVED: f64 = 0.05;
/// The gap between two walls has at least this cosine with their normals.
const ACROSS: f64 = 0.9;
/// A facet with no sag of its own can be a chord of the other's arc if it is no wider than this
/// share of the radius. The arc is estimated from below, so its sag gets this factor.
const WIDEST_CHORD: f64 = 0.5;
const ARC_MARGIN: f64 = 1.5;
const SETTLING_SITES: usize = 600;
const SETTLING_STEPS: usize = 4;

/// How far the surfaces are apart at a point, and how far either's facets sag that way.
struct Gap {
    distance: f64,
    sag: f64,
    area: f64,
    /// From the site to the other surface, in the coordinates of that.
    contact: Contact,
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
    let are_designed = moving.chords.is_designed() && fixed.chords.is_designed();
    let sag = of_facets(moving, fixed, motion, deviation, granted);
    // The sag of a soup is estimated so generously that it would excuse a face that has moved.
    let is_in_doubt = !are_designed && granted + sag >= deviation;
    let is_edited = || {
        largest_offset(moving, fixed, motion) > OFFSET * deviation
            || (deviation > SLIGHT * fixed.alignable.radius()
                && facets::are_same(moving, fixed, motion))
    };
    if is_in_doubt && is_edited() { 0.0 } else { sag }
}

fn of_facets(moving: &Shape, fixed: &Shape, motion: &Motion, deviation: f64, granted: f64) -> f64 {
    let are_designed = moving.chords.is_designed() && fixed.chords.is_designed();
    let both_ways = |on_moving, on_fixed| {
        let mut gaps = probe(on_moving, [moving, fixed], motion, 1.0);
        gaps.extend(probe(on_fixed, [fixed, moving], &motion.inverse(), motion.scale));
        gaps
    };
    let [on_moving, on_fixed] =
        [moving, fixed].map(|shape| vertices_and_centres(shape.alignable.mesh()));
    let mut gaps = both_ways(on_moving, on_fixed);
    gaps.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    // Each of the two surfaces is covered twice, by its vertices and by its triangles.
    let area = 4.0 * fixed.alignable.mesh().area();
    let hidden = if are_designed { MOST_MISFIT * fixed.alignable.radius() } else { f64::INFINITY };
    let is_telling = |gap: &&Gap| gap.distance >= hidden.min(MISFIT * deviation);
    let sag = gaps.iter().filter(is_telling).map(|gap| gap.sag).fold(0.0, f64::max);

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
    let show_an_edit = |gaps: &[Gap]| {
        let unexplained = gaps.iter().filter(is_telling).filter(|g| g.distance > granted + g.sag);
        unexplained.clone().any(|gap| gap.distance >= DEEP * deviation)
            || unexplained.map(|gap| gap.area).sum::<f64>() > BROAD * area
    };
    let on_walls = || {
        both_ways(
            beside_corners(moving, deviation / motion.scale),
            beside_corners(fixed, deviation),
        )
    };
    let is_edited = show_an_edit(&gaps) || (are_designed && show_an_edit(&on_walls()));
    if is_edited { 0.0 } else { sag }
}

/// Refines a motion so that the gaps fall where facets explain them.
///
/// By area a bolt is nearly all shank, so an alignment by area can leave its head slightly turned or
/// its ends slightly off. Here a flat face counts for much more than a curved one.
pub(super) fn settled(moving: &Shape, fixed: &Shape, start: &Motion, granted: f64) -> Motion {
    let mesh = moving.alignable.mesh();
    let stride = (mesh.positions().len() + mesh.triangles().len()).div_ceil(SETTLING_SITES);
    (0..SETTLING_STEPS).fold(*start, |motion, _| {
        let sites = vertices_and_centres(mesh).into_iter().step_by(stride).collect();
        let contacts = probe(sites, [moving, fixed], &motion, 1.0)
            .into_iter()
            .map(|gap| Contact { weight: (granted + gap.sag).powi(-2), ..gap.contact });
        icp_step(contacts, &motion, &fixed.alignable, Size::Keep).unwrap_or(motion)
    })
}

/// Of the faces of the mesh that has fewer, in the fixed shape's units.
fn largest_offset(moving: &Shape, fixed: &Shape, motion: &Motion) -> f64 {
    let (moving, fixed) = (&moving.alignable, &fixed.alignable);
    match moving.mesh().elements() <= fixed.mesh().elements() {
        true => Offsets::new(moving, fixed, motion).largest,
        false => Offsets::new(fixed, moving, &motion.inverse()).largest * motion.scale,
    }
}

/// A point of a surface at which a gap is measured.
pub(super) struct Site {
    pub point: Point,
    place: Place,
    pub area: f64,
}

/// All but a centre lie on the smooth surface.
enum Place {
    Vertex(u32),
    Centre(u32),
    Wall { normal: Vector, corner: u32 },
}

pub(super) fn vertices_and_centres(mesh: &Mesh) -> Vec<Site> {
    let vertices = mesh.positions().iter().zip(mesh.vertex_areas()).zip(0..);
    let centres = mesh.triangles().iter().zip(0..).map(|(triangle, number)| {
        let [a, b, c] = mesh.corners(triangle);
        let area = mesh.area_vector(triangle).norm();
        Site { point: a + ((b - a) + (c - a)) / 3.0, place: Place::Centre(number), area }
    });
    vertices
        .map(|((&point, area), number)| Site { point, place: Place::Vertex(number), area })
        .chain(centres)
        .collect()
}

/// The rim of a wider bore lies on the other solid's end face, and shows no gap. A `step` down its
/// curved wall it does. No edge leaves the smooth surface by [`MISFIT`] of so short a step.
fn beside_corners(Shape { alignable, chords, .. }: &Shape, step: f64) -> Vec<Site> {
    let (mesh, mut sites) = (alignable.mesh(), Vec::new());
    let triangles = mesh.triangles().iter().zip(&chords.bends);
    for (triangle, _) in triangles.filter(|&(_, &bend)| bend > CURVED * step) {
        let (points, across) = (mesh.corners(triangle), mesh.area_vector(triangle));
        let (normal, area) = (across.normalize(), across.norm() / 3.0);
        for start in (0..3).filter(|&corner| chords.is_corner[triangle[corner] as usize]) {
            let side = points[(start + 1) % 3] - points[start];
            let point = points[start] + side * (step / side.norm()).min(0.5);
            sites.push(Site {
                point,
                place: Place::Wall { normal, corner: triangle[start] },
                area,
            });
        }
    }
    sites
}

/// The most that a point of `coarse` can lie under the arc at one of some vertices of `fine`.
fn under_arcs(
    [fine, coarse]: [&Shape; 2],
    vertices: Triangle,
    (triangle, weights): (u32, [f32; 3]),
    motion: &Motion,
) -> f64 {
    let (mesh, widest) = (coarse.alignable.mesh(), WIDEST_CHORD * coarse.alignable.radius());
    let arcs = vertices.map(|vertex| motion.rotation * fine.chords.arc(vertex) / motion.scale);
    let sags = arcs.map(|arc| coarse.chords.under_arc(mesh, triangle, weights, &arc, widest));
    sags.into_iter().fold(0.0, f64::max)
}

/// At sites of `from`. Lengths on `to` are multiplied by `unit`.
fn probe(sites: Vec<Site>, [from, to]: [&Shape; 2], motion: &Motion, unit: f64) -> Vec<Gap> {
    let (target, back) = (to.alignable.proximity(), motion.inverse());
    let are_designed = from.chords.is_designed() && to.chords.is_designed();
    let gap = |Site { point, place, area }| {
        let point = motion.apply(&point);
        let at = target.closest(&point)?;
        let way = (point - at.position).try_normalize(0.0)?;
        let other = to.chords.at(target.mesh().element(at.element), at.weights, &way);
        let own_way = motion.rotation.tr_mul(&way);
        let sag = match place {
            Place::Centre(triangle) => {
                let corners = from.alignable.mesh().element(triangle);
                other.max(from.chords.at(corners, [1.0 / 3.0; 3], &own_way) * motion.scale)
            }
            // The closest point is on the face around the corner, not on the other's wall.
            Place::Wall { normal, .. } if normal.dot(&own_way).abs() < ACROSS => return None,
            // Their own sag does not count, so a spike cannot explain itself.
            _ if are_designed => AT_VERTICES * other,
            _ => other,
        };
        let above = |arcs| under_arcs([from, to], arcs, (at.element, at.weights), motion);
        let arch = match place {
            Place::Vertex(vertex) | Place::Wall { corner: vertex, .. } if are_designed => {
                above([vertex; 3])
            }
            Place::Centre(own) if are_designed => {
                let arcs = target.mesh().element(at.element);
                let below = under_arcs([to, from], arcs, (own, [1.0 / 3.0; 3]), &back);
                above(from.alignable.mesh().element(own)).max(below * motion.scale)
            }
            _ => 0.0,
        };
        let area = area * (motion.scale * unit).powi(2);
        let sag = sag.min(COARSEST * to.alignable.radius()) + ARC_MARGIN * arch;
        let contact =
            Contact { on_moving: point, on_fixed: at.position, normal: Some(way), weight: 1.0 };
        Some(Gap { distance: at.distance * unit, sag: sag * unit, area, contact })
    };
    sites.into_iter().filter_map(gap).collect()
}
