//! Finds the pose of a model in one scan.

use rayon::prelude::*;

use super::{
    chart,
    fit::{fit, relax, strain},
    graph::cheapest,
    limbs,
    model::{Model, Pose},
    rematch::{are_alike, placements, settle},
    scan::Scan,
    surfel::{Finder, Rigid, Surfel, Vec3, blend, carry},
};

/// The likeness from which a sample counts as lying on the model.
pub const EXPLAINED: f32 = 0.4;
/// In a fit's cost, beside 1 for each sample that it misses: a surfel in empty space, a unit of
/// strain, and a unit that a patch has travelled.
const EMPTY_COST: f32 = 0.7;
const STRAIN_COST: f32 = 0.3;
const TRAVEL_COST: f32 = 0.03;
/// For each sample, the cost of a camera that has jumped to the other side, and of each radian, up
/// to a limit, by which the object has turned against the forecast.
const JUMP_COST: f32 = 0.3;
const TURN_COST: f32 = 0.15;
const TURN_CAP: f32 = 2.0;
/// Rigid placements that are fitted in full, if their costs are this close to the best.
const FINALISTS: usize = 3;
const CLOSE_CALL: f32 = 0.12;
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

/// What other frames say about the motion from one of them into a scan.
pub struct Forecast {
    /// At least one likely motion.
    pub motions: Vec<Rigid>,
    /// The direction to the camera in the other frame.
    pub side: Option<Vec3>,
    /// Whether the coordinates change little from frame to frame.
    pub is_steady: bool,
}

impl Forecast {
    /// Without this cost, a side that is new would be laid on a like side that is known.
    fn surprise(&self, motion: &Rigid, scan: &Scan) -> f32 {
        let sides = self.side.zip(scan.side());
        let jump = sides.map_or(0.0, |(then, now)| 0.8 - (motion.rotation * then).dot(&now));
        let turns = self.motions.iter().map(|likely| likely.rotation.angle_to(&motion.rotation));
        let turn = if self.is_steady { turns.fold(TURN_CAP, f32::min) } else { 0.0 };
        JUMP_COST * jump.clamp(0.0, 1.0) + TURN_COST * turn
    }
}

pub struct Tracker<'a> {
    pub model: &'a Model,
    pub scan: &'a Scan,
}

