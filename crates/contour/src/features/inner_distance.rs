use shapeprint_base::with_simd;

use crate::polygon::{self, Point, cross, minus};

/// A path must be shorter by this much to replace another, so that rounding breaks no ties.
const LEAST_GAIN: f32 = 1e-5;
/// A product of two areas that is taken for 0.
const ROUNDING: f64 = 1e-16;

/// The shortest paths inside an anticlockwise polygon between all its corners. Cubic in time.
pub(super) struct InnerPaths {
    corners: usize,
    lengths: Vec<f32>,
    first_corners: Vec<u32>,
}

impl InnerPaths {
    pub fn new(points: &[Point]) -> Self {
        with_simd(
            #[inline(always)]
            || {
                let mut paths = Self::straight(points);
                (0..points.len()).for_each(
                    #[inline(always)]
                    |corner| paths.allow_a_bend_at(corner),
                );
                paths
            },
        )
    }

    /// The length of a path, and the corner that it makes for first.
    pub fn between(&self, from: usize, to: usize) -> (f32, usize) {
        let pair = from * self.corners + to;
        (self.lengths[pair], self.first_corners[pair] as usize)
    }

    #[inline(always)]
    fn straight(points: &[Point]) -> Self {
        let corners = points.len();
        let ends: Vec<_> = polygon::edges(points).map(|edge| edge.1).collect();
        let mut lengths = vec![f32::INFINITY; corners * corners];
        for from in 0..corners {
            for to in from..corners {
                let is_edge = to - from <= 1 || to - from == corners - 1;
                if is_edge
                    || (points_inward(points, from, to)
                        && points_inward(points, to, from)
                        && !crosses_an_edge(points[from], points[to], points, &ends))
                {
                    let length = polygon::distance(points[from], points[to]) as f32;
                    (lengths[from * corners + to], lengths[to * corners + from]) = (length, length);
                }
            }
        }
        let first_corners = (0..corners).flat_map(|_| 0..corners as u32).collect();
        Self { corners, lengths, first_corners }
    }

    /// One round of Floyd and Warshall's algorithm.
    #[inline(always)]
    fn allow_a_bend_at(&mut self, corner: usize) {
        let onward = self.lengths[corner * self.corners..][..self.corners].to_vec();
        let rows = self.lengths.chunks_mut(self.corners);
        for (lengths, firsts) in rows.zip(self.first_corners.chunks_mut(self.corners)) {
            let (so_far, first_so_far) = (lengths[corner], firsts[corner]);
            for ((length, first), rest) in lengths.iter_mut().zip(firsts).zip(&onward) {
                let is_shorter = so_far + rest < *length - LEAST_GAIN;
                *length = if is_shorter { so_far + rest } else { *length };
                *first = if is_shorter { first_so_far } else { *first };
            }
        }
    }
}

fn points_inward(points: &[Point], from: usize, to: usize) -> bool {
    let direction = |to: usize| minus(points[to % points.len()], points[from]);
    let (next, previous) = (direction(from + 1), direction(from + points.len() - 1));
    let sides = [cross(next, direction(to)) >= 0.0, cross(direction(to), previous) >= 0.0];
    if cross(next, previous) >= 0.0 { sides[0] && sides[1] } else { sides[0] || sides[1] }
}

#[inline(always)]
fn crosses_an_edge(a: Point, b: Point, starts: &[Point], ends: &[Point]) -> bool {
    let mut crosses = false;
    for (&c, &d) in starts.iter().zip(ends) {
        // Touching a corner counts, since the line may leave there. If not, it is found in two parts.
        crosses |= (sides([a, b], [c, d]) < ROUNDING) & (sides([c, d], [a, b]) < -ROUNDING);
    }
    crosses
}

/// Negative if `c` and `d` lie on opposite sides of the line through `a` and `b`.
#[inline(always)]
fn sides([a, b]: [Point; 2], [c, d]: [Point; 2]) -> f64 {
    cross(minus(b, a), minus(c, a)) * cross(minus(b, a), minus(d, a))
}

#[cfg(test)]
mod tests {
    use super::InnerPaths;

    #[test]
    fn a_path_between_the_arms_of_a_u_goes_round_the_gap() {
        let u = [[0, 0], [3, 0], [3, 4], [2, 4], [2, 1], [1, 1], [1, 4], [0, 4]];
        let paths = InnerPaths::new(&u.map(|point| point.map(f64::from)));
        let (length, first_corner) = paths.between(2, 7);
        approx::assert_relative_eq!(length, 1.0 + 2.0 * 10_f32.sqrt());
        assert_eq!(first_corner, 4);
        assert_eq!(paths.between(0, 4), (5_f32.sqrt(), 4));
    }
}
