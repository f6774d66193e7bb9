//! Rigid alignment of generated shapes whose pose is known.

use nalgebra::Rotation3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use shapeprint_matching::{RigidOptions, align_rigidly};
use shapeprint_mesh::{
    Error, Mesh, Motion, Point, SimplifyOptions, Size, Vector,
    primitives::{cube, sphere, torus},
    sample_surface, simplify,
};

use crate::shapes::together;

fn pose(seed: u64, scale: f64) -> Motion {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let [turn, translation] =
        [(); 2].map(|()| Vector::from_fn(|_, _| random.random_range(-3.0..3.0)));
    Motion { rotation: Rotation3::new(turn).into_inner(), scale, translation }
}

fn moved(shape: &Mesh, motion: &Motion) -> Mesh {
    shape.map_positions(|point| motion.apply(point)).unwrap()
}

fn cloud(shape: &Mesh, seed: u64) -> Mesh {
    let samples = sample_surface(shape, 1_500, seed).unwrap();
    Mesh::point_cloud(samples.iter().map(|sample| sample.position).collect()).unwrap()
}

/// Has no symmetry, not even a mirror.
fn lump() -> Mesh {
    let bend =
        |p: &Point| Point::new(3.0 * p.x + p.y * p.y, 2.0 * p.y + p.z * p.x, p.z + p.x * p.x);
    cube(4).map_positions(bend).unwrap()
}

/// How far `found` after `pose` leaves any vertex from its place, as a share of the radius.
fn miss(shape: &Mesh, pose: &Motion, found: &Motion) -> f64 {
    let gaps = shape.positions().iter().map(|p| (found.apply(&pose.apply(p)) - p).norm());
    gaps.fold(0.0, f64::max) / shape.radius()
}

#[test]
fn meshes_and_clouds_return_from_any_pose() {
    let (mesh, points, others) = (lump(), cloud(&lump(), 1), cloud(&lump(), 2));
    let cases = [
        (&mesh, &mesh, 1e-6),
        (&points, &mesh, 1e-6),
        (&mesh, &points, 1e-6),
        (&points, &others, 0.01),
    ];
    for (seed, (moving, fixed, limit)) in (0..).zip(cases) {
        let pose = pose(seed, 1.0);
        let found = align_rigidly(&moved(moving, &pose), fixed, &RigidOptions::default()).unwrap();
        assert!(miss(&mesh, &pose, &found.motion) < limit, "case {seed}");
        assert!(found.deviation.largest < 30.0 * limit * mesh.radius(), "case {seed}");
    }
}

#[test]
fn one_small_bump_decides_among_the_turns_of_a_ring() {
    let ring = torus(12);
    let bump = |p: &Point| if *p == ring.positions()[2] { p + Vector::z() * 0.03 } else { *p };
    let (ring, pose) = (ring.map_positions(bump).unwrap(), pose(5, 1.0));
    let found = align_rigidly(&moved(&cloud(&ring, 0), &pose), &ring, &RigidOptions::default());
    assert!(miss(&ring, &pose, &found.unwrap().motion) < 1e-5);
}

#[test]
fn one_small_bump_decides_among_the_half_turns_of_a_close_copy() {
    let egg = sphere(4).map_positions(|p| Point::new(3.0 * p.x, 2.0 * p.y, p.z)).unwrap();
    let at = Point::new(1.5, 1.0, 0.5_f64.sqrt());
    let bump = |p: &Point| p + Vector::z() * 0.08 * (-30.0 * (p - at).norm_squared()).exp();
    let egg = egg.map_positions(bump).unwrap();
    for seed in 0..4 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let noisy = egg
            .positions()
            .iter()
            .map(|p| p + Vector::from_fn(|_, _| random.random_range(-1e-3..1e-3)));
        let (copy, pose) =
            (Mesh::new(noisy.collect(), egg.triangles().to_vec()).unwrap(), pose(seed, 1.0));
        let found = align_rigidly(&moved(&copy, &pose), &egg, &RigidOptions::default()).unwrap();
        assert!(miss(&egg, &pose, &found.motion) < 1e-3, "seed {seed}");
    }
}

