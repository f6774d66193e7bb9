//! Matching many contours at once, after Schmidt, Töppe, Cremers and Boykov, "Intrinsic Mean for
//! Semi-metrical Shape Retrieval via Graph Cuts", 2007.

mod consistency;
mod exact;
mod handedness;

use std::{borrow::Cow, collections::HashMap};

use ndarray::Array2;
use rayon::prelude::*;

use self::handedness::handedness;
use crate::{
    Contour, Cycle, Error,
    cycle::CircleMap,
    error::{check_limit, require},
    outline::representatives,
};

/// The most shapes that all other matchings must agree with.
const CORE: usize = 20;

/// How a group is matched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupOptions {
    /// The weight γ of consistency, from 0 to 10⁶. A pair of samples costs γ more for each whole
    /// perimeter between it and where the route through a third shape leads, on average over third
    /// shapes. With 0 the matchings are independent. The default is 100.
    pub consistency: f64,
    /// The most times that each pair is solved again. The default is 20.
    pub rounds: usize,
    /// Whether a shape may be replaced by its mirror image. The default is that it may.
    pub mirror: bool,
}

impl Default for GroupOptions {
    fn default() -> Self {
        Self { consistency: 100.0, rounds: 20, mirror: true }
    }
}

/// Matchings between all pairs of a group of contours, which agree with each other.
///
/// A group of more than 20 has a *core* of 20, spread from the most compact to the least. Only the
/// pairs with a shape of the core are held, and [`Self::cycle`] finds any other when it is asked for.
#[derive(Debug, Clone)]
pub struct GroupMatching {
    contours: Vec<Contour>,
    is_mirrored: Vec<bool>,
    /// The shapes that detours lead through, ascending.
    core: Vec<usize>,
    /// By source and target, for the pairs that are held and for each shape with itself.
    held: HashMap<[usize; 2], (Cycle, CircleMap)>,
    consistency: f64,
    rounds: usize,
}

impl GroupMatching {
    /// The largest group.
    pub const MOST_SHAPES: usize = 200;

    /// Matches each pair alone, and then each again with the cost of disagreeing with the others,
    /// until a round gains next to nothing.
    ///
    /// The core is matched first, and then each other shape with it. For d shapes of N samples and a
    /// core of c, a round takes O(dcN² (c + log N)) time. The result is a local optimum.
    pub fn new(contours: &[Contour], options: &GroupOptions) -> Result<Self, Error> {
        let weight = options.consistency;
        require((0.0..=1e6).contains(&weight), "the consistency", weight, "from 0 to 1e6")?;
        let mut group = Self::unmatched(contours, options.mirror)?;
        let solve = |pair| Ok((pair, Cycle::cheapest(group.costs(pair).view())?));
        let cycles = group.pairs().into_par_iter().map(solve).collect::<Result<Vec<_>, Error>>()?;
        cycles.into_iter().for_each(|(pair, cycle)| group.set(pair, cycle));
        if weight > 0.0 && contours.len() > 2 {
            group.consistency = weight;
            let [inner, spokes] =
                [2, 1].map(|ends| pairs_by_core(contours.len(), &group.core, ends));
            group.rounds = group.reconcile(&inner, options.rounds)?;
            group.reconcile(&spokes, options.rounds)?;
        }
        Ok(group)
    }

    /// The closed path of least [energy](Self::energy) on the torus of all the contours, which are
    /// not mirrored. Its projections are the matchings.
    ///
    /// For d shapes of N samples that takes O(N^(2d − 1) 2^d d²) time. More than 5 × 10⁹ such
    /// steps are refused, which allows 3 shapes of 45 samples, 4 of 12 or 5 of 5.
    pub fn exact(contours: &[Contour]) -> Result<Self, Error> {
        let mut group = Self::unmatched(contours, false)?;
        let path = exact::cheapest_path(&group)?;
        for [a, b] in group.pairs() {
            let mut nodes: Vec<_> = path.iter().map(|node| [node[a], node[b]]).collect();
            nodes.dedup();
            group.set([a, b], Cycle::through([a, b].map(|shape| group.samples(shape)), nodes));
        }
        Ok(group)
    }

    /// The contours, each mirrored if [`Self::is_mirrored`] says so.
    pub fn contours(&self) -> &[Contour] {
        &self.contours
    }

    /// For each contour, whether it was replaced by its mirror image. At most half are.
    pub fn is_mirrored(&self) -> &[bool] {
        &self.is_mirrored
    }

