//! The triplet loss of Litman, Bronstein, Bronstein and Castellani, "Supervised learning of
//! bag-of-features shape descriptors using sparse coding", 2014.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::{
    Dictionary, Penalty, basis::Basis, codes::Codes, gradient::Gradient, solver::Problem,
    table::Table,
};
use crate::{
    Error, Real,
    error::{check_not_negative, check_positive},
    pooling::normalised,
};

/// The rows of one object, such as the descriptors of a shape, and its class.
#[derive(Debug, Clone, Copy)]
pub struct LabelledSet<'a, T> {
    /// One row for each point.
    pub rows: ArrayView2<'a, T>,
    /// As in [`pool`](crate::pool).
    pub weights: Option<&'a [f64]>,
    /// Any number; sets that share it should get close bags.
    pub class: usize,
}

/// How badly a dictionary's [bags](Dictionary::bag) separate classes.
///
/// A triplet is a set, another of its class at the Manhattan distance d₊ between their bags, and one
/// of another class at d₋. It costs `pull` × d₊ + (1 − `pull`) × max(0, `margin` + d₊ − d₋), and the
/// loss is the mean over all triplets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TripletLoss {
    /// The cost of the codes. An `l2` above 0 keeps the gradient bounded where atoms nearly agree.
    pub penalty: Penalty,
    /// From 0 to 1. Above 0 it also rewards shrinking all codes.
    pub pull: f64,
    /// How much farther than d₊ the distance d₋ should be.
    pub margin: f64,
    /// If given, distances are those between the bags' [`soft_root`]s with this knee.
    pub knee: Option<f64>,
}

/// `value / √(|value| + knee)`: a signed square root that is linear within `knee` of 0, so that it
/// has a gradient there. Taken of a bag's entries, it keeps common atoms from drowning rare ones.
pub fn soft_root(value: f64, knee: f64) -> f64 {
    value / (value.abs() + knee).sqrt()
}

fn soft_root_slope(value: f64, knee: f64) -> f64 {
    let base = value.abs() + knee;
    (value.abs() / 2.0 + knee) / (base * base.sqrt())
}

impl TripletLoss {
    /// The loss, and its gradient by each entry of the atoms.
    ///
    /// # Errors
    /// If there is no triplet, or if a set's rows or weights could not make a bag.
    pub fn evaluate<T: Real>(
        &self,
        dictionary: &Dictionary<T>,
        sets: &[LabelledSet<T>],
    ) -> Result<(f64, Array2<f64>), Error> {
        self.check()?;
        let sets = CheckedSet::all(dictionary, sets)?;
        let batch = Batch::new(&dictionary.basis, self, sets.iter().collect())?;
        let (loss, gradient) = batch.loss_and_gradient(self);
        Ok((loss, gradient.to_array()))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&self.pull) {
            let name = "the pull".into();
            return Err(Error::Invalid { name, value: self.pull, requirement: "from 0 to 1" });
        }
        check_not_negative([self.margin], |_| "the margin".into())?;
        self.knee.map_or(Ok(()), |knee| check_positive("the knee", knee))?;
        self.penalty.checked().map(drop)
    }
}

/// A [`LabelledSet`] with sound rows, and weights that sum to 1.
pub(super) struct CheckedSet<'a, T> {
    number: usize,
    rows: ArrayView2<'a, T>,
    weights: Vec<f64>,
    class: usize,
}

impl<'a, T: Real> CheckedSet<'a, T> {
    /// Also checks that the sets hold a triplet.
    pub fn all(dictionary: &Dictionary<T>, sets: &'a [LabelledSet<T>]) -> Result<Vec<Self>, Error> {
        let check = |(number, set): (usize, &'a LabelledSet<T>)| {
            let weights =
                dictionary.check(set.rows).and_then(|()| normalised(set.weights, set.rows.nrows()));
            let weights = weights.map_err(|cause| cause.in_set(number))?;
            Ok(Self { number, rows: set.rows.view(), weights, class: set.class })
        };
        let checked = sets.iter().enumerate().map(check).collect::<Result<Vec<_>, _>>()?;
        let classes = Self::by_class(&checked).len();
        if classes < 2 || classes == sets.len() {
            return Err(Error::NoTriplet { sets: sets.len(), classes });
        }
        Ok(checked)
    }

    /// The members of each class, in the order of their first members.
    pub fn by_class(sets: &[Self]) -> Vec<Vec<&Self>> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        sets.iter().for_each(|set| classes.entry(set.class).or_default().push(set));
        let mut classes: Vec<_> = classes.into_values().collect();
        classes.sort_by_key(|members| members[0].number);
        classes
    }
}

/// Some sets that hold a triplet, coded with one basis.
pub(super) struct Batch<'a, 'rows, T> {
    basis: &'a Basis,
    sets: Vec<&'a CheckedSet<'rows, T>>,
    codes: Vec<Codes>,
    /// As they are compared.
    bags: Vec<Vec<f64>>,
    /// The derivative of each of those entries by the mean code.
    gains: Vec<Vec<f64>>,
}

