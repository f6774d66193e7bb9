//! Finds the pose of a model in one scan.

use rayon::prelude::*;

use super::{
    chart,
    doubt::{Witness, doubt},
    fit::{common_motion, fit, relax, strain},
    graph::cheapest,
    limbs,
    model::{Model, Pose, moved},
    rematch::{are_alike, placements, settle_between},
    scan::Scan,
    surfel::{Rigid, carry},
};

/// The likeness from which a sample counts as lying on the model.
pub const EXPLAINED: f32 = 0.4;
/// In a fit's cost, beside 1 for each sample that it misses: a surfel in empty space, a unit of
/// strain, and a unit that a patch has travelled.
const EMPTY_COST: f32 = 0.7;
const STRAIN_COST: f32 = 0.3;
const TRAVEL_COST: f32 = 0.03;
/// A pose of this rank or less needs no rival.
pub const SURE: f32 = 0.45;
/// In a pose's rank, beside its doubt: a unit that a patch has travelled, for each sample; a camera
/// that has jumped to the other side; and each radian, up to one, turned against the forecast.
const TRAVEL_RANK: f32 = 0.3;
const JUMP_RANK: f32 = 0.2;
const TURN_RANK: f32 = 0.15;
/// What a forecast from far away in time costs in their place.
const FAR_RANK: f32 = 0.3;
/// Rigid placements that are fitted in full, if their misfits are this close to the best.
const FINALISTS: usize = 4;
const CLOSE_CALL: f32 = 0.15;
/// The angle and the distance within which placements lead to the same fit.
const SAME_FIT: [f32; 2] = [0.3, 4.0];
/// A fit that leaves more than this share of a scan unexplained tries the landmark chart.
const CHART_FROM: f32 = 0.08;
const CHART_STEPS: usize = 5;
/// The fits before and after the limbs are found.
const ROUGH_REACHES: [f32; 2] = [3.0, 3.0];
const ROUGH_STIFFNESS: f32 = 4.0;
const CLOSE_REACHES: [f32; 5] = [3.0, 3.0, 2.5, 2.0, 2.0];

/// A pose, and how well it fits.
pub struct Fitted {
    pub pose: Pose,
    /// For each sample of the scan; 1 if the model explains none and does no harm.
    pub cost: f32,
    /// The share of the scan that lies on the model.
    pub explained: f32,
}

/// A fit, and whether it is likely the true one.
pub struct Judged {
    pub fitted: Fitted,
    /// See [`doubt`].
    pub doubt: f32,
    /// The doubt, and how much the motion surprises. Lower is better.
    pub rank: f32,
}

/// What a frame that is placed says about the pose in another.
pub struct Forecast<'a> {
    pub from: &'a Witness<'a>,
    /// The number of frames between the two, at least 1.
    pub gap: usize,
    /// At least one likely motion from there.
    pub motions: Vec<Rigid>,
    /// Whether the coordinates change little from frame to frame.
    pub is_steady: bool,
}

impl Forecast<'_> {
    /// This decides between placements that a symmetry makes alike.
    fn surprise(&self, motion: &Rigid, scan: &Scan) -> f32 {
        let sides = self.from.scan.side().zip(scan.side());
        let jump = sides.map_or(0.0, |(then, now)| 0.8 - (motion.rotation * then).dot(&now));
        let turns = self.motions.iter().map(|likely| likely.rotation.angle_to(&motion.rotation));
        let turn = if self.is_steady { turns.fold(1.0, f32::min) } else { 0.0 };
        let trust = (self.gap as f32).recip();
        trust * (JUMP_RANK * jump.clamp(0.0, 1.0) + TURN_RANK * turn) + (1.0 - trust) * FAR_RANK
    }
}

pub struct Tracker<'a> {
    pub model: &'a Model,
    pub scan: &'a Scan,
}

