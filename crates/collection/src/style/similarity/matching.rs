//! Finds the elements of one shape that another shape has too.
//!
//! Each patch is aligned with the one most like it. The maps are clustered by mean shift, and a
//! minimum cut picks, for each mode, the patches that it carries onto similar ones.

use nalgebra::{Matrix3x4, Vector3};
use serde::{Deserialize, Serialize};
use shapeprint_mesh::with_simd;

use super::{
    alignment::align,
    cut::{Nodes, best_subset, members},
    distances::{ALIGNED, Terms},
    patch::Patch,
    segmentation::MAX_ATOMS,
};

/// Maps this near each other are one, where a shift counts in full and the rest by `LINEAR`.
const BANDWIDTH: f32 = 0.2;
const LINEAR: f32 = 0.3;
const MEAN_SHIFTS: usize = 3;
/// A patch lands on another if centres and sizes differ by less than this share of its radius.
const LANDING: f32 = 0.6;
/// The cost of parting two patches that touch, as a share of the threshold.
const TOLL: f32 = 0.05;

type Map = Matrix3x4<f32>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Matcher {
    pub weights: Terms,
    /// Patches that are farther apart than this match only where their neighbours do.
    pub threshold: f32,
}

/// Two patches, by their numbers, and their distances.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub from: usize,
    pub to: usize,
    pub terms: Terms,
}

/// Patches that one affine map takes to similar patches.
pub(super) type Element = Vec<Pair>;

impl Matcher {
    /// The most similar patch, judged without aligning them.
    #[inline(always)]
    pub fn partner(&self, patch: &Patch, others: &[Patch]) -> Option<(usize, Terms)> {
        let (mut best, mut least) = (None, f32::INFINITY);
        for (number, other) in others.iter().enumerate() {
            if let Some(terms) = Terms::unaligned(patch, other) {
                let cost: f32 = (0..ALIGNED).map(|term| terms.0[term] * self.weights.0[term]).sum();
                (best, least) = if cost < least { (Some(number), cost) } else { (best, least) };
            }
        }
        Some((best?, Terms::unaligned(patch, &others[best?])?))
    }

    /// Each patch with its partner, and the map between them.
    pub fn seeds(&self, from: &[Patch], to: &[Patch]) -> Vec<(Pair, Map)> {
        with_simd(
            #[inline(always)]
            || {
                let mut seeds = Vec::with_capacity(from.len());
                for (number, patch) in from.iter().enumerate() {
                    if let Some((other, terms)) = self.partner(patch, to) {
                        let alignment = align(patch, &to[other]);
                        let terms = terms.with(&alignment);
                        seeds.push((Pair { from: number, to: other, terms }, alignment.map));
                    }
                }
                seeds
            },
        )
    }

    pub fn elements(&self, from: &[Patch], to: &[Patch]) -> Vec<Element> {
        let mut seeds = self.seeds(from, to);
        let mut known: Vec<Pair> = seeds.iter().map(|seed| seed.0).collect();
        seeds.retain(|(pair, _)| pair.terms.dot(&self.weights) < self.threshold);
        let maps: Vec<Map> = seeds.iter().map(|seed| seed.1).collect();
        let modes = modes(&maps).into_iter().map(|(map, supporters)| {
            let mut pairs: Vec<Pair> = members(supporters).map(|seed| seeds[seed].0).collect();
            let seeded = pairs.iter().fold(0_u32, |set, pair| set | 1 << pair.from);
            for (number, patch) in from.iter().enumerate().filter(|(n, _)| seeded >> n & 1 == 0) {
                let landed = landing(&map, patch, to);
                pairs.extend(
                    landed.and_then(|other| compared(from, to, [number, other], &mut known)),
                );
            }
            self.grouped(from, &pairs)
        });
        modes.filter(|element| !element.is_empty()).collect()
    }

