//! How much of the deviation between two aligned shapes their facets explain.

use shapeprint_mesh::{Motion, Point, Triangle, Vector};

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
/// A wall is curved if its facets sag by this share of the deviation.
const CURVED: f64 = 0.05;
/// The gap between two walls has at least this cosine with their normals.
const ACROSS: f64 = 0.9;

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
    let both_ways = |on_moving, on_fixed| {
        let mut gaps = probe(on_moving, [moving, fixed], motion, 1.0);
        gaps.extend(probe(on_fixed, [fixed, moving], &motion.inverse(), motion.scale));
        gaps
    };
    let mut gaps = both_ways(vertices_and_centres(moving), vertices_and_centres(fixed));
    gaps.sort_by(|a, b| b.distance.total_cmp(&a.distance));
    // Each of the two surfaces is covered twice, by its vertices and by its triangles.
    let area = 4.0 * fixed.alignable.mesh().area();
    let is_telling = |gap: &&Gap| gap.distance >= MISFIT * deviation;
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
    let are_designed = moving.chords.is_designed() && fixed.chords.is_designed();
    let is_edited = show_an_edit(&gaps) || (are_designed && show_an_edit(&on_walls()));
    if is_edited { 0.0 } else { sag }
}

/// A point of a surface at which a gap is measured.
struct Site {
    point: Point,
    place: Place,
    area: f64,
}

/// All but a centre lie on the smooth surface.
enum Place {
    Vertex,
    Centre(Triangle),
    Wall { normal: Vector },
}

fn vertices_and_centres(Shape { alignable, .. }: &Shape) -> Vec<Site> {
    let mesh = alignable.mesh();
    let vertices = mesh.positions().iter().zip(mesh.vertex_areas());
    let centres = mesh.triangles().iter().map(|triangle| {
        let [a, b, c] = mesh.corners(triangle);
        let area = mesh.area_vector(triangle).norm();
        Site { point: a + ((b - a) + (c - a)) / 3.0, place: Place::Centre(*triangle), area }
    });
    vertices
        .map(|(&point, area)| Site { point, place: Place::Vertex, area })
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
            sites.push(Site { point, place: Place::Wall { normal }, area });
        }
    }
    sites
}

/// At sites of `from`. Lengths on `to` are multiplied by `unit`.
fn probe(sites: Vec<Site>, [from, to]: [&Shape; 2], motion: &Motion, unit: f64) -> Vec<Gap> {
    let target = to.alignable.proximity();
    let are_designed = from.chords.is_designed() && to.chords.is_designed();
    let gap = |Site { point, place, area }| {
        let point = motion.apply(&point);
        let at = target.closest(&point)?;
        let way = (point - at.position).try_normalize(0.0)?;
        let other = to.chords.at(target.mesh().element(at.element), at.weights, &way);
        let own_way = motion.rotation.tr_mul(&way);
        let sag = match place {
            Place::Centre(corners) => {
                other.max(from.chords.at(corners, [1.0 / 3.0; 3], &own_way) * motion.scale)
            }
            // The closest point is on the face around the corner, not on the other's wall.
            Place::Wall { normal } if normal.dot(&own_way).abs() < ACROSS => return None,
            // Their own sag does not count, so a spike cannot explain itself.
            _ if are_designed => AT_VERTICES * other,
            _ => other,
        };
        let area = area * (motion.scale * unit).powi(2);
        Some(Gap { distance: at.distance * unit, sag: sag * unit, area })
    };
    sites.into_iter().filter_map(gap).collect()
}
