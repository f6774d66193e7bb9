//! The surface as small patches, so that a neighbourhood costs the same however fine the mesh is.

use ndarray::Array2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shapeprint_mesh::{Frame, Point, Vector, plane_across, surface_normals, with_simd};
use shapeprint_spectral::PreparedShape;

use crate::{Error, error::require};

/// Patches that any mesh may be cut into. A larger mesh may have this many for each triangle.
const MOST_PATCHES: (f64, f64) = (4e6, 8.0);
/// Patches are filed in boxes of this many to the reach.
const BOXES: i32 = 2;

/// The area within each cell of a grid in the shape's own frame, gathered at its centroid. Lengths
/// are in units of the neighbourhoods' radius.
pub(super) struct Patches {
    /// Each vertex and its normal.
    vertices: Vec<(Vector, Vector)>,
    /// Each patch's box, ascending.
    boxes: Vec<[i32; 3]>,
    /// Each patch's coordinates and area, in columns.
    columns: [Vec<f64>; 4],
    reach: f64,
}

/// The patches within reach of a vertex, in axes whose z is its normal.
#[derive(Default)]
pub(super) struct Nearby {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub z: Vec<f64>,
    pub area: Vec<f64>,
}

impl Patches {
    /// `per_radius` cells span the radius, and each vertex will see as far as `reach` radii.
    pub fn new(
        shape: &PreparedShape,
        radius: f64,
        per_radius: f64,
        reach: f64,
    ) -> Result<Self, Error> {
        let (mesh, frame) = (shape.mesh(), Frame::new(shape.mesh())?);
        let count = mesh.area() * (per_radius / radius).powi(2);
        let fits = count <= MOST_PATCHES.0.max(MOST_PATCHES.1 * mesh.triangles().len() as f64);
        require(fits, "radius", radius, "larger, for a mesh this coarse and this many bins")?;
        let place = |point: &Point| frame.axes * ((point - frame.centre) / radius);
        let places: Vec<Vector> = mesh.positions().iter().map(place).collect();

        let mut cells: FxHashMap<[i32; 3], (Vector, f64)> = FxHashMap::default();
        let mut add = |place: Vector, area: f64| {
            let (moment, total) = cells.entry(cell_of(place * per_radius)).or_default();
            (*moment, *total) = (*moment + place * area, *total + area);
        };
        if mesh.is_point_cloud() {
            let points = places.iter().zip(shape.laplacian()?.mass());
            points.for_each(|(&place, mass)| add(place, mass / radius / radius));
        }
        for triangle in mesh.triangles() {
            cut(triangle.map(|vertex| places[vertex as usize]), 0.7 / per_radius, &mut add);
        }

        let filed = |(cell, (moment, area)): ([i32; 3], (Vector, f64))| {
            let centre = moment / area;
            (area > 0.0)
                .then(|| (box_of(centre, reach), cell, [centre.x, centre.y, centre.z, area]))
        };
        let mut patches: Vec<_> = cells.into_iter().filter_map(filed).collect();
        patches.sort_unstable_by_key(|patch| (patch.0, patch.1));
        let normals = surface_normals(mesh).into_iter().map(|normal| frame.axes * normal);
        Ok(Self {
            vertices: places.into_iter().zip(normals).collect(),
            boxes: patches.iter().map(|patch| patch.0).collect(),
            columns: [0, 1, 2, 3]
                .map(|column| patches.iter().map(|patch| patch.2[column]).collect()),
            reach,
        })
    }

    /// A row for each vertex, which `fill(nearby, scratch, row)` writes. `scratch` holds that many
    /// zeros, and `fill` should be `#[inline(always)]`.
    pub fn describe(
        &self,
        columns: usize,
        scratch: usize,
        fill: impl Fn(&mut Nearby, &mut [f64], &mut [f64]) + Sync,
    ) -> Array2<f64> {
        let mut table = Array2::zeros((self.vertices.len(), columns));
        let rows = table.as_slice_mut().expect("the layout is standard").par_chunks_mut(columns);
        let mut work: Vec<_> = (self.vertices.par_iter().zip(rows))
            .map(|(v, row)| (box_of(v.0, self.reach), v, row))
            .collect();
        work.par_sort_unstable_by_key(|item| item.0);
        work.par_chunks_mut(256).for_each(|run| {
            let (mut nearby, mut scratch) = (Nearby::default(), vec![0.0; scratch]);
            // The vertices of one box share their candidates.
            for group in run.chunk_by_mut(|a, b| a.0 == b.0) {
                let candidates = self.around(group[0].0);
                with_simd(
                    #[inline(always)]
                    || {
                        for (_, vertex, row) in group {
                            nearby.gather(&candidates, vertex, self.reach);
                            scratch.fill(0.0);
                            fill(&mut nearby, &mut scratch, row);
                        }
                    },
                );
            }
        });
        table
    }

