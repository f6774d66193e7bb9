//! Numbers for corners, equal where their positions are.

use std::hash::{BuildHasher, RandomState};

use shapeprint_mesh::{Point, prefetch};

use crate::{error::Parsed, memory};

/// An open-addressed set of positions, numbered in the order in which they first come.
pub(super) struct Welder {
    pub positions: Vec<Point>,
    /// A vertex number plus one, or 0 where free. At most half are in use. The spare high bits hold
    /// part of the hash, so that a collision seldom has to fetch a position.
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

    /// The hash of `point`. Its slot starts to load, so hash many points before numbering them.
    #[inline(always)]
    pub fn hash(&self, point: &Point) -> u64 {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        let ([x, y, z], seeds) = (bits(point), self.seeds);
        let hash = fold(fold(x ^ seeds[0], y ^ seeds[1]) ^ seeds[2], z ^ seeds[3]);
        prefetch(&self.slots, hash as usize & (self.slots.len() - 1));
        hash
    }

    /// The number of the vertex at `point`, unless a coordinate is not finite.
    #[inline(always)]
    pub fn vertex(&mut self, point: Point, hash: u64) -> Option<u32> {
        let (slot, tag) = self.slot_of(&point, hash);
        if self.slots[slot] != 0 {
            return Some((self.slots[slot] ^ tag) - 1);
        }
        if !(point.x.is_finite() & point.y.is_finite() & point.z.is_finite()) {
            return None;
        }
        self.positions.push(bits(&point).map(f64::from_bits).into());
        self.slots[slot] = tag | self.positions.len() as u32;
        if 2 * self.positions.len() > self.slots.len() {
            self.grow();
        }
        Some(self.positions.len() as u32 - 1)
    }

    /// The slot that holds `point`, or the free one where it belongs, and its high bits.
    #[inline(always)]
    fn slot_of(&self, point: &Point, hash: u64) -> (usize, u32) {
        let ([x, y, z], mask) = (bits(point), self.slots.len() - 1);
        let (mut slot, tag) = (hash as usize & mask, (hash >> 32) as u32 & !(mask as u32));
        while self.slots[slot] != 0 {
            // Under another tag this is too large to be a vertex number.
            let vertex = (self.slots[slot] ^ tag) as usize - 1;
            if let Some(held) = self.positions.get(vertex)
                && (held.x.to_bits() ^ x) | (held.y.to_bits() ^ y) | (held.z.to_bits() ^ z) == 0
            {
                break;
            }
            slot = (slot + 1) & mask;
        }
        (slot, tag)
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![0; 2 * self.slots.len()];
        for (number, point) in (1..).zip(&self.positions) {
            let (slot, tag) = self.slot_of(point, self.hash(point));
            self.slots[slot] = tag | number;
        }
    }
}

#[inline(always)]
fn bits(point: &Point) -> [u64; 3] {
    // Adding zero turns −0 into 0.
    [point.x, point.y, point.z].map(|coordinate| (coordinate + 0.0).to_bits())
}
