//! The cheapest cycle, by divide and conquer over its starting column.
//!
//! The torus is cut open at row 0 and laid out twice side by side, so a cycle is a path from (0, s)
//! to (n, s + m). Cheapest paths need not cross. The one from the middle start is therefore sought
//! only between two that are known, as in Maes, "On a Cyclic String-to-String Correction Problem",
//! 1990. The last six levels of that recursion are replaced by one sweep with a start in each lane.

use ndarray::ArrayView2;
use shapeprint_base::with_simd;

use super::step_length;
use crate::least;

const LANES: usize = 64;
const UNREACHED: f32 = f32::INFINITY;

/// The first and last column in each row of a path, or of a band between two paths.
type Spans = Vec<[usize; 2]>;

/// Columns count from 1 here, so that each has one to its left.
struct Grid {
    rows: usize,
    columns: usize,
    /// Half the length of a step down, across and diagonally.
    half_lengths: [f32; 3],
    stride: usize,
    costs: Vec<f32>,
    /// The least energy from the latest start to each node.
    energies: Vec<f32>,
}

struct Candidate {
    energy: f32,
    start: usize,
    band: Spans,
}

pub(super) fn cheapest_nodes(costs: ArrayView2<f32>) -> Vec<[usize; 2]> {
    let mut grid = Grid::new(costs);
    let everywhere = vec![[1, 2 * grid.columns + 1]; grid.rows + 1];
    let (energy, first) = grid.path(1, &everywhere);
    let again: Spans = first.iter().map(|span| span.map(|column| column + grid.columns)).collect();
    let mut best = Candidate { energy, start: 1, band: first.clone() };
    grid.search_between(&first, &again, &mut best);
    let path = grid.path(best.start, &best.band).1;
    let mut nodes = Vec::with_capacity(grid.rows + grid.columns + 1);
    for (row, [first, last]) in path.into_iter().enumerate() {
        nodes.extend((first - 1..last).map(|column| [row, column]));
    }
    nodes
}

impl Grid {
    fn new(costs: ArrayView2<f32>) -> Self {
        let (rows, columns) = costs.dim();
        let costs = costs.as_standard_layout();
        let costs = costs.as_slice().expect("the layout is standard");
        let stride = 2 * columns + 2;
        let mut doubled = Vec::with_capacity((rows + 1) * stride);
        for row in costs.chunks(columns).chain([&costs[..columns]]) {
            [&[0.0], row, row, &row[..1]].into_iter().for_each(|part| doubled.extend(part));
        }
        let steps = [[true, false], [false, true], [true, true]];
        let half_lengths = steps.map(|moves| step_length([rows, columns], moves) as f32 / 2.0);
        let energies = vec![UNREACHED; doubled.len()];
        Self { rows, columns, half_lengths, stride, costs: doubled, energies }
    }

    /// Tries every start strictly between those of two paths.
    fn search_between(&mut self, left: &Spans, right: &Spans, best: &mut Candidate) {
        let starts = left[0][0] + 1..right[0][0];
        let band: Spans = left.iter().zip(right).map(|(left, right)| [left[0], right[1]]).collect();
        if starts.len() <= LANES {
            let energies = with_simd(
                #[inline(always)]
                || self.sweep(starts.start, starts.len(), &band),
            );
            let found = energies.into_iter().zip(starts).min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((energy, start)) = found.filter(|found| found.0 < best.energy) {
                *best = Candidate { energy, start, band };
            }
            return;
        }
        let start = starts.start.midpoint(starts.end - 1);
        let (energy, middle) = self.path(start, &band);
        if energy < best.energy {
            *best = Candidate { energy, start, band: middle.clone() };
        }
        self.search_between(left, &middle, best);
        self.search_between(&middle, right, best);
    }

