//! Error quadrics, and the best place and the cost of a collapse.

use nalgebra::Vector3;

use super::lanes::{LANES, in_lane, set_lane};
use crate::Point;

/// A displacement in units of a typical edge.
pub(super) type Offset = Vector3<f32>;

/// The pull towards the edge itself, as a share of the planes' weight. It settles the directions
/// that the planes leave open.
const DAMPING: f32 = 1e-3;
/// Keeps divisions finite where there is no area.
const TINY: f32 = 1e-25;

/// The weighted squared distance to a set of planes: xᵀAx + 2bᵀx + c.
///
/// Here x is the offset from the quadric's own vertex. The terms then stay as small as the error
/// itself, so `f32` is enough at any resolution and any distance from the origin.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Quadric(
    /// xx, yy, zz, xy, xz and yz of A, then b, then c.
    [f32; 10],
);

/// One cache line.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Vertex {
    pub position: Point,
    pub quadric: Quadric,
}

impl Quadric {
    /// A plane through the vertex; `normal` may have any length.
    #[inline(always)]
    pub fn plane(normal: Offset, weight: f32) -> Self {
        let [x, y, z] = normal.into();
        let scaled = normal * (weight / (normal.norm_squared() + TINY));
        let [a, b, c] = scaled.into();
        Self([a * x, b * y, c * z, a * y, a * z, b * z, 0.0, 0.0, 0.0, 0.0])
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(term, other)| *term += other);
    }

    pub fn scale(&mut self, factor: f32) {
        self.0.iter_mut().for_each(|term| *term *= factor);
    }

    #[inline(always)]
    fn weight(&self) -> f32 {
        self.0[0] + self.0[1] + self.0[2] + TINY
    }

    /// The same function, seen from a vertex moved by `offset`.
    #[inline(always)]
    pub fn moved(&self, [x, y, z]: [f32; 3]) -> Self {
        let [xx, yy, zz, xy, xz, yz, bx, by, bz, c] = self.0;
        let gx = xx * x + xy * y + xz * z + bx;
        let gy = xy * x + yy * y + yz * z + by;
        let gz = xz * x + yz * y + zz * z + bz;
        Self([
            xx,
            yy,
            zz,
            xy,
            xz,
            yz,
            gx,
            gy,
            gz,
            (gx + bx) * x + (gy + by) * y + (gz + bz) * z + c,
        ])
    }

    /// The sum with the quadric of a vertex `span` away, seen from `offset`.
    #[inline(always)]
    pub fn merged(&self, other: &Self, span: [f32; 3], offset: [f32; 3]) -> Self {
        let mut sum = self.moved(offset);
        sum.add(&other.moved([offset[0] - span[0], offset[1] - span[1], offset[2] - span[2]]));
        sum
    }

    /// The error at the vertex.
    #[inline(always)]
    pub fn error(&self) -> f32 {
        self.0[9]
    }

    /// The step to the minimum, by two rounds of damped least squares.
    #[inline(always)]
    fn step(&self, damping: f32) -> [f32; 3] {
        let [xx, yy, zz, xy, xz, yz, bx, by, bz, _] = self.0;
        let damping = damping * self.weight();
        // LDLᵀ rather than cofactors, which lose all digits in f32 on flat regions.
        let dx = (xx + damping).recip();
        let (yx, zx) = (xy * dx, xz * dx);
        let dy = (yy + damping - yx * xy).recip();
        let zy = (yz - zx * xy) * dy;
        let dz = (zz + damping - zx * xz - zy * (yz - zx * xy)).recip();
        let mut step = [0.0; 3];
        for _ in 0..2 {
            let rx = damping * step[0] - bx;
            let ry = damping * step[1] - by - yx * rx;
            let z = (damping * step[2] - bz - zx * rx - zy * ry) * dz;
            let y = ry * dy - zy * z;
            step = [rx * dx - yx * y - zx * z, y, z];
        }
        step
    }
}

/// Edges laid out one to a lane, so that [`Batch::place`] vectorises.
#[derive(Default)]
pub(super) struct Batch {
    quadrics: [[[f32; LANES]; 10]; 2],
    spans: [[f64; LANES]; 3],
}

pub(super) struct Placements {
    pub costs: [f32; LANES],
    /// From each edge's first end.
    pub offsets: [[f32; LANES]; 3],
}

impl Batch {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, [first, second]: [&Vertex; 2]) {
        set_lane(&mut self.quadrics[0], lane, first.quadric.0);
        set_lane(&mut self.quadrics[1], lane, second.quadric.0);
        set_lane(&mut self.spans, lane, (second.position - first.position).into());
    }

    #[inline(always)]
    pub fn place(&self, inverse_unit: f64, evenness: f32) -> Placements {
        let mut spans = [[0.0; LANES]; 3];
        let pairs = spans.as_flattened_mut().iter_mut().zip(self.spans.as_flattened());
        pairs.for_each(|(narrow, wide)| *narrow = (wide * inverse_unit) as f32);
        let mut result = Placements { costs: [0.0; LANES], offsets: [[0.0; LANES]; 3] };
        for lane in 0..LANES {
            let [first, second] = &self.quadrics;
            let (first, second) = (Quadric(in_lane(first, lane)), Quadric(in_lane(second, lane)));
            let span @ [x, y, z] = in_lane(&spans, lane);
            let share = second.weight() / (first.weight() + second.weight());
            let balance = [x * share, y * share, z * share];
            let sum = first.merged(&second, span, balance);
            let step = sum.step(DAMPING + evenness);
            // The growth in variance of the merged patch, as in Ward's clustering.
            let spread = first.weight() * share * (x * x + y * y + z * z);
            // Halfway between the summed error, which drops thin parts, and the mean error.
            let cost = (sum.moved(step).error().abs() + evenness * spread) / sum.weight().sqrt();
            result.costs[lane] = if cost < f32::MAX { cost } else { f32::MAX };
            for axis in 0..3 {
                result.offsets[axis][lane] = balance[axis] + step[axis];
            }
        }
        result
    }
}
