//! Priority-driven search: Funkhouser and Shilane, *Partial Matching of 3D Shapes with
//! Priority-Driven Search* (2006).
//!
//! Matches grow one pair at a time, the most promising first. Unlike in the paper, a match waits
//! with a lower bound on its final cost, so far fewer are grown and the result is still exact.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::surface::Site;

/// The most pairs in a match.
pub(crate) const MOST_PAIRS: usize = 5;

/// A site of the query, one of the target, and the cost of taking them for the same.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub cost: f32,
    pub numbers: [usize; 2],
    pub sites: [Site; 2],
}

/// The weights of the terms between two pairs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Links {
    pub length: f32,
    pub orientation: f32,
}

impl Links {
    /// How far the two chords differ in length, and in their angles with the normals. Infinite if
    /// the pairs share a site.
    #[inline]
    pub fn cost(&self, a: &Pair, b: &Pair) -> f32 {
        if a.numbers[0] == b.numbers[0] || a.numbers[1] == b.numbers[1] {
            return f32::INFINITY;
        }
        let chord = |side: usize| {
            let (a, b) = (&a.sites[side], &b.sites[side]);
            let way = a.position() - b.position();
            let length = way.norm().max(1e-6);
            let [p, q] = [a.normal().dot(&way), b.normal().dot(&way)];
            (length, [p.abs() / length, q.abs() / length, a.normal().dot(&b.normal()).abs()])
        };
        let ((here, angles), (there, others)) = (chord(0), chord(1));
        let turn: f32 = (0..3).map(|i| (angles[i] - others[i]).powi(2)).sum();
        self.length * ((here - there) / here.max(there)).powi(2) + self.orientation * turn
    }
}

/// A target's cheapest pairs that agree with each other.
pub(crate) struct Found {
    pub target: usize,
    pub cost: f32,
    pub pairs: Vec<Pair>,
}

/// A match so far. Costs are never negative, so their bits keep their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Partial {
    bound: u32,
    target: u32,
    size: u8,
    /// Places among the target's pairs, ascending.
    places: [u32; MOST_PAIRS],
    cost: u32,
}

#[derive(Default)]
struct Target {
    /// Cheapest first.
    pairs: Vec<Pair>,
    /// The pairs in a complete match.
    size: usize,
    /// The cost of the best complete match met.
    best: f32,
    is_done: bool,
}

/// The `top` targets with the cheapest matches of `size` pairs, cheapest first.
///
/// A match costs its target's entry in `bases`, the mean cost of its pairs, and the mean cost of
/// the links between them. `open` gives a target's pairs, and is called only if the target could
/// still win. A target with too few sites is matched with as many as it has.
pub(crate) fn search<E>(
    bases: impl IntoIterator<Item = f32>,
    mut open: impl FnMut(usize) -> Result<Vec<Pair>, E>,
    (size, links): (usize, Links),
    top: usize,
) -> Result<Vec<Found>, E> {
    let start = |(base, target): (f32, u32)| {
        let cost = base.to_bits();
        Reverse(Partial { bound: cost, target, size: 0, places: [0; MOST_PAIRS], cost })
    };
    let mut queue: BinaryHeap<_> = bases.into_iter().zip(0..).map(start).collect();
    let mut targets: Vec<Target> = queue.iter().map(|_| Target::default()).collect();
    let mut found = Vec::new();
    while found.len() < top
        && let Some(Reverse(partial)) = queue.pop()
    {
        let (number, cost) = (partial.target as usize, f32::from_bits(partial.cost));
        let (target, places) = (&mut targets[number], &partial.places[..partial.size.into()]);
        if places.is_empty() {
            *target = Target::new(open(number)?, size);
        }
        if target.is_done {
            continue;
        }
        if places.len() < target.size {
            target.extend(&partial, links, &mut queue);
        } else {
            let pairs = places.iter().map(|&place| target.pairs[place as usize]).collect();
            found.push(Found { target: number, cost, pairs });
            *target = Target { is_done: true, ..Target::default() };
        }
    }
    Ok(found)
}

impl Target {
    fn new(mut pairs: Vec<Pair>, size: usize) -> Self {
        pairs.sort_unstable_by_key(|pair| (pair.cost.to_bits(), pair.numbers));
        // Taking pairs greedily shows a size that can be reached.
        let mut apart: Vec<[usize; 2]> = Vec::new();
        for &Pair { numbers: [a, b], .. } in &pairs {
            if apart.len() < size && apart.iter().all(|other| other[0] != a && other[1] != b) {
                apart.push([a, b]);
            }
        }
        Self { is_done: pairs.is_empty(), pairs, size: apart.len(), best: f32::INFINITY }
    }

