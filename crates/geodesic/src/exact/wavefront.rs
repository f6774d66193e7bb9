//! One search.

use std::{
    collections::HashMap,
    f64::consts::{PI, TAU},
};

use super::{
    polyhedron::{Corner, Polyhedron, Side, following},
    window::{TIE, Window, norm},
};
use crate::queue::Queue;

/// Windows that span a smaller angle are dropped, and shadows that span less are not filled. A vertex
/// in such a gap is reached round the end of the next window, with an error of the angle's square.
const NARROW: f64 = 1e-9;
/// Shadows are widened by this angle, since the direction of arrival is rounded.
const MARGIN: f64 = 1e-7;

/// Where the shortest known path to a vertex crosses a side opposite to it.
#[derive(Clone, Copy)]
struct Arrival {
    side: u32,
    at: f64,
}

/// The shortest path that has crossed a side straight to its apex.
#[derive(Clone, Copy)]
struct Divide {
    at: f64,
    distance: f64,
}

struct Wavefront<'a> {
    shape: &'a Polyhedron,
    distances: Vec<f64>,
    /// None at a source.
    arrivals: Vec<Option<Arrival>>,
    /// For each vertex, its distance when it last sent paths on.
    sent: Vec<f64>,
    divides: Vec<Divide>,
    /// For each side, the windows that are about to enter its triangle.
    waiting: Vec<Vec<Window>>,
    spare: Vec<Vec<Window>>,
    /// For each guarded side, the windows that have entered.
    passed: HashMap<u32, Vec<Window>>,
    /// Sides, and then vertices.
    queue: Queue,
}

impl Polyhedron {
    pub fn distances(&self, sources: &[u32]) -> Vec<f64> {
        let (sides, vertices) = (self.sides.len(), self.angles.len());
        let mut front = Wavefront {
            shape: self,
            distances: vec![f64::INFINITY; vertices],
            arrivals: vec![None; vertices],
            sent: vec![f64::INFINITY; vertices],
            divides: vec![Divide { at: 0.0, distance: f64::INFINITY }; sides],
            waiting: vec![Vec::new(); sides],
            spare: Vec::new(),
            passed: Default::default(),
            queue: Queue::new(sides + vertices),
        };
        sources.iter().for_each(|&source| front.offer(source, 0.0, None));
        while let Some(item) = front.queue.pop() {
            match item.checked_sub(sides as u32) {
                Some(vertex) => front.leave(vertex as usize),
                None => front.cross(item),
            }
        }
        front.distances
    }
}

