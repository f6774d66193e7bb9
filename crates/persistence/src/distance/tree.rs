//! Finds the points with the least distance plus price, while prices change.
//!
//! A node holds 16 boxes side by side, each with the least price inside it, so one pass of SIMD
//! bounds them all. The points are the boxes of the leaves.

use super::{NOBODY, Norm};

pub(super) const WIDTH: usize = 16;
/// Enough for 2³² points.
const MOST_LEVELS: usize = 8;

pub(super) type Lanes = [f64; WIDTH];

/// What steps cost, given their extents along the two axes. A longer step never costs less.
pub(super) trait StepCost {
    fn of_steps<const N: usize>(&self, across: [f64; N], up: [f64; N]) -> [f64; N];
}

/// Steps up to this length in the maximum norm are free, and no others are possible.
pub(super) struct Within(pub f64);

impl StepCost for Within {
    #[inline(always)]
    fn of_steps<const N: usize>(&self, mut costs: [f64; N], up: [f64; N]) -> [f64; N] {
        for lane in 0..N {
            costs[lane] = if larger(costs[lane], up[lane]) <= self.0 { 0.0 } else { f64::INFINITY };
        }
        costs
    }
}

/// What a step between two points costs: its length times `scale`, to the power `order`.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub norm: Norm,
    pub order: f64,
    pub scale: f64,
}

impl Cost {
    pub const LENGTH: Self = Self { norm: Norm::Maximum, order: 1.0, scale: 1.0 };

    #[inline(always)]
    pub fn between(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        self.of_steps([(a[0] - b[0]).abs()], [(a[1] - b[1]).abs()])[0]
    }
}

impl StepCost for Cost {
    #[inline(always)]
    fn of_steps<const N: usize>(&self, mut costs: [f64; N], up: [f64; N]) -> [f64; N] {
        let mut power = self.order;
        if self.norm == Norm::Maximum {
            for lane in 0..N {
                costs[lane] = larger(costs[lane], up[lane]) * self.scale;
            }
        } else {
            power /= 2.0;
            for lane in 0..N {
                let (x, y) = (costs[lane] * self.scale, up[lane] * self.scale);
                costs[lane] = x * x + y * y;
            }
        }
        if power == 2.0 {
            costs.iter_mut().for_each(|cost| *cost *= *cost);
        } else if power == 0.5 {
            costs.iter_mut().for_each(|cost| *cost = cost.sqrt());
        } else if power != 1.0 {
            costs.iter_mut().for_each(|cost| *cost = cost.powf(power));
        }
        costs
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Node {
    pub lows: [Lanes; 2],
    pub highs: [Lanes; 2],
    pub prices: Lanes,
}

const EMPTY: Node = Node {
    lows: [[f64::INFINITY; WIDTH]; 2],
    highs: [[f64::NEG_INFINITY; WIDTH]; 2],
    prices: [f64::INFINITY; WIDTH],
};

impl Node {
    /// For each box, a lower bound on cost plus price, which is exact for a point.
    #[inline(always)]
    pub fn bounds(&self, query: [f64; 2], cost: &impl StepCost) -> Lanes {
        let mut gaps = [[0.0; WIDTH]; 2];
        for (axis, gaps) in gaps.iter_mut().enumerate() {
            for (lane, gap) in gaps.iter_mut().enumerate() {
                let (low, high) = (self.lows[axis][lane], self.highs[axis][lane]);
                *gap = larger(larger(low - query[axis], query[axis] - high), 0.0);
            }
        }
        let mut bounds = cost.of_steps(gaps[0], gaps[1]);
        bounds.iter_mut().zip(&self.prices).for_each(|(bound, price)| *bound += price);
        bounds
    }
}

/// A point, and its cost plus price.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub point: u32,
    pub value: f64,
}

/// Prices are never negative, and an infinite one hides its point.
#[derive(Clone)]
pub(super) struct Tree {
    /// In the order of the leaves, which numbers them.
    pub points: Vec<[f64; 2]>,
    /// The leaves first and the root last.
    pub levels: Vec<Vec<Node>>,
}

impl Tree {
    /// All prices start at 0.
    pub fn new(mut points: Vec<[f64; 2]>) -> Self {
        arrange(&mut points);
        let mut boxes: Vec<_> = points.iter().map(|&point| [point; 2]).collect();
        let mut levels = Vec::new();
        while levels.is_empty() || boxes.len() > 1 {
            let mut nodes = vec![EMPTY; boxes.len().div_ceil(WIDTH).max(1)];
            for (place, [low, high]) in boxes.iter().enumerate() {
                let (node, lane) = (&mut nodes[place / WIDTH], place % WIDTH);
                for axis in 0..2 {
                    (node.lows[axis][lane], node.highs[axis][lane]) = (low[axis], high[axis]);
                }
                node.prices[lane] = 0.0;
            }
            boxes = boxes.chunks(WIDTH).map(|group| enclose(group.as_flattened())).collect();
            levels.push(nodes);
        }
        Self { points, levels }
    }

