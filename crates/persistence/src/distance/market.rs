//! The points that an auction's bidders choose among, and the fastest way to the best two.
//!
//! Where a step costs its length, prices come to fall as fast as the cost rises along the flow of
//! the matching. A box's nearest side plus its least price then bounds its offers poorly. But a step
//! is at least as long as its advance in each of the four axial directions, and the least of price
//! plus advance within a box, its *tilt*, gives a bound that is mostly exact.

use super::{
    NOBODY,
    tree::{Cost, Lanes, Offer, StepCost, Tree, WIDTH, larger, least, smaller, take},
};

/// Up to this many leaves, a pass over all of them beats a descent and its mispredicted branches.
const FEW_LEAVES: usize = 80;

/// For each box of a node, rightward, upward, leftward and downward.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tilts([Lanes; 4]);

pub(super) struct Market {
    tree: Tree,
    cost: Cost,
    /// For each level above the leaves; none unless steps cost their length and there are many.
    tilts: Vec<Vec<Tilts>>,
}

impl Market {
    pub fn new(points: Vec<[f64; 2]>, cost: Cost) -> Self {
        let tree = Tree::new(points);
        let is_tilted = cost.order == 1.0 && tree.levels[0].len() > FEW_LEAVES;
        let above = tree.levels[1..].iter().filter(|_| is_tilted);
        let tilts =
            above.map(|nodes| vec![Tilts([[f64::INFINITY; WIDTH]; 4]); nodes.len()]).collect();
        Self { tree, cost, tilts }
    }

    /// In the order that numbers them.
    #[inline(always)]
    pub fn points(&self) -> &[[f64; 2]] {
        &self.tree.points
    }

    #[inline(always)]
    pub fn price(&self, point: usize) -> f64 {
        self.tree.price(point)
    }

    #[inline(always)]
    pub fn set_price(&mut self, point: u32, price: f64) {
        self.tree.set_price(point, price);
        let mut place = point as usize / WIDTH;
        for level in 0..self.tilts.len() {
            self.retilt(level, place);
            place /= WIDTH;
        }
    }

    /// Sets every price, and the cost of a step, whose order must stay the same.
    #[inline(always)]
    pub fn set_prices(&mut self, prices: impl IntoIterator<Item = f64>, cost: &Cost) {
        self.tree.set_prices(prices);
        self.cost = *cost;
        for level in 0..self.tilts.len() {
            for node in 0..self.tree.levels[level].len() {
                self.retilt(level, node);
            }
        }
    }

    /// Passes the tilts of a node to its parent.
    #[inline(always)]
    fn retilt(&mut self, level: usize, node: usize) {
        let below = if level > 0 {
            self.tilts[level - 1][node].0
        } else {
            let (leaf, scale) = (&self.tree.levels[0][node], self.cost.scale);
            let tilted = |ends: &[f64; WIDTH], slope: f64| -> [f64; WIDTH] {
                std::array::from_fn(|lane| leaf.prices[lane] + ends[lane] * slope)
            };
            let [x, y] = [0, 1].map(|axis| (&leaf.lows[axis], &leaf.highs[axis]));
            [tilted(x.0, scale), tilted(y.0, scale), tilted(x.1, -scale), tilted(y.1, -scale)]
        };
        for (tilts, below) in self.tilts[level][node / WIDTH].0.iter_mut().zip(&below) {
            let tilt = least_signed(below);
            for (lane, old) in tilts.iter_mut().enumerate() {
                *old = if lane == node % WIDTH { tilt } else { *old };
            }
        }
    }

