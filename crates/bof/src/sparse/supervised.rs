//! Stochastic descent on the triplet loss.
//!
//! It departs from Litman and others in taking all triplets of a batch, whose codes they share, and
//! in the steps of Kingma and Ba ("Adam: a method for stochastic optimization", 2015). An atom has
//! one second moment for all its entries, so that the result turns with the rows.

use rand::{
    Rng, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_pcg::Pcg64;

use super::{
    Dictionary, LabelledSet, Penalty, TripletLoss,
    basis::{Basis, project_into_ball},
    table::Table,
    triplets::{Batch, CheckedSet},
};
use crate::{Error, Real, error::check_positive};

/// How much of the running means of the gradient, and of its square, a step keeps.
const MOMENTUM: f64 = 0.9;
const SQUARE_MOMENTUM: f64 = 0.99;

/// Settings of [`supervise_dictionary`].
#[derive(Debug, Clone, PartialEq)]
pub struct SupervisionOptions {
    /// As in [`TripletLoss`].
    pub penalty: Penalty,
    /// As in [`TripletLoss`]. Default 0.05.
    pub pull: f64,
    /// As in [`TripletLoss`]. Default none.
    pub knee: Option<f64>,
    /// The margin, over the mean distance between classes in the first batch. Default 0.2.
    pub relative_margin: f64,
    /// How many times the atoms are moved. Default 300.
    pub batches: usize,
    /// The most classes in a batch, at least 2. Default 12.
    pub classes_per_batch: usize,
    /// The most sets of one class in a batch, at least 2. Default 3.
    pub sets_per_class: usize,
    /// About the most that a step moves an atom. Steps shrink to 0 over the second half of the
    /// batches. Default 0.05.
    pub step: f64,
    /// Seeds the choice of batches. Default 0.
    pub seed: u64,
}

impl SupervisionOptions {
    /// The defaults, for codes under `penalty`.
    pub fn new(penalty: Penalty) -> Self {
        Self {
            penalty,
            pull: 0.05,
            knee: None,
            relative_margin: 0.2,
            batches: 300,
            classes_per_batch: 12,
            sets_per_class: 3,
            step: 0.05,
            seed: 0,
        }
    }
}

/// What [`supervise_dictionary`] found.
#[derive(Debug, Clone)]
pub struct Supervised<T> {
    /// The atoms, of length at most 1.
    pub dictionary: Dictionary<T>,
    /// The loss that was minimised, with the margin that was worked out.
    pub loss: TripletLoss,
    /// Its value on each batch, before that batch's step.
    pub history: Vec<f64>,
}

/// Moves the atoms of `start`, usually from [`learn_dictionary`](crate::learn_dictionary), so that
/// [bags](Dictionary::bag) of one class come closer than those of different classes.
///
/// Time depends on the batches and on the rows in a set, and hardly on the number of sets.
///
/// # Errors
/// As for [`TripletLoss::evaluate`], or if all bags of the first batch are equal.
pub fn supervise_dictionary<T: Real>(
    start: &Dictionary<T>,
    sets: &[LabelledSet<T>],
    options: &SupervisionOptions,
) -> Result<Supervised<T>, Error> {
    let SupervisionOptions { penalty, pull, knee, relative_margin, .. } = *options;
    let mut loss = TripletLoss { penalty, pull, knee, margin: relative_margin };
    loss.check()?;
    check_positive("the step", options.step)?;
    check_positive("the number of batches", options.batches as f64)?;
    for (name, count) in
        [("classes", options.classes_per_batch), ("sets per class", options.sets_per_class)]
    {
        if count < 2 {
            let name = format!("the number of {name} in a batch");
            return Err(Error::Invalid { name, value: count as f64, requirement: "at least 2" });
        }
    }
    let sets = CheckedSet::all(start, sets)?;
    let mut classes = CheckedSet::by_class(&sets);

    let mut random = Pcg64::seed_from_u64(options.seed);
    let (mut basis, mut history) = (start.basis.clone(), Vec::new());
    let mut adam = Adam::new(&basis.atoms);
    for done in 0..options.batches {
        let batch = Batch::new(&basis, &loss, draw(&mut classes, options, &mut random))?;
        if done == 0 {
            let spread = batch.spread();
            check_positive("the distance between the bags of different classes", spread)?;
            loss.margin *= spread;
        }
        let (value, gradient) = batch.loss_and_gradient(&loss);
        history.push(value);
        let left = 1.0 - done as f64 / options.batches as f64;
        let mut atoms = basis.atoms;
        adam.step(&mut atoms, &gradient, options.step * (2.0 * left).min(1.0));
        basis = Basis::new(atoms);
    }
    Ok(Supervised { dictionary: Dictionary::new(basis.atoms.to_array())?, loss, history })
}

/// Random members of random classes, of which the first has at least two.
fn draw<Set: Copy>(
    classes: &mut [Vec<Set>],
    options: &SupervisionOptions,
    random: &mut impl Rng,
) -> Vec<Set> {
    classes.shuffle(random);
    classes.swap(0, classes.iter().position(|members| members.len() > 1).unwrap_or(0));
    let chosen = classes.iter().take(options.classes_per_batch);
    chosen
        .flat_map(|members| members.choose_multiple(random, options.sets_per_class))
        .copied()
        .collect()
}

struct Adam {
    mean: Table,
    mean_squares: Vec<f64>,
    steps: f64,
}

impl Adam {
    fn new(atoms: &Table) -> Self {
        let mean = Table::zeros(atoms.rows, atoms.columns);
        Self { mean, mean_squares: vec![0.0; atoms.rows], steps: 0.0 }
    }

    fn step(&mut self, atoms: &mut Table, gradient: &Table, length: f64) {
        self.steps += 1.0;
        let [filled, square_filled] =
            [MOMENTUM, SQUARE_MOMENTUM].map(|kept| 1.0 - kept.powf(self.steps));
        for (atom, mean_square) in self.mean_squares.iter_mut().enumerate() {
            let (slopes, means) = (gradient.row(atom), self.mean.row_mut(atom));
            let square: f64 = slopes.iter().map(|slope| slope * slope).sum();
            *mean_square += (1.0 - SQUARE_MOMENTUM) * (square - *mean_square);
            let size = (*mean_square / square_filled).sqrt();
            let rate = if size > 0.0 { length / (filled * size) } else { 0.0 };
            for ((entry, mean), slope) in atoms.row_mut(atom).iter_mut().zip(means).zip(slopes) {
                *mean += (1.0 - MOMENTUM) * (slope - *mean);
                *entry -= rate * *mean;
            }
            project_into_ball(atoms.row_mut(atom));
        }
    }
}
