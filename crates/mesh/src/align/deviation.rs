use super::{
    Alignable, Motion,
    probes::{Gap, Probe, Side, View},
};
use crate::{Point, Vector, proximity::offset_to};

/// The result may exceed the truth by this factor, plus [`PRECISION`] of the radius.
const EXCESS: f64 = 1.02;
const PRECISION: f64 = 1e-5;
/// A vertex this many times beyond the limit shows well enough where the shapes differ.
const PLAINLY_BEYOND: f64 = 8.0;

/// The Hausdorff distance between `fixed` and `moving` under `motion`: how far a point of either
/// can be from the other, in the fixed shape's units.
///
/// Every point of every triangle counts, not just samples. The result is never below the true
/// value, and above it by at most 2% plus 10⁻⁵ of the radius.
///
/// This is branch and bound, as in Tang, Lee and Kim, *Interactive Hausdorff distance computation
/// for general polygonal models* (2009). Distance to a triangle is convex, so over a polygon it is
/// greatest at a corner. Unlike the paper, a polygon is cut along the sides of its closest triangle,
/// which settles different triangulations of one surface without endless halving.
pub fn largest_deviation(moving: &Alignable, fixed: &Alignable, motion: &Motion) -> f64 {
    widest_gap(moving, fixed, motion, f64::INFINITY).distance
}

/// As [`largest_deviation`], but may stop at any gap beyond `limit`.
pub(super) fn widest_gap(
    moving: &Alignable,
    fixed: &Alignable,
    motion: &Motion,
    limit: f64,
) -> Gap {
    let offsets = fixed.frame.centre.coords.norm() + motion.translation.norm();
    let mut bracket = Bracket {
        found: Gap { distance: 0.0, at: Probe::on_feature(Side::Fixed, fixed.vertex_samples[0]) },
        ceiling: 0.0,
        // Far from the origin, pieces cannot be cut finer than the coordinates.
        precision: (PRECISION * fixed.radius).max(1e-14 * offsets),
    };
    let views = View::both(moving, fixed, motion);
    let sides = [Side::Moving, Side::Fixed];
    let mut search = || {
        for side in sides {
            let view = &views[side as usize];
            for vertex in view.from.mesh().positions() {
                bracket.visit(&views, side, &view.motion.apply(vertex))?;
                if bracket.found.distance > PLAINLY_BEYOND * limit {
                    return Some(());
                }
            }
        }
        sides.into_iter().try_for_each(|side| bracket.cover(&views, side, limit))
    };
    let distance = search().map(|()| bracket.ceiling.max(bracket.found.distance));
    Gap { distance: distance.unwrap_or(f64::INFINITY), ..bracket.found }
}

/// The widest gap found, and a bound on the pieces that are settled. Its methods give `None` if
/// a distance is not finite.
struct Bracket {
    found: Gap,
    ceiling: f64,
    precision: f64,
}

impl Bracket {
    /// A piece that is nowhere farther than this is settled.
    fn goal(&self) -> f64 {
        EXCESS * self.found.distance + self.precision
    }

    /// Measures at a point that has been carried over to the other shape, and gives the closest
    /// triangle there.
    fn visit(&mut self, views: &[View; 2], side: Side, point: &Point) -> Option<[Point; 3]> {
        let (view, back) = (&views[side as usize], &views[1 - side as usize].motion);
        let closest = view.closest(point, self.goal() / view.unit)?;
        let distance = closest.distance * view.unit;
        if distance > self.found.distance {
            self.found = Gap { distance, at: Probe::on_feature(side, back.apply(point)) };
        }
        Some(view.to.mesh().corners(&view.to.mesh().element(closest.element)))
    }

    /// Settles every triangle of one side.
    fn cover(&mut self, views: &[View; 2], side: Side, limit: f64) -> Option<()> {
        let view = &views[side as usize];
        let (mesh, mut pieces) = (view.from.mesh(), Vec::new());
        for triangle in mesh.triangles() {
            pieces.push(mesh.corners(triangle).map(|p| view.motion.apply(&p)).to_vec());
            while let Some(piece) = pieces.pop() {
                if self.found.distance > limit {
                    return Some(());
                }
                let spokes: Vector = piece.iter().map(|corner| corner - piece[0]).sum();
                let target = self.visit(views, side, &(piece[0] + spokes / piece.len() as f64))?;
                let reach = |corner: &Point| (offset_to(&target, corner).0.norm(), *corner);
                let (reach, corner) = piece.iter().map(reach).max_by(|a, b| a.0.total_cmp(&b.0))?;
                let bound = reach * view.unit;
                if bound > self.goal() {
                    self.visit(views, side, &corner)?;
                }
                if bound <= self.goal() {
                    self.ceiling = self.ceiling.max(bound);
                } else {
                    let margin = 0.25 * self.precision / view.unit;
                    let plane = side_across(&target, &piece, margin).or_else(|| halving(&piece))?;
                    pieces.extend(plane.cut(&piece));
                }
            }
        }
        Some(())
    }
}

struct Plane {
    origin: Point,
    normal: Vector,
}

impl Plane {
    fn height(&self, point: &Point) -> f64 {
        self.normal.dot(&(point - self.origin))
    }

    /// The two parts of a convex polygon that has corners on both sides.
    fn cut(&self, polygon: &[Point]) -> [Vec<Point>; 2] {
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
fn side_across(triangle: &[Point; 3], piece: &[Point], margin: f64) -> Option<Plane> {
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
fn halving(piece: &[Point]) -> Option<Plane> {
    let spans = piece.iter().flat_map(|from| piece.iter().map(move |to| (from, to - from)));
    let (from, span) = spans.max_by(|a, b| a.1.norm_squared().total_cmp(&b.1.norm_squared()))?;
    Some(Plane { origin: from + span / 2.0, normal: span.try_normalize(0.0)? })
}