    /// The best offer below `limit` and the value of the second, as from [`Tree::best`].
    #[inline(always)]
    pub fn two_best(&self, query: [f64; 2], limit: f64) -> (Offer, f64) {
        let cost = &self.cost;
        if (cost.order == 1.0 || cost.order == 2.0) && self.tree.levels[0].len() <= FEW_LEAVES {
            return self.scan(query, limit);
        }
        let [x, y] = [query[0] * cost.scale, query[1] * cost.scale];
        // A point under the limit lies so near the query that this covers its rounding too.
        let rounding = 4.0 * f64::EPSILON * (larger(x.abs(), y.abs()) + 2.0 * limit.abs());
        let starts = [x + rounding, y + rounding, rounding - x, rounding - y];
        let [best, second] = self.tree.best_by(
            limit,
            #[inline(always)]
            |level, node| {
                let mut bounds = self.tree.levels[level][node].bounds(query, cost);
                if let Some(nodes) = self.tilts.get(level.wrapping_sub(1)) {
                    for (tilts, start) in nodes[node].0.iter().zip(starts) {
                        for lane in 0..WIDTH {
                            // After an overflow this is NaN, and the plain bound stays.
                            bounds[lane] = larger(tilts[lane] - start, bounds[lane]);
                        }
                    }
                }
                bounds
            },
        );
        (best, second.value)
    }

    #[inline(always)]
    fn scan(&self, query: [f64; 2], limit: f64) -> (Offer, f64) {
        let (mut firsts, mut seconds, mut leaves) = ([limit; WIDTH], [limit; WIDTH], [0; WIDTH]);
        for (leaf, node) in self.tree.levels[0].iter().enumerate() {
            let (mut across, mut up) = (node.lows[0], node.lows[1]);
            for lane in 0..WIDTH {
                across[lane] = (across[lane] - query[0]).abs();
                up[lane] = (up[lane] - query[1]).abs();
            }
            let costs = self.cost.of_steps(across, up);
            for lane in 0..WIDTH {
                let value = costs[lane] + node.prices[lane];
                seconds[lane] = smaller(seconds[lane], larger(firsts[lane], value));
                leaves[lane] = if value < firsts[lane] { leaf } else { leaves[lane] };
                firsts[lane] = smaller(firsts[lane], value);
            }
        }
        let value = least(&firsts);
        let lane = take(&mut firsts, value);
        let point = if value < limit { (leaves[lane] * WIDTH + lane) as u32 } else { NOBODY };
        (Offer { point, value }, smaller(least(&firsts), seconds[lane]))
    }
}

/// Like [`least`], for numbers of either sign.
#[inline(always)]
fn least_signed(lanes: &Lanes) -> f64 {
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let mut least = i64::MAX;
    for value in lanes {
        least = least.min(flip(value.to_bits() as i64));
    }
    f64::from_bits(flip(least) as u64)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Norm;

    #[test]
    fn tilts_hide_no_offer_wherever_the_points_lie() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for (norm, offset) in [(Norm::Maximum, 0.0), (Norm::Maximum, -1e13), (Norm::Euclidean, 3.0)]
        {
            let mut point = || [(); 2].map(|()| offset + random.random::<f64>());
            let (points, queries) =
                ((0..5000).map(|_| point()).collect(), [(); 200].map(|()| point()));
            let cost = Cost { norm, order: 1.0, scale: 0.7 };
            let mut market = Market::new(points, cost);
            // As in an auction, the price makes up for the way, so that many offers nearly tie.
            let prices = market.points().iter().map(|p| 2.0 - 0.7 * (p[0] - offset));
            market.set_prices(prices.collect::<Vec<_>>(), &cost);
            assert!(!market.tilts.is_empty());
            for query in queries {
                let value = |at: usize| cost.between(market.points()[at], query) + market.price(at);
                let mut values: Vec<f64> = (0..5000).map(value).collect();
                values.sort_by(f64::total_cmp);
                let (best, second) = market.two_best(query, 4.0);
                assert_eq!(
                    [value(best.point as usize), best.value, second],
                    [0, 0, 1].map(|at| values[at])
                );
                market.set_price(best.point, market.price(best.point as usize) + 0.01);
            }
        }
    }
}
