use approx::assert_relative_eq;
use rand::Rng;
use shapeprint_mesh::{
    AlignOptions, Alignable, Alignments, Handedness, Mesh, Motion, Point, Proximity,
    SimplifyOptions, Size, Vector, align, icp, largest_deviation,
    primitives::{cube, sphere, square, torus},
    remnants, sample_surface, simplify, subdivide,
};

use crate::{
    assert_refused,
    shapes::{PLACEMENTS, cloud, placed, random, scrambled, soup},
};

fn deviation(a: &Mesh, b: &Mesh) -> f64 {
    let [a, b] = [a, b].map(|shape| Alignable::new(shape).unwrap());
    largest_deviation(&a, &b, &Motion::identity())
}

/// Has no symmetry.
fn twisted() -> Mesh {
    let twist = |p: &Point| Point::new(1.5 * p.x + 0.2 * p.y * p.y, p.y, p.z + 0.3 * p.x * p.y);
    torus(8).map_positions(|p| twist(&(p + Vector::new(0.3, 0.0, 0.0)))).unwrap()
}

fn dented(mesh: &Mesh, vertex: usize, depth: f64) -> Mesh {
    let (at, inward) = (mesh.positions()[vertex], -mesh.vertex_normals()[vertex]);
    mesh.map_positions(|p| if *p == at { p + inward * depth } else { *p }).unwrap()
}

#[test]
fn deviation_is_found_inside_a_triangle_and_from_either_side() {
    // Every vertex of each lies on the other, and the middle of the hole is 1/6 from its rim.
    let full = square(3);
    let rim = full.triangles().iter().enumerate().filter(|(t, _)| t / 2 != 4).map(|(_, t)| *t);
    let holed = Mesh::new(full.positions().to_vec(), rim.collect()).unwrap();
    for found in [deviation(&square(1), &holed), deviation(&holed, &square(1))] {
        assert!((1.0 / 6.0 - 1e-12..=1.021 / 6.0).contains(&found), "{found}");
    }
    assert!(deviation(&cube(7), &cube(3)) < 1e-5);
}

#[test]
fn deviation_bounds_dense_samples_closely() {
    let (a, b) = (sphere(1), placed(&sphere(2), (1.0, 0.01)));
    let one_way = |from: &Mesh, to: &Mesh| {
        let (to, samples) = (Proximity::new(to.clone()), sample_surface(from, 20_000, 0).unwrap());
        let points = samples.iter().map(|s| s.position).chain(from.positions().iter().copied());
        points.map(|p| to.closest(&p).unwrap().distance).fold(0.0, f64::max)
    };
    let sampled = one_way(&a, &b).max(one_way(&b, &a));
    assert!((sampled..1.05 * sampled).contains(&deviation(&a, &b)));
}

#[test]
fn deviation_sees_what_differs_between_shared_vertices_on_any_number_of_threads() {
    // Only a diagonal differs, in the last of several waves. The two lie 0.1 apart in the middle.
    let (flat, lift) = (square(70), Vector::z() * 0.2);
    let mut triangles = flat.triangles().to_vec();
    let base = flat.positions().len() as u32;
    let kite =
        [[2.0, 0.0], [12.0, 0.0], [12.0, 10.0], [2.0, 10.0]].map(|[x, y]| Point::new(x, y, 0.0));
    let positions = [flat.positions(), &[kite[0] + lift, kite[1], kite[2], kite[3]]].concat();
    let [first, second] = [[[0, 1, 2], [0, 2, 3]], [[0, 1, 3], [1, 2, 3]]].map(|halves| {
        triangles.truncate(flat.triangles().len());
        triangles.extend(halves.map(|half| half.map(|corner| base + corner)));
        Mesh::new(positions.clone(), triangles.clone()).unwrap()
    });
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| deviation(&first, &second))
    });
    assert!((0.0999..0.1022).contains(&one) && one == three, "{one} and {three}");
}

#[test]
fn icp_recovers_a_motion_and_a_scale() {
    let fixed = twisted();
    let rotation = nalgebra::Rotation3::from_euler_angles(0.1, -0.08, 0.12).into_inner();
    let truth = Motion { rotation, scale: 1.07, translation: Vector::new(0.05, -0.1, 0.02) };
    let moving = subdivide(&fixed).unwrap().map_positions(|p| truth.inverse().apply(p)).unwrap();
    let [moving, fixed] = [moving, fixed].map(|shape| Alignable::new(&shape).unwrap());
    let found = icp(&moving, &fixed, &Motion::identity(), Size::Fit);
    assert_relative_eq!(found.rotation, truth.rotation, epsilon = 1e-5);
    assert_relative_eq!(found.translation, truth.translation, epsilon = 1e-5);
    assert_relative_eq!(found.scale, truth.scale, epsilon = 1e-5);
    assert_eq!(icp(&moving, &fixed, &Motion::identity(), Size::Keep).scale, 1.0);
}

