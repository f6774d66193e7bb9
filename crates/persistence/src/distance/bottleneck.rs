//! A matching within a radius exists if each diagram's points that are too high for the diagonal
//! can be matched into the other diagram: Mendelsohn and Dulmage, "Some Generalizations of the
//! Problem of Distinct Representatives", 1958. So the two sides are solved apart, and no copies
//! of points on the diagonal are needed.

use shapeprint_base::with_simd;

use super::{
    NOBODY, Parts,
    hausdorff::farthest,
    height,
    tree::{Cost, Offer, Tree, Within},
};
use crate::Error;

/// The least, over all matchings, of the longest step in the maximum norm. It is exact.
///
/// Infinite points are matched among themselves, and the distance is infinite if their numbers
/// differ; [`without_infinite`](crate::without_infinite) drops them. Diagrams may be empty. Changing
/// a function by at most ε moves its diagram by at most ε: Cohen-Steiner, Edelsbrunner and Harer,
/// "Stability of Persistence Diagrams", 2007.
pub fn bottleneck(first: &[[f64; 2]], second: &[[f64; 2]]) -> Result<f64, Error> {
    let [first, second] = Parts::of_both(first, second)?;
    let Some(gaps) = first.infinite_gaps(&second) else { return Ok(f64::INFINITY) };
    let [first, second] = [first.finite, second.finite].map(Tree::new);
    let sides = [(&first, &second), (&second, &first)];
    let mut radius = gaps.into_iter().fold(0.0, f64::max);
    for (from, to) in sides {
        radius = farthest(&from.points, to, radius);
    }
    for (from, to) in sides {
        radius = least_radius(&from.points, to, radius);
    }
    Ok(radius)
}

/// The least radius from `low` up at which every higher one of `points` has a partner.
fn least_radius(points: &[[f64; 2]], others: &Tree, mut low: f64) -> f64 {
    let mut rows: Vec<_> = points.iter().copied().filter(|point| height(point) > low).collect();
    rows.sort_unstable_by(|a, b| height(b).total_cmp(&height(a)));
    let Some(mut high) = rows.first().map(height) else { return low };
    let mut search =
        Search { rows, free: others.clone(), unseen: others.clone(), sightings: Vec::new() };
    // A matching that fell short is the start for every larger radius.
    let mut start = vec![NOBODY; others.points.len()];
    let mut radius = low;
    while low < high {
        let mut owners = start.clone();
        let outcome = with_simd(
            #[inline(always)]
            || search.complete(&mut owners, radius),
        );
        match outcome {
            Outcome::Suffices(longest) => high = longest,
            Outcome::NeedsAtLeast(bound) => (low, start) = (bound, owners),
        }
        radius = low.midpoint(high).min(1.5 * low).min(high.next_down());
    }
    low
}

/// Either way the number is the length of some step, so that bisection ends exactly.
enum Outcome {
    Suffices(f64),
    NeedsAtLeast(f64),
}

/// Augmenting paths, depth first and looking ahead for a free partner: Pothen and Fan, "Computing
/// the Block Triangular Form of a Sparse Matrix", 1990. Each step heads for the nearest free
/// partner. That keeps paths short, so that one round finds many.
struct Search {
    /// The points that may need a partner, the highest first.
    rows: Vec<[f64; 2]>,
    /// The partners that nobody owns.
    free: Tree,
    /// The owned partners that this round has not visited, each priced at the distance from its
    /// owner to a free one.
    unseen: Tree,
    /// For each row, the free partner that was nearest when it last looked.
    sightings: Vec<Offer>,
}

impl Search {
    /// `owners` has the row, if any, that each partner is matched with.
    #[inline(always)]
    fn complete(&mut self, owners: &mut [u32], radius: f64) -> Outcome {
        let needy = self.rows.partition_point(|row| height(row) > radius);
        let mut is_matched = vec![false; needy];
        for owner in owners.iter_mut() {
            match is_matched.get_mut(*owner as usize) {
                Some(is_matched) => *is_matched = true,
                None => *owner = NOBODY,
            }
        }
        let price = |&owner: &u32| if owner == NOBODY { 0.0 } else { f64::INFINITY };
        self.free.set_prices(owners.iter().map(price));
        self.sightings = vec![Offer { point: NOBODY, value: 0.0 }; needy];
        let mut waiting: Vec<u32> =
            (0..needy as u32).filter(|&r| !is_matched[r as usize]).collect();
        let mut path = Vec::new();
        while !waiting.is_empty() {
            let mut prices = vec![f64::INFINITY; owners.len()];
            for (price, &owner) in prices.iter_mut().zip(&*owners).filter(|(_, o)| **o != NOBODY) {
                *price = self.nearest_free(owner).value;
            }
            self.unseen.set_prices(prices);
            let mut left = Vec::new();
            for &row in &waiting {
                path.push((row, NOBODY));
                if !self.augment(&mut path, owners, radius) {
                    left.push(row);
                }
            }
            if left.len() == waiting.len() {
                return Outcome::NeedsAtLeast(self.way_out(left, owners));
            }
            waiting = left;
        }
        let pairs = owners.iter().zip(&self.free.points).filter(|&(&owner, _)| owner != NOBODY);
        let steps =
            pairs.map(|(&row, &point)| Cost::LENGTH.between(self.rows[row as usize], point));
        Outcome::Suffices(steps.fold(self.rows.get(needy).map_or(0.0, height), f64::max))
    }

    /// Extends a path of rows, each with the partner that it would give up, to a free partner.
    #[inline(always)]
    fn augment(&mut self, path: &mut Vec<(u32, u32)>, owners: &mut [u32], radius: f64) -> bool {
        while let Some(&(row, _)) = path.last() {
            let Offer { point: mut partner, value: distance } = self.nearest_free(row);
            if distance <= radius {
                self.free.set_price(partner, f64::INFINITY);
                for (row, given_up) in path.drain(..).rev() {
                    (owners[partner as usize], partner) = (row, given_up);
                }
                return true;
            }
            let [offer] = self.unseen.best(self.rows[row as usize], &Within(radius), f64::INFINITY);
            if offer.point == NOBODY {
                path.pop();
            } else {
                self.unseen.set_price(offer.point, f64::INFINITY);
                path.push((owners[offer.point as usize], offer.point));
            }
        }
        false
    }

    /// Without any free partner, nobody at the largest finite distance.
    #[inline(always)]
    fn nearest_free(&mut self, row: u32) -> Offer {
        let seen = &mut self.sightings[row as usize];
        let is_stale = match seen.point {
            NOBODY => seen.value == 0.0,
            point => self.free.price(point as usize) > 0.0,
        };
        if is_stale {
            [*seen] = self.free.best(self.rows[row as usize], &Cost::LENGTH, f64::MAX);
        }
        *seen
    }

    /// The rows of a fruitless round outnumber the partners that they reach. One of them must
    /// take a step to another partner or to the diagonal; this is the shortest.
    #[inline(always)]
    fn way_out(&mut self, mut stuck: Vec<u32>, owners: &[u32]) -> f64 {
        let mut prices = vec![0.0; owners.len()];
        for (partner, &owner) in owners.iter().enumerate() {
            if owner != NOBODY && self.unseen.price(partner).is_infinite() {
                stuck.push(owner);
                prices[partner] = f64::INFINITY;
            }
        }
        self.unseen.set_prices(prices);
        let mut shortest = f64::INFINITY;
        for row in stuck {
            let point = self.rows[row as usize];
            shortest = shortest.min(height(&point));
            shortest = self.unseen.best::<1>(point, &Cost::LENGTH, shortest)[0].value;
        }
        shortest
    }
}