    /// The matching between two of [`Self::contours`], if there are such. A pair outside the core is
    /// matched now, to agree with its routes through the core.
    pub fn cycle(&self, source: usize, target: usize) -> Option<Cow<'_, Cycle>> {
        if let Some((cycle, _)) = self.held.get(&[source, target]) {
            return Some(Cow::Borrowed(cycle));
        }
        let pair = [source.min(target), source.max(target)];
        self.contours.get(pair[1])?;
        let cycle = Cycle::cheapest(self.costs_with_detours(pair).view()).ok()?;
        Some(Cow::Owned(if source < target { cycle } else { cycle.inverse() }))
    }

    /// The sum of the elastic energies of the pairs that are held, without the cost of inconsistency.
    pub fn energy(&self) -> f64 {
        // An empty `sum` would be −0.
        self.pair_energies().iter().fold(0.0, |sum, energy| sum + energy)
    }

    /// How many times each pair was solved again; in a group of more than 20, each pair of its core.
    pub fn rounds(&self) -> usize {
        self.rounds
    }

    /// The shape of the core with the least sum of squared energies to the others.
    pub fn medoid(&self) -> usize {
        let mut sums = vec![0.0; self.contours.len()];
        for (pair, energy) in self.pairs().into_iter().zip(self.pair_energies()) {
            pair.into_iter().for_each(|shape| sums[shape] += energy * energy);
        }
        self.core[place_of_least(&Vec::from_iter(self.core.iter().map(|&shape| sums[shape])))]
    }

    fn unmatched(contours: &[Contour], mirror: bool) -> Result<Self, Error> {
        let first = contours.first().ok_or(Error::Empty)?;
        check_limit("shapes", contours.len() as u64, Self::MOST_SHAPES as u64)?;
        if contours.iter().any(|contour| contour.feature != first.feature) {
            return Err(Error::Unlike("features"));
        }
        let mut core =
            representatives(&contours.iter().map(Contour::outline).collect::<Vec<_>>(), CORE);
        core.sort_unstable();
        let is_mirrored =
            if mirror { handedness(contours, &core)? } else { vec![false; contours.len()] };
        let turn = |(contour, &is_mirrored): (&Contour, &bool)| {
            if is_mirrored { contour.mirrored() } else { contour.clone() }
        };
        let identity = |(shape, contour): (usize, &Contour)| {
            let cycle = Cycle::identity(contour.samples.len());
            let function = cycle.function();
            ([shape; 2], (cycle, function))
        };
        let held = contours.iter().enumerate().map(identity).collect();
        let contours = contours.iter().zip(&is_mirrored).map(turn).collect();
        Ok(Self { contours, is_mirrored, core, held, consistency: 0.0, rounds: 0 })
    }

    /// Those that are held, each once.
    fn pairs(&self) -> Vec<[usize; 2]> {
        held_pairs(self.contours.len(), &self.core)
    }

    fn samples(&self, shape: usize) -> usize {
        self.contours[shape].samples.len()
    }

    fn costs(&self, [a, b]: [usize; 2]) -> Array2<f32> {
        self.contours[a].costs(&self.contours[b]).expect("the features were found to be alike")
    }

    fn pair_energies(&self) -> Vec<f64> {
        let energy = |pair: [usize; 2]| {
            let [source, target] = pair.map(|shape| &self.contours[shape]);
            let steps = self.between(pair).weighted_pairs();
            steps.map(|(samples, length)| length * f64::from(source.cost(target, samples))).sum()
        };
        self.pairs().into_par_iter().map(energy).collect()
    }

    /// Of a pair that is held.
    pub(crate) fn between(&self, pair: [usize; 2]) -> &Cycle {
        &self.held[&pair].0
    }

    /// Of a pair that is held.
    pub(crate) fn function(&self, pair: [usize; 2]) -> &CircleMap {
        &self.held[&pair].1
    }

    fn set(&mut self, [a, b]: [usize; 2], cycle: Cycle) {
        for (pair, cycle) in [([b, a], cycle.inverse()), ([a, b], cycle)] {
            let function = cycle.function();
            self.held.insert(pair, (cycle, function));
        }
    }
}

fn held_pairs(count: usize, core: &[usize]) -> Vec<[usize; 2]> {
    [2, 1].map(|ends| pairs_by_core(count, core, ends)).concat()
}

/// The pairs with this many `ends` in the core.
fn pairs_by_core(count: usize, core: &[usize], ends: usize) -> Vec<[usize; 2]> {
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b]));
    pairs.filter(|pair| pair.iter().filter(|shape| core.contains(shape)).count() == ends).collect()
}

fn place_of_least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
