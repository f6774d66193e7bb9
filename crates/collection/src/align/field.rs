//! A Markov random field over the shapes' turns, in which each link rewards the turns that make its
//! two shapes alike.
//!
//! Changing one shape at a time cannot turn round a whole family that agrees with itself. So groups
//! of shapes are merged, the surest pair first, each time by the turn that is best over all the
//! links between the two.

use std::collections::{BTreeMap, BinaryHeap};

use super::turns::Turns;

/// What two shapes, or groups, gain from each turn of the first while the second stays.
#[derive(Clone)]
pub(super) struct Gains {
    by_turn: Vec<f32>,
    links: f32,
}

impl Gains {
    pub fn new(by_turn: Vec<f32>) -> Self {
        Self { by_turn, links: 1.0 }
    }

    fn map(&self, source: impl Fn(usize) -> usize) -> Self {
        let by_turn = (0..self.by_turn.len()).map(|turn| self.by_turn[source(turn)]).collect();
        Self { by_turn, links: self.links }
    }

    /// The best turn, and its lead over the next for each link, as bits that sort like the number.
    fn best(&self) -> (usize, u32) {
        let (mut best, mut top, mut second) = (0, 0.0, 0.0_f32);
        for (turn, &gain) in self.by_turn.iter().enumerate() {
            second = second.max(gain.min(top));
            if gain > top {
                (best, top) = (turn, gain);
            }
        }
        (best, ((top - second) / self.links).to_bits())
    }
}

/// A turn for each of `count` shapes, from links between them whose gains are not negative.
pub(super) fn solve(
    count: usize,
    links: impl IntoIterator<Item = ([usize; 2], Gains)>,
    turns: &Turns,
) -> Vec<usize> {
    let mut groups = Groups { between: vec![BTreeMap::new(); count], queue: BinaryHeap::new() };
    links.into_iter().for_each(|(ends, gains)| groups.link(ends, gains, turns));
    let mut members: Vec<_> = (0..count).map(|shape| vec![shape]).collect();
    let mut chosen = vec![0; count];
    while let Some((lead, mut ends)) = groups.queue.pop() {
        ends.sort_by_key(|&group| members[group].len());
        let [small, large] = ends;
        let current = groups.between[small].get(&large).map(Gains::best);
        let Some((turn, _)) = current.filter(|&(_, current)| current == lead) else { continue };
        for shape in std::mem::take(&mut members[small]) {
            chosen[shape] = turns.product(turn, chosen[shape]);
            members[large].push(shape);
        }
        for (other, gains) in std::mem::take(&mut groups.between[small]) {
            groups.between[other].remove(&small);
            if other != large {
                groups.link([large, other], gains.map(|next| turns.product(next, turn)), turns);
            }
        }
    }
    chosen
}

struct Groups {
    between: Vec<BTreeMap<usize, Gains>>,
    /// Pairs by their lead. An entry is stale once that has changed.
    queue: BinaryHeap<(u32, [usize; 2])>,
}

impl Groups {
    fn link(&mut self, [first, second]: [usize; 2], mut gains: Gains, turns: &Turns) {
        if let Some(earlier) = self.between[first].get(&second) {
            gains.by_turn.iter_mut().zip(&earlier.by_turn).for_each(|(sum, gain)| *sum += gain);
            gains.links += earlier.links;
        }
        self.queue.push((gains.best().1, [first, second]));
        self.between[second].insert(first, gains.map(|turn| turns.inverse(turn)));
        self.between[first].insert(second, gains);
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn planted_turns_are_found_though_a_fifth_of_the_links_lie() {
        let (turns, random) = (Turns::new(None), &mut Pcg64::seed_from_u64(1));
        let planted: Vec<usize> = (0..60).map(|_| random.random_range(0..24)).collect();
        let mut links = Vec::new();
        for (first, step) in (0..60).flat_map(|first| (1..8).map(move |step| (first, step))) {
            let second = (first + step) % 60;
            let mut gains: Vec<f32> = (0..24).map(|_| 0.3 * random.random::<f32>()).collect();
            gains[turns.product(turns.inverse(planted[second]), planted[first])] += 0.5;
            if random.random_bool(0.2) {
                gains[random.random_range(0..24)] = 0.9;
            }
            links.push(([first, second], Gains::new(gains)));
        }
        let found = solve(60, links, &turns);
        let offset = |shape: usize| turns.product(found[shape], turns.inverse(planted[shape]));
        assert!((0..60).all(|shape| offset(shape) == offset(0)));
    }
}
