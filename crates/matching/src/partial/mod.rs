//! Dense maps from a part of a surface into the whole, at an unknown scale.
//!
//! Lengths are on the whole at unit area, unless they are said to be in the part's units, in which
//! the part has unit area.

mod bridges;
mod charts;
mod field;
mod fit;
mod growth;
mod landmarks;
mod likeness;
mod region;
mod resized;
mod sizes;
mod view;

use charts::PartCharts;
use fit::Fitter;
use growth::Growth;
use landmarks::Landmarks;
use likeness::Likeness;
use rayon::prelude::*;
use resized::Resized;
use shapeprint_mesh::{Handedness, Mesh, repair};
use sizes::Sizes;

use crate::{
    Error, MatchOptions, Matchable, Mirror, PointMap, Side,
    dense::{MIRROR_MARGIN, level::laplacian},
};

/// So many trials go on to the fine level, if they have this share of the best merit.
const FINALISTS: usize = 3;
const RIVAL: f32 = 0.7;
/// The shapes were given the wrong way round if the other way has this much more confidence, with
/// a part that covers no more than this.
const SWAP_MARGIN: f64 = 0.1;
const SWAP_SHARE: f64 = 0.85;

/// Options of [`match_part`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PartOptions {
    /// About how much of the whole's area the part covers, from 0.001 to 1.25. By default it is
    /// found, from 0.08 up. For shapes in the same units, pass their [`area_share`].
    pub share: Option<f64>,
    /// Vertices of the part with their vertices on the whole. They steer the map, and are part of it.
    pub landmarks: Vec<[u32; 2]>,
    /// By default, forbidden.
    pub mirror: Mirror,
}

/// Where a part lies on the whole.
#[derive(Debug, Clone, PartialEq)]
pub struct PartMatch {
    /// From each vertex of the part to the whole, with confidences.
    pub map: PointMap,
    /// For each vertex of the whole, whether the part covers it.
    pub region: Vec<bool>,
    /// The part's area over the whole's, at the scale that was found.
    pub share: f64,
    /// Whether the map takes left to right, which only [`Mirror::Allowed`] permits.
    pub handedness: Handedness,
}

impl PartMatch {
    /// Well placed parts score above this mean confidence, and unrelated shapes below.
    pub const DOUBTFUL: f64 = 0.45;

    fn confidence(&self) -> f64 {
        self.map.mean_confidence().unwrap_or(0.0)
    }
}

/// Maps every vertex of `part` to a vertex of `whole`, and finds the region that it covers.
///
/// The part may be cut off, full of holes, or seen from one side. Either shape may be a mesh or a
/// point cloud, and they need share no pose, position, orientation, scale or meshing. In errors,
/// the part is the source and the whole is the target. If the whole turns out to be a piece of the
/// part, that is [`Error::PartLarger`].
///
/// ```
/// use shapeprint_matching::match_part;
/// use shapeprint_samples::{Creature, Species, Transformation, transform};
///
/// let cat = Creature::new(Species::Cat, &Default::default())?;
/// let half = transform(&cat.pose(1), &[Transformation::Cut { share: 0.5 }], 0)?.mesh;
/// let found = match_part(&half, &cat.pose(2), &Default::default())?;
/// assert!((found.share - 0.5).abs() < 0.1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn match_part(part: &Mesh, whole: &Mesh, options: &PartOptions) -> Result<PartMatch, Error> {
    Sizes::new(options.share)?;
    let [part, whole] = Matchable::pair(part, whole)?;
    part.match_into(&whole, options)
}

/// The area of `part` over that of `whole`, for meshes or point clouds in the same units.
pub fn area_share(part: &Mesh, whole: &Mesh) -> Result<f64, Error> {
    let area = |shape: &Mesh, side: Side| {
        let laplacian = laplacian(&repair(shape).mesh).map_err(|error| error.on(side))?;
        Ok::<f64, Error>(laplacian.mass().iter().sum())
    };
    Ok(area(part, Side::Source)? / area(whole, Side::Target)?)
}

impl Matchable {
    /// [`match_part`] for prepared shapes, of which this is the part.
    pub fn match_into(&self, whole: &Self, options: &PartOptions) -> Result<PartMatch, Error> {
        let (sizes, landmarks) = (Sizes::new(options.share)?, &options.landmarks);
        MatchOptions { landmarks: landmarks.clone(), ..Default::default() }
            .check([self.vertex_count(), whole.vertex_count()])?;
        let (mut found, merit) = solve(self, whole, &sizes, landmarks)?;
        if options.mirror == Mirror::Allowed {
            let (mirrored, its_merit) = solve(&self.mirrored()?, whole, &sizes, landmarks)?;
            if its_merit > MIRROR_MARGIN * merit {
                found = PartMatch { handedness: Handedness::Mirrored, ..mirrored };
            }
        }
        if options.share.is_none() && found.confidence() < PartMatch::DOUBTFUL {
            let (swapped, _) = solve(whole, self, &sizes, &[])?;
            let enough = PartMatch::DOUBTFUL.max(found.confidence() + SWAP_MARGIN);
            if swapped.share < SWAP_SHARE && swapped.confidence() > enough {
                return Err(Error::PartLarger);
            }
        }
        Ok(found)
    }
}

/// The best match that keeps left on the left, and its merit. `pairs` are the landmarks.
fn solve(
    part: &Matchable,
    whole: &Matchable,
    sizes: &Sizes,
    pairs: &[[u32; 2]],
) -> Result<(PartMatch, f32), Error> {
    let (charts, mut likeness) =
        rayon::join(|| PartCharts::new(part), || Likeness::new(part, whole, sizes));
    let landmarks = &Landmarks::new(part, whole, pairs);
    landmarks.steer(&mut likeness, &charts, whole, sizes);
    let guesses = Growth::new(&charts, whole, &likeness, sizes).search(landmarks);

    let fitter = |rung: usize| {
        let is_needed = guesses.iter().any(|guess| sizes.nearest(guess.scale) == rung);
        let build = || Fitter::new(Resized::new(part, whole, sizes.scale(rung))?, whole, landmarks);
        is_needed.then(build).transpose()
    };
    let fitters = (0..sizes.count()).into_par_iter().map(fitter).collect::<Result<Vec<_>, _>>()?;
    let trials = guesses.par_iter().map(|guess| {
        let fitter = fitters[sizes.nearest(guess.scale)].as_ref().expect("built for each guess");
        Ok((fitter, fitter.trial(guess)?))
    });
    let mut trials = trials.collect::<Result<Vec<_>, Error>>()?;
    trials.sort_by(|a, b| b.1.merit.total_cmp(&a.1.merit));
    let least = RIVAL * trials[0].1.merit;
    trials
        .truncate(1 + trials[1..].iter().take(FINALISTS - 1).filter(|t| t.1.merit > least).count());

    let finished = trials.par_iter().map(|(fitter, trial)| Ok((fitter, fitter.finish(trial)?)));
    let finished = finished.collect::<Result<Vec<_>, Error>>()?.into_iter();
    let (fitter, best) =
        finished.max_by(|a, b| a.1.merit.total_cmp(&b.1.merit)).expect("there is always a guess");
    Ok((region::conclude(&fitter.part, whole, &best, pairs)?, best.merit))
}
