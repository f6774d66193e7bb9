//! Fills triangles by exact integer edge functions, a tile at a time: Pineda, "A parallel algorithm
//! for polygon rasterization", 1988.
//!
//! The loops over lanes are written for the compiler to vectorise, and everything is inlined so
//! that it does so for the instruction set chosen at run time.

use std::{array::from_fn, hint::select_unpredictable as select};

use crate::{
    projection::Projection,
    scene::{BATCH, Batch},
    tiles::{LANES, TILE_SIDE, Target},
};

const SIDE: i32 = TILE_SIDE as i32;
/// A triangle at most this many tiles wide is filled by its whole box.
const NARROW: i32 = 3;

/// Triangles are sorted by how many tiles they touch, so that each loop's branches are predictable.
const ONE_TILE: u8 = 1;
const TWO_TILES: u8 = 2;
const MORE_TILES: u8 = 4;

/// A linear function of a pixel that is negative outside one edge. Sums may wrap on the way.
#[derive(Clone, Copy)]
struct Edge {
    origin: i32,
    per_column: i32,
    per_row: i32,
}

impl Edge {
    /// Also returns 1 if the function was lowered by one so as to leave the edge itself out.
    #[inline(always)]
    fn new([ax, ay]: [i32; 2], [bx, by]: [i32; 2], subpixel_bits: u32) -> (Self, i32) {
        let (per_x, per_y) = (ay.wrapping_sub(by), bx.wrapping_sub(ax));
        let bias = i32::from((per_x < 0) | (per_x == 0) & (per_y < 0));
        let origin = ax.wrapping_mul(by).wrapping_sub(ay.wrapping_mul(bx)).wrapping_sub(bias);
        (Self { origin, per_column: per_x << subpixel_bits, per_row: per_y << subpixel_bits }, bias)
    }

    #[inline(always)]
    fn at(&self, column: i32, row: i32) -> i32 {
        let slope =
            self.per_column.wrapping_mul(column).wrapping_add(self.per_row.wrapping_mul(row));
        self.origin.wrapping_add(slope)
    }
}

/// A batch as one view sees it. The third edge function is `total` less the other two.
#[repr(align(64))]
struct Setup {
    origin: [[i32; BATCH]; 2],
    per_column: [[i32; BATCH]; 2],
    per_row: [[i32; BATCH]; 2],
    total: [i32; BATCH],
    depth: [f32; BATCH],
    /// The change in depth for each unit of an edge function.
    depth_slope: [[f32; BATCH]; 2],
    /// The column and row of the first and the last tile.
    first: [[i32; BATCH]; 2],
    last: [[i32; BATCH]; 2],
    kind: [u8; BATCH],
}

#[inline(always)]
pub(crate) fn draw(batches: &[Batch], projection: &Projection, target: &mut Target) {
    let mut setup = Setup::new();
    for (number, batch) in batches.iter().enumerate() {
        setup.prepare(batch, projection, [target.width as i32, target.height as i32]);
        let first_owner = (number * BATCH) as u32;
        for lane in setup.lanes(ONE_TILE) {
            let triangle = setup.triangle(lane, first_owner);
            triangle.fill_run(triangle.first, 1, target);
        }
        for lane in setup.lanes(TWO_TILES) {
            let triangle = setup.triangle(lane, first_owner);
            triangle.fill_run(triangle.first, 1, target);
            triangle.fill_run(triangle.last, 1, target);
        }
        for lane in setup.lanes(MORE_TILES) {
            setup.triangle(lane, first_owner).fill(target);
        }
    }
}