    #[inline(always)]
    pub fn price(&self, point: usize) -> f64 {
        self.levels[0][point / WIDTH].prices[point % WIDTH]
    }

    #[inline(always)]
    pub fn set_price(&mut self, point: u32, mut price: f64) {
        let mut place = point as usize;
        for nodes in &mut self.levels {
            let prices = &mut nodes[place / WIDTH].prices;
            // Writing all lanes lets the next read come straight from the store.
            for (lane, old) in prices.iter_mut().enumerate() {
                *old = if lane == place % WIDTH { price } else { *old };
            }
            (price, place) = (least(prices), place / WIDTH);
        }
    }

    #[inline(always)]
    pub fn set_prices(&mut self, prices: impl IntoIterator<Item = f64>) {
        for (point, price) in prices.into_iter().enumerate() {
            self.levels[0][point / WIDTH].prices[point % WIDTH] = price;
        }
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            for (place, node) in below[level - 1].iter().enumerate() {
                above[0][place / WIDTH].prices[place % WIDTH] = least(&node.prices);
            }
        }
    }

    /// The `N` best offers below `limit`, the best first. Missing ones are `NOBODY` at `limit`.
    #[inline(always)]
    pub fn best<const N: usize>(
        &self,
        query: [f64; 2],
        cost: &impl StepCost,
        limit: f64,
    ) -> [Offer; N] {
        self.best_by(
            limit,
            #[inline(always)]
            |level, node| self.levels[level][node].bounds(query, cost),
        )
    }

    /// Like [`Self::best`], with the caller's bounds for each level and node.
    #[inline(always)]
    pub fn best_by<const N: usize>(
        &self,
        limit: f64,
        bounds_at: impl Fn(usize, usize) -> Lanes,
    ) -> [Offer; N] {
        let mut offers = [Offer { point: NOBODY, value: limit }; N];
        let top = self.levels.len() - 1;
        let mut pending = [[0.0; WIDTH]; MOST_LEVELS];
        let (mut level, mut node) = (top, 0);
        let mut bounds = bounds_at(top, 0);
        loop {
            let value = least(&bounds);
            if value >= offers[N - 1].value {
                if level == top {
                    return offers;
                }
                (level, node) = (level + 1, node / WIDTH);
                bounds = pending[level];
                continue;
            }
            let child = node * WIDTH + take(&mut bounds, value);
            if level > 0 {
                pending[level] = bounds;
                (level, node) = (level - 1, child);
                bounds = bounds_at(level, node);
                continue;
            }
            offers[N - 1] = Offer { point: child as u32, value };
            for place in (1..N).rev() {
                if offers[place].value < offers[place - 1].value {
                    offers.swap(place, place - 1);
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Numbers that are not negative order as their bits do, and an integer minimum vectorises.
#[inline(always)]
pub(super) fn least(lanes: &Lanes) -> f64 {
    let mut least = i64::MAX;
    for value in lanes {
        least = least.min(value.to_bits() as i64);
    }
    f64::from_bits(least as u64)
}

/// Finds the first lane that holds `value`, and makes it infinite.
#[inline(always)]
pub(super) fn take(lanes: &mut Lanes, value: f64) -> usize {
    let mut equal = 0_u32;
    for (lane, &other) in lanes.iter().enumerate() {
        equal |= u32::from(other == value) << lane;
    }
    let first = equal.trailing_zeros() as usize;
    for (lane, other) in lanes.iter_mut().enumerate() {
        *other = if lane == first { f64::INFINITY } else { *other };
    }
    first
}

fn enclose(points: &[[f64; 2]]) -> [[f64; 2]; 2] {
    points.iter().fold([points[0]; 2], |[low, high], &[x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

/// Splits across the longer side, at places that keep every node's points together.
fn arrange(points: &mut [[f64; 2]]) {
    if points.len() <= WIDTH {
        return;
    }
    let block = WIDTH.pow((points.len() - 1).ilog(WIDTH));
    let middle = points.len().div_ceil(block) / 2 * block;
    let [low, high] = enclose(points);
    let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
    points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
    let (before, after) = points.split_at_mut(middle);
    arrange(before);
    arrange(after);
}
