//! Finds the nearest vertex of a level by walking over it.

use shapeprint_mesh::{Groups, with_simd};

use super::level::Level;
use crate::vec3::Vec3;

/// The distance that counts as much as a unit difference of normal.
const NORMAL_COST: f32 = 0.02;
const LANES: usize = 8;

/// Each vertex with its neighbours, laid out so that one step of a walk compares them all at once.
pub struct Rings(Groups<Block>);

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Block {
    vertices: [u32; LANES],
    points: [[f32; LANES]; 3],
    normals: [[f32; LANES]; 3],
}

impl Rings {
    pub fn new(level: &Level) -> Self {
        let mut blocks = Vec::with_capacity(level.len());
        for centre in 0..level.len() as u32 {
            let spokes = level.spokes.of(centre as usize);
            // The centre fills the lanes that are left over, of which there is at least one.
            for first in (0..=spokes.len()).step_by(LANES) {
                let vertex =
                    |lane: usize| spokes.get(first + lane).map_or(centre, |spoke| spoke.to);
                let vertices: [u32; LANES] = std::array::from_fn(vertex);
                let [points, normals] = [&level.points, &level.normals]
                    .map(|all| [0, 1, 2].map(|axis| vertices.map(|v| all[v as usize][axis])));
                blocks.push((centre, Block { vertices, points, normals }));
            }
        }
        Self(Groups::new(level.len(), blocks.iter().copied()))
    }

    /// The vertex nearest to a point with a normal. It is sought downhill from `start`, so that it
    /// never lies on another limb that is close.
    pub fn nearest(&self, mut start: u32, point: Vec3, normal: Vec3) -> u32 {
        with_simd(
            #[inline(always)]
            || loop {
                let mut least = u64::MAX;
                for block in self.0.of(start as usize) {
                    least = least.min(block.least(point, normal));
                }
                if std::mem::replace(&mut start, least as u32) == least as u32 {
                    return start;
                }
            },
        )
    }
}

impl Block {
    /// The bits of the least cost, and below them its vertex.
    #[inline(always)]
    fn least(&self, point: Vec3, normal: Vec3) -> u64 {
        let (mut gaps, mut turns) = ([0.0; LANES], [0.0; LANES]);
        for axis in 0..3 {
            for lane in 0..LANES {
                gaps[lane] += (self.points[axis][lane] - point[axis]).powi(2);
                turns[lane] += ((self.normals[axis][lane] - normal[axis]) * NORMAL_COST).powi(2);
            }
        }
        let mut least = u64::MAX;
        for lane in 0..LANES {
            let cost = (gaps[lane] + turns[lane]).to_bits();
            least = least.min(u64::from(cost) << 32 | u64::from(self.vertices[lane]));
        }
        least
    }
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{SimplifyOptions, primitives, simplify};

    use super::*;
    use crate::dense::level::laplacian;

    #[test]
    fn a_walk_over_a_ball_ends_at_the_nearest_vertex() {
        // Simplifying leaves vertices with more neighbours than a block holds.
        let ball =
            simplify(&primitives::sphere(4), &SimplifyOptions::to_triangles(900)).unwrap().mesh;
        let normals = ball.positions().iter().map(|point| point.coords.cast()).collect();
        let level = Level::new(ball.clone(), laplacian(&ball).unwrap(), normals);
        assert!((0..level.len()).any(|vertex| level.spokes.of(vertex).len() >= LANES));
        let rings = Rings::new(&level);
        for (vertex, &point) in (0..).zip(&level.points) {
            assert_eq!(rings.nearest(0, point, point), vertex);
        }
    }
}
