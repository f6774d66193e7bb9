use rayon::prelude::*;

use super::{
    Alignable, Motion,
    cuts::{halving, side_across},
    probes::{Gap, Probe, Side, View},
};
use crate::{Closest, Groups, Mesh, Point, Triangle, Vector, proximity::offset_to};

/// The result may exceed the truth by this factor, plus [`PRECISION`] of the radius.
const EXCESS: f64 = 1.02;
const PRECISION: f64 = 1e-5;
/// A vertex this many times beyond the limit shows well enough where the shapes differ.
const PLAINLY_BEYOND: f64 = 8.0;
/// The vertices or triangles that one task takes, and the tasks that run before they share what
/// they found. Both are fixed, so the result is the same on any number of threads.
const BATCH: usize = 256;
const WAVE: usize = 16;
/// The most triangles that are looked at round one vertex.
const MOST_OF_FAN: usize = 32;

/// The Hausdorff distance between `fixed` and `moving` under `motion`: how far a point of either
/// can be from the other, in the fixed shape's units.
///
/// Every point of every triangle counts, not just samples. The result is never below the true
/// value, and above it by at most 2% plus 10⁻⁵ of the radius.
///
/// This is branch and bound, as in Tang, Lee and Kim, *Interactive Hausdorff distance computation
/// for general polygonal models* (2009). Distance to a triangle is convex, so over a polygon it is
/// greatest at a corner. Unlike the paper, a polygon is cut along the sides of its closest triangle,
/// which settles different triangulations of one surface without endless halving. Most
/// triangles need no search of their own, since what is closest to their corners settles them.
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

/// What lies near a vertex on the other shape.
#[derive(Clone, Copy)]
struct Landing {
    /// A near vertex, and the distance to it in the fixed shape's units.
    vertex: u32,
    gap: f64,
    /// The closest element, if it was sought.
    element: Option<u32>,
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
        let counts = views.each_ref().map(|view| view.from.mesh().positions().len());
        let ours = self.land(views, Side::Moving, &vec![None; counts[0]], limit)?;
        let mut returns = vec![None::<Landing>; counts[1]];
        for (vertex, there) in (0..).zip(&ours) {
            let known = &mut returns[there.vertex as usize];
            if known.is_none_or(|known| there.gap < known.gap) {
                *known = Some(Landing { vertex, gap: there.gap, element: None });
            }
        }
        let theirs = self.land(views, Side::Fixed, &returns, limit)?;
        self.cover(views, Side::Moving, &ours, limit)?;
        self.cover(views, Side::Fixed, &theirs, limit)
    }

    /// A piece that is nowhere farther than this is settled.
    fn goal(&self) -> f64 {
        EXCESS * self.found.distance + self.precision
    }

    /// Whether a piece that is nowhere farther than `bound` needs no more work.
    fn settles(&mut self, bound: f64) -> bool {
        let is_settled = bound <= self.goal();
        if is_settled {
            self.ceiling = self.ceiling.max(bound);
        }
        is_settled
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

    /// Measures at a point that has been carried over to the other shape.
    fn visit(&mut self, views: &[View; 2], side: Side, point: &Point) -> Option<Closest> {
        let (view, back) = (&views[side as usize], &views[1 - side as usize].motion);
        let closest = view.closest(point, self.goal() / view.unit)?;
        let distance = closest.distance * view.unit;
        if distance > self.found.distance {
            self.found = Gap { distance, at: Probe::on_feature(side, back.apply(point)) };
        }
        Some(closest)
    }

    /// Settles every vertex of one side. One whose `known` landing is near enough needs no search.
    fn land(
        &mut self,
        views: &[View; 2],
        side: Side,
        known: &[Option<Landing>],
        limit: f64,
    ) -> Option<Vec<Landing>> {
        let view = &views[side as usize];
        let (ours, theirs) = (view.from.mesh().positions(), view.to.mesh());
        self.in_waves(ours.len(), PLAINLY_BEYOND * limit, |own, number| {
            if let Some(landing) = known[number].filter(|landing| own.settles(landing.gap)) {
                return Some(landing);
            }
            let point = view.motion.apply(&ours[number]);
            let Closest { element, weights, .. } = own.visit(views, side, &point)?;
            let corners = theirs.element(element).into_iter().zip(weights);
            let (vertex, _) = corners.max_by(|a, b| a.1.total_cmp(&b.1))?;
            let gap = (theirs.positions()[vertex as usize] - point).norm() * view.unit;
            Some(Landing { vertex, gap, element: Some(element) })
        })
    }

    /// Settles every triangle of one side.
    fn cover(
        &mut self,
        views: &[View; 2],
        side: Side,
        landings: &[Landing],
        limit: f64,
    ) -> Option<()> {
        if self.found.distance > limit {
            return Some(());
        }
        let view = &views[side as usize];
        let (ours, theirs) = (view.from.mesh(), view.to.mesh());
        let fans = fans(theirs);
        let settle = |own: &mut Self, number: usize| {
            let triangle = &ours.triangles()[number];
            let [a, b, c] = triangle.map(|corner| landings[corner as usize]);
            // If the three landings span a piece of surface, every blend of the corners is as near
            // to the same blend of those.
            let holds_all =
                |other: &Triangle| other.contains(&b.vertex) && other.contains(&c.vertex);
            let widest = a.gap.max(b.gap).max(c.gap);
            if widest <= own.goal()
                && fans.of(a.vertex as usize).iter().take(MOST_OF_FAN).any(holds_all)
            {
                own.settles(widest);
                return Some(());
            }
            let piece = ours.corners(triangle).map(|corner| view.motion.apply(&corner));
            for element in [a, b, c].iter().filter_map(|landing| landing.element) {
                let (reach, _) = farthest(&theirs.corners(&theirs.element(element)), &piece)?;
                if own.settles(reach * view.unit) {
                    return Some(());
                }
            }
            own.divide(views, side, piece.to_vec(), limit)
        };
        self.in_waves(ours.triangles().len(), limit, settle).map(drop)
    }

    /// Cuts a polygon until each piece is settled by its closest triangle.
    fn divide(
        &mut self,
        views: &[View; 2],
        side: Side,
        polygon: Vec<Point>,
        limit: f64,
    ) -> Option<()> {
        let (view, mut pieces) = (&views[side as usize], vec![polygon]);
        while let Some(piece) = pieces.pop().filter(|_| self.found.distance <= limit) {
            let spokes: Vector = piece.iter().map(|corner| corner - piece[0]).sum();
            let closest = self.visit(views, side, &(piece[0] + spokes / piece.len() as f64))?;
            let target = view.to.mesh().corners(&view.to.mesh().element(closest.element));
            let (reach, corner) = farthest(&target, &piece)?;
            if reach * view.unit > self.goal() {
                self.visit(views, side, &corner)?;
            }
            if !self.settles(reach * view.unit) {
                let margin = 0.25 * self.precision / view.unit;
                let plane = side_across(&target, &piece, margin).or_else(|| halving(&piece))?;
                pieces.extend(plane.cut(&piece));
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

/// The triangles at each vertex.
fn fans(mesh: &Mesh) -> Groups<Triangle> {
    let corners = mesh.triangles().iter().flat_map(|&own| own.map(|corner| (corner, own)));
    Groups::new(mesh.positions().len(), corners)
}
