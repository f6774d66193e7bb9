//! A solid as finite volumes: cubic cells, cut by the surface.

use rustc_hash::FxHashMap;
use shapeprint_mesh::{DisjointSets, Mesh, Occupancy, Point, Vector, VoxelGrid, voxelise_solid};
use shapeprint_spectral::{Laplacian, graph_laplacian};

use crate::Error;

/// The most voxels along a cell, and along the grid.
const VOXELS: (f64, f64) = (4.0, 256.0);
/// Voxels that hold more than this many times the true volume do not resolve the solid.
const MOST_SWELLING: f64 = 1.5;

/// Each cell is a connected piece of the solid within one block of voxels. The voxels measure its
/// volume and the openings to its neighbours, and keep apart limbs that share a block.
pub(super) struct SolidCells {
    pub laplacian: Laplacian,
    pub centres: Vec<Point>,
    /// The edge of a whole cell.
    pub width: f64,
    /// For each vertex of the shape, the cell that holds it.
    pub of_vertex: Vec<u32>,
}

impl SolidCells {
    /// `count` whole cells would hold the volume of the shape, which is repaired.
    pub fn new(shape: &Mesh, count: usize) -> Result<Self, Error> {
        let bounds = shape.bounds().ok_or(shapeprint_mesh::Error::NoExtent)?;
        let (volume, extent) = (shape.volume().abs(), bounds.extent().max());
        let wanted = (volume / count as f64).cbrt();
        let voxel = (wanted / VOXELS.0).max(extent / (VOXELS.1 - 3.0));
        let side = (extent / voxel) as usize + 3;
        // Off centre, so that flat sides of a symmetric shape do not fall between two voxels.
        let centre = bounds.centre() + Vector::repeat(0.0137 * voxel);
        let half_width = side as f64 * voxel / 2.0;
        let grid = voxelise_solid(shape, centre, half_width, side)?;
        let block = (wanted / voxel).round().max(1.0) as usize;

        let voxels = SolidVoxels::new(&grid);
        let mut pieces = DisjointSets::new(voxels.places.len());
        let crosses_block = |voxel: u32, axis: usize| {
            (voxels.places[voxel as usize][axis] + 1).is_multiple_of(block)
        };
        let mut openings = Vec::new();
        for (from, to, axis) in voxels.faces() {
            if crosses_block(from, axis) {
                openings.push([from, to])
            } else {
                pieces.join(from, to)
            }
        }
        let share =
            |voxel: usize| if grid[voxels.places[voxel]] == Occupancy::Inside { 1.0 } else { 0.5 };
        let (mut cell_of, mut sums) = (pieces.into_roots(), Vec::new());
        for number in 0..cell_of.len() {
            let root = cell_of[number] as usize;
            cell_of[number] = if root == number { sums.len() as u32 } else { cell_of[root] };
            if root == number {
                sums.push((Vector::zeros(), 0.0));
            }
            let (moment, total) = &mut sums[cell_of[number] as usize];
            *moment += grid.position(voxels.places[number]).coords * share(number);
            *total += share(number);
        }
        let mass: Vec<f64> = sums.iter().map(|(_, total)| total * voxel.powi(3)).collect();
        if mass.iter().sum::<f64>() > MOST_SWELLING * volume {
            return Err(Error::TooThin);
        }

        // An opening conducts as its area over the distance between the middles of blocks.
        let mut links: FxHashMap<[u32; 2], f64> = FxHashMap::default();
        for ends in openings {
            let open = f64::min(share(ends[0] as usize), share(ends[1] as usize));
            *links.entry(ends.map(|end| cell_of[end as usize])).or_default() +=
                open * voxel / block as f64;
        }
        let links: Vec<_> =
            links.into_iter().map(|([a, b], w)| (a as usize, b as usize, w)).collect();
        let corner = centre - Vector::repeat(half_width);
        let holder = |point: &Point| {
            let place = (point - corner) / voxel;
            // Rounding may have put a vertex on the wall of a voxel into the one next door.
            let nudged = |n: usize| {
                [0, 1, 2].map(|axis| {
                    (place[axis] + if n >> axis & 1 == 0 { 1e-6 } else { -1e-6 }) as usize
                })
            };
            (0..8).find_map(|n| voxels.number(nudged(n))).map(|voxel| cell_of[voxel as usize])
        };
        Ok(Self {
            laplacian: graph_laplacian(mass.len(), &links)?.with_mass(mass)?,
            centres: sums.iter().map(|(moment, total)| (moment / *total).into()).collect(),
            width: block as f64 * voxel,
            of_vertex: shape
                .positions()
                .iter()
                .map(holder)
                .collect::<Option<_>>()
                .ok_or(Error::TooThin)?,
        })
    }
}

/// The voxels that are not outside, in the grid's order.
struct SolidVoxels {
    places: Vec<[usize; 3]>,
}

impl SolidVoxels {
    fn new(grid: &VoxelGrid<Occupancy>) -> Self {
        Self { places: grid.map(|voxel| *voxel != Occupancy::Outside).marked().collect() }
    }

    fn number(&self, place: [usize; 3]) -> Option<u32> {
        self.places.binary_search(&place).ok().map(|number| number as u32)
    }

    /// Each two voxels that share a face, and the axis from the first to the second.
    fn faces(&self) -> impl Iterator<Item = (u32, u32, usize)> {
        (0..3).flat_map(move |axis| {
            // A step along an axis keeps the order, so one pass finds every neighbour.
            let mut candidates = self.places.iter().zip(0..).peekable();
            self.places.iter().zip(0..).filter_map(move |(&(mut place), from)| {
                place[axis] += 1;
                while candidates.next_if(|(candidate, _)| **candidate < place).is_some() {}
                candidates
                    .next_if(|(candidate, _)| **candidate == place)
                    .map(|(_, to)| (from, to, axis))
            })
        })
    }
}
