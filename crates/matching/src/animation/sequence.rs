//! Grows a model through the frames, then matches each frame again with what all others saw.

use rayon::prelude::*;

use super::{
    fit::Equations,
    graph::cheapest,
    model::{Model, Patch, Pose},
    scan::{Scan, median, without_strays},
    surfel::{Finder, Rigid, Surfel, Vec3, blend, carry, merge},
    tracking::{Fitted, Forecast, Placement, Tracker},
};

/// The most frames that make up a model, so that time is linear in the frames.
const KEY_FRAMES: usize = 16;
const FUSION_RADIUS: f32 = 1.15;
/// The stretches of time that each give a first frame to grow from.
const ATTEMPTS: usize = 4;
/// For each round of revision, the samples that a surfel of the model must stand for.
const LEAST_SUPPORTS: [f32; 3] = [3.0, 3.0, 0.0];
/// The samples that one frame outweighs by showing their place to be empty.
const DENIAL_WEIGHT: f32 = 2.5;
/// How far from the known surface a scan may add to it: while the model grows, and afterwards.
const EARLY_GROWTH: f32 = 10.0;
const LATE_GROWTH: f32 = 4.0;
/// A fit that costs more may have lost track.
const DOUBTFUL_COST: f32 = 0.4;
/// A frame is unrelated if it costs this many times the median, a limit that is kept within a range.
const COST_RATIO: f32 = 2.0;
const LOWEST_LIMIT: f32 = 0.45;
const HIGHEST_LIMIT: f32 = 0.65;

/// Scans in the order of time, and the place of each that fits the others.
pub struct Sequence<'a> {
    scans: &'a [Scan],
    /// Whether the coordinates change little from frame to frame.
    is_steady: bool,
    pub placements: Vec<Option<Placement>>,
}

impl<'a> Sequence<'a> {
    /// Needs at least one scan.
    pub fn register(scans: &'a [Scan]) -> Self {
        // A frame that shows much has few limbs hidden or touching.
        let size = |frame: &usize| scans[*frame].samples.len();
        let attempts = ATTEMPTS.min(scans.len());
        let stretch =
            |part: usize| part * scans.len() / attempts..(part + 1) * scans.len() / attempts;
        let firsts: Vec<_> =
            (0..attempts).filter_map(|part| stretch(part).max_by_key(size)).collect();
        let grown: Vec<_> = firsts.into_par_iter().map(|first| Self::grow(scans, first)).collect();
        let (_, mut best) = cheapest(grown, |attempt| attempt.0).expect("there is a scan");
        for least_support in LEAST_SUPPORTS {
            // Frames that were left out come last, when it is known how well a frame can fit.
            let mut frames: Vec<_> = (0..scans.len()).collect();
            frames.sort_by_key(|&frame| best.placements[frame].is_none());
            frames.into_iter().for_each(|frame| best.revise(frame, least_support));
        }
        best
    }

    /// Spreads from the `first` frame both ways in time. The cost is about how much surface had to
    /// be added or went unexplained, so a limb that was lost and grown twice is paid for.
    fn grow(scans: &'a [Scan], first: usize) -> (f32, Self) {
        let mut sequence = Self {
            scans,
            is_steady: is_steady(scans),
            placements: scans.iter().map(|_| None).collect(),
        };
        sequence.placements[first] = Some(Placement::at_rest(&scans[first]));
        let mut order: Vec<_> = (0..scans.len()).filter(|&frame| frame != first).collect();
        order.sort_by_key(|frame| frame.abs_diff(first));
        let mut cost = scans[first].samples.len() as f32;
        for frame in order {
            let model = sequence.model_without(frame, 0.0);
            let fitted = sequence.follow(&model, frame);
            // A model can be bent onto much that it is not, and would learn from it. So a doubtful
            // frame is passed over if the one beyond it, although farther away, fits better.
            let beyond = if frame > first { frame + 1 } else { frame.wrapping_sub(1) };
            let is_passed_over = fitted.cost > DOUBTFUL_COST
                && (beyond >= scans.len() || sequence.follow(&model, beyond).cost < fitted.cost);
            let limit = if is_passed_over { DOUBTFUL_COST } else { HIGHEST_LIMIT };
            sequence.accept(&model, frame, &fitted, limit, EARLY_GROWTH);
            cost += fitted.cost.min(1.0) * scans[frame].samples.len() as f32;
        }
        let size = merge(sequence.seen(&sequence.key_frames(KEY_FRAMES)).copied(), FUSION_RADIUS)
            .0
            .len() as f32;
        (cost + size, sequence)
    }