    fn around(&self, [x, y, z]: [i32; 3]) -> [Vec<f64>; 4] {
        let mut found: [Vec<f64>; 4] = Default::default();
        for x in x - BOXES..=x + BOXES {
            for y in y - BOXES..=y + BOXES {
                let [start, end] = [z - BOXES, z + BOXES + 1]
                    .map(|z| self.boxes.partition_point(|filed| *filed < [x, y, z]));
                for (found, column) in found.iter_mut().zip(&self.columns) {
                    found.extend_from_slice(&column[start..end]);
                }
            }
        }
        found
    }
}

impl Nearby {
    #[inline(always)]
    fn gather(
        &mut self,
        candidates: &[Vec<f64>; 4],
        (place, normal): &(Vector, Vector),
        reach: f64,
    ) {
        let count = candidates[0].len();
        let [x, y, z, area] = candidates.each_ref().map(|column| &column[..count]);
        let [kept_x, kept_y, kept_z, kept_area] =
            [&mut self.x, &mut self.y, &mut self.z, &mut self.area].map(|column| {
                column.resize(count, 0.0);
                &mut column[..count]
            });
        let mut kept = 0;
        for i in 0..count {
            // Written whether wanted or not, since a branch could not be predicted.
            let offset = Vector::new(x[i], y[i], z[i]) - place;
            (kept_x[kept], kept_y[kept], kept_z[kept]) = (offset.x, offset.y, offset.z);
            kept_area[kept] = area[i];
            kept += usize::from(offset.norm_squared() < reach * reach);
        }
        let [across, along] = plane_across(*normal);
        for ((x, y), z) in kept_x[..kept].iter_mut().zip(kept_y).zip(kept_z) {
            let project = |axis: &Vector| axis.x * *x + axis.y * *y + axis.z * *z;
            (*x, *y, *z) = (project(&across), project(&along), project(normal));
        }
        for column in [&mut self.x, &mut self.y, &mut self.z, &mut self.area] {
            column.truncate(kept);
        }
    }
}

fn cell_of(place: Vector) -> [i32; 3] {
    // Off centre, so that no wall lies in a plane of symmetry, where rounding would pick the side.
    place.map(|coordinate| (coordinate + 0.382).floor().clamp(-1e9, 1e9) as i32).into()
}

fn box_of(place: Vector, reach: f64) -> [i32; 3] {
    cell_of(place * (f64::from(BOXES) / reach))
}

/// Emits the centroid and area of pieces no wider than `step`. Strips run across the longest side,
/// so that a sliver costs only its length.
fn cut(mut corners: [Vector; 3], step: f64, emit: &mut impl FnMut(Vector, f64)) {
    let length = |i: usize| (corners[(i + 1) % 3] - corners[i]).norm_squared();
    let longest = (0..3).max_by(|&i, &j| length(i).total_cmp(&length(j))).unwrap_or(0);
    corners.rotate_left(longest);
    let [a, b, apex] = corners;
    let base = b - a;
    if base.norm() <= step {
        return emit((a + b + apex) / 3.0, base.cross(&(apex - a)).norm() / 2.0);
    }
    let foot = a + base * (base.dot(&(apex - a)) / base.norm_squared());
    let rise = apex - foot;
    for end in [a, b] {
        let run = foot - end;
        let strips = (run.norm() / step).ceil();
        for strip in (0..strips as u32).map(f64::from) {
            let along = (strip * (strip + 1.0) + 1.0 / 3.0) / (strip + 0.5) / strips;
            let area = run.norm() * rise.norm() * (strip + 0.5) / (strips * strips);
            let pieces = (along * rise.norm() / step).ceil();
            for piece in (0..pieces as u32).map(f64::from) {
                emit(end + (run + rise * ((piece + 0.5) / pieces)) * along, area / pieces);
            }
        }
    }
}
