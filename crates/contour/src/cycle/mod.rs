//! Monotone closed paths on the torus of two contours.

mod search;

use ndarray::ArrayView2;

use crate::{
    Error,
    error::{check_limit, require},
};

const LARGEST_COST: f32 = 1e30;
const MOST_NODES: u64 = 1 << 24;

/// A closed path that goes once round a source of n samples and a target of m.
///
/// Its nodes are pairs of samples, and a step advances in the source, the target or both. Both
/// curves count as 1 long, so a step is 1/n, 1/m or √(1/n² + 1/m²) long. The *energy* is the sum
/// over steps of the length times the mean cost of the two ends. That is the elastic energy of
/// Schmidt, Farin and Cremers, "Fast Matching of Planar Shapes in Sub-cubic Runtime", 2007.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cycle {
    size: [usize; 2],
    /// Ascending, not wrapped; the last is the first plus `size`.
    nodes: Vec<[usize; 2]>,
}

impl Cycle {
    /// The cycle of least energy over all starting points, in O(nm log m) time and O(nm) memory.
    ///
    /// `costs` has a row for each source sample and a column for each target sample: at least two
    /// of each, and at most 2²⁴ entries. Sums are compared in single precision.
    pub fn cheapest(costs: ArrayView2<f32>) -> Result<Self, Error> {
        let fewest = costs.nrows().min(costs.ncols());
        require(fewest >= 2, "the number of samples", fewest as f64, "at least 2")?;
        check_limit("costs", costs.len() as u64, MOST_NODES)?;
        let is_sound = |cost: &f32| (0.0..=LARGEST_COST).contains(cost);
        if !costs.fold(true, |all, cost| all & is_sound(cost))
            && let Some((pair, &cost)) = costs.indexed_iter().find(|(_, cost)| !is_sound(cost))
        {
            require(false, &format!("cost {pair:?}"), cost.into(), "from 0 to 1e30")?;
        }
        Ok(Self::through(costs.dim().into(), search::cheapest_nodes(costs)))
    }

    pub(crate) fn through(size: [usize; 2], nodes: Vec<[usize; 2]>) -> Self {
        Self { size, nodes }
    }

    /// Each sample with itself.
    pub(crate) fn identity(samples: usize) -> Self {
        Self::through([samples; 2], (0..=samples).map(|sample| [sample; 2]).collect())
    }

    /// Each node once, in order: a source sample and a target sample.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.nodes[..self.nodes.len() - 1].iter().map(|&node| self.wrapped(node))
    }

    /// The energy under these costs.
    ///
    /// # Panics
    ///
    /// If there are fewer costs than pairs of samples.
    pub fn energy(&self, costs: ArrayView2<f32>) -> f64 {
        self.weighted_pairs().map(|(pair, length)| length * f64::from(costs[pair])).sum()
    }

    /// The same path from target to source.
    pub fn inverse(&self) -> Self {
        let swap = |[a, b]: [usize; 2]| [b, a];
        Self::through(swap(self.size), self.nodes.iter().copied().map(swap).collect())
    }

    /// The two ends of each step, each with half its length.
    pub(crate) fn weighted_pairs(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        let halves =
            [false, true].map(|a| [false, true].map(|b| step_length(self.size, [a, b]) / 2.0));
        self.nodes.windows(2).flat_map(move |step| {
            let half = halves[step[1][0] - step[0][0]][step[1][1] - step[0][1]];
            [(self.wrapped(step[0]), half), (self.wrapped(step[1]), half)]
        })
    }

    /// The path as a function, which sends a sample to the middle of its partners.
    pub(crate) fn function(&self) -> CircleMap {
        let [rows, columns] = self.size;
        let mut sums = vec![(0.0, 0.0); rows];
        for &node in &self.nodes[1..] {
            let (sum, count) = &mut sums[self.wrapped(node)[0]];
            *sum += node[1] as f64 / columns as f64 - f64::from(node[0] >= rows);
            *count += 1.0;
        }
        let mut values: Vec<_> = sums.iter().map(|(sum, count)| sum / count).collect();
        values.push(values[0] + 1.0);
        CircleMap { values }
    }

    fn wrapped(&self, node: [usize; 2]) -> [usize; 2] {
        // No node is two turns on, and a division is slow.
        [0, 1].map(|side| node[side].checked_sub(self.size[side]).unwrap_or(node[side]))
    }
}

/// The length of a step that advances in the source, the target, both or neither.
pub(crate) fn step_length(size: [usize; 2], moves: [bool; 2]) -> f64 {
    let [x, y] = [0, 1].map(|side| f64::from(moves[side]) / size[side] as f64);
    (x * x + y * y).sqrt()
}

/// A piecewise linear map between shares of two closed curves.
#[derive(Debug, Clone)]
pub(crate) struct CircleMap {
    /// At equal steps from 0 to 1; ascending, and not wrapped.
    values: Vec<f64>,
}

impl CircleMap {
    /// From 0 to 1.
    pub fn at(&self, share: f64) -> f64 {
        // Casts of `i32` are much quicker on baseline x86-64 than `floor`, or those of `usize`.
        let edges = self.values.len() as i32 - 1;
        let position = share * f64::from(edges);
        let edge = (position as i32).min(edges - 1);
        let [from, to] = [self.values[edge as usize], self.values[edge as usize + 1]];
        // Values exceed −1, so this is positive.
        let value = 1.0 + from + (position - f64::from(edge)) * (to - from);
        value - f64::from(value as i32)
    }
}

/// The shorter way round between two shares from 0 to 1.
pub(crate) fn circular_distance(a: f64, b: f64) -> f64 {
    (a - b).abs().min(1.0 - (a - b).abs())
}
