//! Which shapes are worth aligning.

use std::{cmp::Reverse, collections::HashMap};

use shapeprint_mesh::DisjointSets;

use super::summary::Summary;

/// Moments may differ by this much more than the tolerance. It covers the area of thin round parts,
/// whose facets sag by next to nothing against the whole.
const SLACK: f64 = 0.005;
/// The moments that place a shape in the grid, chosen to say different things.
const GRID_AXES: [usize; 4] = [1, 2, 9, 10];

type Cell = [i32; GRID_AXES.len()];

/// A grid over the moments, in which a shape's candidates lie in its own and the adjoining cells.
pub(super) struct Candidates {
    summaries: Vec<Summary>,
    cell_size: f64,
    cells: HashMap<Cell, Vec<usize>>,
}

fn slack(summary: &Summary) -> f64 {
    SLACK + summary.leeway.most
}

impl Candidates {
    pub fn new(summaries: Vec<Summary>) -> Self {
        let cell_size = summaries.iter().map(slack).fold(0.0, f64::max);
        let mut grid = Self { summaries, cell_size, cells: HashMap::new() };
        for shape in 0..grid.summaries.len() {
            grid.cells.entry(grid.cell(shape)).or_default().push(shape);
        }
        grid
    }

    fn cell(&self, shape: usize) -> Cell {
        let moments = &self.summaries[shape].moments;
        GRID_AXES.map(|axis| (f64::from(moments[axis]) / self.cell_size).floor() as i32)
    }

    /// The shapes whose moments agree with this one's, itself among them.
    pub fn of(&self, shape: usize) -> impl Iterator<Item = usize> {
        let (home, own) = (self.cell(shape), &self.summaries[shape]);
        let step = |code: i32, axis: usize| code / 3_i32.pow(axis as u32) % 3 - 1;
        let cells = (0..3_i32.pow(home.len() as u32)).map(move |code| {
            std::array::from_fn(|axis| home[axis].saturating_add(step(code, axis)))
        });
        let nearby = cells.filter_map(|cell: Cell| self.cells.get(&cell)).flatten().copied();
        nearby.filter(move |&other| {
            let other = &self.summaries[other];
            let slack = slack(own).max(slack(other)) as f32;
            let pairs = own.moments.iter().zip(&other.moments);
            pairs.fold(own.is_cloud == other.is_cloud, |all, (a, b)| all & ((a - b).abs() <= slack))
        })
    }

    pub fn summary(&self, shape: usize) -> &Summary {
        &self.summaries[shape]
    }

    /// Sets of shapes with no candidates outside themselves, the most detailed shapes first.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let mut sets = DisjointSets::new(self.summaries.len());
        for shape in 0..self.summaries.len() {
            self.of(shape).for_each(|other| sets.join(shape as u32, other as u32));
        }
        let roots = sets.into_roots();
        let mut order: Vec<usize> = (0..roots.len()).collect();
        order.sort_by_key(|&shape| (roots[shape], Reverse(self.summaries[shape].elements)));
        order.chunk_by(|&a, &b| roots[a] == roots[b]).map(<[_]>::to_vec).collect()
    }
}