impl Tracker<'_> {
    /// Starts from the pose in another frame. The motion from there need not be the one forecast.
    pub fn follow(&self, forecast: &Forecast, witnesses: &[Witness]) -> Judged {
        let judge = |fitted: Fitted| {
            let doubt = doubt(self.model, self.scan, &fitted.pose, witnesses);
            let motion = common_motion(self.model, &forecast.from.pose, &fitted.pose);
            let travel = self.travel(&fitted.pose, &moved(&forecast.from.pose, &motion));
            let rank = doubt + TRAVEL_RANK * travel + forecast.surprise(&motion, self.scan);
            Judged { fitted, doubt, rank }
        };
        let bend = |motion: Rigid| {
            let start = moved(&forecast.from.pose, &motion);
            (judge(self.bend(&start, &start)), start)
        };
        let fits: Vec<_> = self.finalists(forecast).into_par_iter().map(bend).collect();
        let (best, start) = cheapest(fits, |fit| fit.0.rank).expect("there is always a forecast");
        match self.charted(&best.fitted, &start).map(judge) {
            Some(charted) if charted.rank < best.rank => charted,
            _ => best,
        }
    }

    /// The few rigid motions from the other frame that are worth a full fit.
    fn finalists(&self, forecast: &Forecast) -> Vec<Rigid> {
        let posed = self.model.posed(&forecast.from.pose);
        let refine = |start: Rigid| {
            let (misfit, motion) = settle_between([forecast.from.scan, self.scan], &posed, start);
            (misfit + forecast.surprise(&motion, self.scan), motion)
        };
        let starts = [&forecast.motions[..], &placements(&posed, self.scan)].concat();
        let mut starts: Vec<_> = starts.into_par_iter().map(refine).collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut finalists = vec![starts[0].1];
        for (_, motion) in starts.iter().take_while(|start| start.0 <= starts[0].0 + CLOSE_CALL) {
            let is_new = !finalists.iter().any(|other| are_alike(other, motion, SAME_FIT));
            if finalists.len() < FINALISTS && is_new {
                finalists.push(*motion);
            }
        }
        finalists
    }

    /// The better of the pose found earlier and one found anew from the `expected` pose.
    pub fn revise(&self, earlier: Pose, expected: &Pose) -> Fitted {
        let (kept, anew) =
            rayon::join(|| self.finish(earlier, expected), || self.bend(expected, expected));
        let best = if kept.cost < anew.cost { kept } else { anew };
        self.charted(&best, expected).unwrap_or(best)
    }

    /// Fits from a `start` whose limbs may be far off.
    pub fn bend(&self, start: &Pose, expected: &Pose) -> Fitted {
        let mut pose = start.clone();
        fit(self.model, self.scan, &mut pose, &ROUGH_REACHES, ROUGH_STIFFNESS);
        limbs::swing(self.model, self.scan, &mut pose);
        self.finish(pose, expected)
    }

    /// The fit that the landmark chart leads to, if that is better.
    fn charted(&self, fitted: &Fitted, expected: &Pose) -> Option<Fitted> {
        if 1.0 - fitted.explained < CHART_FROM {
            return None;
        }
        let pulls = chart::pulls(self.model, &self.model.posed(&fitted.pose), self.scan);
        let mut pose = fitted.pose.clone();
        (0..CHART_STEPS).for_each(|_| relax(self.model, &mut pose, &fitted.pose, &pulls, 1.0));
        Some(self.finish(pose, expected)).filter(|charted| charted.cost < fitted.cost)
    }

    /// How far the patches lie from where they were expected, in all, for each sample of the scan.
    fn travel(&self, pose: &Pose, expected: &Pose) -> f32 {
        let motions = self.model.patches.iter().zip(pose).zip(expected);
        let ways = motions.map(|((p, a), b)| (carry(a, &p.centre) - carry(b, &p.centre)).norm());
        ways.sum::<f32>() / self.scan.samples.len() as f32
    }

    /// Fits closely, and judges the result.
    fn finish(&self, mut pose: Pose, expected: &Pose) -> Fitted {
        let Self { model, scan } = *self;
        fit(model, scan, &mut pose, &CLOSE_REACHES, 1.0);
        let posed = model.posed(&pose);
        let partners = scan.partners(&posed).into_iter().zip(&scan.samples);
        let likenesses: Vec<_> =
            partners.map(|((s, _), sample)| posed[s].likeness(sample)).collect();
        let trespass = posed.iter().filter(|surfel| scan.is_empty_at(&surfel.point)).count() as f32;
        let count = likenesses.len() as f32;
        let cost = count - likenesses.iter().sum::<f32>()
            + EMPTY_COST * trespass
            + STRAIN_COST * strain(model, &pose);
        let cost = cost / count + TRAVEL_COST * self.travel(&pose, expected);
        let explained = likenesses.iter().filter(|&&likeness| likeness > EXPLAINED).count() as f32;
        Fitted { pose, cost, explained: explained / count }
    }
}
