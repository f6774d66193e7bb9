//! From a facet's labels to a probability of each answer for each shape.

use std::array::from_fn;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::{
    diffusion::{Graph, LANES},
    facets::Facet,
    features::{Features, Weights},
    metric::{Example, Lessons},
    noise,
};
use crate::choice::highest;

/// How firmly metrics are held to equal weights, before the labels have been judged and after.
const RESTRAINTS: [f64; 2] = [10.0, 3.0];
/// The share of a class's mass that is spread evenly, since its walks may never reach a shape.
const FLOOR: f32 = 0.02;
/// What resembling a class as a whole counts for, beside diffusion.
const LIKENESS: f32 = 2.5;
const ROUNDS: usize = 4;
/// The share of labels that are taken to be arbitrary while the two graphs are weighed.
const WRONG: f32 = 0.2;

pub(super) struct Beliefs {
    /// By shape and answer.
    pub probabilities: Array2<f32>,
    /// By answer and voxel.
    pub metrics: Vec<Vec<f32>>,
}

/// Learns and diffuses twice. In between, each label is judged by what the others say of its shape.
/// The second time it counts only as far as it is believed, and the metrics learn from the first
/// answers too.
pub(super) fn infer(features: &Features, looks: &Graph, facet: &Facet) -> Beliefs {
    let pass = |given: &[Example], guessed: &[Example], restraint| {
        let metrics =
            Lessons::new(features, facet.answers.len(), &[given, guessed]).learn(restraint);
        let weights: Vec<_> = metrics.iter().map(|metric| Weights::of_voxels(metric)).collect();
        Beliefs {
            probabilities: Evidence::new(features, looks, given, &weights).partition(),
            metrics,
        }
    };
    let trusted = |&(shape, class): &(usize, usize)| Example { shape, class, trust: 1.0 };
    let first = pass(&facet.given.iter().map(trusted).collect::<Vec<_>>(), &[], RESTRAINTS[0])
        .probabilities;
    let judged = |(shape, class)| Example { shape, class, trust: first[[shape, class]] };
    let given: Vec<_> = facet.given.iter().copied().map(judged).collect();
    let guessed: Vec<_> = first.outer_iter().map(highest).enumerate().map(judged).collect();
    pass(&given, &guessed, RESTRAINTS[1])
}

struct Evidence<'a> {
    features: &'a Features,
    given: &'a [Example],
    weights: &'a [Weights],
    /// How many shapes each answer was given to.
    examples: Array1<f32>,
    /// What reaches each shape from the labels of others.
    diffused: Array2<f32>,
}

impl<'a> Evidence<'a> {
    fn new(
        features: &'a Features,
        looks: &Graph,
        given: &'a [Example],
        weights: &'a [Weights],
    ) -> Self {
        let count = features.count();
        // A labelled shape is read in a lane that leaves its label out.
        let (mut lanes, mut holds) = (vec![0; count], vec![[0.0; LANES]; count]);
        let mut examples = Array1::zeros(weights.len());
        for (example, &Example { shape, class, trust }) in given.iter().enumerate() {
            lanes[shape] = 1 + example % (LANES - 1);
            holds[shape] = from_fn(|lane| if lane == lanes[shape] { 0.0 } else { trust });
            examples[class] += 1.0;
        }
        let diffuse = |class: usize, graph: &Graph| {
            let mut sources = vec![[0.0; LANES]; count];
            for &Example { shape, .. } in given.iter().filter(|example| example.class == class) {
                sources[shape] = holds[shape];
            }
            let values = graph.solve(&holds, sources);
            // Each class gets mass in proportion to its examples, however tight its cluster is.
            let mass: [f32; LANES] = from_fn(|n| values.iter().map(|row| row[n].max(0.0)).sum());
            let share = |(row, &lane): (&[f32; LANES], &usize)| {
                row[lane].max(0.0) / mass[lane].max(1e-12) + FLOOR / count as f32
            };
            values.iter().zip(&lanes).map(share).collect::<Vec<_>>()
        };
        let on_both = |(class, weights)| {
            (diffuse(class, &Graph::new(features, weights)), diffuse(class, looks))
        };
        let columns: (Vec<_>, Vec<_>) = weights.par_iter().enumerate().map(on_both).unzip();
        let opinions = [columns.0, columns.1].map(|columns| table(&columns) * (&examples + 0.5));
        Self { features, given, weights, examples, diffused: pooled(&opinions, given) }
    }