/// The nearest whole number, for magnitudes below 2²². Unlike `as`, it vectorises.
#[inline(always)]
fn round(value: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

impl Setup {
    #[inline(always)]
    fn new() -> Self {
        let (whole, real) = ([0; BATCH], [0.0; BATCH]);
        Self {
            origin: [whole; 2],
            per_column: [whole; 2],
            per_row: [whole; 2],
            total: whole,
            depth: real,
            depth_slope: [real; 2],
            first: [whole; 2],
            last: [whole; 2],
            kind: [0; BATCH],
        }
    }

    #[inline(always)]
    fn prepare(&mut self, batch: &Batch, projection: &Projection, size: [i32; 2]) {
        let bits = projection.subpixel_bits;
        let rows: [[f32; 4]; 3] = from_fn(|axis| {
            let scale = if axis < 2 { (1 << bits) as f32 } else { 1.0 };
            let row = projection.matrix.row(axis);
            [row[0], row[1], row[2], projection.offset[axis]].map(|entry| entry * scale)
        });
        for lane in 0..BATCH {
            let (a, za) = project(&rows, &batch.0[0], lane);
            let (b, zb) = project(&rows, &batch.0[1], lane);
            let (c, zc) = project(&rows, &batch.0[2], lane);
            let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            let flip = area < 0;
            let (b, c) = (
                [select(flip, c[0], b[0]), select(flip, c[1], b[1])],
                [select(flip, b[0], c[0]), select(flip, b[1], c[1])],
            );
            let (zb, zc, area) = (select(flip, zc, zb), select(flip, zb, zc), area.wrapping_abs());

            let edges = [Edge::new(c, a, bits), Edge::new(a, b, bits)];
            let (per_area, mut depth) = (1.0 / area as f32, za);
            let mut total = area.wrapping_sub(Edge::new(b, c, bits).1);
            let mut tiles = 1_i32;
            for i in 0..2 {
                let ((edge, bias), slope) = (edges[i], ([zb, zc][i] - za) * per_area);
                self.origin[i][lane] = edge.origin;
                self.per_column[i][lane] = edge.per_column;
                self.per_row[i][lane] = edge.per_row;
                self.depth_slope[i][lane] = slope;
                depth += bias as f32 * slope;
                total = total.wrapping_sub(bias);

                let low = (a[i].min(b[i]).min(c[i]).wrapping_add((1 << bits) - 1) >> bits).max(0);
                let high = (a[i].max(b[i]).max(c[i]) >> bits).min(size[i] - 1);
                let (first, last) = (low >> SIDE.ilog2(), high >> SIDE.ilog2());
                (self.first[i][lane], self.last[i][lane]) = (first, last);
                let count = select(low <= high, last.wrapping_sub(first).wrapping_add(1), 0);
                tiles = tiles.wrapping_mul(count);
            }
            (self.total[lane], self.depth[lane]) = (total, depth);
            self.kind[lane] = select(area == 0, 0, select(tiles > 2, MORE_TILES, tiles as u8));
        }
    }

    #[inline(always)]
    fn lanes(&self, kind: u8) -> impl Iterator<Item = usize> + use<> {
        let mut mask = 0_u64;
        for (group, bytes) in self.kind.as_chunks().0.iter().enumerate() {
            // The product gathers the lowest bit of each byte in the top byte.
            let flags = u64::from_le_bytes(*bytes) >> kind.ilog2() & 0x0101_0101_0101_0101;
            mask |= flags.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * group);
        }
        std::iter::from_fn(move || {
            let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % BATCH);
            mask &= mask.wrapping_sub(1);
            lane
        })
    }

    #[inline(always)]
    fn triangle(&self, lane: usize, first_owner: u32) -> Triangle {
        let edge = |i: usize| Edge {
            origin: self.origin[i][lane],
            per_column: self.per_column[i][lane],
            per_row: self.per_row[i][lane],
        };
        Triangle {
            edges: [edge(0), edge(1)],
            total: self.total[lane],
            depth: self.depth[lane],
            depth_slope: [self.depth_slope[0][lane], self.depth_slope[1][lane]],
            first: [self.first[0][lane], self.first[1][lane]],
            last: [self.last[0][lane], self.last[1][lane]],
            owner: first_owner + lane as u32,
        }
    }
}

/// A corner's position in subpixel steps, and its depth.
#[inline(always)]
fn project(rows: &[[f32; 4]; 3], [x, y, z]: &[[f32; BATCH]; 3], lane: usize) -> ([i32; 2], f32) {
    let along = |row: &[f32; 4]| row[0] * x[lane] + row[1] * y[lane] + row[2] * z[lane] + row[3];
    ([round(along(&rows[0])), round(along(&rows[1]))], along(&rows[2]))
}

