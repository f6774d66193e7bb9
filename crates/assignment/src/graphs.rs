//! Pair scores that compare an edge of one graph with an edge of another.
//!
//! A product of edge weights makes `D` one Kronecker product. A Gaussian of their difference is an
//! integral of such products, `exp(-(a - b)²) = 2/√π ∫ exp(-2(a - t)²) exp(-2(b - t)²) dt`, which
//! the trapezoid rule turns into a short sum in which each edge takes part nine times.

use std::f64::consts::FRAC_2_SQRT_PI;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use crate::{
    Candidates, Error,
    error::{check_option, check_size, check_square, is_moderate_or_absent},
    kronecker::{Factors, KroneckerSum},
};

/// The step of the trapezoid rule, in widths. With `TAPS`, entries are within 2·10⁻⁴.
const STEP: f64 = 0.5;
const TAPS: usize = 9;
/// Each takes 72 bytes once factored.
const MOST_EDGES: usize = 1 << 24;
/// Multiplications that the factored form does in the time of one directly computed entry.
const ENTRY_COST: f64 = 64.0;

pub(crate) struct Graphs<'a> {
    tables: [CowArray<'a, f64, Ix2>; 2],
    /// Of the Gaussian; without one, weights are multiplied.
    width: Option<f64>,
    is_symmetric: bool,
    /// Absent where computing each entry is faster, as with few candidates.
    pub factored: Option<KroneckerSum>,
}

impl<'a> Graphs<'a> {
    fn unfactored(tables: [CowArray<'a, f64, Ix2>; 2], width: Option<f64>) -> Self {
        let is_symmetric = tables.iter().all(|table| table == table.t());
        Self { tables, width, is_symmetric, factored: None }
    }

    pub fn of_weights(source: Array2<f64>, target: Array2<f64>) -> Self {
        let peaks = [&source, &target].map(|table| table.fold(f64::MIN_POSITIVE, |a, &b| a.max(b)));
        let mut graphs = Self::unfactored([source.into(), target.into()], None);
        let taps = |side: usize, weight: f64| (weight > 0.0).then(|| (0, [weight / peaks[side]]));
        graphs.factor(1, peaks[0] * peaks[1], taps);
        graphs
    }

    pub fn of_lengths(
        source: ArrayView2<'a, f64>,
        target: ArrayView2<'a, f64>,
        width: f64,
        candidates: &Candidates,
    ) -> Result<Self, Error> {
        let [sources, targets] = candidates.sizes();
        check_option("width", width, width > 0.0 && width.is_finite(), "positive and finite")?;
        check_square("source lengths", source, sources, is_moderate_or_absent)?;
        check_square("target lengths", target, targets, is_moderate_or_absent)?;
        let mut graphs = Self::unfactored([source.into(), target.into()], Some(width));

        let (mut counts, mut lowest, mut highest) = ([0; 2], f64::INFINITY, f64::NEG_INFINITY);
        for (table, count) in [source, target].into_iter().zip(&mut counts) {
            for (_, _, length) in edges(table) {
                (*count, lowest, highest) = (*count + 1, lowest.min(length), highest.max(length));
            }
        }
        let terms = ((highest - lowest) / width / STEP).max(0.0).ceil() + TAPS as f64;
        let products = TAPS as f64 * (counts[0] * targets + counts[1] * sources) as f64;
        let factored_cost = products + 16.0 * terms * (sources * targets) as f64;
        let is_compact = terms * (sources + targets) as f64 <= MOST_EDGES as f64;
        if is_compact && factored_cost < ENTRY_COST * (candidates.pairs().len() as f64).powi(2) {
            check_size("edges", counts[0] + counts[1], MOST_EDGES)?;
            let taps = |_, length: f64| Some(gaussian_taps((length - lowest) / width));
            graphs.factor(terms as usize, FRAC_2_SQRT_PI * STEP, taps);
        }
        Ok(graphs)
    }

    /// `taps` gives an edge's first term and its weights from there on.
    fn factor<const N: usize>(
        &mut self,
        terms: usize,
        scale: f64,
        taps: impl Fn(usize, f64) -> Option<(usize, [f64; N])> + Copy,
    ) {
        let directions = if self.is_symmetric { 1 } else { 2 };
        let factors = [0, 1].map(|side| {
            let table = self.tables[side].view();
            let mut spread = Vec::new();
            for (direction, table) in [table, table.t()].into_iter().take(directions).enumerate() {
                spread.extend(edges(table).filter_map(|(row, column, value)| {
                    let (first, weights) = taps(side, value)?;
                    let at = [direction * terms + first, row, column].map(|index| index as u32);
                    Some((at, weights.map(|weight| weight as f32)))
                }));
            }
            Factors::new(directions * terms, table.nrows(), &spread)
        });
        self.factored = Some(KroneckerSum { factors, scale: scale / directions as f64 });
    }

    pub fn entry(&self, first: [u32; 2], second: [u32; 2]) -> f64 {
        let directed = |from: [u32; 2], to: [u32; 2]| {
            let [a, b] = [0, 1].map(|s| self.tables[s][[from[s] as usize, to[s] as usize]]);
            match self.width {
                None => a * b,
                Some(_) if a.max(b) == f64::INFINITY => 0.0,
                Some(width) => (-((a - b) / width).powi(2)).exp(),
            }
        };
        let forward = directed(first, second);
        if self.is_symmetric { forward } else { (forward + directed(second, first)) / 2.0 }
    }
}

fn edges(table: ArrayView2<f64>) -> impl Iterator<Item = (usize, usize, f64)> {
    let entries = (0..table.nrows())
        .flat_map(move |row| (0..table.ncols()).map(move |to| (row, to, table[[row, to]])));
    entries.filter(|&(row, column, value)| row != column && value.is_finite())
}

/// `exp(-2(position - t)²)` at the nodes `t` around `position`.
fn gaussian_taps(position: f64) -> (usize, [f64; TAPS]) {
    let nearest = (position / STEP + 0.5) as usize;
    let offset = position - (nearest as f64 - (TAPS / 2) as f64) * STEP;
    // Successive ratios of a sampled Gaussian form a geometric sequence.
    let mut weight = (-2.0 * offset * offset).exp();
    let mut ratio = (2.0 * STEP * (2.0 * offset - STEP)).exp();
    let weights = std::array::from_fn(|_| {
        let here = weight;
        (weight, ratio) = (weight * ratio, ratio * (-4.0 * STEP * STEP).exp());
        here
    });
    (nearest, weights)
}
