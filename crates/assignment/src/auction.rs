//! Sparse linear assignment by forward and reverse auctions with a shrinking step, after Bertsekas
//! and Castañon, *A Forward/Reverse Auction Algorithm for Asymmetric Assignment Problems* (1992).

use std::collections::VecDeque;

use sprs::{CsMat, CsMatView, CsVecView};

use crate::{
    Assignment, Error,
    error::{check_entries, check_option, check_size, is_moderate, is_moderate_or_absent},
};

/// Each auction's least bid is this many times smaller than the last one's.
const SHRINKING: f64 = 5.0;

/// Settings of [`sparse_assignment`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AuctionOptions {
    /// What a row costs if it gets no column.
    pub unmatched_cost: f64,
    /// For each row, the total may exceed the least by this share of the gap between
    /// `unmatched_cost` and the lowest cost. From 10⁻¹⁴ to 1; time grows with its logarithm.
    pub tolerance: f64,
}

impl AuctionOptions {
    /// With a tolerance of 10⁻¹².
    pub fn new(unmatched_cost: f64) -> Self {
        Self { unmatched_cost, tolerance: 1e-12 }
    }
}

/// Pairs rows with columns at the least cost, using only the stored entries of `costs`.
///
/// A row stays unmatched where that is cheaper, so an answer always exists. The `total` is the cost
/// of the pairs alone. Memory grows with the number of entries.
pub fn sparse_assignment(
    costs: CsMatView<f64>,
    options: &AuctionOptions,
) -> Result<Assignment, Error> {
    let &AuctionOptions { unmatched_cost, tolerance } = options;
    check_option("unmatched_cost", unmatched_cost, is_moderate(unmatched_cost), "within ±1e100")?;
    check_option("tolerance", tolerance, (1e-14..=1.0).contains(&tolerance), "from 1e-14 to 1")?;
    check_size("rows or columns", costs.rows().max(costs.cols()), u32::MAX as usize)?;
    check_entries("costs", costs.iter().map(|(cost, at)| (at, cost)), is_moderate_or_absent)?;

    let gap = costs.data().iter().fold(f64::MIN_POSITIVE, |gap, c| gap.max(unmatched_cost - c));
    let by_row = costs.to_csr().map(|cost| (unmatched_cost - cost) / gap);
    let by_column = by_row.to_csc();
    let (mut rows, mut columns) = (Side::new(by_row), Side::new(by_column));
    let mut step = 1.0;
    loop {
        step = tolerance.max(step / SHRINKING);
        rows.partners.fill(None);
        columns.partners.fill(None);
        rows.bid(&mut columns, step, |_| true);
        // Columns left over at a price from an earlier auction lower it, to zero if need be.
        columns.bid(&mut rows, step, |price| price > 0.0);
        if step == tolerance {
            break;
        }
    }
    let cost = |(row, column): (usize, &Option<u32>)| costs.get(row, (*column)? as usize);
    let total = rows.partners.iter().enumerate().filter_map(cost).sum();
    Ok(Assignment { targets: rows.partners, total })
}

/// The rows or the columns. A pair splits its benefit between the shares of its two members.
struct Side {
    benefits: CsMat<f64>,
    shares: Vec<f64>,
    partners: Vec<Option<u32>>,
}

impl Side {
    fn new(benefits: CsMat<f64>) -> Self {
        let count = benefits.outer_dims();
        Self { benefits, shares: vec![0.0; count], partners: vec![None; count] }
    }

    /// Lets the unmatched members whose share `is_due` bid, until each has a partner or gives up.
    fn bid(&mut self, other: &mut Side, step: f64, is_due: impl Fn(f64) -> bool) {
        let is_waiting = |&member: &usize| self.partners[member].is_none();
        let mut queue: VecDeque<usize> = (0..self.shares.len()).filter(is_waiting).collect();
        while let Some(member) = queue.pop_front() {
            if !is_due(self.shares[member]) {
                continue;
            }
            let benefits = self.benefits.outer_view(member).expect("a member");
            let (choice, best, second) = two_best(benefits, &other.shares);
            self.shares[member] = 0.0;
            if best > step {
                self.shares[member] = (second - step).max(0.0);
                other.shares[choice] += best - self.shares[member];
                self.partners[member] = Some(choice as u32);
                if let Some(outbid) = other.partners[choice].replace(member as u32) {
                    self.partners[outbid as usize] = None;
                    queue.push_back(outbid as usize);
                }
            }
        }
    }
}

/// The best partner, what it leaves after its share, and what the runner-up leaves; at least zero.
fn two_best(benefits: CsVecView<f64>, shares: &[f64]) -> (usize, f64, f64) {
    let (mut choice, mut best, mut second) = (0, 0.0, 0.0);
    for (partner, benefit) in benefits.iter() {
        let left = benefit - shares[partner];
        let loser = if left < best { left } else { best };
        second = if loser > second { loser } else { second };
        choice = if left > best { partner } else { choice };
        best = if left > best { left } else { best };
    }
    (choice, best, second)
}
