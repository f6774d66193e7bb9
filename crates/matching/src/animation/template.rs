//! Poses a shape that is known whole in one range scan of it.

use nalgebra::UnitQuaternion;
use rayon::prelude::*;
use shapeprint_mesh::{KdTree, Mesh, Point};

use super::{
    SAMPLE_AREA,
    fit::common_motion,
    graph::cheapest,
    model::Model,
    rematch::settle,
    scan::{Points, Scan},
    surfel::{Rigid, Surfel, carry, merge, taking},
    tracking::{EXPLAINED, Fitted, Tracker},
};

/// About how many surfels stand for the whole, and how many samples for the scan.
const SURFELS: f64 = 2500.0;
const SAMPLES: usize = 1000;
/// The sizes at which the whole is tried, from each kind of start. A scan with misplaced limbs is
/// mostly taken too large.
const STARTS: [(Start, &[f32]); 2] =
    [(Start::AtRest, &[1.0, 1.07, 1.15]), (Start::Bent, &[1.0, 1.1])];
/// In each, the limbs swing on from where the last left them.
const REVISIONS: usize = 3;
/// A piece that was cut off, not hidden, leaves the whole in empty space and so costs more.
const MOST_COST: f32 = 0.45;

/// A rough match, from which the search starts.
pub struct Hint {
    pub on_scan: Point,
    pub on_whole: Surfel,
    /// Takes the scan's surface there to the whole's.
    pub turn: UnitQuaternion<f32>,
}

/// Where a point of the scan lies on the whole.
pub struct Landing {
    pub surfel: Surfel,
    /// From 0 to 1, how closely the posed whole passes by.
    pub likeness: f32,
}

/// A scan's points on the whole.
pub struct Located {
    /// For each vertex, its place, if the posed whole explains it.
    pub landings: Vec<Option<Landing>>,
    /// By how much the scan was too large for the whole.
    pub excess: f32,
}

/// Hints follow large changes of pose, but also carry the faults that are to be mended.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    AtRest,
    Bent,
}

/// The whole at one size, posed in the scan.
struct Trial {
    size: f32,
    model: Model,
    fitted: Fitted,
}

/// None if `view` was not seen from one place, or no pose of the whole fits it.
///
/// `whole` densely covers a surface of unit area, and `view` has about the same units. There must be
/// a hint.
pub fn locate(whole: &[Surfel], view: &Mesh, hints: &[Hint]) -> Option<Located> {
    let spacing = (SAMPLE_AREA * SURFELS).sqrt().recip();
    let scan = &Scan::new(&Points::new(view, SAMPLES).ok()?, spacing).ok()?;
    scan.side()?;
    let spacing = spacing as f32;
    let scaled = |surfel: &Surfel, by: f32| Surfel { point: surfel.point * by, ..*surfel };
    let (at_rest, _) = merge(whole.iter().map(|surfel| scaled(surfel, spacing.recip())), 1.0);
    let trial = |size: f32, kind: Start| {
        let model = Model::new(at_rest.iter().map(|surfel| scaled(surfel, size)).collect());
        let hinted = |hint: &Hint| {
            let surfel = scaled(&hint.on_whole, size / spacing);
            (surfel, taking(&surfel.point, &scan.local(&hint.on_scan), hint.turn.inverse()))
        };
        let (surfels, motions): (Vec<_>, Vec<_>) = hints.iter().map(hinted).unzip();
        let mut start = model.adopt(&surfels, &motions);
        if kind == Start::AtRest {
            let motion = common_motion(&model, &vec![Rigid::identity(); start.len()], &start);
            start.fill(settle(&model.surfels, scan, motion).1);
        }
        Trial { size, fitted: Tracker { model: &model, scan }.bend(&start, &start), model }
    };
    let best_from = |(kind, sizes): (Start, &[f32])| {
        let trials: Vec<_> = sizes.par_iter().map(|&size| trial(size, kind)).collect();
        let Trial { size, model, fitted } = cheapest(trials, |trial| trial.fitted.cost)?;
        let tracker = Tracker { model: &model, scan };
        let improve = |last: Fitted, _| tracker.revise(last.pose.clone(), &last.pose);
        Some(Trial { size, fitted: (0..REVISIONS).fold(fitted, improve), model })
    };
    let finalists: Vec<_> = STARTS.into_par_iter().filter_map(best_from).collect();
    let Trial { size, model, fitted: Fitted { pose, cost, .. } } =
        cheapest(finalists, |trial| trial.fitted.cost)?;
    if cost > MOST_COST {
        return None;
    }

    let posed = model.posed(&pose);
    let partners = scan.partners(&posed);
    let samples = KdTree::new(&scan.samples.iter().map(Surfel::position).collect::<Vec<_>>());
    let land = |point: &Point| {
        let point = scan.local(point);
        let sample = samples.nearest(&point.cast().into())? as usize;
        let (surfel, _) = partners[sample];
        let likeness = posed[surfel].likeness(&scan.samples[sample]);
        let point = carry(&model.motion(&pose, surfel).inverse(), &point) * (spacing / size);
        let surfel = Surfel { point, ..model.surfels[surfel] };
        (likeness > EXPLAINED).then_some(Landing { surfel, likeness })
    };
    Some(Located { landings: view.positions().iter().map(land).collect(), excess: size })
}