    /// The energies of the steps down, across and diagonally into each node of a span of a row.
    #[inline(always)]
    fn steps_into(&self, row: usize, [first, last]: [usize; 2]) -> impl Iterator<Item = [f32; 3]> {
        let span = |row: usize| self.costs[row * self.stride..][first - 1..=last].windows(2);
        let [down, across, diagonal] = self.half_lengths;
        span(row.saturating_sub(1)).zip(span(row)).map(move |(above, here)| {
            let cost = here[1];
            [down * (above[1] + cost), across * (here[0] + cost), diagonal * (above[0] + cost)]
        })
    }

    /// The cheapest path from one start within a band, and its energy.
    fn path(&mut self, start: usize, band: &Spans) -> (f32, Spans) {
        let (stride, end) = (self.stride, start + self.columns);
        let span = |row: usize| [band[row][0].max(start), band[row][1].min(end)];
        let mut energies = std::mem::take(&mut self.energies);
        energies[start - 1..=start].copy_from_slice(&[UNREACHED, 0.0]);
        for (column, [_, across, _]) in
            (start + 1..).zip(self.steps_into(0, [start + 1, span(0)[1]]))
        {
            energies[column] = energies[column - 1] + across;
        }
        for row in 1..=self.rows {
            let [first, last] = span(row);
            let (above, here) = energies[(row - 1) * stride..].split_at_mut(stride);
            above[span(row - 1)[1] + 1..=last].fill(UNREACHED);
            here[first - 1] = UNREACHED;
            let mut left = UNREACHED;
            let nodes = here[first..=last].iter_mut().zip(above[first - 1..=last].windows(2));
            for ((energy, above), [down, across, diagonal]) in
                nodes.zip(self.steps_into(row, [first, last]))
            {
                left = least(least(above[0] + diagonal, above[1] + down), left + across);
                *energy = left;
            }
        }
        self.energies = energies;
        (self.energies[self.rows * stride + end], self.trace_back(start))
    }

    fn trace_back(&self, start: usize) -> Spans {
        let mut column = start + self.columns;
        let mut spans = vec![[start, column]; self.rows + 1];
        for row in (1..=self.rows).rev() {
            loop {
                let [down, _, diagonal] =
                    self.steps_into(row, [column; 2]).next().expect("one node");
                let node = row * self.stride + column;
                let (energy, above) = (self.energies[node], node - self.stride);
                spans[row][0] = column;
                let came_diagonally = self.energies[above - 1] + diagonal == energy;
                if came_diagonally || self.energies[above] + down == energy {
                    column -= usize::from(came_diagonally);
                    break;
                }
                column -= 1;
            }
            spans[row - 1][1] = column;
        }
        spans
    }

    /// The least energy within a band from each of `count` consecutive starts.
    #[inline(always)]
    fn sweep(&self, first_start: usize, count: usize, band: &Spans) -> Vec<f32> {
        #[derive(Clone, Copy)]
        #[repr(align(64))]
        struct Lanes([f32; LANES]);
        const NOWHERE: Lanes = Lanes([UNREACHED; LANES]);

        let offset = band[0][0] - 1;
        let mut energies = vec![NOWHERE; band[self.rows][1] + 1 - offset];
        for lane in 0..count {
            energies[first_start + lane - offset].0[lane] = 0.0;
        }
        for (column, [_, across, _]) in (1..).zip(self.steps_into(0, band[0])) {
            let left = energies[column - 1];
            for (energy, left) in energies[column].0.iter_mut().zip(left.0) {
                *energy = least(*energy, left + across);
            }
        }
        for (row, &[first, last]) in band.iter().enumerate().skip(1) {
            let mut corner = std::mem::replace(&mut energies[first - 1 - offset], NOWHERE);
            let mut left = NOWHERE;
            let nodes = energies[first - offset..=last - offset].iter_mut();
            for (node, [down, across, diagonal]) in nodes.zip(self.steps_into(row, [first, last])) {
                let above = *node;
                for lane in 0..LANES {
                    let from_above = least(corner.0[lane] + diagonal, above.0[lane] + down);
                    left.0[lane] = least(from_above, left.0[lane] + across);
                }
                (corner, *node) = (above, left);
            }
        }
        let ends = &energies[first_start + self.columns - offset..];
        (0..count).map(|lane| ends[lane].0[lane]).collect()
    }
}
