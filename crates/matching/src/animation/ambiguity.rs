//! Finds the frames that a symmetry leaves open.
//!
//! While the motion runs on, the last pose tells like limbs and ends apart. After a cut only the
//! shape can, and a starfish fits as well when it is turned by an arm.

use rayon::prelude::*;

use super::{
    doubt::doubt,
    fit::common_motion,
    model::{Model, Pose, moved},
    rematch::{placements, settle_between},
    scan::Scan,
    sequence::Sequence,
    surfel::Rigid,
    tracking::Tracker,
};
use crate::median::median;

/// The motion runs on if the last pose, moved rigidly, has at most this misfit, and the camera has
/// gone round the object by at most this many radians.
const RUNNING_MISFIT: f32 = -0.2;
const RUNNING_SWEEP: f32 = 1.05;
/// A greater misfit will do if the camera has kept its usual pace to within this many radians.
const STEADY_MISFIT: f32 = 0.05;
const STEADY_SWEEP: f32 = 0.12;
/// So many other placements are fitted, this many radians from the pose and from each other.
const RIVALS: usize = 3;
const TURNED: f32 = 0.45;
/// A rival must have this many times the pose's doubt to be ruled out, since the frames that follow
/// have shaped the model in the pose's favour.
const RULED_OUT: f32 = 2.2;
/// One whose rigid misfit is within this of the pose's must also have this much doubt.
const CLOSE_CALL: f32 = 0.15;
const LEAST_RULED_OUT: f32 = 0.65;

/// The placed frames outside the longest stretch in which each is surely tied to the one before.
pub fn ambiguous_frames(sequence: &Sequence, scans: &[Scan]) -> Vec<usize> {
    let (placed, model) = (Vec::from_iter(sequence.placed()), sequence.model());
    let step = |ends: &[usize]| Step { sequence, scans, from: ends[0], to: ends[1] };
    let steps: Vec<_> = placed.windows(2).map(step).collect();
    let strides: Vec<_> = steps.par_iter().map(|step| step.stride(&model)).collect();
    let pace = median(strides.iter().filter_map(|stride| stride.sweep));
    let judge = |(step, stride): (&Step, &Stride)| match stride.runs_on(pace) {
        true => Tie::Sure,
        false if step.has_rival(stride) => Tie::Open,
        false if step.to - step.from > 1 => Tie::Unrivalled,
        false => Tie::Sure,
    };
    let ties: Vec<_> = steps.par_iter().zip(&strides).map(judge).collect();
    let is_symmetric = ties.contains(&Tie::Open);
    let holds = |tie: &Tie| *tie == Tie::Sure || (*tie == Tie::Unrivalled && !is_symmetric);

    let (mut longest, mut start) = (0..0, 0);
    for end in (1..=placed.len()).filter(|&end| !ties.get(end - 1).is_some_and(holds)) {
        if end - start > longest.len() {
            longest = start..end;
        }
        start = end;
    }
    [&placed[..longest.start], &placed[longest.end..]].concat()
}

#[derive(PartialEq)]
enum Tie {
    Sure,
    /// It passes over frames in which the object was lost, so a rival may have been missed too.
    Unrivalled,
    Open,
}

/// How far the object and the camera have moved in a step.
struct Stride {
    misfit: f32,
    /// In radians, if each scan had one camera.
    sweep: Option<f32>,
}

impl Stride {
    fn runs_on(&self, pace: f32) -> bool {
        let is_steady = self.sweep.is_some_and(|sweep| (sweep - pace).abs() < STEADY_SWEEP);
        self.misfit < if is_steady { STEADY_MISFIT } else { RUNNING_MISFIT }
            && self.sweep.is_none_or(|sweep| sweep < RUNNING_SWEEP)
    }
}

/// Two placed frames that follow each other.
struct Step<'a> {
    sequence: &'a Sequence<'a>,
    scans: &'a [Scan],
    from: usize,
    to: usize,
}

impl Step<'_> {
    fn stride(&self, model: &Model) -> Stride {
        let (scans @ [from, to], [before, after]) = (self.scans(), self.poses(model));
        let motion = common_motion(model, &before, &after);
        let sides = from.side().zip(to.side());
        Stride {
            misfit: settle_between(scans, &model.posed(&before), motion).0,
            sweep: sides.map(|(then, now)| (motion.rotation * then).angle(&now)),
        }
    }

    /// Whether the object fits the second frame about as well when it is turned another way.
    fn has_rival(&self, stride: &Stride) -> bool {
        let (model, scans @ [_, scan]) = (&self.sequence.model_without(self.to, 0.0), self.scans());
        let [before, after] = self.poses(model);
        let (posed, witnesses) = (model.posed(&before), self.sequence.witnesses_of(model, self.to));
        let settled = placements(&posed, scan).into_iter();
        let mut settled: Vec<_> =
            settled.map(|start| settle_between(scans, &posed, start)).collect();
        settled.sort_by(|a, b| a.0.total_cmp(&b.0));

        let own = common_motion(model, &before, &after);
        let is_turned = |a: &Rigid, b: &Rigid| a.rotation.angle_to(&b.rotation) > TURNED;
        let mut starts = vec![(stride.misfit, own)];
        for (misfit, motion) in settled {
            if starts.len() <= RIVALS && starts.iter().all(|(_, other)| is_turned(other, &motion)) {
                starts.push((misfit, motion));
            }
        }
        let limit = RULED_OUT * doubt(model, scan, &after, &witnesses);
        let is_rival = |(misfit, motion): &(f32, Rigid)| {
            let is_close = *misfit < stride.misfit + CLOSE_CALL;
            let limit = if is_close { limit.max(LEAST_RULED_OUT) } else { limit };
            let start = moved(&before, motion);
            let pose = Tracker { model, scan }.bend(&start, &start).pose;
            is_turned(&own, &common_motion(model, &before, &pose))
                && doubt(model, scan, &pose, &witnesses) < limit
        };
        starts[1..].iter().any(is_rival)
    }

    fn poses(&self, model: &Model) -> [Pose; 2] {
        [self.from, self.to].map(|frame| self.sequence.pose(model, frame).expect("both are placed"))
    }

    fn scans(&self) -> [&Scan; 2] {
        [&self.scans[self.from], &self.scans[self.to]]
    }
}
