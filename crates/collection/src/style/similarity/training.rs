//! Matching and learning, in turn.

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{
    Description, Similarity, SimilarityOptions,
    alignment::align,
    distances::{TERMS, Terms, UNMATCHED, percentile},
    embedding::{Embedding, separation},
    likelihood::{Comparison, EMBEDDING, Likelihood, VARIABLES},
    matching::Matcher,
    saliency::{self, CUES},
};
use crate::{Triplet, minimise::minimise};

const ROUNDS: usize = 2;
const STEPS: usize = 60;
/// The few weights need no more triplets than this, and each costs two pairs of shapes to match.
const MAX_TRIALS: usize = 2000;
/// Pairs of shapes from which percentiles are taken.
const PROBES: usize = 200;
/// This share of all patches is near enough to its partner in a random shape to match.
const MATCHING_SHARE: f64 = 0.75;
/// The weight that an unmatched share starts with, where that of all other terms together is 1.
const PREVALENCE: f64 = 0.5;
/// Every fit keeps this much of that and of the shape distribution, so that shapes still differ
/// after triplets that cancel out.
const LEAST_WEIGHT: f64 = 1e-3;

pub(super) fn train(
    shapes: &[Description],
    triplets: &[Triplet],
    options: &SimilarityOptions,
) -> Similarity {
    let mut random = Pcg64::seed_from_u64(0);
    let probes: Vec<[&Description; 2]> = (0..PROBES)
        .map(|_| {
            let first = random.random_range(0..shapes.len());
            let step = random.random_range(1..shapes.len().max(2));
            [&shapes[first], &shapes[(first + step) % shapes.len()]]
        })
        .collect();
    let scales = term_scales(&probes);
    let scaled = |weights: &[f64]| Terms(std::array::from_fn(|t| weights[t] as f32 * scales.0[t]));
    let mut variables = vec![0.0; VARIABLES];
    variables[..UNMATCHED].fill(1.0 / UNMATCHED as f64);
    variables[UNMATCHED] = PREVALENCE;
    let mut measure = Similarity {
        matcher: matcher(scaled(&variables), &probes),
        weights: scaled(&variables),
        term_scales: scales,
        cue_weights: [0.0; CUES],
        cue_scales: saliency::scales(shapes.iter().flat_map(|shape| &shape.cells)),
        embedding: Embedding::default(),
        embedding_weight: 0.0,
    };
    if triplets.is_empty() {
        return measure;
    }

    let profiles: Vec<_> = shapes.iter().map(|shape| &shape.profile).collect();
    let (embedding, left_out) =
        Embedding::learn(&profiles, if options.embedding { triplets } else { &[] });
    measure.embedding = embedding;
    let chosen: Vec<Triplet> = triplets.choose_multiple(&mut random, MAX_TRIALS).copied().collect();
    for round in 0..ROUNDS {
        if round > 0 {
            // Half stays uniform, or terms that were dropped could not tell a leg from a seat.
            let total: f64 = variables[..UNMATCHED].iter().sum();
            let blend = variables.iter().map(|w| (w / total + 1.0 / UNMATCHED as f64) / 2.0);
            measure.matcher = matcher(scaled(&blend.collect::<Vec<_>>()), &probes);
        }
        let comparison = |a: usize, b: usize| {
            let mut costs = measure.costs(&shapes[a].patches, &shapes[b].patches);
            for terms in costs.as_flattened_mut() {
                terms.0.iter_mut().zip(scales.0).for_each(|(term, scale)| *term *= scale);
            }
            let separation = separation(&left_out[a], &left_out[b]).into();
            Comparison { shapes: [a, b], costs, separation }
        };
        let trial = |t: &Triplet| (*t, [t.closer, t.farther].map(|s| comparison(t.anchor, s)));
        let likelihood = Likelihood {
            cells: shapes.iter().map(|shape| &shape.cells[..]).collect(),
            cue_scales: measure.cue_scales,
            trials: chosen.par_iter().map(trial).collect(),
            sparsity: options.sparsity,
        };
        let lower = |variable| if [0, UNMATCHED].contains(&variable) { LEAST_WEIGHT } else { 0.0 };
        variables = minimise(variables, lower, STEPS, |x, slope| likelihood.objective(x, slope));
        measure.cue_weights = likelihood.cue_weights(&variables);
    }
    measure.weights = scaled(&variables);
    measure.embedding_weight = variables[EMBEDDING] as f32;
    measure
}

/// One over the 90th percentile of each term, among patches taken blindly.
fn term_scales(probes: &[[&Description; 2]]) -> Terms {
    let pairs = probes.iter().flat_map(|[a, b]| a.patches.iter().zip(&b.patches));
    let terms: Vec<Terms> =
        pairs.filter_map(|(a, b)| Some(Terms::unaligned(a, b)?.with(&align(a, b)))).collect();
    Terms(std::array::from_fn::<_, TERMS, _>(|term| {
        let high = percentile(terms.iter().map(|terms| terms.0[term]), 0.9);
        high.filter(|&high| high > 1e-2).map_or(1.0, f32::recip)
    }))
}

fn matcher(weights: Terms, probes: &[[&Description; 2]]) -> Matcher {
    let blind = Matcher { weights, threshold: 0.0 };
    let seeds = probes.iter().flat_map(|[a, b]| blind.seeds(&a.patches, &b.patches));
    let usual = percentile(seeds.map(|(pair, _)| pair.terms.dot(&weights)), MATCHING_SHARE);
    // Among copies of one shape, every distance is 0.
    Matcher { weights, threshold: usual.unwrap_or(0.0).max(0.1) }
}
