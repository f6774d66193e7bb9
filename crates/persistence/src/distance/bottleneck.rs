//! A matching within a radius exists if each diagram's points that are too high for the diagonal
//! can be matched into the other diagram: Mendelsohn and Dulmage, "Some Generalizations of the
//! Problem of Distinct Representatives", 1958. So the two sides are solved apart, and no copies
//! of points on the diagonal are needed.

use shapeprint_vectors::with_simd;

use super::{
    NOBODY, Parts,
    hausdorff::farthest,
    height,
    tree::{Cost, Tree},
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
    let mut search = Search { rows, free: others.clone(), unseen: others.clone() };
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
/// the Block Triangular Form of a Sparse Matrix", 1990.
struct Search {
    /// The points that may need a partner, the highest first.
    rows: Vec<[f64; 2]>,
    /// The partners that nobody owns.
    free: Tree,
    /// The owned partners that this round has not visited.
    unseen: Tree,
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
        let hidden = |is_hidden: bool| if is_hidden { f64::INFINITY } else { 0.0 };
        self.free.set_prices(owners.iter().map(|&owner| hidden(owner != NOBODY)));
        let mut waiting: Vec<u32> =
            (0..needy as u32).filter(|&r| !is_matched[r as usize]).collect();
        let mut may_see_free = vec![true; needy];
        let mut path = Vec::new();
        while !waiting.is_empty() {
            self.unseen.set_prices(owners.iter().map(|&owner| hidden(owner == NOBODY)));
            let mut left = Vec::new();
            for &row in &waiting {
                path.push((row, NOBODY));
                if !self.augment(&mut path, owners, &mut may_see_free, radius.next_up()) {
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
    fn augment(
        &mut self,
        path: &mut Vec<(u32, u32)>,
        owners: &mut [u32],
        may_see_free: &mut [bool],
        limit: f64,
    ) -> bool {
        while let Some(&(row, _)) = path.last() {
            let point = self.rows[row as usize];
            if may_see_free[row as usize] {
                let [offer] = self.free.best(point, &Cost::LENGTH, limit);
                if offer.point != NOBODY {
                    self.free.set_price(offer.point, f64::INFINITY);
                    let mut partner = offer.point;
                    for (row, given_up) in path.drain(..).rev() {
                        (owners[partner as usize], partner) = (row, given_up);
                    }
                    return true;
                }
                may_see_free[row as usize] = false;
            }
            let [offer] = self.unseen.best(point, &Cost::LENGTH, limit);
            if offer.point == NOBODY {
                path.pop();
            } else {
                self.unseen.set_price(offer.point, f64::INFINITY);
                path.push((owners[offer.point as usize], offer.point));
            }
        }
        false
    }

    /// The rows of a fruitless round outnumber the partners that they reach. One of them must
    /// take a step to another partner or to the diagonal; this is the shortest.
    #[inline(always)]
    fn way_out(&self, mut stuck: Vec<u32>, owners: &[u32]) -> f64 {
        let was_seen = |&(partner, &owner): &(usize, &u32)| {
            owner != NOBODY && self.unseen.price(partner) > 0.0
        };
        stuck.extend(owners.iter().enumerate().filter(was_seen).map(|(_, &owner)| owner));
        let mut shortest = f64::INFINITY;
        for row in stuck {
            let point = self.rows[row as usize];
            shortest = shortest.min(height(&point));
            for tree in [&self.free, &self.unseen] {
                shortest = tree.best::<1>(point, &Cost::LENGTH, shortest)[0].value;
            }
        }
        shortest
    }
}
