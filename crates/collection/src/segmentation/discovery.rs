//! Parts without examples: clusters of like points over the most typical shapes.

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;
use shapeprint_bof::{KMeansOptions, kmeans};
use shapeprint_vectors::{Metric, nearest_of};

use super::{
    lesson::Lesson,
    mixture::Mixture,
    survey::{Survey, folded, places},
};
use crate::{Error, choice::highest};

/// The numbers of parts that are tried when none is given.
const COUNTS: std::ops::RangeInclusive<usize> = 2..=6;
/// One point in this many is clustered.
const STRIDE: usize = 12;
const STARTS: u64 = 12;
/// Added to a cluster's variances, where the features' own is 1.
const LEAST_VARIANCE: f32 = 0.05;
/// Sampling alone sets an outline about half this far from its mirror image.
const ASYMMETRY: f32 = 0.3;
/// How far features are smoothed along the surface.
const REACH: f32 = 5.0;
/// A part that leaks more than this was cut out of a smooth surface.
const MOST_LEAK: f32 = 0.125;

/// Keeps the five sixths of the shapes that lie closest to a third of the others. Odd shapes and
/// misplaced ones would otherwise get parts of their own.
pub(super) fn typical(surveys: Vec<Survey>) -> Vec<Survey> {
    let outlines: Vec<_> = surveys.iter().map(|survey| survey.outline(None)).collect();
    let remoteness = |outline: &Vec<f32>| {
        let distances = outlines.iter().map(|other| Metric::Euclidean.distance(outline, other));
        nearest_of(distances, 1 + outlines.len() / 3).last().map_or(0.0, |other| other.distance)
    };
    let mut ranked: Vec<_> = outlines.iter().map(remoteness).zip(surveys).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().take((5 * outlines.len()).div_ceil(6)).map(|(_, survey)| survey).collect()
}

/// A first division of most shapes, and its number of parts. The largest part is 0.
///
/// Without a number of `parts`, it is the most that still end at creases.
pub(super) fn divide(
    surveys: Vec<Survey>,
    parts: Option<usize>,
) -> Result<(Vec<Lesson>, usize), Error> {
    let smooth = comparable_features(&surveys);
    let mut count = parts.unwrap_or(1);
    let mut scores = cluster(&surveys, &smooth, count)?;
    for more in COUNTS.take_while(|_| parts.is_none()) {
        // It fails only if the shapes have fewer distinct points than that.
        let Ok(finer) = cluster(&surveys, &smooth, more) else { break };
        let mut leaks = leaks(&surveys, &finer);
        leaks.sort_by(f32::total_cmp);
        if count > 1 && leaks[leaks.len() / 2] > MOST_LEAK {
            break;
        }
        (count, scores) = (more, finer);
    }
    let lesson = |(survey, scores): (Survey, &Array2<f32>)| Lesson {
        survey,
        parts: scores.outer_iter().map(|scores| highest(scores) as u8).collect(),
    };
    // A misplaced shape gets borders far from any crease, and would teach its pose.
    let leaks = leaks(&surveys, &scores);
    let mut ranked: Vec<_> = leaks.into_iter().zip(surveys.into_iter().zip(&scores)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.truncate((3 * ranked.len()).div_ceil(4));
    Ok((ranked.into_iter().map(|(_, pair)| lesson(pair)).collect(), count))
}

/// For each shape, the largest share of itself that a part loses to the others when it is smoothed.
/// A missing part loses all.
fn leaks(surveys: &[Survey], scores: &[Array2<f32>]) -> Vec<f32> {
    let leak = |(survey, scores): (&Survey, &Array2<f32>)| {
        let mut members = Array2::zeros(scores.dim());
        for (mut member, scores) in members.outer_iter_mut().zip(scores.outer_iter()) {
            member[highest(scores)] = 1.0;
        }
        let kept = (survey.links.spread(&members, REACH, 12) * &members).sum_axis(Axis(0));
        let sizes = members.sum_axis(Axis(0));
        kept.iter().zip(&sizes).map(|(kept, size)| 1.0 - kept / size.max(1.0)).fold(0.0, f32::max)
    };
    surveys.par_iter().zip(scores).map(leak).collect()
}

/// Whether most shapes are their own mirror images along an axis, as tables are along two.
fn is_symmetric(surveys: &[Survey], axis: usize) -> bool {
    let is_even = |survey: &&Survey| {
        Metric::Euclidean.distance(&survey.outline(None), &survey.outline(Some(axis))) < ASYMMETRY
    };
    2 * surveys.iter().filter(is_even).count() > surveys.len()
}

/// Features less their mean over the shape, so that clusters divide shapes and not the collection,
/// then scaled to equal spread and smoothed up to the creases.
fn comparable_features(surveys: &[Survey]) -> Vec<Array2<f32>> {
    let mirrors: Vec<_> = (0..3).filter(|&axis| axis == 0 || is_symmetric(surveys, axis)).collect();
    let centred = |survey: &Survey| {
        let features = mirrors.iter().copied().fold(survey.features.clone(), folded);
        let mean = features.sum_axis(Axis(0)) / features.nrows() as f32;
        features - mean
    };
    let centred: Vec<_> = surveys.par_iter().map(centred).collect();
    let variances = centred.iter().map(|features| features.var_axis(Axis(0), 0.0));
    let sum = variances.reduce(|sum, variance| sum + variance).unwrap_or_default();
    let mut spreads = sum.mapv(|sum| (sum / surveys.len() as f32 + 1e-6).sqrt());
    // Legs and a pedestal have little in common but their place, so that counts double.
    let axes = (0..3).filter(|axis| !mirrors.contains(axis));
    axes.flat_map(places).for_each(|feature| spreads[feature] /= 2.0);
    let smooth = |(survey, features): (&Survey, Array2<f32>)| {
        survey.links.spread(&(features / &spreads), REACH, 12)
    };
    surveys.par_iter().zip(centred).map(smooth).collect()
}

/// For each point of each shape, how likely it is in each of `count` clusters.
///
/// Of several fits it takes the one that leaks least, which is often not the likeliest.
fn cluster(
    surveys: &[Survey],
    shapes: &[Array2<f32>],
    count: usize,
) -> Result<Vec<Array2<f32>>, Error> {
    let mut best = (f32::INFINITY, Vec::new());
    for seed in 0..STARTS {
        // The shapes run from the most typical. Too few miss a common build, and too many take in
        // misplaced shapes, so the starts use from two to five fifths of them.
        let fitted = &shapes[..(shapes.len() * (2 + seed as usize % 4)).div_ceil(5)];
        let stride = STRIDE.min(fitted.len());
        let rows: Vec<_> = fitted.iter().map(|rows| rows.slice(s![..;stride, ..])).collect();
        let rows = ndarray::concatenate(Axis(0), &rows).expect("all have the same features");
        let start = kmeans(rows.view(), &KMeansOptions { seed, ..KMeansOptions::new(count) })?;
        let mixture = Mixture::fit(rows.view(), &start.labels, count, LEAST_VARIANCE);
        let scores: Vec<_> = shapes.par_iter().map(|rows| mixture.scores(rows.view())).collect();
        let leak = leaks(surveys, &scores).iter().sum();
        if leak < best.0 {
            best = (leak, scores);
        }
    }
    Ok(best.1)
}