#[test]
fn copies_align_however_ambiguous_their_axes() {
    let mut random = random(3);
    let line = Mesh::point_cloud([0.0, 1.0, 5.0].map(|x| Point::new(x, 0.0, 0.0)).to_vec());
    let mut shapes = vec![twisted(), cube(1), square(2), sphere(2), torus(9), line.unwrap()];
    for plain in [cube(9), sphere(3), torus(20), square(12)] {
        let marked = dented(&plain, random.random_range(0..plain.positions().len()), 0.02);
        shapes.extend([cloud(&plain), cloud(&marked), marked]);
    }
    for (number, shape) in shapes.iter().enumerate() {
        let placement @ (scale, _) = PLACEMENTS[number % 4];
        let copy =
            if shape.is_point_cloud() { shape.clone() } else { soup(&subdivide(shape).unwrap()) };
        let mut options = AlignOptions::within(1e-3 * scale);
        options.size = if scale == 1.0 { Size::Keep } else { Size::Fit };
        let found = align(shape, &placed(&scrambled(&copy, 4), placement), &options).unwrap();
        let found = found.unwrap_or_else(|| panic!("shape {number} was not aligned"));
        assert!(found.deviation < 1e-4 * scale, "shape {number}: {found:?}");
        assert_relative_eq!(found.motion.rotation.determinant(), 1.0, epsilon = 1e-9);
    }
}

#[test]
fn a_mirror_image_needs_a_reflection_and_a_dent_is_noticed() {
    let right = twisted();
    let left = right.map_positions(|p| Point::new(-p.x, p.y, p.z)).unwrap();
    let mut options = AlignOptions::within(0.005);
    assert_eq!(align(&left, &right, &options), Ok(None));
    assert_eq!(align(&dented(&right, 17, 0.02), &right, &options), Ok(None));
    options.handedness = Handedness::Mirrored;
    let motion = align(&left, &right, &options).unwrap().unwrap().motion;
    assert_relative_eq!(motion.apply(&left.positions()[5]), right.positions()[5], epsilon = 1e-6);
}

#[test]
fn a_brick_has_four_alignments_and_bad_input_is_refused() {
    let brick = cube(1).map_positions(|p| Point::new(p.x, 2.0 * p.y, 3.0 * p.z)).unwrap();
    let brick = Alignable::new(&brick).unwrap();
    assert_eq!(Alignments::new(&brick, &brick, &AlignOptions::within(1e-3)).unwrap().count(), 4);
    let vague = AlignOptions::within(f64::NAN);
    assert_refused(Alignments::new(&brick, &brick, &vague), "the largest deviation is NaN");
    for (sides, cause) in [
        ([0.0; 3], "no extent"),
        ([1e200; 3], "the shape's radius"),
        ([1.0, 1e-12, 1e-12], "area is 0"),
    ] {
        let block = cube(1).map_positions(|p| p.coords.component_mul(&Vector::from(sides)).into());
        assert_refused(Alignable::new(&block.unwrap()), cause);
    }
    let lost = Motion { scale: f64::NAN, ..Motion::identity() };
    assert_eq!(largest_deviation(&brick, &brick, &lost), f64::INFINITY);
}

#[test]
fn what_simplifying_leaves_gives_the_pose_exactly() {
    let rotation = nalgebra::Rotation3::new(Vector::new(0.4, -2.0, 1.1)).into_inner();
    let pose = Motion { rotation, scale: 1.0, translation: Vector::new(3.0, 1.0, -2.0) };
    let best = |coarse: &Mesh, fine: &Mesh| {
        let moving = Alignable::new(&coarse.map_positions(|p| pose.apply(p)).unwrap()).unwrap();
        remnants(&moving, &Alignable::new(fine).unwrap()).first().copied()
    };
    let fine = twisted();
    let fewer = SimplifyOptions::to_triangles(fine.triangles().len() * 3 / 4);
    // Vertices with no triangle in common will do, if they are few.
    let few =
        |step| Mesh::point_cloud(fine.positions()[..60].iter().step_by(step).copied().collect());
    for (coarse, fine) in
        [(simplify(&fine, &fewer).unwrap().mesh, &fine), (few(2).unwrap(), &few(1).unwrap())]
    {
        let found = best(&coarse, fine).unwrap();
        assert!(found.share > 0.15, "{found:?}");
        assert_relative_eq!(found.motion.rotation, rotation.transpose(), epsilon = 1e-5);
    }
    let larger = fine.map_positions(|p| p * 1.01).unwrap();
    assert!(best(&larger, &fine).is_none_or(|found| found.share < 0.05));
}
