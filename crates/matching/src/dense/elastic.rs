//! The default method: rough maps by voting, then the best elastic fit.

use rayon::prelude::*;

use super::{
    Matchable, Solution,
    assembly::rigid_pairing,
    atlas::SAMPLES,
    fit::{Fit, Fitter},
    hypotheses,
    pairing::Pairing,
    relief,
    voting::{Anchor, Election, Hypothesis, REACH, SHORT_REACH},
    zoom_out::zoom_out,
};
use crate::{Error, Side};

/// The sizes of the functional maps that smooth a rough map.
const FULL_ZOOM: &[usize] = &[18, 23, 28, 34, 39, 44, 50];
const LIGHT_ZOOM: &[usize] = &[35, 40, 45, 50];
/// Under this score of the votes, the shapes differ in build or topology, and get more effort.
const DOUBTFUL: f32 = 0.42;
/// Contacts seek like relief, so it correlates only a few percent better under the right map.
const RELIEF_POWER: i32 = 6;

/// Whether the shapes have been cut open where parts may have grown together.
#[derive(PartialEq)]
enum Seams {
    Closed,
    Opened,
}

/// A quick fit of each shape onto the other, from one rough map.
struct Trial {
    /// The better fit first.
    fits: [(Side, Fit); 2],
    merit: f32,
    /// The correlation of relief across the contacts.
    resemblance: f32,
}

/// `landmarks` are pairs of original vertices. Without a `rough` pairing of the coarse levels,
/// voting finds several.
///
/// Both shapes take a turn at bending, since limbs that have grown together cannot be pulled apart.
pub fn solve(
    shapes: [&Matchable; 2],
    landmarks: &[[u32; 2]],
    rough: Option<Pairing>,
) -> Result<Solution, Error> {
    attempt(shapes, landmarks, rough, Seams::Closed)
}

fn attempt(
    shapes: [&Matchable; 2],
    given: &[[u32; 2]],
    rough: Option<Pairing>,
    seams: Seams,
) -> Result<Solution, Error> {
    let [source, target] = shapes;
    let landmarks = coarse_landmarks(shapes, given);
    let election = Election {
        source: &source.atlas,
        target: &target.atlas,
        likeness: &source.contexts.compare(&target.contexts),
        landmarks: &landmarks.iter().map(|&pair| cells(shapes, pair)).collect::<Vec<_>>(),
        reach: &REACH,
    };
    let found = if rough.is_some() { Vec::new() } else { hypotheses::search(&election) };
    let is_doubtful = found.first().is_some_and(|best| best.score < DOUBTFUL);
    if is_doubtful && seams == Seams::Closed {
        let (ours, theirs) = rayon::join(|| source.opened(), || target.opened());
        let (ours, theirs) = (ours?, theirs?);
        if ours.is_some() || theirs.is_some() {
            let shapes = [ours.as_ref().unwrap_or(source), theirs.as_ref().unwrap_or(target)];
            return attempt(shapes, given, None, Seams::Opened);
        }
    }
    let rigid = if rough.is_some() { None } else { rigid_pairing(shapes)? };
    let (election, found) = if is_doubtful {
        let election = Election { reach: &SHORT_REACH, ..election };
        let found = hypotheses::widen(&election, found);
        (election, found)
    } else {
        (election, found)
    };
    let spread = found.par_iter().map(|hypothesis| spread(shapes, &election, hypothesis));
    // False contacts change the eigenfunctions, so smoothing can spoil a good map.
    let zooms = if is_doubtful { &[FULL_ZOOM, LIGHT_ZOOM][..] } else { &[FULL_ZOOM] };
    let starts = spread.chain(rough).flat_map(|rough| {
        let smooth = move |sizes: &&[usize]| {
            zoom_out([&source.basis, &target.basis], rough.clone(), sizes.iter().copied())
        };
        zooms.par_iter().map(smooth)
    });
    // Eigenfunctions know nothing of how pieces lie to each other, so this one is not smoothed.
    let starts = starts.chain(rigid);
    let reversed = landmarks.iter().map(|&[from, to]| [to, from]).collect();
    let fitters = [Fitter::new(shapes, landmarks)?, Fitter::new([target, source], reversed)?];
    let trials = starts.map(|start| trial(shapes, &election, &fitters, start));
    let trials = trials.collect::<Result<Vec<_>, Error>>()?.into_iter();
    let rank = |trial: &Trial| trial.merit * trial.resemblance.max(0.0).powi(RELIEF_POWER);
    let best = trials.max_by(|a, b| rank(a).total_cmp(&rank(b))).expect("there is always a start");

    let finish = |(moving, fit)| fitters[usize::from(moving == Side::Target)].finish(fit);
    let [better, worse] = best.fits;
    let moving = better.0;
    let (fit, opposite) = rayon::join(|| finish(better), || is_doubtful.then(|| finish(worse)));
    Ok(Solution { fit: fit?, moving, opposite: opposite.transpose()?, merit: best.merit })
}

/// Lets every sample choose, and extends that to a pairing of the coarse levels.
fn spread([source, target]: [&Matchable; 2], election: &Election, map: &Hypothesis) -> Pairing {
    let vertices = |anchor: &Anchor| {
        [source.atlas.samples[anchor.source as usize], target.atlas.samples[anchor.target as usize]]
    };
    let pairs: Vec<_> =
        election.round(&map.anchors, SAMPLES).anchors.iter().map(vertices).collect();
    let (forth, back) = pairs[..2 * SAMPLES].split_at(SAMPLES);
    Pairing::spread([&source.coarse, &target.coarse], forth, back)
}

/// The merit counts gap and strain both ways, and how well the better fit keeps the charts.
fn trial(
    shapes: [&Matchable; 2],
    election: &Election,
    fitters: &[Fitter; 2],
    smooth: Pairing,
) -> Result<Trial, Error> {
    let [source, target] = shapes;
    let reversed = smooth.clone().reversed();
    let (forth, back) = rayon::join(|| fitters[0].trial(smooth), || fitters[1].trial(reversed));
    let mut fits = [(Side::Source, forth?), (Side::Target, back?)];
    let qualities = [0, 1].map(|side| fitters[side].quality(&fits[side].1));
    if qualities[1] > qualities[0] {
        fits.reverse();
    }
    let pairing = fits[0].1.pairing(fits[0].0);
    let forth = source.atlas.samples.iter().map(|&s| [s, pairing.forth[s as usize]]);
    let back = target.atlas.samples.iter().map(|&t| [pairing.back[t as usize], t]);
    let score = election.judge(forth.chain(back).map(|pair| cells(shapes, pair)));
    let pairings = [pairing, fits[1].1.pairing(fits[1].0)];
    let pairs =
        pairings.iter().flat_map(|p| p.weighted([&source.coarse.areas, &target.coarse.areas]));
    let resemblance = relief::correlation([&source.coarse_relief, &target.coarse_relief], pairs);
    Ok(Trial { fits, merit: 0.5 * (qualities[0] + qualities[1]) * score, resemblance })
}

/// The samples nearest to a pair of coarse vertices.
fn cells(shapes: [&Matchable; 2], pair: [u32; 2]) -> [u8; 2] {
    [0, 1].map(|side| shapes[side].atlas.cells[pair[side] as usize])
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