impl Tracker<'_> {
    /// Starts from the pose in another frame. The motion from there need not be the one forecast.
    pub fn follow(&self, other: &Pose, forecast: &Forecast) -> Fitted {
        let posed = self.model.posed(other);
        let refine = |start: Rigid| {
            let (misfit, motion) = settle(&posed, self.scan, start);
            let prior = forecast.surprise(&motion, self.scan);
            (misfit + prior, prior, motion)
        };
        let starts = [&forecast.motions[..], &placements(&posed, self.scan)].concat();
        let mut starts: Vec<_> = starts.into_par_iter().map(refine).collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut finalists: Vec<(f32, Rigid)> = Vec::new();
        for &(_, prior, motion) in starts.iter().filter(|start| start.0 <= starts[0].0 + CLOSE_CALL)
        {
            if finalists.len() < FINALISTS && !finalists.iter().any(|f| are_alike(&f.1, &motion)) {
                finalists.push((prior, motion));
            }
        }
        let bend = |(prior, motion): (f32, Rigid)| {
            let start: Pose = other.iter().map(|patch| motion * patch).collect();
            let fitted = self.bend(&start, &start);
            (fitted.cost + prior, fitted, start)
        };
        let fits: Vec<_> = finalists.into_par_iter().map(bend).collect();
        let (_, best, start) = cheapest(fits, |fit| fit.0).expect("there is always a prediction");
        self.chart(best, &start)
    }

    /// The better of the pose found earlier and one found anew from the `expected` pose.
    pub fn revise(&self, earlier: Pose, expected: &Pose) -> Fitted {
        let (kept, anew) =
            rayon::join(|| self.finish(earlier, expected), || self.bend(expected, expected));
        self.chart(if kept.cost < anew.cost { kept } else { anew }, expected)
    }

    fn bend(&self, start: &Pose, expected: &Pose) -> Fitted {
        let mut pose = start.clone();
        fit(self.model, self.scan, &mut pose, &ROUGH_REACHES, ROUGH_STIFFNESS);
        limbs::swing(self.model, self.scan, &mut pose);
        self.finish(pose, expected)
    }

    /// The better of a fit and the one that the landmark chart leads to.
    fn chart(&self, fitted: Fitted, expected: &Pose) -> Fitted {
        if 1.0 - fitted.explained < CHART_FROM {
            return fitted;
        }
        let pulls = chart::pulls(self.model, &self.model.posed(&fitted.pose), self.scan);
        let mut pose = fitted.pose.clone();
        (0..CHART_STEPS).for_each(|_| relax(self.model, &mut pose, &fitted.pose, &pulls, 1.0));
        let charted = self.finish(pose, expected);
        if charted.cost < fitted.cost { charted } else { fitted }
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
        let travel = model.patches.iter().zip(&pose).zip(expected);
        let travel = travel.map(|((p, a), b)| (carry(a, &p.centre) - carry(b, &p.centre)).norm());
        let count = likenesses.len() as f32;
        let cost = count - likenesses.iter().sum::<f32>()
            + EMPTY_COST * trespass
            + STRAIN_COST * strain(model, &pose)
            + TRAVEL_COST * travel.sum::<f32>();
        let explained = likenesses.iter().filter(|&&likeness| likeness > EXPLAINED).count() as f32;
        Fitted { pose, cost: cost / count, explained: explained / count }
    }

    /// Takes the scan back to the rest pose, up to `growth` from where it lies on the model.
    pub fn place(&self, fitted: &Fitted, growth: f32) -> Placement {
        let Self { model, scan } = *self;
        let posed = model.posed(&fitted.pose);
        let partners = scan.partners(&posed);
        let is_explained = |&s: &usize| posed[partners[s].0].likeness(&scan.samples[s]) > EXPLAINED;
        let paths = scan.graph.paths((0..partners.len()).filter(is_explained));
        let of_model: Vec<_> = (0..posed.len()).map(|s| model.motion(&fitted.pose, s)).collect();
        let mut back: Vec<_> =
            paths.sources.iter().map(|&s| of_model[partners[s].0].inverse()).collect();
        // New surface follows the nearest known surface, without steps where that changes.
        for _ in 0..4 {
            for sample in (0..back.len()).filter(|&sample| paths.distances[sample] > 0.0) {
                let around = scan.graph.neighbours(sample).chain([sample]).map(|s| (&back[s], 1.0));
                back[sample] = blend(&scan.samples[sample].point, around);
            }
        }
        let believed = (0..back.len()).filter(|&sample| paths.distances[sample] < growth);
        let (mut rest, mut motions): (Vec<_>, Vec<_>) =
            believed.map(|s| (scan.samples[s].moved(&back[s]), back[s].inverse())).unzip();
        let seen = rest.len();
        rest.extend(&model.surfels);
        motions.extend(of_model);
        let refuted =
            model.surfels.iter().zip(&posed).filter(|(_, posed)| scan.is_empty_at(&posed.point));
        let refuted = Finder::new(refuted.map(|(at_rest, _)| at_rest));
        Placement { rest, motions, seen, refuted, cost: fitted.cost }
    }
}

/// A frame's pose, in a form that outlasts the model: surfels at rest, and the motion of each.
pub struct Placement {
    rest: Vec<Surfel>,
    motions: Vec<Rigid>,
    /// How many of the first surfels are the scan's own.
    seen: usize,
    /// The model's surfels that the pose left in empty space.
    refuted: Finder,
    /// Of the fit.
    pub cost: f32,
}

impl Placement {
    /// Of the frame that defines the rest pose.
    pub fn at_rest(scan: &Scan) -> Self {
        let seen = scan.samples.len();
        Self {
            rest: scan.samples.clone(),
            motions: vec![Rigid::identity(); seen],
            seen,
            refuted: Finder::default(),
            cost: 0.0,
        }
    }

    /// The scan's samples, in the rest pose.
    pub fn seen(&self) -> &[Surfel] {
        &self.rest[..self.seen]
    }

    /// Whether the scan showed that there is no such piece of surface.
    pub fn refutes(&self, surfel: &Surfel) -> bool {
        self.refuted.nearest(surfel).1 < 1.0
    }

    pub fn pose(&self, model: &Model) -> Pose {
        model.adopt(&self.rest, &self.motions)
    }
}