    /// Mean-field rounds. A class also draws the shapes that resemble its members as a whole, which
    /// outvotes a stray label, and classes keep about the proportions of their examples.
    fn partition(&self) -> Array2<f32> {
        let (features, count) = (self.features, self.features.count());
        let mean = features.blend(&vec![1.0 / count as f32; count]);
        let length = |weights| {
            let squares = features.squares(&mean, weights);
            squares.into_iter().map(|square| (square + 1e-6).sqrt()).collect::<Vec<_>>()
        };
        let lengths: Vec<_> = self.weights.par_iter().map(length).collect();
        let mut beliefs = self.diffused.clone();
        for _ in 0..ROUNDS {
            let members = self.judged(&beliefs);
            let likeness = |class: usize| {
                let (members, lengths) = (members.column(class), &lengths[class]);
                self.mean_cosines(members, &mean, lengths, &self.weights[class])
            };
            let columns: Vec<_> = (0..lengths.len()).into_par_iter().map(likeness).collect();
            beliefs = table(&columns).mapv(|cosine| (LIKENESS * cosine).exp()) * &self.diffused;
            for _ in 0..3 {
                beliefs = normalised(beliefs);
                let shortfall = (&self.examples + 0.5) / beliefs.sum_axis(Axis(0));
                beliefs *= &shortfall.mapv(f32::sqrt);
            }
            beliefs = normalised(beliefs);
        }
        let judged = self.judged(&beliefs);
        for &Example { shape, .. } in self.given {
            beliefs.row_mut(shape).assign(&judged.row(shape));
        }
        beliefs
    }

    /// Sharper beliefs, in which each labelled shape's own label has its say.
    fn judged(&self, beliefs: &Array2<f32>) -> Array2<f32> {
        noise::weigh_labels(normalised(beliefs * beliefs), self.given, &self.examples)
    }

    /// For each shape, its mean cosine about the collection's `mean` with a class's other members.
    fn mean_cosines(
        &self,
        members: ArrayView1<f32>,
        mean: &[f32],
        lengths: &[f32],
        weights: &Weights,
    ) -> Vec<f32> {
        let members = members.mapv(|share| if share < 1e-2 { 0.0 } else { share });
        let factors: Vec<f32> = members.iter().zip(lengths).map(|(m, length)| m / length).collect();
        let (total, size): (f32, _) = (factors.iter().sum(), members.sum() + 0.5);
        let mut centre = self.features.blend(&factors);
        centre.iter_mut().zip(mean).for_each(|(entry, mean)| *entry -= total * mean);
        let products = self.features.products(mean, &centre, weights);
        (0..lengths.len()).map(|n| (products[n] / lengths[n] - members[n]) / size).collect()
    }
}

/// The weighted geometric mean of two tables of beliefs, in which no shape's own label has a say.
/// The weight is the mean of several, each counting as far as it foretells the labels.
fn pooled([first, second]: &[Array2<f32>; 2], given: &[Example]) -> Array2<f32> {
    let mean = |first: &Array2<f32>, second: &Array2<f32>, share: f32| {
        normalised(first.powf(1.0 - share) * second.powf(share))
    };
    let shapes: Vec<_> = given.iter().map(|example| example.shape).collect();
    let labelled = [first, second].map(|beliefs| beliefs.select(Axis(0), &shapes));
    let log_likelihood = |share: f32| {
        let (beliefs, by_chance) =
            (mean(&labelled[0], &labelled[1], share), WRONG / first.ncols() as f32);
        let chances = given.iter().enumerate().map(|(row, example)| beliefs[[row, example.class]]);
        chances.map(|chance| ((1.0 - WRONG) * chance + by_chance).ln()).sum::<f32>()
    };
    let shares = Array1::linspace(0.0, 1.0, 5);
    let scores = shares.mapv(log_likelihood);
    let odds = (&scores - scores[highest(scores.view())]).exp();
    mean(first, second, shares.dot(&odds) / odds.sum())
}

fn table(columns: &[Vec<f32>]) -> Array2<f32> {
    Array2::from_shape_fn((columns[0].len(), columns.len()), |(row, column)| columns[column][row])
}

fn normalised(rows: Array2<f32>) -> Array2<f32> {
    let sums = rows.sum_axis(Axis(1)).insert_axis(Axis(1));
    rows / sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_graph_that_foretells_the_labels_decides_the_other_shapes() {
        let given: Vec<_> =
            (0..20).map(|shape| Example { shape, class: shape % 2, trust: 1.0 }).collect();
        let beliefs = |shift: usize, sure: f32| {
            let belief =
                |(shape, class)| if (shape + shift) % 2 == class { sure } else { 1.0 - sure };
            Array2::from_shape_fn((21, 2), belief)
        };
        let mut opinions = [beliefs(0, 0.8), beliefs(1, 0.99)];
        for _ in 0..2 {
            approx::assert_abs_diff_eq!(pooled(&opinions, &given)[[20, 0]], 0.8, epsilon = 0.01);
            opinions.reverse();
        }
    }
}