    /// A frame is left out of the model that it is matched with, or it would agree with itself.
    fn revise(&mut self, frame: usize, least_support: f32) {
        if self.neighbours(frame).next().is_none() {
            return;
        }
        let model = self.model_without(frame, least_support);
        let fitted = match self.pose(&model, frame) {
            Some(pose) => {
                let expected = self.expected(&model, frame, &pose);
                let revised =
                    Tracker { model: &model, scan: &self.scans[frame] }.revise(pose, &expected);
                if revised.cost > DOUBTFUL_COST {
                    let found = self.follow(&model, frame);
                    if found.cost < revised.cost { found } else { revised }
                } else {
                    revised
                }
            }
            None => self.follow(&model, frame),
        };
        let others = self.placed().filter(|&other| other != frame);
        let costs: Vec<_> =
            others.flat_map(|f| &self.placements[f]).map(|p| f64::from(p.cost)).collect();
        let limit = if costs.len() < 3 { HIGHEST_LIMIT } else { COST_RATIO * median(costs) as f32 };
        self.accept(&model, frame, &fitted, limit.clamp(LOWEST_LIMIT, HIGHEST_LIMIT), LATE_GROWTH);
    }

    fn accept(&mut self, model: &Model, frame: usize, fitted: &Fitted, limit: f32, growth: f32) {
        let tracker = Tracker { model, scan: &self.scans[frame] };
        self.placements[frame] = (fitted.cost <= limit).then(|| tracker.place(fitted, growth));
    }

    /// Tracks a frame from the nearest other one.
    fn follow(&self, model: &Model, frame: usize) -> Fitted {
        let from = self.neighbours(frame).min_by_key(|other| other.abs_diff(frame));
        let from = from.expect("the model came from other frames");
        let pose = self.pose(model, from).expect("neighbours are placed");
        // The object stays where it was in the scans' coordinates, or moves on as it did.
        let mut motions = vec![self.scans[from].same_coordinates(&self.scans[frame])];
        let before = (2 * from).checked_sub(frame).filter(|&before| before < self.scans.len());
        if let Some((before, earlier)) = before.and_then(|b| Some((b, self.pose(model, b)?))) {
            let step = common_motion(model, &earlier, &pose);
            motions
                .push(motions[0] * step * self.scans[from].same_coordinates(&self.scans[before]));
        }
        let forecast =
            Forecast { motions, side: self.scans[from].side(), is_steady: self.is_steady };
        Tracker { model, scan: &self.scans[frame] }.follow(&pose, &forecast)
    }

    /// The mean of the poses before and after, laid on the frame's `own`.
    pub fn expected(&self, model: &Model, frame: usize, own: &Pose) -> Pose {
        let laid = |other: usize| {
            let pose = self.pose(model, other)?;
            let motion = common_motion(model, &pose, own);
            Some(pose.iter().map(|patch| motion * patch).collect::<Pose>())
        };
        let poses: Vec<_> = self.neighbours(frame).filter_map(laid).collect();
        if poses.is_empty() {
            return own.clone();
        }
        let mean =
            |p: usize| blend(&model.patches[p].centre, poses.iter().map(|pose| (&pose[p], 1.0)));
        (0..own.len()).map(mean).collect()
    }

    pub fn pose(&self, model: &Model, frame: usize) -> Option<Pose> {
        Some(self.placements[frame].as_ref()?.pose(model))
    }

    fn placed(&self) -> impl Iterator<Item = usize> {
        (0..self.placements.len()).filter(|&frame| self.placements[frame].is_some())
    }

