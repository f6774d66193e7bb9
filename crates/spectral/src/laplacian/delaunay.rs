//! Intrinsic edge flips: Bobenko and Springborn, "A discrete Laplace-Beltrami operator for
//! simplicial surfaces", 2007.

use super::intrinsic::{BOUNDARY, Triangulation, measure, next};
use crate::Error;

/// Cotangent sums this close to zero, relative to their terms, are rounding errors.
const ROUNDING: f64 = 1e-9;

/// Flips need quadratic time at worst. Real meshes take a few per edge; this only ends a cycle.
fn flip_limit(half_edges: usize) -> usize {
    100_000_000 + 1_000 * half_edges
}

/// How far from zero rounding can carry the sum of two cotangents.
#[inline]
pub(super) fn rounding_error(left: f64, right: f64) -> f64 {
    ROUNDING * (1.0 + (left.abs() + right.abs()))
}

impl Triangulation {
    /// Flips interior edges until none has a negative weight.
    pub fn make_delaunay(&mut self) -> Result<(), Error> {
        let limit = flip_limit(self.twin.len());
        let (mut suspects, mut flips) = (Vec::new(), 0);
        for start in 0..self.twin.len() {
            if !self.has_negative_weight(start) {
                continue;
            }
            suspects.push(start);
            while let Some(half) = suspects.pop() {
                if self.has_negative_weight(half)
                    && let Some(rim) = self.flip(half)
                {
                    suspects.extend(rim);
                    flips += 1;
                    if flips > limit {
                        return Err(Error::EndlessFlips { vertices: self.ends(half) });
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn has_negative_weight(&self, half: usize) -> bool {
        self.cotangent_across(half).is_some_and(|right| {
            let left = self.cotangent[half];
            left + right < -rounding_error(left, right)
        })
    }

    /// Replaces the diagonal ab of the quadrilateral a, d, b, c by dc, and returns the four outer
    /// half-edges. A flip that rounding would make degenerate is left undone.
    fn flip(&mut self, ab: usize) -> Option<[usize; 4]> {
        let ba = self.twin[ab] as usize;
        let (bc, ad) = (next(ab), next(ba));
        let (ca, db) = (next(bc), next(ad));

        // Lay both faces out in the plane, with a at the origin and b on the x axis.
        let height = |half: usize| 2.0 * self.area[half / 3] / self.length[ab];
        let across = height(ab) + height(ba);
        let along = height(ab) * self.cotangent[bc] - height(ba) * self.cotangent[db];
        let diagonal = (across * across + along * along).sqrt();

        // Each outer half-edge moves one step round the quadrilateral.
        let (old, new) = ([ca, ad, db, bc], [bc, ca, ad, db]);
        let lengths = [self.length[ca], self.length[ad], self.length[db], self.length[bc]];
        let first = measure([diagonal, lengths[0], lengths[1]]);
        let second = measure([diagonal, lengths[2], lengths[3]]);
        if ab / 3 == ba / 3 || !(first.0 > 0.0 && second.0 > 0.0) {
            return None;
        }

        let tails = [self.tail[ca], self.tail[ad], self.tail[db], self.tail[bc]];
        let moved = |half: usize| {
            let twin = self.twin[half];
            (0..4).fold(twin, |found, i| if old[i] as u32 == twin { new[i] as u32 } else { found })
        };
        let twins = [moved(ca), moved(ad), moved(db), moved(bc)];
        for (i, half) in new.into_iter().enumerate() {
            (self.tail[half], self.length[half], self.twin[half]) =
                (tails[i], lengths[i], twins[i]);
            if twins[i] != BOUNDARY {
                self.twin[twins[i] as usize] = half as u32;
            }
        }
        for (halves, tail, (area, cotangents)) in
            [([ab, bc, ca], tails[2], first), ([ba, ad, db], tails[0], second)]
        {
            (self.tail[halves[0]], self.length[halves[0]]) = (tail, diagonal);
            self.area[halves[0] / 3] = area;
            for (half, cotangent) in halves.into_iter().zip(cotangents) {
                self.cotangent[half] = cotangent;
            }
        }
        Some(new)
    }
}
