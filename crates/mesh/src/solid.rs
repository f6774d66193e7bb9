//! The inside of a closed surface.

use rustc_hash::FxHashMap;

use crate::{Components, Edges, Error, Mesh, Point, RayCaster, Vector, VoxelGrid, voxelise};

/// A direction that no regular mesh has edges along.
const RAY: Vector = Vector::new(0.274_913, 0.461_837, 0.843_281);

/// Where a voxel lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occupancy {
    /// Wholly outside the solid.
    Outside,
    /// The surface passes through it. On average, half of such a voxel is solid.
    Surface,
    /// Inside, or on a part of the surface that is buried in the solid.
    Inside,
}

/// Like [`voxelise`], but also tells inside from outside. Fails unless the surface is closed.
///
/// The shape must be welded and wound outward, as [`repair`](crate::repair()) leaves it. Parts that
/// overlap are united, and a part that lies wholly within another is a cavity.
pub fn voxelise_solid(
    shape: &Mesh,
    centre: Point,
    half_width: f64,
    side: usize,
) -> Result<VoxelGrid<Occupancy>, Error> {
    if shape.is_point_cloud() {
        return Err(Error::NoArea { area: 0.0 });
    }
    Edges::new(shape).check_closed()?;
    let surface = voxelise(shape, centre, half_width, side)?;
    let solid = Solid::new(shape);
    let mut occupancy = vec![Occupancy::Outside; surface.values().len()];
    let rows = surface.values().chunks(side).zip(occupancy.chunks_mut(side));
    for (row, (marks, occupancy)) in rows.enumerate() {
        // One ray settles a whole run of voxels that the surface does not touch.
        let mut start = 0;
        for run in marks.chunk_by(bool::eq) {
            let voxels = &mut occupancy[start..][..run.len()];
            if run[0] {
                voxels.fill(Occupancy::Surface);
            } else if solid.contains(&surface.position([row / side, row % side, start])) {
                voxels.fill(Occupancy::Inside);
            }
            start += run.len();
        }
    }
    // Where parts overlap, some of the surface is buried. A plane through a voxel always leaves
    // one of its diagonal neighbours wholly outside.
    let number = |[x, y, z]: [usize; 3]| (x * side + y) * side + z;
    for voxel in surface.marked() {
        let diagonal = |corner: usize| {
            [0, 1, 2].map(|axis| (voxel[axis] + 2 * (corner >> axis & 1)).wrapping_sub(1))
        };
        let is_open = |next: [usize; 3]| {
            next.iter().any(|&index| index >= side) || occupancy[number(next)] == Occupancy::Outside
        };
        if !(0..8).map(diagonal).any(is_open) {
            occupancy[number(voxel)] = Occupancy::Inside;
        }
    }
    Ok(surface.holding(occupancy))
}

struct Solid<'a> {
    shape: &'a Mesh,
    rays: RayCaster<'a>,
    parts: Components,
    /// For each part, −1 if it is a cavity and 1 if not.
    signs: Vec<i32>,
    /// Hits closer together than this are the same.
    gap: f64,
}

impl<'a> Solid<'a> {
    fn new(shape: &'a Mesh) -> Self {
        let parts = Components::new(shape);
        let mut tips: Vec<Option<[Point; 6]>> = vec![None; parts.count];
        for (point, part) in shape.positions().iter().zip(&parts.of_vertex) {
            let Some(part) = part else { continue };
            for (side, tip) in
                tips[*part as usize].get_or_insert([*point; 6]).iter_mut().enumerate()
            {
                if (point[side / 2] > tip[side / 2]) == (side % 2 == 0) {
                    *tip = *point;
                }
            }
        }
        let (rays, gap) = (RayCaster::new(shape), 1e-9 * shape.radius());
        let mut solid = Self { shape, rays, parts, signs: Vec::new(), gap };
        let sign = |(part, tips): (usize, &Option<[Point; 6]>)| {
            let mut windings: FxHashMap<usize, [i32; 6]> = FxHashMap::default();
            for (number, tip) in tips.iter().flatten().enumerate() {
                for (other, turn) in solid.crossings(tip).filter(|&(other, _)| other != part) {
                    windings.entry(other).or_default()[number] += turn;
                }
            }
            let enclosing = windings.values().filter(|windings| !windings.contains(&0)).count();
            if enclosing % 2 == 0 { 1 } else { -1 }
        };
        solid.signs = tips.iter().enumerate().map(sign).collect();
        solid
    }

    fn contains(&self, point: &Point) -> bool {
        self.crossings(point).map(|(part, turn)| self.signs[part] * turn).sum::<i32>() > 0
    }

    /// The part at each crossing of a ray, with 1 where the ray leaves it and −1 where it enters.
    fn crossings(&self, origin: &Point) -> impl Iterator<Item = (usize, i32)> {
        let next = move |passed: f64| self.rays.cast(origin, &RAY, passed + self.gap);
        let hits = std::iter::successors(next(0.0), move |hit| next(hit.distance));
        hits.filter_map(|hit| {
            let triangle = &self.shape.triangles()[hit.triangle as usize];
            let turn = if self.shape.area_vector(triangle).dot(&RAY) > 0.0 { 1 } else { -1 };
            Some((self.parts.of_vertex[triangle[0] as usize]? as usize, turn))
        })
    }
}
