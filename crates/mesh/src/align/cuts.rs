//! Planes that cut a convex polygon in two.

use crate::{Point, Vector};

pub(super) struct Plane {
    origin: Point,
    normal: Vector,
}

impl Plane {
    fn height(&self, point: &Point) -> f64 {
        self.normal.dot(&(point - self.origin))
    }

    /// The two parts of a convex polygon that has corners on both sides.
    pub fn cut(&self, polygon: &[Point]) -> [Vec<Point>; 2] {
        let mut parts = [(); 2].map(|()| Vec::with_capacity(polygon.len() + 1));
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (start, end) = (self.height(from), self.height(to));
            parts[usize::from(start > 0.0)].push(*from);
            if (start > 0.0) != (end > 0.0) {
                let crossing = from + (to - from) * (start / (start - end));
                parts.iter_mut().for_each(|part| part.push(crossing));
            }
        }
        parts
    }
}

/// Of the upright planes on a triangle's sides that cross `piece`, the one that cuts off most.
pub(super) fn side_across(triangle: &[Point; 3], piece: &[Point], margin: f64) -> Option<Plane> {
    let up = (triangle[1] - triangle[0]).cross(&(triangle[2] - triangle[0]));
    let crossing = (0..3).filter_map(|i| {
        let outward = (triangle[(i + 1) % 3] - triangle[i]).cross(&up).try_normalize(0.0)?;
        let plane = Plane { origin: triangle[i], normal: outward };
        let heights = piece.iter().map(|corner| plane.height(corner));
        let (low, high) = heights.fold((0.0, 0.0), |(low, high), h| (h.min(low), h.max(high)));
        (low < -margin && high > margin).then_some((high, plane))
    });
    crossing.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, plane)| plane)
}

/// The plane halfway between the two corners that are farthest apart.
pub(super) fn halving(piece: &[Point]) -> Option<Plane> {
    let spans = piece.iter().flat_map(|from| piece.iter().map(move |to| (from, to - from)));
    let (from, span) = spans.max_by(|a, b| a.1.norm_squared().total_cmp(&b.1.norm_squared()))?;
    Some(Plane { origin: from + span / 2.0, normal: span.try_normalize(0.0)? })
}