struct Triangle {
    edges: [Edge; 2],
    total: i32,
    depth: f32,
    depth_slope: [f32; 2],
    first: [i32; 2],
    last: [i32; 2],
    owner: u32,
}

impl Triangle {
    #[inline(always)]
    fn fill(&self, target: &mut Target) {
        let ([left, top], [right, bottom]) = (self.first, self.last);
        if right - left < NARROW || top == bottom {
            for row in top..bottom + 1 {
                self.fill_run([left, row], right - left + 1, target);
            }
            return;
        }
        // Soups are full of long slivers, whose boxes are mostly empty.
        let [u, v] = self.edges;
        let third = Edge {
            origin: self.total.wrapping_sub(u.origin).wrapping_sub(v.origin),
            per_column: -u.per_column - v.per_column,
            per_row: -u.per_row - v.per_row,
        };
        let limits = [Limit::new(&u), Limit::new(&v), Limit::new(&third)];
        for row in top..bottom + 1 {
            let (mut from, mut to) = (left as f32, right as f32);
            for limit in &limits {
                let column = (limit.column + limit.per_row * f64::from(row)) as f32;
                from = select(limit.is_left & (column > from), column, from);
                to = select(limit.is_right & (column < to), column, to);
            }
            if from <= to + 1.0 {
                let (from, to) = (round(from).min(right), round(to).max(left));
                self.fill_run([from, row], (to - from + 1).max(0), target);
            }
        }
    }

    /// Fills `count` tiles rightwards from the given one.
    #[inline(always)]
    fn fill_run(&self, [column, row]: [i32; 2], count: i32, target: &mut Target) {
        let start = row as usize * target.tiles_across + column as usize;
        let (mut u, mut v) = ([0; LANES], [0; LANES]);
        let (corner_u, corner_v) = (
            self.edges[0].at(SIDE * column, SIDE * row),
            self.edges[1].at(SIDE * column, SIDE * row),
        );
        for lane in 0..LANES {
            let (x, y) = (lane as i32 % SIDE, lane as i32 / SIDE);
            u[lane] = Edge { origin: corner_u, ..self.edges[0] }.at(x, y);
            v[lane] = Edge { origin: corner_v, ..self.edges[1] }.at(x, y);
        }
        for tile in start..start + count as usize {
            let mut depths = target.depths[tile].0;
            let mut owners = target.owners[tile].0;
            for lane in 0..LANES {
                let w = self.total.wrapping_sub(u[lane]).wrapping_sub(v[lane]);
                let depth = self.depth
                    + u[lane] as f32 * self.depth_slope[0]
                    + v[lane] as f32 * self.depth_slope[1];
                let wins = (u[lane] | v[lane] | w >= 0) & (depth < depths[lane]);
                depths[lane] = select(wins, depth, depths[lane]);
                owners[lane] = select(wins, self.owner, owners[lane]);
                u[lane] = u[lane].wrapping_add(SIDE * self.edges[0].per_column);
                v[lane] = v[lane].wrapping_add(SIDE * self.edges[1].per_column);
            }
            target.depths[tile].0 = depths;
            target.owners[tile].0 = owners;
        }
    }
}

/// The outermost tile that an edge admits in each row of tiles, once rounded.
struct Limit {
    column: f64,
    per_row: f64,
    is_left: bool,
    is_right: bool,
}

impl Limit {
    #[inline(always)]
    fn new(edge: &Edge) -> Self {
        let per_tile = -1.0 / f64::from(SIDE * edge.per_column);
        let best_row = select(edge.per_row > 0, SIDE - 1, 0);
        // Pixel centres lie at 0 to 3/4 of a tile, and so round to it from 3/8 less.
        let column = f64::from(edge.at(0, best_row)) * per_tile - 0.375;
        let per_row = f64::from(SIDE * edge.per_row) * per_tile;
        Self { column, per_row, is_left: edge.per_column > 0, is_right: edge.per_column < 0 }
    }
}
