use rayon::prelude::*;

use super::{
    Alignable, Motion,
    cuts::{halving, side_across},
    fans::{Fans, Near},
    probes::{Gap, Probe, Side, View},
};
use crate::{Point, Triangle, Vector, proximity::offset_to};

/// The result may exceed the truth by this factor, plus [`PRECISION`] of the radius.
const EXCESS: f64 = 1.02;
const PRECISION: f64 = 1e-5;
/// The share of that which a rough bound may use, so that equal surfaces still measure about zero.
const ROUGH: f64 = 0.05;
/// A vertex this many times beyond the limit shows well enough where the shapes differ.
const PLAINLY_BEYOND: f64 = 8.0;
/// The vertices or triangles that one task takes, and the tasks that run before they share what
/// they found. Both are fixed, so the result is the same on any number of threads.
const BATCH: usize = 256;
const WAVE: usize = 16;

/// The Hausdorff distance between `fixed` and `moving` under `motion`: how far a point of either
/// can be from the other, in the fixed shape's units.
///
/// Every point of every triangle counts, not just samples. The result is never below the true
/// value, and above it by at most 2% plus 10⁻⁵ of the radius.
///
/// This is branch and bound, as in Tang, Lee and Kim, *Interactive Hausdorff distance computation
/// for general polygonal models* (2009). Distance to a triangle is convex, so over a polygon it is
/// greatest at a corner. Unlike the paper, a polygon is cut along the sides of its closest triangle,
/// which settles different triangulations of one surface without endless halving. Any near
/// triangle gives a bound, so where the shapes lie close, walks on the surface replace most searches.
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
    let distance =
        bracket.close(&views, limit).map(|()| bracket.ceiling.max(bracket.found.distance));
    Gap { distance: distance.unwrap_or(f64::INFINITY), ..bracket.found }
}

/// A near vertex of the other shape, and the distance to it in the fixed shape's units.
#[derive(Clone, Copy)]
struct Landing {
    vertex: u32,
    gap: f64,
}

/// From one shape to the other.
struct Way<'a> {
    side: Side,
    view: &'a View<'a>,
    back: &'a Motion,
    /// Of the other shape.
    fans: Fans<'a>,
}

/// The widest gap found, and a bound on the pieces that are settled. Its methods give `None` if
/// a distance is not finite.
#[derive(Clone, Copy)]
struct Bracket {
    found: Gap,
    ceiling: f64,
    precision: f64,
}

impl Bracket {
    /// Settles both shapes, unless it finds a gap beyond `limit`.
    fn close(&mut self, views: &[View; 2], limit: f64) -> Option<()> {
        let way = |side: Side| {
            let (view, back) = (&views[side as usize], &views[1 - side as usize].motion);
            Way { side, view, back, fans: Fans::new(view.to.mesh()) }
        };
        let forth = way(Side::Moving);
        let ours = self.land(&forth, |_| None, limit)?;
        if self.found.distance > PLAINLY_BEYOND * limit {
            return Some(());
        }
        let mut returns = vec![None::<Landing>; forth.view.to.mesh().positions().len()];
        for (vertex, there) in (0..).zip(&ours) {
            let known = &mut returns[there.vertex as usize];
            if known.is_none_or(|known| there.gap < known.gap) {
                *known = Some(Landing { vertex, gap: there.gap });
            }
        }
        let back = way(Side::Fixed);
        let theirs = self.land(&back, |vertex| returns[vertex], limit)?;
        self.cover(&forth, &ours, limit)?;
        self.cover(&back, &theirs, limit)
    }

    /// A piece that is nowhere farther than this is settled.
    fn goal(&self) -> f64 {
        EXCESS * self.found.distance + self.precision
    }

    /// The same for a bound that does not come from the closest triangle.
    fn rough_goal(&self) -> f64 {
        self.found.distance + ROUGH * self.precision
    }

    /// Whether a piece that is nowhere farther than `bound` needs no more work.
    fn settles(&mut self, bound: f64, goal: f64) -> bool {
        if bound <= goal {
            self.ceiling = self.ceiling.max(bound);
        }
        bound <= goal
    }

    /// Takes `step` for each number below `count`. The results are whole unless a gap beyond `limit`
    /// is found.
    fn in_waves<T: Send>(
        &mut self,
        count: usize,
        limit: f64,
        step: impl Fn(&mut Self, usize) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let (mut results, mut start) = (Vec::with_capacity(count), 0);
        while start < count && self.found.distance <= limit {
            // The first batch runs alone, since it mostly shows whether the shapes differ.
            let end = count.min(start + if start == 0 { BATCH } else { WAVE * BATCH });
            let batch = |first: usize| {
                let (mut own, mut done) = (*self, Vec::with_capacity(BATCH));
                for number in first..end.min(first + BATCH) {
                    if own.found.distance <= limit {
                        done.push(step(&mut own, number)?);
                    }
                }
                Some((own, done))
            };
            let batches = (start..end).into_par_iter().step_by(BATCH).map(batch);
            for (own, done) in batches.collect::<Option<Vec<_>>>()? {
                if own.found.distance > self.found.distance {
                    self.found = own.found;
                }
                self.ceiling = self.ceiling.max(own.ceiling);
                results.extend(done);
            }
            start = end;
        }
        Some(results)
    }

