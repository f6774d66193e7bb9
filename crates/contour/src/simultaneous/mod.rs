//! Matching many contours at once, after Schmidt, Töppe, Cremers and Boykov, "Intrinsic Mean for
//! Semi-metrical Shape Retrieval via Graph Cuts", 2007.

mod consistency;
mod exact;

use rayon::prelude::*;

use crate::{
    Contour, Cycle, Error,
    cycle::CircleMap,
    error::{check_limit, require},
    matching::MIRROR_MARGIN,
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
#[derive(Debug, Clone)]
pub struct GroupMatching {
    contours: Vec<Contour>,
    is_mirrored: Vec<bool>,
    /// The shapes that detours lead through, ascending.
    core: Vec<usize>,
    /// A square table, by source and then target. So is `functions`.
    cycles: Vec<Cycle>,
    functions: Vec<CircleMap>,
    rounds: usize,
}

impl GroupMatching {
    /// The largest group.
    pub const MOST_SHAPES: usize = 200;

    /// Matches each pair alone, and then each again with the cost of disagreeing with the others,
    /// until a round gains next to nothing.
    ///
    /// For d shapes of N samples, a round takes O(d²N² (d + log N)) time. So in a group of more
    /// than 20, a core of 20 is matched first, then each other shape with those, and last each
    /// remaining pair once, to agree with its routes through the core. The result is a local optimum.
    pub fn new(contours: &[Contour], options: &GroupOptions) -> Result<Self, Error> {
        let weight = options.consistency;
        require((0.0..=1e6).contains(&weight), "the consistency", weight, "from 0 to 1e6")?;
        let mut group = Self::unmatched(contours, options.mirror)?;
        if weight == 0.0 || contours.len() <= 2 {
            group.solve(group.pairs(), Self::costs)?;
            return Ok(group);
        }
        let [outer, spokes, inner] =
            [0, 1, 2].map(|ends| pairs_by_core(contours.len(), &group.core, ends));
        group.solve([&inner[..], &spokes].concat(), Self::costs)?;
        group.rounds = group.reconcile(&inner, options)?;
        group.reconcile(&spokes, options)?;
        group.solve(outer, |group, pair| group.costs_with_detours(pair, weight))?;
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

    /// The matching between two of [`Self::contours`], if there are such.
    pub fn cycle(&self, source: usize, target: usize) -> Option<&Cycle> {
        self.cycles.chunks(self.contours.len()).nth(source)?.get(target)
    }

    /// The sum of the elastic energies of all pairs, without the cost of inconsistency.
    pub fn energy(&self) -> f64 {
        // An empty `sum` would be −0.
        self.pair_energies().iter().fold(0.0, |sum, energy| sum + energy)
    }

    /// How many times each pair was solved again; in a group of more than 20, each pair of its core.
    pub fn rounds(&self) -> usize {
        self.rounds
    }

    /// The shape with the least sum of squared energies to the others.
    pub fn medoid(&self) -> usize {
        let mut sums = vec![0.0; self.contours.len()];
        for (pair, energy) in self.pairs().into_iter().zip(self.pair_energies()) {
            pair.into_iter().for_each(|shape| sums[shape] += energy * energy);
        }
        place_of_least(&sums)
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
        let identities =
            |contour: &Contour| vec![Cycle::identity(contour.samples.len()); contours.len()];
        let cycles: Vec<_> = contours.iter().flat_map(identities).collect();
        let functions = cycles.iter().map(Cycle::function).collect();
        let contours = contours.iter().zip(&is_mirrored).map(turn).collect();
        Ok(Self { contours, is_mirrored, core, cycles, functions, rounds: 0 })
    }

    /// Matches each pair once.
    fn solve(
        &mut self,
        pairs: Vec<[usize; 2]>,
        costs: impl Fn(&Self, [usize; 2]) -> ndarray::Array2<f32> + Sync,
    ) -> Result<(), Error> {
        let solve = |&pair: &[usize; 2]| Cycle::cheapest(costs(self, pair).view());
        let cycles = pairs.par_iter().map(solve).collect::<Result<Vec<_>, _>>()?;
        pairs.into_iter().zip(cycles).for_each(|(pair, cycle)| self.set(pair, cycle));
        Ok(())
    }

    fn pairs(&self) -> Vec<[usize; 2]> {
        pairs_of(self.contours.len())
    }

    fn samples(&self, shape: usize) -> usize {
        self.contours[shape].samples.len()
    }

    fn costs(&self, [a, b]: [usize; 2]) -> ndarray::Array2<f32> {
        self.contours[a].costs(&self.contours[b]).expect("the features were found to be alike")
    }

    fn pair_energies(&self) -> Vec<f64> {
        let energy = |pair| self.between(pair).energy(self.costs(pair).view());
        self.pairs().into_par_iter().map(energy).collect()
    }

    pub(crate) fn between(&self, [source, target]: [usize; 2]) -> &Cycle {
        &self.cycles[source * self.contours.len() + target]
    }

    pub(crate) fn function(&self, [source, target]: [usize; 2]) -> &CircleMap {
        &self.functions[source * self.contours.len() + target]
    }

    fn set(&mut self, [a, b]: [usize; 2], cycle: Cycle) {
        let count = self.contours.len();
        for (place, cycle) in [(b * count + a, cycle.inverse()), (a * count + b, cycle)] {
            self.functions[place] = cycle.function();
            self.cycles[place] = cycle;
        }
    }
}

fn pairs_of(count: usize) -> Vec<[usize; 2]> {
    (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect()
}

/// The pairs with this many `ends` in the core.
fn pairs_by_core(count: usize, core: &[usize], ends: usize) -> Vec<[usize; 2]> {
    let mut pairs = pairs_of(count);
    pairs.retain(|pair| pair.iter().filter(|shape| core.contains(shape)).count() == ends);
    pairs
}

fn place_of_least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// Which contours to mirror: first to suit the most central one, then to suit all of the core.
fn handedness(contours: &[Contour], core: &[usize]) -> Result<Vec<bool>, Error> {
    let count = contours.len();
    let images: Vec<_> = contours.iter().map(Contour::mirrored).collect();
    let energy = |source, target| Ok(crate::Matching::unmirrored(source, target)?.energy());
    let both_ways = |[a, b]: [usize; 2]| {
        Ok(([a, b], energy(&contours[a], &contours[b])?, energy(&contours[a], &images[b])?))
    };
    let pairs = [2, 1].map(|ends| pairs_by_core(count, core, ends)).concat();
    let energies = pairs.into_par_iter().map(both_ways).collect::<Result<Vec<_>, Error>>()?;
    let (mut gains, mut remoteness) = (vec![vec![0.0; count]; count], vec![0.0; count]);
    for ([a, b], direct, mirrored) in energies {
        (gains[a][b], gains[b][a]) = (direct - mirrored, direct - mirrored);
        [a, b].into_iter().for_each(|shape| remoteness[shape] += direct.min(mirrored));
    }
    let remoteness: Vec<_> = core.iter().map(|&shape| remoteness[shape]).collect();
    let centre = &gains[core[place_of_least(&remoteness)]];
    let mut is_mirrored: Vec<_> = centre.iter().map(|&gain| gain > MIRROR_MARGIN).collect();
    loop {
        let loss_by_flipping = |a: usize| {
            let loss = |b: usize| {
                if is_mirrored[a] == is_mirrored[b] { -gains[a][b] } else { gains[a][b] }
            };
            (0..count).map(loss).sum()
        };
        let losses: Vec<f64> = (0..count).map(loss_by_flipping).collect();
        let best = place_of_least(&losses);
        if losses[best] >= -MIRROR_MARGIN {
            break;
        }
        is_mirrored[best] ^= true;
    }
    let are_most = 2 * is_mirrored.iter().filter(|&&is_mirrored| is_mirrored).count() > count;
    Ok(is_mirrored.into_iter().map(|is_mirrored| is_mirrored != are_most).collect())
}
