//! Marching squares.

use crate::polygon::Point;

const LEVEL: f64 = 127.5;

/// How much of each square cell a shape covers, from 0 to 255, with an empty margin all round.
pub(crate) struct Grid {
    stride: usize,
    cells: Vec<u8>,
}

impl Grid {
    pub fn empty(width: usize, height: usize) -> Self {
        Self { stride: width + 2, cells: vec![0; (width + 2) * (height + 2)] }
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.cells[(y + 1) * self.stride + 1..][..self.stride - 2]
    }

    /// Visits each curve of half coverage: anticlockwise around shapes and clockwise around holes.
    /// The centre of the first cell is (0.5, 0.5). Cells that share a corner are connected.
    pub fn for_each_boundary(&self, mut visit: impl FnMut(&[Point])) {
        let mut entered = vec![false; self.cells.len()];
        let mut curve = Vec::new();
        for cell in 1..self.cells.len() {
            if self.is_inside(cell) && !self.is_inside(cell - 1) && !entered[cell] {
                self.follow(cell, &mut entered, &mut curve);
                visit(&curve);
            }
        }
    }

    /// Whether some square of `side` cells lies wholly inside a shape.
    pub fn covers_a_square(&self, side: usize) -> bool {
        // The empty margin ends each search before it can leave the grid.
        let is_corner = |corner: usize| {
            (0..side * side).all(|k| self.is_inside(corner + k / side * self.stride + k % side))
        };
        (0..self.cells.len()).any(is_corner)
    }

    fn is_inside(&self, cell: usize) -> bool {
        f64::from(self.cells[cell]) > LEVEL
    }

    /// Walks along the boundary from the left side of `start`, with the shape on the left hand.
    fn follow(&self, start: usize, entered: &mut [bool], curve: &mut Vec<Point>) {
        const WEST: usize = 2;
        const UNIT: [Point; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
        let steps = [1, self.stride as isize, -1, -(self.stride as isize)];
        let next = |cell: usize, direction: usize| cell.wrapping_add_signed(steps[direction]);
        curve.clear();
        let (mut cell, mut outward) = (start, WEST);
        loop {
            entered[cell] |= outward == WEST;
            let outside = next(cell, outward);
            let [high, low] = [cell, outside].map(|cell| f64::from(self.cells[cell]));
            let reach = (high - LEVEL) / (high - low);
            let centre = [cell % self.stride, cell / self.stride].map(|at| at as f64 - 0.5);
            curve.push([0, 1].map(|axis| centre[axis] + reach * UNIT[outward][axis]));

            let forward = (outward + 1) % 4;
            (cell, outward) = if self.is_inside(next(outside, forward)) {
                (next(outside, forward), (outward + 3) % 4)
            } else if self.is_inside(next(cell, forward)) {
                (next(cell, forward), outward)
            } else {
                (cell, forward)
            };
            if (cell, outward) == (start, WEST) {
                return;
            }
        }
    }
}
