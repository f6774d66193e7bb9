//! The morphological closing of a curve's region, which fills slits and narrow bays.

use crate::{
    curve::Curve,
    level_set::Grid,
    polygon::{self, Point},
};

/// The radius of the disc, over the root of the area.
const RADIUS: f64 = 0.08;
const CELLS_PER_UNIT: f64 = 40.0;
/// Bounds the grid for a shape with a very long spike.
const MOST_CELLS_FROM_CENTRE: f64 = 256.0;
/// The result is this many cells too wide all round, so that no thin part comes apart on the grid.
const SLACK: f64 = 0.75;
const LEAST_RADIUS_IN_CELLS: f64 = 2.0;
/// How much coverage changes over one cell of distance.
const SLOPE: f32 = 64.0;

/// The outer boundary of what a disc cannot reach when it rolls around the curve.
pub(super) fn envelope(curve: &Curve) -> Curve {
    let reach = curve.points.iter().map(|&point| polygon::dot(point, point)).fold(0.0, f64::max);
    let scale = CELLS_PER_UNIT.min(MOST_CELLS_FROM_CENTRE / reach.sqrt());
    let points: Vec<_> = curve.points.iter().map(|point| point.map(|x| x * scale)).collect();
    let radius = (RADIUS * polygon::signed_area(&points).abs().sqrt()).max(LEAST_RADIUS_IN_CELLS);
    let cells_long = polygon::perimeter(&points).ceil() as usize;
    let points = polygon::resample(&points, &polygon::arc_shares(&points), cells_long.max(3));

    let area = |curve: &Vec<Point>| polygon::signed_area(curve);
    let dilated = boundaries_of_band(&points, radius).into_iter();
    let dilated = dilated.max_by(|a, b| area(a).total_cmp(&area(b)));
    let closed = dilated.and_then(|dilated| {
        let inner = boundaries_of_band(&dilated, radius - SLACK).into_iter();
        let inner = inner.filter(|curve| polygon::contains(&dilated, curve[0]));
        inner.min_by(|a, b| area(a).total_cmp(&area(b)))
    });
    Curve::new(&closed.unwrap_or(points))
}

/// The curves at `radius` from some points, which are about a cell apart.
fn boundaries_of_band(points: &[Point], radius: f64) -> Vec<Vec<Point>> {
    let reach = radius + 2.0;
    let [low, high] = polygon::bounds(points);
    // Whole numbers keep the cells symmetric about the axes, and so a mirror image's result.
    let corner = low.map(|x| (x - reach).floor());
    let [width, height] = [0, 1].map(|axis| (high[axis] + reach - corner[axis]) as usize + 1);
    let mut grid = Grid::empty(width, height);
    for &point in points {
        let [x, y] = polygon::minus(point, corner);
        let near =
            |at: f64, cells: usize| (at - reach) as usize..cells.min((at + reach) as usize + 1);
        let columns = near(x, width);
        for row in near(y, height) {
            let dy = (row as f64 + 0.5 - y) as f32;
            let first_dx = (columns.start as f64 + 0.5 - x) as f32;
            for (cell, step) in grid.row_mut(row)[columns.clone()].iter_mut().zip(0_u16..) {
                let dx = first_dx + f32::from(step);
                let depth = radius as f32 - (dx * dx + dy * dy).sqrt();
                *cell = (*cell).max((128.0 + SLOPE * depth) as u8);
            }
        }
    }
    let mut curves = Vec::new();
    grid.for_each_boundary(|curve| {
        curves.push(curve.iter().map(|point| [0, 1].map(|k| point[k] + corner[k])).collect());
    });
    curves
}
