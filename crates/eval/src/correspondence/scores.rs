//! Geodesic error, coverage and distortion.

use crate::Error;

/// [`distortion`] compares the distances among this many matched vertices.
const DISTORTION_SAMPLES: usize = 100;

/// How far a map sends each point from its true match, over the square root of the target's area.
///
/// Kim, Lipman and Funkhouser, *Blended Intrinsic Maps* (2011). Papers print 100 times these
/// numbers. A mirrored map is wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct GeodesicErrors {
    /// One for each true pair, in order: `None` where the map has no match, and infinite where no
    /// path joins its answer to the true one.
    pub errors: Vec<Option<f64>>,
}

impl GeodesicErrors {
    /// The mean over the matched points, if there are any. Read it beside [`Self::matched`].
    pub fn mean(&self) -> Option<f64> {
        let count = self.errors.iter().flatten().count();
        (count > 0).then(|| self.errors.iter().flatten().sum::<f64>() / count as f64)
    }

    /// The share of the points that have a match.
    pub fn matched(&self) -> f64 {
        self.share_within(f64::INFINITY)
    }

    /// The share of all the points that are matched with an error of at most `limit`.
    pub fn share_within(&self, limit: f64) -> f64 {
        let within = self.errors.iter().flatten().filter(|&&error| error <= limit);
        within.count() as f64 / self.errors.len() as f64
    }

    /// The cumulative curve: errors of 0, 0.01, … 0.25, each with its [`Self::share_within`].
    pub fn curve(&self) -> Vec<(f64, f64)> {
        let limits = (0..=25).map(|step| f64::from(step) / 100.0);
        limits.map(|limit| (limit, self.share_within(limit))).collect()
    }
}

/// Scores `map` at the `truth`, whose pairs are a source vertex and its target vertex.
///
/// `distances` measures pairs of target vertices, in the units of `target_area`.
pub fn geodesic_errors(
    map: &[Option<u32>],
    truth: &[[u32; 2]],
    target_area: f64,
    distances: impl FnOnce(&[[u32; 2]]) -> Vec<f64>,
) -> Result<GeodesicErrors, Error> {
    if truth.is_empty() {
        return Err(Error::Map { cause: "there are no true pairs".into() });
    }
    let answer = |&[source, target]: &[u32; 2]| match map.get(source as usize) {
        Some(answer) => Ok(answer.map(|answer| [target, answer])),
        None => Err(Error::Map {
            cause: format!("it has {} entries, and the truth names vertex {source}", map.len()),
        }),
    };
    let answers = truth.iter().map(answer).collect::<Result<Vec<_>, _>>()?;
    let pairs: Vec<_> = answers.iter().flatten().copied().collect();
    let mut measured = relative(&pairs, target_area, distances)?.into_iter();
    let errors = answers.iter().map(|answer| answer.and_then(|_| measured.next())).collect();
    Ok(GeodesicErrors { errors })
}

/// The share of the target's area that belongs to vertices that `map` reaches.
pub fn coverage(map: &[Option<u32>], target_vertex_areas: &[f64]) -> Result<f64, Error> {
    let mut unreached = target_vertex_areas.to_vec();
    for &vertex in map.iter().flatten() {
        *unreached.get_mut(vertex as usize).ok_or_else(|| Error::Map {
            cause: format!("it names vertex {vertex} of {}", target_vertex_areas.len()),
        })? = 0.0;
    }
    Ok(1.0 - unreached.iter().sum::<f64>() / positive(target_vertex_areas.iter().sum())?)
}

/// The mean change of distance between two points under `map`, with both surfaces at unit area.
///
/// It needs no ground truth, and is 0 for an isometry. All pairs among up to 100 matched vertices
/// are measured, taken at equal steps through the map. Pairs that no path joins on one of the
/// surfaces are left out, and `None` means that no pair remains.
pub fn distortion(
    map: &[Option<u32>],
    [source_area, target_area]: [f64; 2],
    source_distances: impl FnOnce(&[[u32; 2]]) -> Vec<f64>,
    target_distances: impl FnOnce(&[[u32; 2]]) -> Vec<f64>,
) -> Result<Option<f64>, Error> {
    let matches: Vec<_> = (0..).zip(map).filter_map(|(from, to)| Some([from, (*to)?])).collect();
    let step = matches.len().div_ceil(DISTORTION_SAMPLES).max(1);
    let samples: Vec<_> = matches.into_iter().step_by(step).collect();
    let pairs_on = |side: usize| -> Vec<_> {
        let with_earlier = |(number, first): (usize, &[u32; 2])| {
            let first = first[side];
            samples[..number].iter().map(move |second| [first, second[side]])
        };
        samples.iter().enumerate().flat_map(with_earlier).collect()
    };
    let before = relative(&pairs_on(0), source_area, source_distances)?;
    let after = relative(&pairs_on(1), target_area, target_distances)?;
    let changes = before.iter().zip(after).map(|(before, after)| (before - after).abs());
    let changes: Vec<_> = changes.filter(|change| change.is_finite()).collect();
    Ok((!changes.is_empty()).then(|| changes.iter().sum::<f64>() / changes.len() as f64))
}

/// Distances over the square root of the area.
fn relative(
    pairs: &[[u32; 2]],
    area: f64,
    distances: impl FnOnce(&[[u32; 2]]) -> Vec<f64>,
) -> Result<Vec<f64>, Error> {
    let unit = positive(area)?.sqrt();
    let measured = distances(pairs);
    if measured.len() != pairs.len() || !measured.iter().all(|&distance| distance >= 0.0) {
        let cause = format!("{} pairs need as many distances, none negative or NaN", pairs.len());
        return Err(Error::Map { cause });
    }
    Ok(measured.into_iter().map(|distance| distance / unit).collect())
}

fn positive(area: f64) -> Result<f64, Error> {
    if area > 0.0 && area.is_finite() {
        return Ok(area);
    }
    Err(Error::Map { cause: format!("a surface has an area of {area}") })
}