#[test]
fn a_missing_piece_does_not_pull_the_rest() {
    let (whole, pose) = (lump(), pose(6, 1.0));
    let kept = whole.triangles().iter().filter(|triangle| whole.corners(triangle)[0].x < 3.0);
    let part = Mesh::new(whole.positions().to_vec(), kept.copied().collect()).unwrap();
    assert!(part.area() < 0.9 * whole.area());
    let found = align_rigidly(&moved(&whole, &pose), &part, &RigidOptions::default()).unwrap();
    assert!(miss(&whole, &pose, &found.motion) < 1e-5 && found.deviation.largest > 0.3);
}

#[test]
fn scale_and_reflection_are_fitted_only_when_asked() {
    let (shape, turned) = (lump(), pose(7, 25.4));
    let pose = Motion { rotation: -turned.rotation, ..turned };
    let other = moved(&shape, &pose);
    let plain = align_rigidly(&other, &shape, &RigidOptions::default()).unwrap().motion;
    assert!(plain.scale == 1.0 && plain.rotation.determinant() > 0.0);
    let free = RigidOptions { size: Size::Fit, allow_mirror: true };
    assert!(miss(&shape, &pose, &align_rigidly(&other, &shape, &free).unwrap().motion) < 1e-6);
}

#[test]
fn the_deviation_of_nested_spheres_is_their_gap() {
    let outer = moved(&sphere(3), &pose(8, 1.1));
    let deviation = align_rigidly(&outer, &sphere(3), &RigidOptions::default()).unwrap().deviation;
    assert!((deviation.mean - 0.1).abs() < 0.002, "{deviation:?}");
    assert!(deviation.mean <= deviation.rms && deviation.rms <= deviation.largest);
}

#[test]
fn an_aligned_shape_stays_and_degenerate_ones_do_not_panic() {
    let options = RigidOptions::default();
    assert_eq!(align_rigidly(&cube(1), &cube(2), &options).unwrap().motion, Motion::identity());
    let pair = Mesh::point_cloud(vec![Point::origin(), Point::new(1.0, 0.0, 0.0)]).unwrap();
    let found = align_rigidly(&moved(&pair, &pose(9, 1.0)), &pair, &options).unwrap();
    assert!(found.deviation.largest < 1e-6);
    let dot = Mesh::point_cloud(vec![Point::origin()]).unwrap();
    assert_eq!(align_rigidly(&dot, &pair, &options), Err(Error::NoExtent));
}

#[test]
fn a_simplified_mesh_returns_to_the_vertices_that_it_kept() {
    let (fine, pose) = (lump(), pose(10, 1.0));
    let half = SimplifyOptions::to_triangles(fine.triangles().len() / 2);
    let coarse = moved(&simplify(&fine, &half).unwrap().mesh, &pose);
    let found = align_rigidly(&coarse, &fine, &RigidOptions::default()).unwrap();
    assert!(miss(&fine, &pose, &found.motion) < 1e-5);
}

#[test]
fn a_moved_knob_does_not_lead_though_it_has_most_vertices() {
    let with_knob = |x: f64| {
        together([lump(), sphere(3).map_positions(|p| p * 0.1 + Vector::new(x, 1.0, 3.0)).unwrap()])
    };
    let pose = pose(11, 1.0);
    let other = moved(&with_knob(1.3), &pose);
    let found = align_rigidly(&other, &with_knob(1.0), &RigidOptions::default()).unwrap();
    // Following the knob would leave over a tenth of the radius.
    let off = miss(&lump(), &pose, &found.motion);
    assert!(off < 0.02, "{off}");
}

#[test]
fn facets_tell_apart_the_turns_of_two_clouds_far_below_their_spacing() {
    // One corner of the brick is out by a thirtieth of the distance between points.
    let brick = |p: &Point| {
        let out = if *p == Point::new(1.0, 1.0, 1.0) { 0.004 } else { 0.0 };
        Point::new(3.0 * p.x + out, 2.0 * p.y + out, p.z + out)
    };
    let brick = cube(1).map_positions(brick).unwrap();
    for seed in 0..3 {
        let pose = pose(12 + seed, 1.0);
        let (moving, fixed) = (moved(&cloud(&brick, 2 * seed), &pose), cloud(&brick, 2 * seed + 1));
        let found = align_rigidly(&moving, &fixed, &RigidOptions::default()).unwrap();
        assert!(miss(&brick, &pose, &found.motion) < 1e-4, "seed {seed}");
    }
}
