use std::f64::consts::PI;

use approx::assert_relative_eq;
use shapeprint_mesh::{
    Error, Mesh, Occupancy, Point,
    primitives::{sphere, square, torus},
    voxelise_solid,
};

use crate::shapes::{joined, placed};

fn volume(shape: &Mesh) -> Result<f64, Error> {
    let grid = voxelise_solid(shape, Point::new(0.01, 0.02, 0.03), 2.2, 88)?;
    let count = |kind| grid.values().iter().filter(|voxel| **voxel == kind).count() as f64;
    Ok((count(Occupancy::Inside) + count(Occupancy::Surface) / 2.0) * 0.05_f64.powi(3))
}

#[test]
fn solids_have_their_volumes_with_cavities_and_overlaps() {
    let (ball, whole) = (sphere(4), 4.0 / 3.0 * PI);
    let hollow = joined(&ball, &placed(&ball, (0.7, 0.0)), [0.0; 3]);
    let with_core = joined(&hollow, &placed(&ball, (0.5, 0.0)), [0.0; 3]);
    for (shape, expected) in [
        (torus(40), 2.0 * PI * PI * 0.16),
        (joined(&ball, &ball, [1.0, 0.0, 0.0]), 2.0 * whole - 5.0 / 12.0 * PI),
        (hollow, whole * (1.0 - 0.343)),
        (with_core, whole * (1.0 - 0.343 + 0.125)),
    ] {
        assert_relative_eq!(volume(&shape).unwrap(), expected, max_relative = 0.02);
    }
    assert_eq!(volume(&square(3)), Err(Error::NotClosed { edges: 12 }));
}
