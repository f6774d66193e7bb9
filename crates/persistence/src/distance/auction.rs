//! The forward and reverse auction of Bertsekas and Castañon, "A Forward/Reverse Auction Algorithm
//! for Asymmetric Assignment Problems", 1992, with the geometric search of Kerber, Morozov and
//! Nigmetov, "Geometry Helps to Compare Persistence Diagrams", 2017.
//!
//! Each point carries a *share* of the cost, at most that of its step to the diagonal. Partners'
//! shares sum to the cost of their step, and no two shares exceed theirs by more than the *slack*.
//! A matching in which every point is settled is then within the slack per pair of the best.
//! Shares that exceed no cost at all give a tighter bound, which mostly saves the last rounds.
//!
//! Each round measures costs in units of the best total so far, and caps them at twice that. So no
//! share grows large, every bid moves one by far more than rounding does, and the auction ends.

use shapeprint_base::with_simd;

use super::{NOBODY, WassersteinOptions, market::Market, tree::Cost, wasserstein::total};

/// No better matching has a step that costs this much. A point's price is this less its share.
const CAP: f64 = 2.0;
/// Several times the rounding of a price.
const LEAST_SLACK: f64 = 4e-15;
/// The slack falls by this factor from round to round.
const TIGHTENING: f64 = 6.0;
/// The first slack is the cost of the longest step to the diagonal over this.
const FIRST_TIGHTENING: f64 = 20.0;
/// The slack mostly overstates a matching's error by at least this factor.
const PESSIMISM: f64 = 4.0;
const ON_DIAGONAL: u32 = NOBODY - 1;

struct Side {
    market: Market,
    /// The lengths of the steps to the diagonal.
    heights: Vec<f64>,
    /// Their costs in this round.
    exits: Vec<f64>,
    partners: Vec<u32>,
}

impl Side {
    fn new(points: Vec<[f64; 2]>, options: &WassersteinOptions) -> Self {
        let cost = Cost { norm: options.norm, order: options.order, scale: 1.0 };
        let mut market = Market::new(points, cost);
        let heights: Vec<_> = market.points().iter().map(|p| options.norm.to_diagonal(p)).collect();
        market.set_prices(heights.iter().map(|_| CAP), &cost);
        Self { market, partners: vec![NOBODY; heights.len()], exits: heights.clone(), heights }
    }

    /// Unsettles every point. Any shares will do as a start; good ones save bids.
    fn restart(&mut self, cost: &Cost, growth: f64) {
        self.partners.fill(NOBODY);
        for (exit, &height) in self.exits.iter_mut().zip(&self.heights) {
            *exit = cost.between([0.0; 2], [0.0, height]).min(CAP);
        }
        let share = |point: usize| (CAP - self.market.price(point)) * growth;
        let shares = self.exits.iter().enumerate().map(|(p, &exit)| share(p).clamp(-CAP, exit));
        self.market.set_prices(shares.map(|share| CAP - share).collect::<Vec<_>>(), cost);
    }

    /// Takes the largest shares that exceed no cost beside the other side's, and returns their sum.
    #[inline(always)]
    fn tighten(&mut self, other: &Self, cost: &Cost) -> f64 {
        let (mut prices, mut sum) = (Vec::with_capacity(self.exits.len()), 0.0);
        for (&point, exit) in self.market.points().iter().zip(&self.exits) {
            let (offer, _) = other.market.two_best(point, CAP + exit);
            sum += offer.value - CAP;
            prices.push(2.0 * CAP - offer.value);
        }
        self.market.set_prices(prices, cost);
        sum
    }

    /// Bids until all of this side are settled. Settled points of the other side stay so.
    #[inline(always)]
    fn settle(&mut self, other: &mut Self, cost: &Cost, slack: f64) {
        let mut prices: Vec<_> = (0..self.exits.len()).map(|p| self.market.price(p)).collect();
        for first in 0..self.partners.len() {
            let mut bidder = if self.partners[first] == NOBODY { first as u32 } else { NOBODY };
            while bidder < ON_DIAGONAL {
                let place = bidder as usize;
                let (point, exit) = (self.market.points()[place], self.exits[place]);
                let (best, second) = other.market.two_best(point, CAP + exit - slack);
                if best.point == NOBODY {
                    (self.partners[place], prices[place]) = (ON_DIAGONAL, CAP - exit);
                    break;
                }
                let raise = second - best.value + slack;
                other.market.set_price(best.point, other.market.price(best.point as usize) + raise);
                let share = (second + slack - CAP).min(exit);
                (self.partners[place], prices[place]) = (best.point, CAP - share);
                bidder = std::mem::replace(&mut other.partners[best.point as usize], bidder);
            }
        }
        self.market.set_prices(prices, cost);
    }
}

/// The Wasserstein distance between two sets of finite points.
pub(super) fn least_cost(
    first: Vec<[f64; 2]>,
    second: Vec<[f64; 2]>,
    options: &WassersteinOptions,
) -> f64 {
    let &WassersteinOptions { order, norm, relative_error } = options;
    let [mut fewer, mut more] = [first, second].map(|points| Side::new(points, options));
    if fewer.heights.len() > more.heights.len() {
        std::mem::swap(&mut fewer, &mut more);
    }
    let heights = [&fewer.heights[..], &more.heights].concat();
    let mut best = total(&heights, order).min(f64::MAX);
    let allowed = 1.0 - (1.0 + relative_error).powf(-order);
    // With this slack, all pairs together leave no more than the allowed error.
    let last_slack = (allowed / fewer.heights.len() as f64).max(LEAST_SLACK);
    let highest = heights.into_iter().fold(0.0, f64::max);
    let (mut slack, mut growth) = ((highest / best).powf(order) / FIRST_TIGHTENING, 1.0);
    while best >= f64::MIN_POSITIVE && !fewer.heights.is_empty() {
        let cost = Cost { norm, order, scale: best.recip() };
        fewer.restart(&cost, growth);
        more.restart(&cost, growth);
        with_simd(
            #[inline(always)]
            || {
                fewer.settle(&mut more, &cost, slack);
                more.settle(&mut fewer, &cost, slack);
            },
        );
        let found = total(&steps(&fewer, &more, options), order).min(best);
        growth = (best / found).powf(order).min(1e100);
        (best, slack) = (found, slack * growth);
        if slack <= last_slack {
            break;
        }
        let mut aim = PESSIMISM * last_slack;
        if slack <= TIGHTENING * aim {
            let lower = with_simd(
                #[inline(always)]
                || fewer.tighten(&more, &cost) + more.tighten(&fewer, &cost),
            );
            let rounding = LEAST_SLACK * (fewer.exits.len() + more.exits.len()) as f64;
            let gap = 1.0 - (lower - rounding) * growth;
            if gap <= allowed {
                break;
            }
            aim = 0.6 * slack * allowed / gap;
        }
        // A little under the last, since a better total raises the slack in its units.
        slack = (slack.min(1.0) / TIGHTENING).max(aim).max(0.9 * last_slack);
    }
    best
}

fn steps(first: &Side, second: &Side, options: &WassersteinOptions) -> Vec<f64> {
    let of_first = first.partners.iter().enumerate().map(|(point, &partner)| match partner {
        ON_DIAGONAL => first.heights[point],
        _ => options
            .norm
            .between(first.market.points()[point], second.market.points()[partner as usize]),
    });
    let alone = second.heights.iter().zip(&second.partners).filter(|&(_, &p)| p == ON_DIAGONAL);
    of_first.chain(alone.map(|(&height, _)| height)).collect()
}
