use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{ranges, slices::Frame};
use crate::{
    Complex, Error, bottleneck,
    error::{check_count, require},
};

/// When [`matching_distance`] stops.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatchingOptions {
    /// The gap allowed between the bounds, as a share of the widest range of any column over both
    /// functions. Default 0.02. The slices needed grow as its inverse square for two columns.
    pub error: f64,
    /// The search stops short of that gap rather than try more slices. Default 100,000.
    pub most_slices: usize,
}

impl Default for MatchingOptions {
    fn default() -> Self {
        Self { error: 0.02, most_slices: 100_000 }
    }
}

/// Bounds on a matching distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatchingDistance {
    /// The largest bottleneck distance found on a slice.
    pub lower: f64,
    /// No slice has a larger one than this.
    pub upper: f64,
    /// How many slices were tried.
    pub slices: usize,
    /// Whether the bounds are as close as was asked.
    pub converged: bool,
}

/// A box of slices: the weights and then the shifts at its centre.
#[derive(Clone)]
struct Cell {
    centre: Vec<f64>,
    /// The weight that is 1 and the shift that is 0.
    fixed: [usize; 2],
}

impl Cell {
    /// The boxes of half the size, whose centres lie `reach` from this one's along each axis.
    fn split(self, reach: f64) -> Vec<Self> {
        let free = (0..self.centre.len()).filter(|axis| !self.fixed.contains(axis));
        free.fold(vec![self.clone()], |cells, axis| {
            let moved = |mut cell: Self, by: f64| {
                cell.centre[axis] += by;
                cell
            };
            cells.into_iter().flat_map(|c| [moved(c.clone(), -reach), moved(c, reach)]).collect()
        })
    }
}

/// The matching distance in dimension 0 between two functions, each on its own complex and with a
/// row of 1 to 4 finite values for each vertex. It is infinite if the numbers of components differ.
///
/// Boxes of slices are halved while they may hold a larger distance, as in Kerber and Nigmetov,
/// "Efficient Approximation of the Matching Distance for 2-Parameter Persistence", 2020.
pub fn matching_distance(
    first: (&Complex, ArrayView2<f64>),
    second: (&Complex, ArrayView2<f64>),
    options: &MatchingOptions,
) -> Result<MatchingDistance, Error> {
    let (error, columns) = (options.error, first.1.ncols());
    require(error > 0.0 && error <= 1.0, "error", error, "above 0 and at most 1")?;
    check_count("columns in the second function", columns, second.1.ncols())?;
    let both = ranges(first.1)?.into_iter().zip(ranges(second.1)?);
    let joined = both.map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]);
    let or_zero = |range: [f64; 2]| if range[0] <= range[1] { range } else { [0.0; 2] };
    let frame = Frame::new(&joined.map(or_zero).collect::<Vec<_>>())?;
    let distance = |cell: &Cell| {
        let slice = frame.slice(&cell.centre[..columns], &cell.centre[columns..]);
        let (a, b) = (slice.diagram(first.0, first.1)?, slice.diagram(second.0, second.1)?);
        bottleneck(&a.points, &b.points)
    };
    let face = |number: usize| {
        let (mut centre, fixed) =
            (vec![0.5; 2 * columns], [number / columns, columns + number % columns]);
        (centre[fixed[0]], centre[fixed[1]]) = (1.0, 0.0);
        Cell { centre, fixed }
    };

    let mut cells: Vec<Cell> = (0..columns * columns).map(face).collect();
    let mut found = MatchingDistance { lower: 0.0, upper: 0.0, slices: 0, converged: true };
    let mut reach = if columns == 1 { 0.0 } else { 0.5 };
    while !cells.is_empty() {
        let distances = cells.par_iter().map(distance).collect::<Result<Vec<f64>, Error>>()?;
        found.slices += cells.len();
        found.lower = distances.iter().copied().fold(found.lower, f64::max);
        let bounds = distances.iter().map(|distance| distance + frame.change(reach, reach));
        let is_open = |&(_, bound): &(Cell, f64)| bound > found.lower + error * frame.width;
        let (mut open, mut closed): (Vec<_>, Vec<_>) =
            cells.into_iter().zip(bounds).partition(is_open);
        if !open.is_empty()
            && found.slices + (open.len() << (2 * columns - 2)) > options.most_slices
        {
            found.converged = false;
            closed.append(&mut open);
        }
        found.upper = closed.iter().map(|&(_, bound)| bound).fold(found.upper, f64::max);
        reach /= 2.0;
        cells = open.into_iter().flat_map(|(cell, _)| cell.split(reach)).collect();
    }
    found.upper = found.upper.max(found.lower);
    Ok(found)
}
