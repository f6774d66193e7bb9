//! The default method: rough maps by voting, then the best elastic fit.

use rayon::prelude::*;

use super::{
    Matchable, Solution,
    atlas::SAMPLES,
    fit::Fitter,
    hypotheses,
    pairing::Pairing,
    voting::{Anchor, Election},
    zoom_out::zoom_out,
};
use crate::{Error, Side};

/// The rounds of ZoomOut that smooth a rough map, and their first and last sizes.
const ZOOM_ROUNDS: usize = 7;
const ZOOM_FIRST: usize = 18;
const ZOOM_LAST: usize = 50;
/// The power of the votes' score in the merit of a fit.
const SCORE_POWER: f32 = 0.5;

/// `landmarks` are pairs of original vertices.
pub fn solve(shapes: [&Matchable; 2], landmarks: &[[u32; 2]]) -> Result<Solution, Error> {
    let [source, target] = shapes;
    let coarse = coarse_landmarks(shapes, landmarks);
    let cells =
        |&[s, t]: &[u32; 2]| [source.atlas.cells[s as usize], target.atlas.cells[t as usize]];
    let election = Election {
        source: &source.atlas,
        target: &target.atlas,
        likeness: &source.contexts.compare(&target.contexts),
        landmarks: &coarse.iter().map(cells).collect::<Vec<_>>(),
    };
    let vertices = |anchor: &Anchor| {
        [source.atlas.samples[anchor.source as usize], target.atlas.samples[anchor.target as usize]]
    };
    let starts = hypotheses::search(&election).into_par_iter().map(|hypothesis| {
        let pairs: Vec<_> = hypothesis.anchors.iter().map(vertices).collect();
        let (forth, back) = pairs[..2 * SAMPLES].split_at(SAMPLES);
        (Pairing::spread([&source.coarse, &target.coarse], forth, back), hypothesis.score)
    });
    best_fit(shapes, starts.collect(), landmarks)
}

/// Fits each rough pairing of the coarse levels, which comes with its score, and finishes the best.
///
/// Both shapes take a turn at bending, since limbs that have grown together cannot be pulled apart.
pub fn best_fit(
    shapes: [&Matchable; 2],
    starts: Vec<(Pairing, f32)>,
    landmarks: &[[u32; 2]],
) -> Result<Solution, Error> {
    let [source, target] = shapes;
    let landmarks = coarse_landmarks(shapes, landmarks);
    let reversed = landmarks.iter().map(|&[from, to]| [to, from]).collect();
    let (forth, back) = (Fitter::new(shapes, landmarks)?, Fitter::new([target, source], reversed)?);
    let fitter = |moving| if moving == Side::Source { &forth } else { &back };
    let trials = starts.into_par_iter().flat_map(|(rough, score)| {
        let size = |round| ZOOM_FIRST + (ZOOM_LAST - ZOOM_FIRST) * round / (ZOOM_ROUNDS - 1);
        let smooth = zoom_out([&source.basis, &target.basis], rough, (0..ZOOM_ROUNDS).map(size));
        [(Side::Source, smooth.clone(), score), (Side::Target, smooth.reversed(), score)]
    });
    let trials = trials.map(|(moving, pairing, score)| {
        let fit = fitter(moving).trial(pairing)?;
        let merit = fitter(moving).quality(&fit) * score.powf(SCORE_POWER);
        Ok(Solution { fit, moving, merit })
    });
    let trials = trials.collect::<Result<Vec<_>, Error>>()?.into_iter();
    let best = trials.max_by(|a, b| a.merit.total_cmp(&b.merit)).expect("there is always a start");
    Ok(Solution { fit: fitter(best.moving).finish(best.fit)?, ..best })
}

/// Pairs of coarse vertices: at most one for each sample of the source, however many are given.
fn coarse_landmarks([source, target]: [&Matchable; 2], landmarks: &[[u32; 2]]) -> Vec<[u32; 2]> {
    let mut is_marked = [false; SAMPLES];
    let pairs = landmarks.iter().map(|&[s, t]| [source.coarse_vertex(s), target.coarse_vertex(t)]);
    let is_new = |&[from, _]: &[u32; 2]| {
        !std::mem::replace(&mut is_marked[source.atlas.cells[from as usize] as usize], true)
    };
    pairs.filter(is_new).collect()
}