impl<'a, 'rows, T: Real> Batch<'a, 'rows, T> {
    pub fn new(
        basis: &'a Basis,
        &TripletLoss { penalty, knee, .. }: &TripletLoss,
        sets: Vec<&'a CheckedSet<'rows, T>>,
    ) -> Result<Self, Error> {
        let code = |set: &&CheckedSet<T>| {
            let codes =
                Codes::of(basis, Problem::Lasso(penalty), set.rows.outer_iter().enumerate());
            let codes = codes.map_err(|cause| cause.in_set(set.number))?;
            Ok((codes.pool(&set.weights, basis.count()), codes))
        };
        let coded: Vec<Result<_, Error>> = sets.par_iter().map(code).collect();
        let (mut bags, codes): (Vec<Vec<f64>>, _) = coded.into_iter().collect::<Result<_, _>>()?;
        let mut gains = vec![vec![1.0; basis.count()]; sets.len()];
        if let Some(knee) = knee {
            for (mean, gain) in bags.iter_mut().flatten().zip(gains.iter_mut().flatten()) {
                (*mean, *gain) = (soft_root(*mean, knee), soft_root_slope(*mean, knee));
            }
        }
        Ok(Self { basis, sets, codes, bags, gains })
    }

    fn distances_from(&self, set: usize) -> Vec<f64> {
        let to = |bag: &Vec<f64>| bag.iter().zip(&self.bags[set]).map(|(a, b)| (a - b).abs()).sum();
        self.bags.iter().map(to).collect()
    }

    /// The sets whose class is that of `set`, or is not.
    fn with_class(&self, set: usize, same: bool) -> impl Iterator<Item = usize> {
        let agrees = move |other: usize| self.sets[other].class == self.sets[set].class;
        (0..self.sets.len()).filter(move |&other| other != set && agrees(other) == same)
    }

    /// The mean distance between sets of different classes.
    pub fn spread(&self) -> f64 {
        let (mut sum, mut pairs) = (0.0, 0.0);
        for set in 0..self.sets.len() {
            let distances = self.distances_from(set);
            for other in self.with_class(set, false) {
                (sum, pairs) = (sum + distances[other], pairs + 1.0);
            }
        }
        sum / pairs
    }

    pub fn loss_and_gradient(&self, loss: &TripletLoss) -> (f64, Table) {
        const SETS_PER_TASK: usize = 4;
        let (value, slopes) = self.loss_and_slopes(loss);
        let part = |first: usize| {
            let mut gradient = Gradient::new(self.basis, loss.penalty.l2);
            let sets = self.sets[first..].iter().zip(&self.codes[first..]).zip(&slopes[first..]);
            for ((set, codes), slope) in sets.take(SETS_PER_TASK) {
                if slope.iter().all(|&entry| entry == 0.0) {
                    continue;
                }
                for ((row, code), &weight) in
                    set.rows.outer_iter().zip(codes.iter()).zip(&set.weights)
                {
                    gradient.row.load(row);
                    gradient.add(code, weight, slope);
                }
            }
            gradient.sum
        };
        let firsts = (0..self.sets.len()).into_par_iter().step_by(SETS_PER_TASK);
        let mut total = Table::zeros(self.basis.count(), self.basis.atoms.columns);
        for part in firsts.map(part).collect::<Vec<_>>() {
            total.entries_mut().iter_mut().zip(part.entries()).for_each(|(sum, more)| *sum += more);
        }
        (value, total)
    }

    /// The loss, and its gradient by each set's mean code.
    fn loss_and_slopes(
        &self,
        &TripletLoss { pull, margin, .. }: &TripletLoss,
    ) -> (f64, Vec<Vec<f64>>) {
        let mut slopes = vec![vec![0.0; self.basis.count()]; self.sets.len()];
        let (mut sum, mut triplets) = (0.0, 0.0);
        for set in 0..self.sets.len() {
            let distances = self.distances_from(set);
            let mut by_distance = vec![0.0; self.sets.len()];
            for positive in self.with_class(set, true) {
                for negative in self.with_class(set, false) {
                    let shortfall = margin + distances[positive] - distances[negative];
                    let push = if shortfall > 0.0 { 1.0 - pull } else { 0.0 };
                    sum += pull * distances[positive] + push * shortfall;
                    triplets += 1.0;
                    by_distance[positive] += pull + push;
                    by_distance[negative] -= push;
                }
            }
            for (other, rate) in
                by_distance.into_iter().enumerate().filter(|(_, rate)| *rate != 0.0)
            {
                for (atom, (a, b)) in self.bags[set].iter().zip(&self.bags[other]).enumerate() {
                    let slope = if a == b { 0.0 } else { rate * (a - b).signum() };
                    slopes[set][atom] += slope;
                    slopes[other][atom] -= slope;
                }
            }
        }
        for (slope, gain) in slopes.iter_mut().flatten().zip(self.gains.iter().flatten()) {
            *slope *= gain / triplets;
        }
        (sum / triplets, slopes)
    }
}