    /// Measures at a point that has been carried over to the other shape, and gives the closest
    /// triangle there; or one that is plainly near enough, if a walk from `start` leads to one.
    fn visit(&mut self, way: &Way, start: Option<Triangle>, point: &Point) -> Option<Near> {
        let Way { side, view, back, fans } = way;
        let walked = start.map(|start| fans.walk(start, point));
        if let Some(near) =
            walked.filter(|near| near.distance * view.unit < 0.5 * self.rough_goal())
        {
            return Some(near);
        }
        let closest = view.closest(point, self.goal() / view.unit)?;
        let distance = closest.distance * view.unit;
        if distance > self.found.distance {
            self.found = Gap { distance, at: Probe::on_feature(*side, back.apply(point)) };
        }
        Some(Near { triangle: view.to.mesh().element(closest.element), distance: closest.distance })
    }

    /// Settles every vertex of one side. A landing that is `known` spares the search.
    fn land(
        &mut self,
        way: &Way,
        known: impl Fn(usize) -> Option<Landing> + Sync,
        limit: f64,
    ) -> Option<Vec<Landing>> {
        let view = way.view;
        let (ours, theirs) = (view.from.mesh().positions(), view.to.mesh().positions());
        self.in_waves(ours.len(), PLAINLY_BEYOND * limit, |own, number| {
            let known = known(number);
            if known.is_some_and(|landing| own.settles(landing.gap, own.rough_goal())) {
                return known;
            }
            let point = view.motion.apply(&ours[number]);
            let near = own.visit(way, known.map(|known| way.fans.beside(known.vertex)), &point)?;
            own.ceiling = own.ceiling.max(near.distance * view.unit);
            let landing = |vertex: u32| Landing {
                vertex,
                gap: (theirs[vertex as usize] - point).norm() * view.unit,
            };
            near.triangle.map(landing).into_iter().min_by(|a, b| a.gap.total_cmp(&b.gap))
        })
    }

    /// Settles every triangle of one side.
    fn cover(&mut self, way: &Way, landings: &[Landing], limit: f64) -> Option<()> {
        let (view, ours) = (way.view, way.view.from.mesh());
        let settle = |own: &mut Self, number: usize| {
            let triangle = &ours.triangles()[number];
            let [a, b, c] = triangle.map(|corner| landings[corner as usize]);
            // If the three landings span a piece of surface, every blend of the corners is as near
            // to the same blend of those.
            if way.fans.spans([a.vertex, b.vertex, c.vertex])
                && own.settles(a.gap.max(b.gap).max(c.gap), own.rough_goal())
            {
                return Some(());
            }
            let polygon = ours.corners(triangle).map(|corner| view.motion.apply(&corner));
            own.divide(way, polygon.to_vec(), way.fans.beside(a.vertex), limit)
        };
        self.in_waves(ours.triangles().len(), limit, settle).map(drop)
    }

    /// Cuts a polygon until each piece is settled by a triangle near it.
    fn divide(
        &mut self,
        way: &Way,
        polygon: Vec<Point>,
        start: Triangle,
        limit: f64,
    ) -> Option<()> {
        let (view, mut pieces) = (way.view, vec![(polygon, start)]);
        while let Some((piece, start)) = pieces.pop().filter(|_| self.found.distance <= limit) {
            let spokes: Vector = piece.iter().map(|corner| corner - piece[0]).sum();
            let middle = piece[0] + spokes / piece.len() as f64;
            let near = self.visit(way, Some(start), &middle)?.triangle;
            let target = view.to.mesh().corners(&near);
            let (reach, corner) = farthest(&target, &piece)?;
            if reach * view.unit > self.goal() {
                self.visit(way, Some(near), &corner)?;
            }
            if !self.settles(reach * view.unit, self.goal()) {
                let margin = 0.25 * self.precision / view.unit;
                let plane = side_across(&target, &piece, margin).or_else(|| halving(&piece))?;
                pieces.extend(plane.cut(&piece).map(|part| (part, near)));
            }
        }
        Some(())
    }
}

/// The corner of `piece` that is farthest from a triangle, with its distance first.
fn farthest(triangle: &[Point; 3], piece: &[Point]) -> Option<(f64, Point)> {
    let reach = |corner: &Point| (offset_to(triangle, corner).0.norm(), *corner);
    piece.iter().map(reach).max_by(|a, b| a.0.total_cmp(&b.0))
}