    /// Queues the match with each later pair added, so that every set is met once.
    fn extend(
        &mut self,
        partial: &Partial,
        links: Links,
        queue: &mut BinaryHeap<Reverse<Partial>>,
    ) {
        let (held, so_far) = (usize::from(partial.size), f32::from_bits(partial.cost));
        let pair_share = 1.0 / self.size as f32;
        let link_share = 1.0 / (self.size * (self.size - 1) / 2).max(1) as f32;
        let places = &partial.places[..held];
        let first = places.last().map_or(0, |&last| last as usize + 1);
        for (place, pair) in self.pairs.iter().enumerate().skip(first) {
            let mut cost = so_far + pair.cost * pair_share;
            // The pairs still to come cost at least as much as this one.
            let to_come = pair.cost * pair_share * (self.size - held - 1) as f32;
            if cost + to_come >= self.best {
                break;
            }
            for &other in places {
                cost += links.cost(&self.pairs[other as usize], pair) * link_share;
            }
            if cost + to_come < self.best {
                let (bound, size) = ((cost + to_come).to_bits(), partial.size + 1);
                let mut grown = Partial { bound, size, cost: cost.to_bits(), ..*partial };
                grown.places[held] = place as u32;
                queue.push(Reverse(grown));
                if held + 1 == self.size {
                    self.best = cost;
                }
            }
        }
    }
}

/// The places of the `count` lowest of up to 1,024 costs, which are never negative. Costs within
/// 0.01% may change places.
#[inline(always)]
pub(crate) fn cheapest(costs: &[f32], count: usize, mut take: impl FnMut(usize)) {
    let mut least = 0;
    for _ in 0..count.min(costs.len()) {
        let mut gap = u32::MAX;
        for (place, cost) in (0..costs.len() as u32).zip(costs) {
            // Those already taken wrap round to the top.
            gap = gap.min((cost.to_bits() & !1023 | place).wrapping_sub(least));
        }
        take(((least + gap) & 1023) as usize);
        least += gap + 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    const LINKS: Links = Links { length: 1.0, orientation: 0.2 };

    /// Every pairing of five sites with five others.
    fn random_pairs(random: &mut Pcg64) -> Vec<Pair> {
        let mut site = |_| Site { position: random.random(), normal: random.random() };
        let sites: Vec<Site> = (0..10).map(&mut site).collect();
        let pair = |[a, b]: [usize; 2]| Pair {
            cost: random.random(),
            numbers: [a, b],
            sites: [sites[a], sites[5 + b]],
        };
        (0..25).map(|number| [number / 5, number % 5]).map(pair).collect()
    }

    fn brute_force(held: &[Pair], rest: &[Pair], size: usize) -> f32 {
        if held.len() < size {
            let with = |next: usize| {
                brute_force(&[held, &rest[next..=next]].concat(), &rest[next + 1..], size)
            };
            return (0..rest.len()).map(with).fold(f32::INFINITY, f32::min);
        }
        let links: Vec<_> =
            (0..size).flat_map(|a| (0..a).map(move |b| LINKS.cost(&held[a], &held[b]))).collect();
        held.iter().map(|pair| pair.cost).sum::<f32>() / size as f32
            + links.iter().sum::<f32>() / links.len().max(1) as f32
    }

    #[test]
    fn the_search_equals_brute_force() {
        let random = &mut Pcg64::seed_from_u64(0);
        for size in 1..=MOST_PAIRS {
            let targets: Vec<(f32, _)> =
                (0..8).map(|_| (0.3 * random.random::<f32>(), random_pairs(random))).collect();
            let mut expected: Vec<_> = targets
                .iter()
                .map(|(base, pairs)| base + brute_force(&[], pairs, size))
                .zip(0..)
                .collect();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            let open = |target: usize| Ok::<_, ()>(targets[target].1.clone());
            let found =
                search(targets.iter().map(|target| target.0), open, (size, LINKS), 5).unwrap();
            assert_eq!(found.len(), 5);
            for (found, (cost, target)) in found.iter().zip(expected) {
                assert!(found.target == target && (found.cost - cost).abs() < 1e-5, "K = {size}");
            }
        }
    }
}
