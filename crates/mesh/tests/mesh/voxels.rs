use shapeprint_mesh::{Mesh, Point, primitives, voxelise};

use crate::{
    assert_refused,
    shapes::{random, random_vector},
};

fn every_voxel(side: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..side.pow(3)).map(move |index| [index / side / side, index / side % side, index % side])
}

/// Whether anything is left of a polygon after clipping it to a cube.
fn touches(mut polygon: Vec<Point>, centre: Point, half_width: f64) -> bool {
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let depth = |point: &Point| half_width - sign * (point[axis] - centre[axis]);
        let mut clipped = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            clipped.extend((depth(from) >= 0.0).then_some(*from));
            if (depth(from) >= 0.0) != (depth(to) >= 0.0) {
                clipped.push(from + (to - from) * (depth(from) / (depth(from) - depth(to))));
            }
        }
        polygon = clipped;
    }
    !polygon.is_empty()
}

#[test]
fn voxels_are_those_in_which_clipping_leaves_some_of_the_triangle() {
    let mut random = random(1);
    for round in 0..300 {
        let mut point = || Point::from(random_vector(&mut random) * 1.3);
        let (anchor, size) = (point(), [0.1, 0.4, 2.0][round % 3]);
        let mut corners = [(); 3].map(|()| anchor + point().coords * size);
        match round % 5 {
            0 => corners[2] = corners[0].lerp(&corners[1], 0.3),
            1 => corners.iter_mut().for_each(|corner| corner.y = anchor.y),
            2 => (corners[1].x, corners[1].z) = (corners[0].x, corners[0].z),
            _ => {}
        }
        let triangle = Mesh::new(corners.to_vec(), vec![[0, 1, 2]]).unwrap();
        let grid = voxelise(&triangle, Point::origin(), 1.0, 9).unwrap();
        for voxel in every_voxel(9) {
            let expected = touches(corners.to_vec(), grid.position(voxel), 1.0 / 9.0);
            assert_eq!(grid[voxel], expected, "round {round}, voxel {voxel:?}");
        }
    }
}

#[test]
fn a_cube_becomes_a_hollow_block() {
    let cube = primitives::cube(1);
    let grid = voxelise(&cube, cube.centroid(), 0.9, 16).unwrap();
    assert_eq!(grid.marked().count(), 10 * 10 * 10 - 8 * 8 * 8);
}

#[test]
fn distances_match_brute_force_within_reach() {
    let mut random = random(2);
    let points = (0..9).map(|_| random_vector(&mut random).into());
    let cloud = Mesh::point_cloud(points.collect()).unwrap();
    let grid = voxelise(&cloud, Point::origin(), 1.0, 13).unwrap();
    assert_eq!(grid.marked().count(), 9);
    for reach in [0, 3, 255] {
        let (found, limit) = (grid.squared_distances(reach), usize::from(reach).pow(2) + 1);
        for voxel in every_voxel(13) {
            let to = |other: [usize; 3]| (0..3).map(|i| voxel[i].abs_diff(other[i]).pow(2)).sum();
            let expected: usize = grid.marked().map(to).min().unwrap();
            assert_eq!(usize::from(found[voxel]).min(limit), expected.min(limit));
        }
    }
}

#[test]
fn interpolation_reproduces_a_linear_function() {
    let grid = voxelise(&primitives::cube(1), Point::new(1.0, 2.0, 3.0), 2.0, 8).unwrap();
    let linear = |point: Point| (point.x - 2.0 * point.y + 0.5 * point.z) as f32;
    let mut voxels = every_voxel(8);
    let field = grid.map(|_| linear(grid.position(voxels.next().unwrap())));
    let point = Point::new(0.3, 3.1, 2.2);
    assert!((field.interpolate(&point) - linear(point)).abs() < 1e-5);
    assert_eq!(field.interpolate(&Point::new(-50.0, 50.0, -50.0)), field[[0, 7, 0]]);
}

#[test]
fn bad_grids_are_refused() {
    for (x, half_width, side, cause) in [
        (0.0, 1.0, 1, "side of a voxel grid is 1,"),
        (0.0, 1.0, 257, "side of a voxel grid is 257"),
        (0.0, 0.0, 8, "is 0,"),
        (f64::NAN, 1.0, 8, "is NaN"),
    ] {
        assert_refused(
            voxelise(&primitives::cube(1), Point::new(x, 0.0, 0.0), half_width, side),
            cause,
        );
    }
}
