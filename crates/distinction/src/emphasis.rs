//! Simplification that spends its triangles where a shape is most important.

use rayon::prelude::*;
use shapeprint_mesh::{
    KdTree, Mesh, Point, Proximity, Simplified, SimplifyOptions, SurfacePoint, sample_surface,
    simplify,
};

use crate::{
    Error,
    error::{check_count, require},
};

const SAMPLES: usize = 8192;
/// The error counts this many times more above the share `TOP` of the ranking than at its bottom.
const MOST_EXTRA: f64 = 80.0;
const TOP: f64 = 0.92;
/// Below that share, the extra falls with this power of the rank.
const STEEPNESS: i32 = 40;
/// Below this share of the ranking, one sample in `THINNING` is enough to measure the error.
const THINNED: f64 = 0.8;
const THINNING: usize = 4;
/// How often the weights are corrected, and by at most what factor each time.
const CORRECTIONS: usize = 4;
const MOST_CORRECTION: f64 = 8.0;
/// With more triangles left, too few samples fall around each vertex to correct its weight by.
const MOST_CORRECTED: usize = SAMPLES / 4;

/// A point of the surface, and how much the error there counts.
struct Sample {
    point: SurfacePoint,
    care: f64,
}

/// Like [`simplify`], but keeps the most detail where the shape is most important. It sets the
/// options' vertex weights itself.
///
/// `importance`, such as distinction or saliency, gives a value for each of 8,192 points of the
/// surface. Only their order counts: the top tenth of the area gains, and the rest pays evenly.
///
/// Quadrics foretell the error poorly on a coarse result. So for a target of up to 2,048 triangles
/// the error is measured, the weights follow it, and the best of five attempts is returned.
pub fn simplify_with_emphasis<E: From<Error>>(
    shape: &Mesh,
    options: &SimplifyOptions,
    importance: impl FnOnce(&[Point]) -> Result<Vec<f64>, E>,
) -> Result<Simplified, E> {
    let points = sample_surface(shape, SAMPLES, 0).map_err(Error::from)?;
    let values = importance(&Vec::from_iter(points.iter().map(|point| point.position)))?;
    check_count("values, one for each point", points.len(), values.len())?;
    values.iter().try_for_each(|&x| require(x.is_finite(), "importance", x, "finite"))?;
    Ok(best_attempt(shape, options, ranked(&points, &values))?)
}

/// The least important first. Equal values share their mean rank.
fn ranked(points: &[SurfacePoint], values: &[f64]) -> Vec<Sample> {
    let mut order: Vec<_> = values.iter().zip(points).collect();
    order.sort_by(|a, b| a.0.total_cmp(b.0));
    let mut samples = Vec::new();
    for equals in order.chunk_by(|a, b| a.0 == b.0) {
        let rank = (samples.len() as f64 + equals.len() as f64 / 2.0) / order.len() as f64;
        let care = 1.0 + MOST_EXTRA * (rank / TOP).min(1.0).powi(STEEPNESS);
        samples.extend(equals.iter().map(|&(_, &point)| Sample { point, care }));
    }
    samples
}

fn best_attempt(
    shape: &Mesh,
    options: &SimplifyOptions,
    samples: Vec<Sample>,
) -> Result<Simplified, Error> {
    let attempt = |weights: &[f64]| {
        simplify(shape, &SimplifyOptions { vertex_weights: Some(weights), ..*options })
    };
    let mut weights = first_weights(shape, &samples);
    if options.target_triangles > MOST_CORRECTED {
        return Ok(attempt(&weights)?);
    }
    let (samples, mut attempts) = (thinned(samples), Vec::new());
    for _ in 0..=CORRECTIONS {
        let result = attempt(&weights)?;
        let errors = errors_by_vertex(shape, &result, &samples);
        let total: f64 = errors.iter().sum();
        if !total.is_normal() {
            return Ok(result);
        }
        for (weight, &merged) in weights.iter_mut().zip(&result.vertex_map) {
            let excess = errors[merged as usize] / total * errors.len() as f64;
            *weight *= excess.clamp(MOST_CORRECTION.recip(), MOST_CORRECTION);
        }
        // One that missed the target must not win by its further triangles.
        let size = result.mesh.triangles().len().max(options.target_triangles);
        attempts.push(((size, total.to_bits()), result));
    }
    Ok(attempts.into_iter().min_by_key(|attempt| attempt.0).expect("there was an attempt").1)
}

/// A vertex counts as the nearest sample does, or as any on its triangles, which may be long.
fn first_weights(shape: &Mesh, samples: &[Sample]) -> Vec<f64> {
    let tree = KdTree::new(&Vec::from_iter(samples.iter().map(|sample| sample.point.position)));
    let nearest = |vertex| tree.nearest(vertex).map_or(1.0, |sample| samples[sample as usize].care);
    let mut cares: Vec<_> = shape.positions().par_iter().with_min_len(1024).map(nearest).collect();
    for Sample { point, care } in samples {
        for corner in shape.triangles()[point.triangle as usize] {
            cares[corner as usize] = care.max(cares[corner as usize]);
        }
    }
    // The simplifier weighs squared distances.
    cares.into_iter().map(|care| care * care).collect()
}

fn thinned(mut samples: Vec<Sample>) -> Vec<Sample> {
    let top = samples.split_off((THINNED * samples.len() as f64) as usize);
    let heavier = |sample: Sample| Sample { care: sample.care * THINNING as f64, ..sample };
    samples.into_iter().step_by(THINNING).map(heavier).chain(top).collect()
}

/// For each vertex of the result, the weighted distances from the samples that it stands for.
fn errors_by_vertex(shape: &Mesh, result: &Simplified, samples: &[Sample]) -> Vec<f64> {
    let surface = Proximity::new(result.mesh.clone());
    let mut errors = vec![0.0; result.mesh.positions().len()];
    for Sample { point, care } in samples {
        let Some(closest) = surface.closest(&point.position) else { break };
        let corners = shape.triangles()[point.triangle as usize];
        for (corner, share) in corners.into_iter().zip(point.weights) {
            let merged = result.vertex_map[corner as usize] as usize;
            errors[merged] += care * closest.distance * f64::from(share);
        }
    }
    errors
}
