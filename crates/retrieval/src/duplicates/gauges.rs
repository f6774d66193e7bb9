//! Lengths of a designed solid that its facets leave exact.

use shapeprint_mesh::{Triangle, Vector};

use super::comparison::Shape;

/// Normals that differ by less, in radians, are parallel.
const PARALLEL: f64 = 1e-3;
/// The main faces have this share of the area, and this many times that of any others.
const LEAST_SHARE: f64 = 0.05;
const LEAD: f64 = 1.5;
/// Faces are sought across the principal axes, and in this many more directions.
const DIRECTIONS: usize = 3;

/// The outermost vertex, and the levels of the main flat faces. Lengths are in the shape's units.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gauges {
    radius: f32,
    /// How far facets can move the radius.
    sag: f32,
    /// The distance between the two outermost main faces, and from the nearer of those to the
    /// innermost. None if no direction leads.
    levels: Option<[f32; 2]>,
    rounding: f32,
}

impl Gauges {
    /// `shift` is how far facets can move the centroid.
    pub fn new(shape: &Shape, rounding: f64, shift: f64) -> Self {
        let (mesh, centre) = (shape.alignable.mesh(), shape.alignable.frame().centre);
        let reaches = mesh.positions().iter().map(|point| (point - centre).norm_squared());
        let outermost = reaches.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let sag = shift + outermost.map_or(0.0, |(vertex, _)| shape.chords.of_vertex(vertex) / 2.0);
        Self {
            radius: shape.alignable.radius() as f32,
            sag: sag as f32,
            levels: levels(shape, rounding),
            rounding: (2.0 * rounding) as f32,
        }
    }

    /// Whether they can be one solid in one size.
    pub fn agree(&self, other: &Self) -> bool {
        let rounding = self.rounding.max(other.rounding);
        let are_level = |(a, b): ([f32; 2], [f32; 2])| {
            // An inner level that only one has can be a facet that lies flat.
            (a[0] - b[0]).abs() <= rounding
                && (a[1] * b[1] == 0.0 || (a[1] - b[1]).abs() <= rounding)
        };
        (self.radius - other.radius).abs() <= rounding + self.sag.max(other.sag)
            && self.levels.zip(other.levels).is_none_or(are_level)
    }
}

fn levels(Shape { alignable, chords, .. }: &Shape, rounding: f64) -> Option<[f32; 2]> {
    let (mesh, frame) = (alignable.mesh(), alignable.frame());
    let facet = |(triangle, &bend): (&Triangle, &f64)| {
        let normal = mesh.area_vector(triangle).try_normalize(0.0)?;
        let area = mesh.area_vector(triangle).dot(&normal);
        Some(Facet {
            area,
            normal,
            corner: mesh.corners(triangle)[0] - frame.centre,
            is_flat: bend < rounding / 4.0,
        })
    };
    let mut rest: Vec<Facet> =
        mesh.triangles().iter().zip(&chords.bends).filter_map(facet).collect();
    let mut families = Vec::new();
    let guides = frame.axes.row_iter().map(|axis| Some(axis.transpose()));
    for guide in guides.chain([None; DIRECTIONS]) {
        let is_near =
            |facet: &&Facet| guide.is_none_or(|axis| facet.normal.dot(&axis).abs() > 0.999);
        let largest = rest
            .iter()
            .filter(|facet| facet.is_flat)
            .filter(is_near)
            .max_by(|a, b| a.area.total_cmp(&b.area));
        if let Some(&Facet { normal: axis, .. }) = largest {
            let is_parallel =
                |facet: &mut Facet| facet.normal.cross(&axis).norm_squared() < PARALLEL * PARALLEL;
            let family: Vec<Facet> = rest.extract_if(.., is_parallel).collect();
            families.push((family.iter().map(|facet| facet.area).sum::<f64>(), axis, family));
        }
    }
    families.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (area, axis, family) = families.first()?;
    let leads = *area > LEAST_SHARE * mesh.area()
        && families.get(1).is_none_or(|next| *area > LEAD * next.0);
    // A face that sags only when coarse would count in one file and not in the other.
    if !leads || family.iter().any(|facet| !facet.is_flat) {
        return None;
    }
    let heights = || family.iter().map(|facet| axis.dot(&facet.corner));
    let (low, high) =
        (heights().fold(f64::INFINITY, f64::min), heights().fold(f64::NEG_INFINITY, f64::max));
    let depths = heights().map(|height| (height - low).min(high - height));
    Some(
        [high - low, depths.filter(|&depth| depth > rounding).fold(0.0, f64::max)]
            .map(|x| x as f32),
    )
}

struct Facet {
    area: f64,
    normal: Vector,
    /// From the centroid.
    corner: Vector,
    is_flat: bool,
}
