//! Ear clipping (G. H. Meisters, "Polygons Have Ears", 1975).
//!
//! Only a corner that is not convex can spoil an ear, so only those are searched, and clipping an
//! ear changes the standing of its two neighbours alone.

use std::collections::VecDeque;

use shapeprint_mesh::Vector;

use super::corner_tree::{CornerTree, Flat, turn};

/// Keeps the time linear in the size of the file, whatever the polygon.
const STEPS_PER_CORNER: usize = 2_000;

/// What passes for an ear. A polygon that touches or crosses itself runs out of proper ones.
#[derive(Clone, Copy, PartialEq)]
enum Standard {
    Proper,
    MayTouch,
    Any,
}

struct Ring {
    points: Vec<Flat>,
    /// The corners before and after each corner that has not been clipped.
    links: Vec<Option<[usize; 2]>>,
}

impl Ring {
    fn ear(&self, tip: usize) -> Option<[usize; 3]> {
        self.links[tip].map(|[before, after]| [before, tip, after])
    }

    fn is_unclipped_and_not_convex(&self, corner: usize) -> bool {
        let points = self.ear(corner).map(|ear| ear.map(|corner| self.points[corner]));
        points.is_some_and(|[a, b, c]| turn(a, b, c) <= 0.0)
    }

    fn can_clip(
        &self,
        ear: [usize; 3],
        by: Standard,
        tree: &CornerTree,
        steps: &mut usize,
    ) -> bool {
        let triangle @ [a, b, c] = ear.map(|corner| self.points[corner]);
        let area = turn(a, b, c);
        // A repeated corner hides the true turn at its twin, and costs no area.
        if by == Standard::Any || a == b || b == c || (area == 0.0 && by == Standard::MayTouch) {
            return true;
        }
        let spoils = |point, corner| {
            let depth = turn(a, b, point).min(turn(b, c, point)).min(turn(c, a, point));
            // The two ends of a bridge to a hole are visited twice.
            (depth > 0.0 || (depth == 0.0 && by == Standard::Proper))
                && !triangle.contains(&point)
                && self.is_unclipped_and_not_convex(corner)
        };
        area > 0.0 && !tree.any_near(triangle, steps, spoils)
    }

    fn clip(&mut self, [before, tip, after]: [usize; 3]) {
        self.links[tip] = None;
        self.links[before] = self.links[before].map(|[earlier, _]| [earlier, after]);
        self.links[after] = self.links[after].map(|[_, later]| [before, later]);
    }
}

/// The n − 2 triangles of a polygon, as places in `corners`, or nothing if that takes too long.
pub(super) fn triangulate(corners: &[Vector], normal: &Vector) -> Option<Vec<[usize; 3]>> {
    let count = corners.len();
    // Dropping a coordinate is exact, so corners in line stay in line.
    let axis = normal.iamax();
    let (x, y) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut ring = Ring {
        points: corners.iter().map(|p| [p[x], p[y] * normal[axis].signum()]).collect(),
        links: (0..count).map(|i| Some([(i + count - 1) % count, (i + 1) % count])).collect(),
    };
    let mut ears = Vec::with_capacity(count - 2);
    for tip in 0..count {
        let repeats = |&[_, tip, after]: &[usize; 3]| ring.points[tip] == ring.points[after];
        if let Some(ear) = ring.ear(tip).filter(repeats).filter(|_| ears.len() < count - 2) {
            ring.clip(ear);
            ears.push(ear);
        }
    }
    let spoilers = (0..count).filter(|&corner| ring.is_unclipped_and_not_convex(corner));
    let tree = CornerTree::new(spoilers.map(|corner| (ring.points[corner], corner)).collect());

    let mut steps = 0;
    for standard in [Standard::Proper, Standard::MayTouch, Standard::Any] {
        // A corner whose neighbour was clipped goes to the back, which keeps triangles small.
        let mut queue: VecDeque<_> = (0..count).filter_map(|tip| ring.ear(tip)).collect();
        while let Some(ear @ [before, tip, after]) = queue.pop_front() {
            if ears.len() == count - 2 {
                return Some(ears);
            } else if steps > STEPS_PER_CORNER.saturating_mul(count) {
                return None;
            }
            if ring.ear(tip) == Some(ear) && ring.can_clip(ear, standard, &tree, &mut steps) {
                ring.clip(ear);
                ears.push(ear);
                queue.extend([before, after].into_iter().filter_map(|tip| ring.ear(tip)));
            }
        }
    }
    None
}