    /// The nearest placed frames before and after.
    fn neighbours(&self, frame: usize) -> impl Iterator<Item = usize> {
        let is_placed = |&other: &usize| self.placements[other].is_some();
        (0..frame)
            .rev()
            .find(is_placed)
            .into_iter()
            .chain((frame + 1..self.scans.len()).find(is_placed))
    }

    fn model_without(&self, frame: usize, least_support: f32) -> Model {
        let others: Vec<_> = self.placed().filter(|&other| other != frame).collect();
        let mut keys: Vec<_> = spread(&others, KEY_FRAMES).chain(self.neighbours(frame)).collect();
        keys.sort_unstable();
        keys.dedup();
        Model::new(self.fuse(&keys, least_support))
    }

    /// The surface that some frames agree on. What few of them saw, or several saw to be empty, is
    /// likely a lost limb that was grown a second time.
    fn fuse(&self, frames: &[usize], least_support: f32) -> Vec<Surfel> {
        let least_support = least_support.min(0.25 * frames.len() as f32);
        let (surfels, supports) = merge(self.seen(frames).copied(), FUSION_RADIUS);
        let is_trusted = |&(surfel, support): &(&Surfel, f32)| {
            let denials =
                self.placements_of(frames).filter(|placement| placement.refutes(surfel)).count();
            support >= least_support && (denials < 2 || support > DENIAL_WEIGHT * denials as f32)
        };
        let trusted = surfels.iter().zip(supports).filter(is_trusted);
        let tidy = without_strays(trusted.map(|(&surfel, _)| surfel).collect());
        if tidy.is_empty() { surfels } else { tidy }
    }

    /// The samples of up to `count` frames in the rest pose, where the frames agree.
    pub fn samples(&self, count: usize) -> Vec<Surfel> {
        let frames = self.key_frames(count);
        let trusted = Finder::new(&self.fuse(&frames, 0.0));
        self.seen(&frames)
            .filter(|sample| trusted.nearest(sample).1 < FUSION_RADIUS)
            .copied()
            .collect()
    }

    fn key_frames(&self, count: usize) -> Vec<usize> {
        spread(&self.placed().collect::<Vec<_>>(), count).collect()
    }

    fn placements_of(&self, frames: &[usize]) -> impl Iterator<Item = &Placement> {
        frames.iter().flat_map(|&frame| &self.placements[frame])
    }

    fn seen(&self, frames: &[usize]) -> impl Iterator<Item = &Surfel> {
        self.placements_of(frames).flat_map(Placement::seen)
    }
}

/// Coordinates that jump about would scatter the directions from which the frames were seen.
fn is_steady(scans: &[Scan]) -> bool {
    let cosines =
        scans.windows(2).map(|pair| pair[0].side().zip(pair[1].side()).map(|(a, b)| a.dot(&b)));
    let near = cosines.filter(|cosine| cosine.is_some_and(|cosine| cosine > 0.6)).count();
    3 * near > 2 * (scans.len() - 1)
}

/// Up to `count` of the frames, at equal steps.
fn spread(frames: &[usize], count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(frames.len());
    (0..count).map(move |key| frames[key * frames.len() / count])
}

/// The rigid motion that takes most of one pose to another, whatever the limbs do.
fn common_motion(model: &Model, from: &Pose, to: &Pose) -> Rigid {
    let ends =
        |((patch, a), b): ((&Patch, &Rigid), &Rigid)| [a, b].map(|m| carry(m, &patch.centre));
    let pairs: Vec<_> = model.patches.iter().zip(from).zip(to).map(ends).collect();
    let each: Vec<_> = from.iter().zip(to).map(|(a, b)| b * a.inverse()).collect();
    let mut motion = blend(&Vec3::zeros(), each.iter().map(|motion| (motion, 1.0)));
    for _ in 0..8 {
        let mut equations = Equations::default();
        for [start, end] in &pairs {
            let point = carry(&motion, start);
            equations.add(&point, &(end - point), (1.0 + (end - point).norm_squared()).recip());
        }
        motion = equations.solve(&Vec3::zeros()) * motion;
    }
    motion
}
