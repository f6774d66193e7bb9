//! Whether the shapes of a collection bend at joints, which no smooth warp can follow.

use shapeprint_mesh::{Defects, KdTree};

use super::{PairMap, link::Link, match_pair, smooth::Trial};
use crate::{Error, Matchable, PointMap, median::lower_median};

/// The median warp has failed from this cost.
const FAILED: f32 = 0.8;
/// A warp is in doubt from this cost, below this agreement.
const DOUBTFUL: f32 = 0.45;
const SOUND: f32 = 0.98;
/// Frequencies that differ by more than this share are a stranger's, not a pose's.
const MOST_DETUNING: f32 = 0.05;
/// Bending leaves the frequencies alone, so it costs this much, and so many times the detuning.
const LEAST_BENDING: f32 = 0.15;
const BENDING_TIMES: f32 = 45.0;
/// The elastic method gets a try on so many of the worst warps.
const CHALLENGES: usize = 2;
/// It wins from this quality, and from so many times the warp's. It seeks that very quality, so it
/// has a little more even when it is wrong, and needs a lead unless there are signs of bending.
const LEAST_QUALITY: f32 = 0.4;
const LEAD: f32 = 1.1;
const BENDING_LEAD: f32 = 0.9;

/// The first of `trials` is on the reference, and there is at least one more.
pub fn bends(shapes: &[Matchable], trials: &[Trial]) -> Result<bool, Error> {
    let (reference, mut others) = (&trials[0], Vec::from_iter(&trials[1..]));
    // The lower median, so that one stranger of two decides nothing.
    if lower_median(others.iter().map(|trial| trial.cost)) > FAILED {
        return Ok(true);
    }
    others.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let doubted = |trial| Some((trial, lead(shapes, [reference, trial])?));
    for (trial, lead) in others.into_iter().filter_map(doubted).take(CHALLENGES) {
        let [smooth, elastic] = qualities(shapes, [reference, trial])?;
        if elastic >= LEAST_QUALITY.max(lead * smooth) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// If a warp is in doubt, how many times its quality an elastic map must have to win.
fn lead(shapes: &[Matchable], [reference, trial]: [&Trial; 2]) -> Option<f32> {
    let shape = &shapes[trial.shape];
    let (detuning, misses) = (detuning([&shapes[reference.shape], shape]), trial.agreement < SOUND);
    // A noisy scan costs as much as slight bending, and the elastic method often flips open patches.
    let is_closed = || Defects::new(&shape.fine.mesh).boundary_edges == 0;
    if trial.cost > LEAST_BENDING.max(BENDING_TIMES * detuning) && (misses || is_closed()) {
        return Some(BENDING_LEAD);
    }
    (misses && trial.cost > DOUBTFUL && detuning < MOST_DETUNING).then_some(LEAD)
}

/// The mean relative difference of two shapes' frequencies.
fn detuning([first, second]: [&Matchable; 2]) -> f32 {
    let pairs = first.basis.frequencies.iter().zip(&second.basis.frequencies);
    pairs.clone().map(|(a, b)| (a / b).ln().abs()).sum::<f32>() / pairs.len() as f32
}

/// The quality of the map between two shapes that their warps give, and of the elastic one.
fn qualities(shapes: &[Matchable], trials: [&Trial; 2]) -> Result<[f32; 2], Error> {
    let [source, target] = trials.map(|trial| &shapes[trial.shape]);
    let (from, to) = (KdTree::new(&trials[0].points), KdTree::new(target.surface.positions()));
    let partner = |&vertex: &u32| {
        let shared = from.nearest(&source.surface.positions()[vertex as usize])?;
        Some(target.to_original[to.nearest(&trials[1].points[shared as usize])? as usize] as u32)
    };
    let map =
        PointMap::new(source.from_original.iter().map(partner).collect(), target.vertex_count())?;
    let is_same = trials[0].handedness == trials[1].handedness;
    let pair = [source.clone(), if is_same { target.clone() } else { target.mirrored()? }];
    let smooth = Link::new(&pair, &PairMap { shapes: [0, 1], map })?.quality;
    Ok([smooth, Link::new(&pair, &match_pair(&pair, [0, 1])?)?.quality])
}
