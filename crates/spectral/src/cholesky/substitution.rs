//! Forward and back substitution on a block of right-hand sides at once.

use pulp::Simd;
use rayon::prelude::*;
use shapeprint_mesh::prefetch;

use super::schedule::{PANEL, Panel, Part, Schedule};
use crate::block::{CHUNK, Lanes, Row, dispatch};

/// How far beyond the next panel to prefetch the factor, in entries. The hardware does not follow
/// the jumps between short columns.
const LEAD: usize = 256;

pub(super) fn substitute(
    schedule: &Schedule,
    factor: &[f64],
    block: &[Row],
    solution: &mut [Row],
    scratch: &mut Vec<Row>,
) {
    scratch.resize(schedule.parts.iter().map(Part::workspace).sum(), Row::ZERO);
    let mut rest = &mut scratch[..];
    let mut parts: Vec<(&Part, &mut [Row])> = schedule
        .parts
        .iter()
        .filter_map(|part| Some((part, rest.split_off_mut(..part.workspace())?)))
        .collect();
    let Some(((trunk, trunk_rows), branches)) = parts.split_first_mut() else { return };
    let fill = |part: &Part, rows: &mut [Row]| {
        rows.iter_mut().zip(&part.own).for_each(|(row, &source)| *row = block[source as usize]);
        rows[part.own.len()..].fill(Row::ZERO);
    };

    branches.par_iter_mut().with_max_len(1).for_each(|(branch, rows)| {
        fill(branch, rows);
        dispatch!(forward(branch, factor, rows));
    });
    fill(trunk, trunk_rows);
    for (branch, rows) in &*branches {
        for (&place, update) in branch.halo.iter().zip(&rows[branch.own.len()..]) {
            trunk_rows[place as usize]
                .0
                .iter_mut()
                .zip(update.0)
                .for_each(|(sum, term)| *sum += term);
        }
    }
    dispatch!(forward(trunk, factor, trunk_rows));
    dispatch!(backward(trunk, factor, trunk_rows));
    branches.par_iter_mut().with_max_len(1).for_each(|(branch, rows)| {
        for (&place, copy) in branch.halo.iter().zip(&mut rows[branch.own.len()..]) {
            *copy = trunk_rows[place as usize];
        }
        dispatch!(backward(branch, factor, rows));
    });
    solution.par_chunks_mut(CHUNK).zip(schedule.slots.par_chunks(CHUNK)).for_each(
        |(rows, slots)| {
            rows.iter_mut().zip(slots).for_each(|(row, &slot)| *row = scratch[slot as usize]);
        },
    );
}

/// Calls a panel kernel with the panel's width as a constant.
macro_rules! by_width {
    ($kernel:ident($lanes:ident, $panel:ident, $($argument:expr),*)) => {
        match $panel.width {
            1 => $kernel::<S, N, 1>($lanes, $panel, $($argument),*),
            2 => $kernel::<S, N, 2>($lanes, $panel, $($argument),*),
            3 => $kernel::<S, N, 3>($lanes, $panel, $($argument),*),
            _ => $kernel::<S, N, PANEL>($lanes, $panel, $($argument),*),
        }
    };
}

/// `rows = D⁻¹ L⁻¹ rows`
#[inline(always)]
fn forward<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    part: &Part,
    factor: &[f64],
    rows: &mut [Row],
) {
    for panel in &part.panels {
        by_width!(forward_panel(lanes, panel, &part.panel_rows[panel.rows.clone()], factor, rows));
    }
}

/// `rows = L⁻ᵀ rows`
#[inline(always)]
fn backward<S: Simd, const N: usize>(
    lanes: Lanes<S, N>,
    part: &Part,
    factor: &[f64],
    rows: &mut [Row],
) {
    for panel in part.panels.iter().rev() {
        by_width!(backward_panel(lanes, panel, &part.panel_rows[panel.rows.clone()], factor, rows));
    }
}

#[inline(always)]
fn columns<'a, const W: usize>(panel: &Panel, length: usize, factor: &'a [f64]) -> [&'a [f64]; W] {
    assert!(length >= W);
    let mut columns = [factor; W];
    for (c, column) in columns.iter_mut().enumerate() {
        *column = &factor[panel.diagonal + c * panel.stride..][..length];
    }
    columns
}

#[inline(always)]
fn forward_panel<S: Simd, const N: usize, const W: usize>(
    lanes: Lanes<S, N>,
    panel: &Panel,
    places: &[u32],
    factor: &[f64],
    rows: &mut [Row],
) {
    let columns = columns::<W>(panel, places.len(), factor);
    let own = &mut rows[places[0] as usize..][..W];
    let mut solved = [lanes.zero(); W];
    for r in 0..W {
        solved[r] = lanes.load(&own[r]);
        for c in 0..r {
            solved[r] = lanes.sub_scaled(solved[r], columns[c][r], solved[c]);
        }
        own[r] = lanes.store(lanes.scaled(columns[r][r].recip(), solved[r]));
    }
    let ahead = panel.diagonal + W * panel.stride + LEAD;
    for r in W..places.len() {
        prefetch(factor, ahead + W * (r - W));
        let row = &mut rows[places[r] as usize];
        let mut sum = lanes.load(row);
        for c in 0..W {
            sum = lanes.sub_scaled(sum, columns[c][r], solved[c]);
        }
        *row = lanes.store(sum);
    }
}

#[inline(always)]
fn backward_panel<S: Simd, const N: usize, const W: usize>(
    lanes: Lanes<S, N>,
    panel: &Panel,
    places: &[u32],
    factor: &[f64],
    rows: &mut [Row],
) {
    let columns = columns::<W>(panel, places.len(), factor);
    let first = places[0] as usize;
    let mut sums = [lanes.zero(); W];
    for (sum, row) in sums.iter_mut().zip(&rows[first..][..W]) {
        *sum = lanes.load(row);
    }
    // Bottom up: the rows just solved come last, and memory is read in one direction throughout.
    let behind = panel.diagonal.wrapping_sub(W * places.len() + LEAD);
    for r in (W..places.len()).rev() {
        prefetch(factor, behind.wrapping_add(W * r));
        let row = lanes.load(&rows[places[r] as usize]);
        for c in 0..W {
            sums[c] = lanes.sub_scaled(sums[c], columns[c][r], row);
        }
    }
    let own = &mut rows[first..][..W];
    for r in (0..W).rev() {
        own[r] = lanes.store(sums[r]);
        for c in 0..r {
            sums[c] = lanes.sub_scaled(sums[c], columns[c][r], sums[r]);
        }
    }
}