    /// The pairs on the matching side of the minimum cut.
    fn grouped(&self, from: &[Patch], pairs: &[Pair]) -> Element {
        let gains: Vec<f32> =
            pairs.iter().map(|pair| self.threshold - pair.terms.dot(&self.weights)).collect();
        let touching = |pair: &Pair| {
            let touches =
                |other: &usize| from[pairs[*other].from].atoms & from[pair.from].reach != 0;
            (0..pairs.len()).filter(touches).fold(0, |set, other| set | 1 << other)
        };
        let links: Vec<Nodes> = pairs.iter().map(touching).collect();
        members(best_subset(&gains, &links, TOLL * self.threshold)).map(|p| pairs[p]).collect()
    }
}

/// For each atom, the mean distances of the pairs that hold it, or else that it is unmatched.
pub(super) fn costs(patches: &[Patch], pairs: impl Iterator<Item = Pair>) -> [Terms; MAX_ATOMS] {
    let (mut costs, mut counts) = ([Terms::NO_MATCH; MAX_ATOMS], [0.0; MAX_ATOMS]);
    for pair in pairs {
        for atom in members(patches[pair.from].atoms.into()) {
            counts[atom] += 1.0;
            let so_far = costs[atom];
            costs[atom].add(-1.0 / counts[atom], &so_far);
            costs[atom].add(1.0 / counts[atom], &pair.terms);
        }
    }
    costs
}

/// Aligns two patches, unless that has been done.
fn compared(
    from: &[Patch],
    to: &[Patch],
    [a, b]: [usize; 2],
    known: &mut Vec<Pair>,
) -> Option<Pair> {
    if let Some(pair) = known.iter().find(|pair| (pair.from, pair.to) == (a, b)) {
        return Some(*pair);
    }
    let terms = with_simd(
        #[inline(always)]
        || Some(Terms::unaligned(&from[a], &to[b])?.with(&align(&from[a], &to[b]))),
    )?;
    known.push(Pair { from: a, to: b, terms });
    known.last().copied()
}

/// The modes that mean shift with a flat kernel reaches, each with the maps that lead to it:
/// Comaniciu and Meer, "Mean shift: a robust approach toward feature space analysis", 2002.
fn modes(maps: &[Map]) -> Vec<(Map, Nodes)> {
    let is_near = |a: &Map, b: &Map| {
        let difference = a - b;
        let linear = difference.fixed_columns::<3>(0).norm_squared() * LINEAR * LINEAR;
        linear + difference.column(3).norm_squared() < BANDWIDTH * BANDWIDTH
    };
    let mut modes: Vec<(Map, Nodes)> = Vec::new();
    for (number, mut mode) in maps.iter().copied().enumerate() {
        for _ in 0..MEAN_SHIFTS {
            let near = maps.iter().filter(|map| is_near(map, &mode));
            let (sum, count) =
                near.fold((Map::zeros(), 0), |(sum, count), map| (sum + map, count + 1));
            if count < 2 {
                break;
            }
            mode = sum / count as f32;
        }
        match modes.iter_mut().find(|(known, _)| is_near(known, &mode)) {
            Some((_, supporters)) => *supporters |= 1 << number,
            None => modes.push((mode, 1 << number)),
        }
    }
    modes
}

/// The patch that a map carries this one onto, if there is one.
fn landing(map: &Map, patch: &Patch, others: &[Patch]) -> Option<usize> {
    let centre = map * Vector3::from(patch.centre).push(1.0);
    let radius = (map.fixed_columns::<3>(0) * patch.stretch()).norm();
    let (mut best, mut least) = (None, (LANDING * radius).powi(2));
    for (number, other) in others.iter().enumerate() {
        let apart = (Vector3::from(other.centre) - centre).norm_squared();
        if apart < least {
            let misfit = apart + 4.0 * (Vector3::from(other.sizes).norm() - radius).powi(2);
            if misfit < least {
                (best, least) = (Some(number), misfit);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mean_shift_finds_the_middle_of_each_cluster() {
        let shifted = |x| Map::from_fn(|row, column| if (row, column) == (0, 3) { x } else { 0.0 });
        let found = modes(&[0.0, 1.0, 0.12, 0.24, 1.1].map(shifted));
        assert_eq!(found.iter().map(|mode| mode.1).collect::<Vec<_>>(), [0b01101, 0b10010]);
        assert!((found[0].0.m14 - 0.12).abs() < 1e-6 && (found[1].0.m14 - 1.05).abs() < 1e-6);
    }
}