impl Wavefront<'_> {
    #[inline(always)]
    fn offer(&mut self, vertex: u32, distance: f64, arrival: Option<Arrival>) {
        let index = vertex as usize;
        if distance < self.distances[index] {
            (self.distances[index], self.arrivals[index]) = (distance, arrival);
            if distance * TIE < self.sent[index] {
                self.queue.push(self.shape.sides.len() as u32 + vertex, distance);
            }
        }
    }

    /// Sends paths on from a vertex: along its edges, and into the shadow behind it.
    fn leave(&mut self, vertex: usize) {
        let (shape, here) = (self.shape, self.distances[vertex]);
        self.sent[vertex] = here;
        let fan = shape.corners.of(vertex);
        for corner in fan {
            let [a, b, _] = shape.sides[corner.side as usize].vertices;
            let [right, left] = following(corner.side);
            let [to_b, to_a] = [right, left].map(|side| shape.sides[side as usize].length);
            self.offer(a, here + to_a, Some(Arrival { side: right, at: to_b }));
            self.offer(b, here + to_b, Some(Arrival { side: left, at: 0.0 }));
        }
        let (Some(total), Some(arrival)) = (shape.angles[vertex], self.arrivals[vertex]) else {
            for corner in fan {
                self.radiate(corner.side, 0.0, shape.sides[corner.side as usize].length, here);
            }
            return;
        };
        if total < TAU + NARROW {
            return;
        }
        // A shortest path leaves at least half a turn on either hand.
        let entered = fan.iter().find(|corner| corner.side == arrival.side);
        let [x, y] = shape.sides[arrival.side as usize].apex;
        let within = (arrival.at * y).atan2(y * y - x * (arrival.at - x));
        let first = entered.map_or(0.0, |corner| corner.start) + within + PI - MARGIN;
        let width = total - TAU + 2.0 * MARGIN;
        for &Corner { side, start, angle } in fan {
            let ahead = first - start;
            for low in [ahead, ahead - total, ahead - 2.0 * total] {
                if low < angle && low + width > 0.0 {
                    let Side { length, apex: [x, y], .. } = shape.sides[side as usize];
                    let hit = |turn: f64| {
                        let (sine, cosine) = turn.sin_cos();
                        (sine * (x * x + y * y) / (y * cosine + x * sine)).clamp(0.0, length)
                    };
                    let from = if low > 0.0 { hit(low) } else { 0.0 };
                    let to = if low + width < angle { hit(low + width) } else { length };
                    self.radiate(side, from, to, here);
                }
            }
        }
    }

    /// Starts a window from the apex of a side, out through that side.
    fn radiate(&mut self, side: u32, from: f64, to: f64, offset: f64) {
        let [x, depth] = self.shape.sides[side as usize].apex;
        let window = Window { from, to, x, depth, offset };
        if from < to {
            self.send(side, window, false, window.distance(x.max(from).min(to)));
        }
    }

    /// Hands a window that leaves by `exit` to the other triangles on that edge. `is_reversed` says
    /// whether its coordinates run against that side.
    #[inline(always)]
    fn send(&mut self, exit: u32, window: Window, mut is_reversed: bool, nearest: f64) {
        let mut side = &self.shape.sides[exit as usize];
        while side.beside != exit {
            is_reversed ^= side.is_opposed;
            let waiting = &mut self.waiting[side.beside as usize];
            if waiting.capacity() == 0 {
                *waiting = self.spare.pop().unwrap_or_default();
            }
            waiting.push(if is_reversed { window.reversed(side.length) } else { window });
            self.queue.push(side.beside, nearest);
            side = &self.shape.sides[side.beside as usize];
        }
    }

    /// Carries the windows that wait at a side across its triangle.
    fn cross(&mut self, entry: u32) {
        let side = self.shape.sides[entry as usize];
        let mut windows = std::mem::take(&mut self.waiting[entry as usize]);
        if side.is_guarded {
            let passed = self.passed.entry(entry).or_default();
            windows.retain_mut(|window| {
                window.trim(passed);
                let is_left = window.from < window.to;
                if is_left {
                    passed.insert(passed.partition_point(|old| old.from < window.from), *window);
                }
                is_left
            });
        }
        let divide = self.reach_apex(entry, &side, &windows);

        let [right, left] = following(entry);
        let [at_start, at_end, at_apex] = side.vertices.map(|v| self.distances[v as usize]);
        let (length, [x, y]) = (side.length, side.apex);
        let left = Exit::new(self.shape, left, [x, y], length, [at_start, at_apex, at_end]);
        let right =
            Exit::new(self.shape, right, [length - x, y], length, [at_end, at_apex, at_start]);
        for window in &windows {
            let (at, distance) = window.towards(side.apex);
            // Of two paths that cross, the one that is longer at the crossing is never shortest.
            let is_beaten = distance > divide.distance * TIE;
            let splits = window.from < at && at < window.to;
            let limit = if is_beaten { divide.at } else { at };
            let (left_end, right_end) = (at.min(limit), at.max(limit));
            let is_cut_off = |loses: bool| is_beaten && splits && loses;
            if window.from < left_end && !is_cut_off(at > limit) {
                let part = Window { to: window.to.min(left_end), ..*window };
                if let Some((child, nearest)) = left.child(&part, part.to == at) {
                    self.send(left.side, child, true, nearest);
                }
            }
            if right_end < window.to && !is_cut_off(at < limit) {
                let part = Window { from: window.from.max(right_end), ..*window };
                if let Some((child, nearest)) = right.child(&part.reversed(length), part.from == at)
                {
                    self.send(right.side, child, false, nearest);
                }
            }
        }
        windows.clear();
        self.spare.push(windows);
    }

    /// Offers the apex the shortest path through the windows, and gives the best straight one yet.
    #[inline(always)]
    fn reach_apex(&mut self, entry: u32, side: &Side, windows: &[Window]) -> Divide {
        let (apex, mut divide) = (side.vertices[2], self.divides[entry as usize]);
        for window in windows {
            let (at, distance) = window.towards(side.apex);
            if (window.from <= at) & (at <= window.to) & (distance < divide.distance) {
                divide = Divide { at, distance };
            }
        }
        self.offer(apex, divide.distance, Some(Arrival { side: entry, at: divide.at }));
        self.divides[entry as usize] = divide;
        // Rounding may leave the apex between two windows.
        if divide.distance == f64::INFINITY || divide.distance > self.distances[apex as usize] {
            for window in windows {
                let (aim, least) = window.towards(side.apex);
                let at = aim.max(window.from).min(window.to);
                if least < self.distances[apex as usize] && (aim - at).abs() < 1e-4 * side.length {
                    let distance = window.distance(at) + norm(side.apex[0] - at, side.apex[1]);
                    self.offer(apex, distance, Some(Arrival { side: entry, at }));
                }
            }
        }
        divide
    }
}

/// A side by which windows leave a triangle, taken from the entry's origin to the apex. For the
/// side at the entry's end, the triangle is mirrored.
struct Exit {
    side: u32,
    length: f64,
    apex: [f64; 2],
    /// The third vertex, in this side's coordinates.
    third: [f64; 2],
    /// Of the origin, the apex and the third vertex, raised by [`TIE`].
    distances: [f64; 3],
}

impl Exit {
    #[inline(always)]
    fn new(shape: &Polyhedron, side: u32, apex: [f64; 2], base: f64, distances: [f64; 3]) -> Self {
        let length = shape.sides[side as usize].length;
        let third = apex.map(|coordinate| coordinate * (base / length));
        Self { side, length, apex, third, distances: distances.map(|distance| distance * TIE) }
    }

    /// The window on this side and its least distance, unless a way round a vertex beats all of it.
    #[inline(always)]
    fn child(&self, parent: &Window, to_apex: bool) -> Option<(Window, f64)> {
        let child = parent.unfolded(self.apex, self.length, to_apex);
        let (first, last) = (child.distance(child.from), child.distance(child.to));
        let [origin, apex, third] = self.distances;
        let is_useful = (child.to - child.from > NARROW * (first.min(last) - child.offset))
            & (child.depth > 0.0)
            & (last <= origin + child.to * TIE)
            & (first <= apex + (self.length - child.from) * TIE)
            & (first <= third + norm(self.third[0] - child.from, self.third[1]) * TIE);
        is_useful.then_some((child, first.min(last)))
    }
}
