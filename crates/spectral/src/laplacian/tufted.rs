//! Gluing faces into a surface on which every edge can be flipped.
//!
//! The tufted cover gives each face a front and a back. Round each edge, every side is glued to the
//! side that faces it, so the cover is closed and oriented whatever the mesh is like.

use shapeprint_mesh::{Edges, Point, Vector};

use super::intrinsic::{BOUNDARY, Triangulation, next};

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
        let (mut rest, mut fins) = (junctions.halves.as_slice(), Vec::new());
        for &size in &junctions.sizes {
            let halves;
            (halves, rest) = rest.split_at(size as usize);
            let [a, b] = self.ends(halves[0] as usize);
            let (low, high) = (a.min(b), a.max(b));
            fins.clear();
            fins.extend(halves.iter().map(|&half| Fin { angle: 0.0, apex: 0, layer: 0, half }));
            // Two faces have only one cyclic order.
            if size > 2 {
                self.sort_by_angle(&mut fins, [low, high], positions);
            }

            // The side that runs from low to high looks towards greater angles.
            let sides = |cover: &Self, &Fin { half, .. }: &Fin| {
                let back = back_of(half, front);
                if cover.tail[half as usize] == low { (half, back) } else { (back, half) }
            };
            let mut looking_on = sides(self, &fins[fins.len() - 1]).0;
            for fin in &fins {
                let (onward, backward) = sides(self, fin);
                self.glue(looking_on, backward);
                looking_on = onward;
            }
        }
    }

    fn sort_by_angle(&self, fins: &mut [Fin], [low, high]: [u32; 2], positions: &[Point]) {
        let origin = positions[low as usize];
        let [x, y] = plane_across(positions[high as usize] - origin);
        for fin in fins.iter_mut() {
            fin.apex = self.tail[next(next(fin.half as usize))];
            let outward = positions[fin.apex as usize] - origin;
            fin.angle = pseudo_angle(outward.dot(&x), outward.dot(&y));
            // Copies of a face must stack in one order, from whichever edge they are seen.
            fin.layer = if (low..high).contains(&fin.apex) { !fin.half } else { fin.half };
        }
        fins.sort_unstable_by(|p, q| {
            p.angle.total_cmp(&q.angle).then((p.apex, p.layer).cmp(&(q.apex, q.layer)))
        });
    }
}

/// A face as seen along one of its edges.
struct Fin {
    angle: f64,
    apex: u32,
    layer: u32,
    half: u32,
}

/// The reverse of a front half-edge, on the back of its face.
#[inline]
fn back_of(half: u32, front_halves: usize) -> u32 {
    let side = half % 3;
    front_halves as u32 + half - side + (3 - side) % 3
}

/// Two perpendicular directions that make a right-handed frame with `axis`.
pub(super) fn plane_across(axis: Vector) -> [Vector; 2] {
    let x = axis.cross(&Vector::ith(axis.iamin(), 1.0));
    [x, axis.cross(&x)]
}

/// Orders directions as `atan2` does, at a fraction of its cost.
#[inline]
fn pseudo_angle(x: f64, y: f64) -> f64 {
    (1.0 - x / (x.abs() + y.abs() + f64::MIN_POSITIVE)).copysign(y)
}
