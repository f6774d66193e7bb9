//! Dense linear assignment by shortest augmenting paths, after Jonker and Volgenant, *A Shortest
//! Augmenting Path Algorithm for Dense and Sparse Linear Assignment Problems* (1987).

use ndarray::ArrayView2;
use shapeprint_base::with_simd;

use crate::{
    Error,
    error::{check_entries, is_moderate_or_absent},
};

/// A one-to-one pairing of sources (rows) with targets (columns).
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    /// The target of each source, if it has one.
    pub targets: Vec<Option<u32>>,
    /// The cost or the score of the pairs, whichever the function optimises.
    pub total: f64,
}

impl Assignment {
    /// Each matched source with its target.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.targets.iter().zip(0..).filter_map(|(&target, source)| Some([source, target?]))
    }
}

/// Pairs every row with a column, or every column with a row if there are fewer, at the least cost.
///
/// Exact, in at most n²m steps for n ≤ m. A cost of +∞ forbids its pair.
pub fn linear_assignment(costs: ArrayView2<f64>) -> Result<Assignment, Error> {
    check_entries("costs", costs.indexed_iter(), is_moderate_or_absent)?;
    let is_tall = costs.nrows() > costs.ncols();
    let wide = if is_tall { costs.t() } else { costs.view() };
    let wide = wide.as_standard_layout();
    let owners = with_simd(
        #[inline(always)]
        || augment_all(wide.as_slice().expect("standard layout"), wide.dim()),
    )
    .map_err(|index| Error::Infeasible { side: if is_tall { "column" } else { "row" }, index })?;

    let (mut targets, mut total) = (vec![None; costs.nrows()], 0.0);
    for (column, owner) in owners.into_iter().enumerate() {
        if let Some(row) = owner {
            total += wide[[row, column]];
            let (source, target) = if is_tall { (column, row) } else { (row, column) };
            targets[source] = Some(target as u32);
        }
    }
    Ok(Assignment { targets, total })
}

/// The row of each column, or else a row that cannot be placed.
#[inline(always)]
fn augment_all(
    costs: &[f64],
    (rows, columns): (usize, usize),
) -> Result<Vec<Option<usize>>, usize> {
    let (mut owners, mut held) = (vec![None; columns], vec![usize::MAX; rows]);
    let (mut prices, mut reached_from) = (vec![0.0; columns], vec![0; columns]);
    let (mut distances, mut open_prices) = (prices.clone(), prices.clone());
    let mut settled = Vec::new();
    for start in 0..rows {
        // A settled column is priced at infinity, which hides it from the scan without a branch.
        open_prices.copy_from_slice(&prices);
        distances.fill(f64::INFINITY);
        let (mut row, mut base) = (start, 0.0);
        let (mut column, length) = loop {
            let row_costs = &costs[row * columns..][..columns];
            let offers = row_costs.iter().zip(&open_prices);
            for ((known, from), (cost, price)) in
                distances.iter_mut().zip(&mut reached_from).zip(offers)
            {
                let offered = base + cost + price;
                *from = if offered < *known { row } else { *from };
                *known = if offered < *known { offered } else { *known };
            }
            let (column, distance) = nearest(&distances, &owners).ok_or(start)?;
            let Some(owner) = owners[column] else { break (column, distance) };
            settled.push((column, distance));
            (distances[column], open_prices[column]) = (f64::INFINITY, f64::INFINITY);
            (row, base) = (owner, distance - costs[owner * columns + column] - prices[column]);
        };
        for (column, distance) in settled.drain(..) {
            prices[column] += length - distance;
        }
        while column != usize::MAX {
            let row = reached_from[column];
            owners[column] = Some(row);
            column = std::mem::replace(&mut held[row], column);
        }
    }
    Ok(owners)
}

/// The closest column. A free one wins a tie, which keeps paths short when many costs are equal.
#[inline(always)]
fn nearest(distances: &[f64], owners: &[Option<usize>]) -> Option<(usize, f64)> {
    const LANES: usize = 16;
    let lower = |a: f64, b: f64| if b < a { b } else { a };
    let (chunks, rest) = distances.as_chunks::<LANES>();
    let mut lanes = [f64::INFINITY; LANES];
    for chunk in chunks {
        for (lane, &distance) in lanes.iter_mut().zip(chunk) {
            *lane = lower(*lane, distance);
        }
    }
    let least = lanes.iter().chain(rest).copied().fold(f64::INFINITY, lower);
    let mut found = None;
    for (number, chunk) in distances.chunks(LANES).enumerate() {
        if least.is_finite() && chunk.iter().fold(false, |any, &value| any | (value == least)) {
            for (_, column) in chunk.iter().zip(number * LANES..).filter(|&(&d, _)| d == least) {
                found = Some((column, least));
                if owners[column].is_none() {
                    return found;
                }
            }
        }
    }
    found
}
