//! Numbers for corners, equal where their positions are.

use std::hash::{BuildHasher, RandomState};

use shapeprint_mesh::Point;

use crate::{error::Parsed, memory};

/// An open-addressed set of positions, numbered in the order in which they first come.
pub(super) struct Welder {
    pub positions: Vec<Point>,
    /// A vertex number plus one, or 0 where free. At most half are in use.
    slots: Vec<u32>,
    /// Random, so that no file can be built to collide. The numbering does not depend on them.
    seeds: [u64; 4],
}

impl Welder {
    pub fn new(triangles: usize) -> Parsed<Self> {
        // A surface has about half as many vertices as triangles.
        let vertices = triangles / 2 + triangles / 16 + 16;
        let random = RandomState::new();
        let seeds = [0, 1, 2, 3].map(|n| random.hash_one(n));
        let mut welder = Self { positions: memory::reserve(vertices)?, slots: Vec::new(), seeds };
        // While the table fits the cache, it pays to be sparser and so collide less.
        let slots = (2 * vertices).max((8 * vertices).min(1 << 16)).next_power_of_two();
        welder.slots = memory::reserve(slots)?;
        welder.slots.resize(slots, 0);
        Ok(welder)
    }

    /// The number of the vertex at `point`, unless a coordinate is not finite.
    #[inline(always)]
    pub fn vertex(&mut self, point: Point) -> Option<u32> {
        // Adding zero turns −0 into 0.
        let point = Point::new(point.x + 0.0, point.y + 0.0, point.z + 0.0);
        let slot = self.slot_of(&point);
        if self.slots[slot] != 0 {
            return Some(self.slots[slot] - 1);
        }
        if !(point.x.is_finite() & point.y.is_finite() & point.z.is_finite()) {
            return None;
        }
        self.positions.push(point);
        self.slots[slot] = self.positions.len() as u32;
        if 2 * self.positions.len() > self.slots.len() {
            self.grow();
        }
        Some(self.positions.len() as u32 - 1)
    }

    /// The slot that holds `point`, or the free one where it belongs.
    #[inline(always)]
    fn slot_of(&self, point: &Point) -> usize {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let bits = |point: &Point| [point.x.to_bits(), point.y.to_bits(), point.z.to_bits()];
        let ([x, y, z], seeds) = (bits(point), self.seeds);
        let mask = self.slots.len() - 1;
        let mut slot =
            fold(fold(x ^ seeds[0], y ^ seeds[1]) ^ seeds[2], z ^ seeds[3]) as usize & mask;
        while let Some(vertex) = self.slots[slot].checked_sub(1) {
            let [u, v, w] = bits(&self.positions[vertex as usize]);
            if (u ^ x) | (v ^ y) | (w ^ z) == 0 {
                break;
            }
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; 2 * self.slots.len()];
        for vertex in 0..self.positions.len() {
            let slot = self.slot_of(&self.positions[vertex]);
            self.slots[slot] = vertex as u32 + 1;
        }
    }
}
