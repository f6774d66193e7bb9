use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    AlignOptions, Alignable, Alignment, Motion, Size,
    deviation::widest_gap,
    icp::descend,
    probes::{Probe, View, probes},
    starts::{AMBIGUOUS, starts},
};
use crate::Error;

/// How many of the probes rank the starts.
const SCREENING: usize = 48;
/// The search ends once this many refined starts have failed.
const MAX_FAILURES: usize = 8;
/// A start is dropped if it is off by more than this many times the accepted deviation.
const GATE: f64 = 10.0;
/// Distinct axes turn less, so their gate is narrower: this many deviations, and this many more over the
/// gap between two spreads. It keeps this share of the radius, since welding can move a frame.
const NARROW_GATE: [f64; 2] = [2.0, 0.4];
const LEAST_GATE: f64 = 0.02;

/// The alignments of two whole shapes within a deviation, the most promising first.
///
/// Starts come from the principal axes and, where those are ambiguous as on a cube or a gear, from
/// extreme vertices. The start that fits a few probe points best is refined by [`icp`](super::icp())
/// and then measured by [`largest_deviation`](super::largest_deviation). The worst point of each
/// attempt becomes a further probe, so one wrong turn of a gear shows where its keyway is.
///
/// What is returned is always verified, but an alignment can be missed. A symmetric shape gives one
/// for each symmetry, and some more than once.
#[derive(Debug)]
pub struct Alignments<'a> {
    moving: &'a Alignable,
    fixed: &'a Alignable,
    options: AlignOptions,
    /// Those for refinement, and those for ranking.
    probes: Vec<Probe>,
    screening: Vec<Probe>,
    starts: Vec<Motion>,
    /// For each start still in the running: the bits of its widest gap so far, its number, and how
    /// many probes it has met.
    queue: BinaryHeap<Reverse<(u64, usize, usize)>>,
    gate: f64,
    failures: usize,
}

impl<'a> Alignments<'a> {
    /// Fails if the accepted deviation is not positive.
    pub fn new(
        moving: &'a Alignable,
        fixed: &'a Alignable,
        options: &AlignOptions,
    ) -> Result<Self, Error> {
        let limit = options.max_deviation;
        if limit.is_nan() || limit <= 0.0 {
            let (what, expected) = ("the largest deviation", "positive");
            return Err(Error::BadOption { what, value: limit, expected });
        }
        let (from, to) = (&moving.frame, &fixed.frame);
        let found = starts(moving, fixed, options.handedness, 3.0 * limit / to.scale);
        let scale = if options.size == Size::Fit { to.scale / from.scale } else { 1.0 };
        let motion = |&rotation| Motion::taking(&from.centre, &to.centre, rotation, scale);
        // Vertices on a curve whose chords sag by the limit lie about this far apart.
        let spacing = (limit * fixed.radius).sqrt().max(0.03 * fixed.radius);
        let narrow = (NARROW_GATE[0] + NARROW_GATE[1] / found.gap) * limit;
        let gate = narrow.max(LEAST_GATE * fixed.radius).min(GATE * limit);
        let probes = probes(moving, fixed);
        Ok(Self {
            moving,
            fixed,
            options: *options,
            screening: probes[..SCREENING].to_vec(),
            probes,
            starts: found.rotations.iter().map(motion).collect(),
            queue: (0..found.rotations.len()).map(|start| Reverse((0, start, 0))).collect(),
            gate: gate + if found.gap < AMBIGUOUS { spacing } else { 0.0 },
            failures: 0,
        })
    }

    /// Takes the start whose widest gap is least, probing each only while it is in the lead.
    fn best_start(&mut self) -> Option<Motion> {
        let rounding = 1e-5 * self.fixed.radius;
        while let Some(Reverse((bits, start, mut met))) = self.queue.pop() {
            let lead = self.queue.peek().map_or(self.gate, |next| f64::from_bits(next.0.0));
            let views = View::both(self.moving, self.fixed, &self.starts[start]);
            let mut widest = f64::from_bits(bits);
            while widest <= lead.max(rounding) {
                let Some(probe) = self.screening.get(met) else { return Some(self.starts[start]) };
                let view = &views[probe.side as usize];
                let point = view.motion.apply(&probe.point);
                let closest = view.to.proximity.closest_within(&point, self.gate / view.unit);
                let Some(closest) = closest else {
                    widest = f64::NAN;
                    break;
                };
                (widest, met) = (widest.max(closest.distance * view.unit), met + 1);
            }
            if !widest.is_nan() {
                self.queue.push(Reverse((widest.to_bits(), start, met)));
            }
        }
        None
    }
}

impl Iterator for Alignments<'_> {
    type Item = Alignment;

    fn next(&mut self) -> Option<Alignment> {
        let AlignOptions { max_deviation, size, .. } = self.options;
        while self.failures < MAX_FAILURES {
            let start = self.best_start()?;
            let (motion, mut gap) = descend(self.moving, self.fixed, &self.probes, &start, size);
            if gap.distance <= max_deviation {
                gap = widest_gap(self.moving, self.fixed, &motion, max_deviation);
            }
            self.probes.push(gap.at);
            self.screening.push(gap.at);
            if gap.distance <= max_deviation {
                return Some(Alignment { motion, deviation: gap.distance });
            }
            self.failures += 1;
        }
        None
    }
}
