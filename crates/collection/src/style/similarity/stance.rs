//! Which way up a piece of furniture stands.
//!
//! The cues follow Fu, Cohen-Or, Dror and Sheffer, "Upright orientation of man-made objects", 2008:
//! a wide base that touches the floor with little of its area, no symmetry between top and bottom,
//! and flat faces that are open to the sky.

use std::f64::consts::FRAC_PI_4;

use nalgebra::Matrix3;
use ndarray::{Array3, Axis};
use shapeprint_mesh::{Point, Vector};

use super::samples::Sample;

/// Points this near the lowest one are on the floor.
const FLOOR: f64 = 0.025;
/// Cells along each side of the grid that tests symmetry.
const GRID: usize = 6;

/// The rotation, by right angles, that brings the likeliest of the six sides to the top, +y.
pub(super) fn standing_turn(
    vertices: &[Point],
    samples: &[Sample],
    extent: &Vector,
    area: f64,
) -> Matrix3<f64> {
    let extent = extent.map(|side| side.max(1e-3));
    let turns = (0..6).map(|side| {
        let (axis, sign) = (side / 2, [1.0, -1.0][side % 2]);
        let (up, ahead) = (Vector::ith(axis, sign), Vector::ith((axis + 1) % 3, 1.0));
        let turn = Matrix3::from_columns(&[up.cross(&ahead), up, ahead]).transpose();
        (plausibility(vertices, samples, &turn, &(turn.abs() * extent), area), turn)
    });
    turns.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Matrix3::identity, |(_, turn)| turn)
}

fn plausibility(
    vertices: &[Point],
    samples: &[Sample],
    turn: &Matrix3<f64>,
    extent: &Vector,
    area: f64,
) -> f64 {
    let in_box = |position: &Vector| (turn * position).component_div(extent);
    let boxed: Vec<_> = samples.iter().map(|sample| in_box(&sample.position)).collect();
    let centre = boxed.iter().sum::<Vector>() / boxed.len() as f64;
    // Thin feet may have no sample, but they have vertices.
    let outline: Vec<_> = vertices.iter().map(|vertex| in_box(&vertex.coords)).collect();
    let floor = FLOOR / extent.y - 0.5;
    let cover = |counts: &dyn Fn(&Sample, f64, f64) -> bool| {
        let points = samples.iter().zip(&boxed);
        let count = points.filter(|(s, p)| counts(s, (turn * s.normal).y, p.y)).count();
        count as f64 / samples.len() as f64 * area / (extent.x * extent.z)
    };
    let contact = cover(&|_, facing, height| facing < -0.9 && height < floor);
    let open_top = cover(&|sample, facing, _| facing > 0.95 && sample.clearance >= 1.0);
    8.0 * stability(&outline, &centre, floor) + 7.0 * asymmetry(&boxed) - 5.0 * contact.sqrt()
        + 4.0 * open_top
        + 3.0 * extent.y
}

/// How far the base reaches beyond the centre where it reaches least, as a share of the whole.
fn stability(points: &[Vector], centre: &Vector, floor: f64) -> f64 {
    let shares = (0..8).map(|step| {
        let (sin, cos) = (f64::from(step) * FRAC_PI_4).sin_cos();
        let reach = |below: f64| {
            let offsets = points.iter().filter(|p| p.y < below).map(|p| p - centre);
            offsets.map(|p| p.x * cos + p.z * sin).fold(0.0, f64::max)
        };
        reach(floor) / reach(f64::INFINITY).max(1e-9)
    });
    // Beyond this, a wider base makes nothing more stable.
    shares.fold(0.6, f64::min)
}

/// The Hellinger distance between the points and their image in a horizontal mirror.
fn asymmetry(points: &[Vector]) -> f64 {
    let mut grid = Array3::<f64>::zeros([GRID; 3]);
    for point in points {
        let cell = point.map(|x| (((x + 0.5) * GRID as f64) as usize).min(GRID - 1));
        grid[[cell.x, cell.y, cell.z]] += 1.0 / points.len() as f64;
    }
    let mut mirrored = grid.view();
    mirrored.invert_axis(Axis(1));
    let overlap: f64 = grid.iter().zip(mirrored).map(|(a, b)| (a * b).sqrt()).sum();
    (1.0 - overlap).max(0.0).sqrt()
}

#[cfg(test)]
mod tests {
    use nalgebra::Rotation3;
    use shapeprint_mesh::Vector;
    use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

    use crate::style::similarity::surface::Surface;

    #[test]
    fn turned_furniture_is_stood_upright() {
        let options =
            FurnitureOptions { kinds: FurnitureKind::ALL.into(), count: 8, ..Default::default() };
        let turn = Rotation3::from_euler_angles(0.4, -1.1, 2.5);
        let upright = furniture(&options).unwrap().into_iter().filter(|piece| {
            let surface = Surface::new(&piece.mesh.map_positions(|p| turn * p).unwrap()).unwrap();
            (surface.axes * (turn * Vector::y())).y > 0.95
        });
        let count = upright.count();
        assert!(count >= 36, "{count} of 40");
    }
}
