//! Gluing faces into a surface on which every edge can be flipped.
//!
//! The tufted cover gives each face a front and a back. Round each edge, every side is glued to the
//! side that faces it, so the cover is closed and oriented whatever the mesh is like.

use std::f64::consts::TAU;

use shapeprint_mesh::{Edges, Point, Vector, plane_across};

use super::{
    FLAT,
    intrinsic::{BOUNDARY, Triangulation, next},
};

/// Faces closer than this angle lie in one plane, to the precision of ordinary files.
const OVERLAP: f64 = 1e-4;

/// The half-edges of the edges that cannot be glued within one sheet, edge after edge.
#[derive(Default)]
pub(super) struct Junctions {
    halves: Vec<u32>,
    sizes: Vec<u32>,
}

impl Junctions {
    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty()
    }
}

impl Triangulation {
    /// Glues each edge that has two faces of opposite direction, and returns the other edges with
    /// more than one face.
    pub fn glue_manifold_edges(&mut self, edges: &Edges) -> Junctions {
        let mut junctions = Junctions::default();
        for edge in 0..edges.ends().len() {
            match edges.sides(edge) {
                [_] => {}
                &[a, b] if self.tail[a as usize] != self.tail[b as usize] => self.glue(a, b),
                halves => {
                    junctions.halves.extend(halves);
                    junctions.sizes.push(halves.len() as u32);
                }
            }
        }
        junctions
    }

    /// Adds a back to every face, and glues it to the front along each boundary edge.
    pub fn add_back_sheet(&mut self) {
        let front = self.tail.len();
        fn append_reversed<T: Copy>(values: &mut Vec<T>, [first, second]: [usize; 2]) {
            let front = values.len();
            values.extend_from_within(..);
            for face in values[front..].as_chunks_mut::<3>().0 {
                face.swap(first, second);
            }
        }
        append_reversed(&mut self.tail, [0, 1]);
        append_reversed(&mut self.length, [1, 2]);
        append_reversed(&mut self.cotangent, [1, 2]);
        self.area.extend_from_within(..);
        self.twin.resize(2 * front, BOUNDARY);
        for half in 0..front as u32 {
            match self.twin[half as usize] {
                BOUNDARY => self.glue(half, back_of(half, front)),
                twin => self.twin[back_of(half, front) as usize] = back_of(twin, front),
            }
        }
        self.sheets = 2.0;
    }

    /// Glues the sides that face each other round each junction. The back sheet must be there.
    pub fn glue_junctions(&mut self, junctions: &Junctions, positions: &[Point]) {
        let front = self.tail.len() / 2;
        let offsets = positions.iter().map(|position| position - positions[0]);
        let centre = positions[0] + offsets.sum::<Vector>() / positions.len() as f64;
        let reach = |vertex: u32| (positions[vertex as usize] - centre).norm_squared();
        let (mut rest, mut fins) = (junctions.halves.as_slice(), Vec::new());
        for &size in &junctions.sizes {
            let halves;
            (halves, rest) = rest.split_at(size as usize);
            let mut axis = self.ends(halves[0] as usize);
            fins.clear();
            fins.extend(halves.iter().map(|&half| Fin { half, ..Fin::default() }));
            // Two faces have only one cyclic order.
            if size > 2 {
                // Overlapping faces are ordered along the turn, so numbering must not choose it.
                if reach(axis[0]) > reach(axis[1]) {
                    axis.reverse();
                }
                self.place_fins(&mut fins, axis, positions);
                sort_round_axis(&mut fins);
            }

            // The side that runs along the axis looks towards greater angles.
            let sides = |cover: &Self, &Fin { half, .. }: &Fin| {
                let back = back_of(half, front);
                if cover.tail[half as usize] == axis[0] { (half, back) } else { (back, half) }
            };
            let mut looking_on = sides(self, &fins[fins.len() - 1]).0;
            for fin in &fins {
                let (onward, backward) = sides(self, fin);
                self.glue(looking_on, backward);
                looking_on = onward;
            }
        }
    }

    fn place_fins(&self, fins: &mut [Fin], [from, to]: [u32; 2], positions: &[Point]) {
        let origin = positions[from as usize];
        let along = positions[to as usize] - origin;
        let [x, y] = plane_across(along);
        for fin in fins.iter_mut() {
            let apex = self.tail[next(next(fin.half as usize))];
            let outward = positions[apex as usize] - origin;
            let (x, y) = (outward.dot(&x), outward.dot(&y));
            let has_direction = x * x + y * y > FLAT * FLAT * outward.norm_squared();
            fin.angle = if has_direction { y.atan2(x) } else { f64::NAN };
            // Unequal weights tell a face from its mirror image.
            fin.size = outward.norm() + 0.618 * (outward - along).norm();
            // Copies of a face must stack in one order, from whichever edge they are seen.
            let is_even = (from < to) ^ (to < apex) ^ (apex < from);
            fin.layer = (apex, if is_even { fin.half } else { !fin.half });
        }
        // A flat face points nowhere, so it lies against the largest one that does.
        let pointing = fins.iter().filter(|fin| !fin.angle.is_nan());
        let angle = pointing.max_by(|a, b| a.size.total_cmp(&b.size)).map_or(0.0, |fin| fin.angle);
        fins.iter_mut().filter(|fin| fin.angle.is_nan()).for_each(|fin| fin.angle = angle);
    }
}

/// A face as seen along one of its edges.
#[derive(Default)]
struct Fin {
    half: u32,
    angle: f64,
    size: f64,
    layer: (u32, u32),
}

/// Sorts by angle, and faces that overlap by size, so that rounding decides nothing.
fn sort_round_axis(fins: &mut [Fin]) {
    fins.sort_unstable_by(|a, b| a.angle.total_cmp(&b.angle));
    let overlap = |a: &Fin, b: &Fin| !(OVERLAP..TAU - OVERLAP).contains(&(a.angle - b.angle).abs());
    // A stack may straddle the jump from π to −π.
    let first_gap = fins.windows(2).position(|pair| !overlap(&pair[0], &pair[1]));
    fins.rotate_left(first_gap.map_or(0, |gap| gap + 1));
    for stack in fins.chunk_by_mut(overlap) {
        stack.sort_unstable_by(|a, b| a.size.total_cmp(&b.size).then(a.layer.cmp(&b.layer)));
    }
}

/// The reverse of a front half-edge, on the back of its face.
#[inline]
fn back_of(half: u32, front_halves: usize) -> u32 {
    let side = half % 3;
    front_halves as u32 + half - side + (3 - side) % 3
}
