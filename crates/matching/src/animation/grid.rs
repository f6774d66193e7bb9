//! Finds about the nearest sample of a scan in one step.

use nalgebra::Vector3;

use super::surfel::Surfel;
use crate::vec3::{Vec3, corners};

/// How far from the samples the grid reaches, and the size and number of its cells.
const REACH: f32 = 2.6;
const CELL: f32 = 0.75;
const MOST_CELLS_ALONG: f32 = 160.0;

/// For each cell, one more than the number of the nearest sample, or 0.
pub struct Grid {
    corner: Vec3,
    cell: f32,
    size: Vector3<usize>,
    cells: Vec<u16>,
}

impl Grid {
    pub fn new(samples: &[Surfel]) -> Self {
        let (low, high) = corners(samples.iter().map(|sample| sample.point));
        let cell = CELL.max((high - low).add_scalar(1.0).product().cbrt() / MOST_CELLS_ALONG);
        let cell = cell.max((high - low).max() / (8.0 * MOST_CELLS_ALONG));
        let margin = REACH + 2.0 * cell;
        let corner = low.add_scalar(-margin);
        let size = ((high - corner).add_scalar(margin) / cell).map(|cells| cells as usize + 1);
        let (mut cells, mut squares) = (vec![0; size.product()], vec![f32::MAX; size.product()]);
        let reach = REACH / cell;
        for (sample, number) in samples.iter().zip(1..=u16::MAX) {
            let centre = ((sample.point - corner) / cell).add_scalar(-0.5);
            let span = |axis: usize| {
                (centre[axis] - reach) as usize + 1..(centre[axis] + reach) as usize + 1
            };
            for z in span(2) {
                for y in span(1) {
                    for x in span(0) {
                        let square =
                            (Vec3::new(x as f32, y as f32, z as f32) - centre).norm_squared();
                        let place = (z * size.y + y) * size.x + x;
                        if square < squares[place] {
                            (squares[place], cells[place]) = (square, number);
                        }
                    }
                }
            }
        }
        Self { corner, cell, size, cells }
    }

    #[inline]
    pub fn get(&self, point: &Vec3) -> Option<usize> {
        // What lies before the grid lands in its first layer, which is empty.
        let at = ((point - self.corner) / self.cell).map(|along| usize::from(along as u16));
        let is_inside = at.x < self.size.x && at.y < self.size.y && at.z < self.size.z;
        let number =
            is_inside.then(|| self.cells[(at.z * self.size.y + at.y) * self.size.x + at.x])?;
        usize::from(number).checked_sub(1)
    }
}
