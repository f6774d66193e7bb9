//! Grows a model through the frames, then matches each frame again with what all others saw.

use rayon::prelude::*;

use super::{
    contacts::{false_contacts, opening},
    doubt::{Witness, doubt},
    fit::common_motion,
    graph::cheapest,
    growth::grow,
    model::{Model, Pose, moved},
    placement::Placement,
    scan::{Scan, without_strays},
    surfel::{Finder, Surfel, blend, merge},
    tracking::{Forecast, Judged, SURE, Tracker},
};
use crate::median::median;

/// The most frames that make up a model, so that time is linear in the frames.
const KEY_FRAMES: usize = 16;
const FUSION_RADIUS: f32 = 1.15;
/// The stretches of time that each give a first frame to grow from.
const ATTEMPTS: usize = 4;
/// For each round of revision, the samples that a surfel of the model must stand for.
const LEAST_SUPPORTS: [f32; 3] = [3.0, 3.0, 0.0];
/// The samples that one frame outweighs by showing their place to be empty.
const DENIAL_WEIGHT: f32 = 2.5;
/// How far from the known surface a revised scan may add to it.
const GROWTH: f32 = 4.0;
/// The frames whose empty space a pose is tested against, beside its neighbours.
const WITNESSES: usize = 6;
/// A frame is left out if its doubt is this many times the median, a limit that is kept in a range.
const DOUBT_RATIO: f32 = 2.5;
const DOUBT_LIMITS: [f32; 2] = [0.47, 0.6];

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
        let grown: Vec<_> = firsts.into_par_iter().map(|first| grow(scans, first)).collect();
        let (_, mut best) = cheapest(grown, |attempt| attempt.0).expect("there is a scan");
        for least_support in LEAST_SUPPORTS {
            best.open_contacts();
            // Frames that were left out come last, when it is known how well a frame can fit.
            let mut frames: Vec<_> = (0..scans.len()).collect();
            frames.sort_by_key(|&frame| best.placements[frame].is_none());
            frames.into_iter().for_each(|frame| best.revise(frame, least_support));
        }
        best
    }

    /// With only the frame that defines the rest pose.
    pub fn starting_at(scans: &'a [Scan], first: usize) -> Self {
        let at_rest = |frame| (frame == first).then(|| Placement::at_rest(&scans[first]));
        Self {
            scans,
            is_steady: is_steady(scans),
            placements: (0..scans.len()).map(at_rest).collect(),
        }
    }

    /// Changes the rest pose so that parts which touch there, but not in other frames, are apart.
    fn open_contacts(&mut self) {
        let (frames, model) = (self.key_frames(KEY_FRAMES), self.model());
        let contacts = false_contacts(&model, &self.witnesses(&model, &frames));
        if contacts.is_empty() {
            return;
        }
        let (motions, finder) = (opening(&model.surfels, &contacts), Finder::new(&model.surfels));
        self.placements.par_iter_mut().flatten().for_each(|placement| {
            placement.rebase(|surfel| motions[finder.nearest(surfel).0]);
        });
    }

    /// A frame is left out of the model that it is matched with, or it would agree with itself.
    fn revise(&mut self, frame: usize, least_support: f32) {
        if self.neighbours(frame).next().is_none() {
            return;
        }
        let (model, scan) = (self.model_without(frame, least_support), &self.scans[frame]);
        let revised = self.pose(&model, frame).map(|pose| {
            let expected = self.expected(&model, frame, &pose);
            let fitted = Tracker { model: &model, scan }.revise(pose, &expected);
            let doubt = doubt(&model, scan, &fitted.pose, &self.witnesses_of(&model, frame));
            Judged { fitted, doubt, rank: doubt }
        });
        let found = match revised {
            Some(revised) if revised.doubt <= SURE => revised,
            revised => {
                let found = self.follow(&model, frame);
                revised.filter(|revised| revised.doubt <= found.doubt).unwrap_or(found)
            }
        };
        let limit = self.doubt_limit(frame);
        if found.doubt <= limit {
            self.place(&model, frame, &found, GROWTH);
        } else {
            self.placements[frame] = None;
        }
    }

    /// The most doubt with which a frame is placed. Noise and stretching raise that of all frames.
    pub fn doubt_limit(&self, frame: usize) -> f32 {
        let others = self.placed().filter(|&other| other != frame);
        let doubts = others.filter_map(|other| self.placements[other].as_ref()?.doubt);
        (DOUBT_RATIO * median(doubts)).clamp(DOUBT_LIMITS[0], DOUBT_LIMITS[1])
    }

    /// The scan may add surface up to `growth` from where it lies on the model.
    pub fn place(&mut self, model: &Model, frame: usize, found: &Judged, growth: f32) {
        self.placements[frame] = Some(Placement::new(model, &self.scans[frame], found, growth));
    }

    /// Tracks a frame from the nearest other one.
    pub fn follow(&self, model: &Model, frame: usize) -> Judged {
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
        let forecast = Forecast {
            from: &Witness { scan: &self.scans[from], pose },
            gap: from.abs_diff(frame),
            motions,
            is_steady: self.is_steady,
        };
        let witnesses = self.witnesses_of(model, frame);
        Tracker { model, scan: &self.scans[frame] }.follow(&forecast, &witnesses)
    }

    /// The frames whose empty space a pose in `frame` is tested against.
    pub fn witnesses_of(&self, model: &Model, frame: usize) -> Vec<Witness<'a>> {
        self.witnesses(model, &self.others(frame, WITNESSES))
    }

    fn witnesses(&self, model: &Model, frames: &[usize]) -> Vec<Witness<'a>> {
        let witness = |f| Some(Witness { scan: &self.scans[f], pose: self.pose(model, f)? });
        frames.iter().copied().filter_map(witness).collect()
    }

    /// The number of surfels that the frames add up to.
    pub fn size(&self) -> usize {
        merge(self.seen(&self.key_frames(KEY_FRAMES)).copied(), FUSION_RADIUS).0.len()
    }

    /// The mean of the poses before and after, laid on the frame's `own`.
    pub fn expected(&self, model: &Model, frame: usize, own: &Pose) -> Pose {
        let laid = |other: usize| {
            let pose = self.pose(model, other)?;
            Some(moved(&pose, &common_motion(model, &pose, own)))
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

    pub fn placed(&self) -> impl Iterator<Item = usize> {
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

    /// The neighbours of a frame, and up to `count` more placed frames from the whole time.
    fn others(&self, frame: usize, count: usize) -> Vec<usize> {
        let placed: Vec<_> = self.placed().filter(|&other| other != frame).collect();
        let mut others: Vec<_> = spread(&placed, count).chain(self.neighbours(frame)).collect();
        others.sort_unstable();
        others.dedup();
        others
    }

    pub fn model(&self) -> Model {
        Model::new(self.fuse(&self.key_frames(KEY_FRAMES), 0.0))
    }

    pub fn model_without(&self, frame: usize, least_support: f32) -> Model {
        Model::new(self.fuse(&self.others(frame, KEY_FRAMES), least_support))
    }

    /// The surface that some frames agree on. What few of them saw, or several saw to be empty, is
    /// likely a lost limb that was grown a second time.
    fn fuse(&self, frames: &[usize], least_support: f32) -> Vec<Surfel> {
        let least_support = least_support.min(0.25 * frames.len() as f32);
        let (surfels, supports) = merge(self.seen(frames).copied(), FUSION_RADIUS);
        let refuted: Vec<_> = self.placements_of(frames).map(Placement::refuted).collect();
        let is_trusted = |&(surfel, support): &(&Surfel, f32)| {
            let denials = refuted.iter().filter(|places| places.nearest(surfel).1 < 1.0).count();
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
