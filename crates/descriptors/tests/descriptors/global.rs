//! The global descriptors against closed forms, and their invariances.

use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use nalgebra::Rotation3;
use ndarray::{Array2, array};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use shapeprint_descriptors::{Error, global::*};
use shapeprint_mesh::{Mesh, Point, Vector, primitives, subdivide};

use crate::{
    assert_refused,
    shapes::{euclidean, sampled},
};

type Describe = fn(&Mesh) -> Result<Vec<f32>, Error>;
type Distance = fn(&[f32], &[f32]) -> f32;

macro_rules! descriptors {
    ($($name:ident $distance:ident $tolerance:literal),*) => {
        [$((stringify!($name), |shape| $name(shape, &Default::default()), $distance, $tolerance)),*]
    };
}

/// With how far a copy may be that is numbered or tessellated otherwise.
const ALL: [(&str, Describe, Distance, f32); 17] = descriptors![
    d1 euclidean 0.04, d2 euclidean 0.02, d3 euclidean 0.02, d4 euclidean 0.02, a3 euclidean 0.02,
    shells euclidean 0.02, sectors aligned_distance 0.06, sectors_and_shells aligned_distance 0.06,
    egi aligned_distance 1e-4, complex_egi aligned_distance 1e-4, voxels aligned_distance 0.01,
    spherical_extent aligned_distance 0.01, radialised_extent aligned_distance 0.01,
    gedt aligned_distance 0.01, shd euclidean 0.01, depth_buffer aligned_distance 0.01,
    light_field light_field_distance 0.5
];

fn mesh(positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> Mesh {
    Mesh::new(positions.iter().map(|&p| p.into()).collect(), triangles.to_vec()).unwrap()
}

fn block(size: [f64; 3]) -> Mesh {
    primitives::cube(2)
        .map_positions(|p| p.coords.component_mul(&Vector::from(size)).into())
        .unwrap()
}

fn bent_ring() -> Mesh {
    let bend = |p: &Point| {
        Point::new(
            1.5 * p.x + 0.3 * p.y * p.y,
            p.y + 0.2 * p.x * p.x,
            p.z + 0.4 * p.x * p.y + 0.2 * p.y * p.y,
        )
    };
    primitives::torus(8).map_positions(bend).unwrap()
}

fn moved(shape: &Mesh, scale: f64) -> Mesh {
    let rotation = Rotation3::from_euler_angles(0.7, -1.9, 2.3);
    shape.map_positions(|p| (rotation * p + Vector::new(30.0, -1.0, 2.0)) * scale).unwrap()
}

/// Separate triangles in a random order and winding, and a stray vertex.
fn soup(shape: &Mesh) -> Mesh {
    let mut random = Pcg64Mcg::seed_from_u64(5);
    let mut corners: Vec<_> = shape.triangles().iter().map(|t| shape.corners(t)).collect();
    corners.shuffle(&mut random);
    corners.iter_mut().for_each(|corners| corners.shuffle(&mut random));
    let triangles = (0..corners.len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    Mesh::new([corners.as_flattened(), &[Point::new(90.0, 0.0, 0.0)]].concat(), triangles).unwrap()
}

/// The mean of a distribution from 0 to `limit`, raised to `power`.
fn moment(signature: &[f32], limit: f64, power: i32) -> f64 {
    let value = |bin: usize| (bin as f64 + 0.5) / signature.len() as f64 * limit;
    signature
        .iter()
        .enumerate()
        .map(|(bin, &root)| f64::from(root * root) * value(bin).powi(power))
        .sum()
}

#[test]
fn signatures_ignore_motion_units_mirroring_winding_and_numbering() {
    let unlike = block([1.0, 0.6, 0.3]);
    let shapes = [bent_ring(), block([1.0; 3]), block([1.0, 1.0, 0.1]), block([1.0, 0.6, 0.0])];
    let mut failures = Vec::new();
    for (number, shape) in shapes.iter().enumerate() {
        let copies = [
            moved(shape, 1e150),
            moved(shape, -1e-150),
            moved(&soup(&subdivide(shape).unwrap()), 25.4),
        ];
        for (name, describe, distance, tolerance) in ALL {
            let original = describe(shape).unwrap();
            assert_eq!(distance(&original, &original), 0.0);
            let gaps = copies.each_ref().map(|copy| distance(&original, &describe(copy).unwrap()));
            let other = describe(&unlike).unwrap();
            let apart = distance(&original, &other);
            assert_eq!(apart, distance(&other, &original));
            let is_alike = gaps.iter().all(|&gap| gap <= tolerance);
            if !is_alike || (number == 0 && apart < 3.0 * tolerance) {
                failures.push(format!("{name}, shape {number}: {gaps:?} against {apart}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_point_cloud_resembles_its_surface() {
    let shapes = [sampled(&bent_ring(), 30_000, 3), bent_ring(), block([1.0, 0.6, 0.3])];
    for (name, describe, distance, _) in ALL {
        if name.ends_with("egi") {
            assert!(matches!(describe(&shapes[0]), Err(Error::NoSurface)));
        } else {
            let [points, surface, other] = shapes.each_ref().map(|shape| describe(shape).unwrap());
            assert!(distance(&points, &surface) < 0.5 * distance(&points, &other), "{name}");
        }
    }
}

#[test]
fn awkward_shapes_get_unit_signatures_or_a_stated_error() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut crumb = || {
        let corner = [(); 3].map(|()| random.random::<f64>());
        [corner, [corner[0] + 1e-4, corner[1], corner[2]], [corner[0], corner[1] + 1e-4, corner[2]]]
    };
    let crumbs: Vec<_> = (0..500).flat_map(|_| crumb()).collect();
    let pieces: Vec<_> = (0..500).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    let (origin, x, y) = ([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let shapes = [
        ("triangle", mesh(&[origin, x, y], &[[0, 1, 2]])),
        ("thin needle", block([1.0, 1e-9, 1e-9])),
        ("thin crumbs", mesh(&crumbs, &pieces)),
        ("points on a line", mesh(&[origin, x, [3.0, 0.0, 0.0]], &[[0, 1, 2]])),
        ("points, two", mesh(&[origin, x], &[])),
    ];
    for (name, describe, ..) in ALL {
        for (kind, shape) in &shapes {
            match describe(shape) {
                Ok(signature) => {
                    let length = signature.iter().map(|value| value * value).sum::<f32>();
                    let most = if name == "light_field" { f32::MAX } else { 1.001 };
                    assert!((0.999..most).contains(&length), "{name}, {kind}: {length}");
                }
                Err(Error::NoSurface) => {
                    assert!(name.ends_with("egi") && kind.starts_with("points"))
                }
                Err(Error::Invisible) => {
                    assert!(name == "depth_buffer" && kind.starts_with("thin"))
                }
                Err(error) => panic!("{name}, {kind}: {error}"),
            }
        }
        for nothing in [mesh(&[], &[]), mesh(&[x, x, x], &[[0, 1, 2]])] {
            assert!(describe(&nothing).unwrap_err().to_string().contains("no extent"));
        }
    }
}

#[test]
fn distributions_on_a_sphere_have_their_closed_forms() {
    let (sphere, options) = (primitives::sphere(4), DistributionOptions::default());
    // The density of a chord's length d is d / 2.
    for (bin, root) in d2(&sphere, &options).unwrap().iter().enumerate().take(31).skip(1) {
        assert_abs_diff_eq!(root * root, (bin as f32 + 0.5) / 512.0, epsilon = 1.5e-3);
    }
    assert_abs_diff_eq!(moment(&d1(&sphere, &options).unwrap(), 3.0, 1), 1.0, epsilon = 1e-3);
    assert_abs_diff_eq!(moment(&a3(&sphere, &options).unwrap(), PI, 1), PI / 3.0, epsilon = 5e-3);
    // The mean area and volume of random inscribed triangles and tetrahedra.
    assert_abs_diff_eq!(moment(&d3(&sphere, &options).unwrap(), 2.0, 2), PI / 5.0, epsilon = 4e-3);
    let volume = moment(&d4(&sphere, &options).unwrap(), 1.0, 3);
    assert_abs_diff_eq!(volume, 4.0 * PI / 105.0, epsilon = 1e-3);
}

#[test]
fn harmonics_are_orthonormal_on_the_grid() {
    let sphere = SphereGrid::new(32).unwrap();
    assert!(sphere.directions().iter().enumerate().all(|(cell, d)| sphere.cell(d) == cell));
    let each_alone = Array2::eye(sphere.directions().len());
    let basis = harmonic_coefficients(sphere.directions(), each_alone.view(), 16).unwrap();
    let products = sphere.transform(basis.reversed_axes(), 16).unwrap();
    assert!((products - Array2::<f32>::eye(256)).iter().all(|error| error.abs() < 1e-4));
}

#[test]
fn harmonics_match_their_formulas_and_the_addition_theorem() {
    let (a, b) = (Vector::new(2.0, -3.0, 6.0) / 7.0, Vector::new(-4.0, 1.0, 8.0) / 9.0);
    let values = harmonic_coefficients(&[a, b], Array2::eye(2).view(), 32).unwrap().mapv(f64::from);
    let (first, second) = (3.0_f64.sqrt(), 15.0_f64.sqrt());
    let formulas =
        [1.0, first * a.y, first * a.z, first * a.x, second * a.x * a.y, second * a.y * a.z];
    for (value, formula) in values.iter().zip(formulas) {
        assert_abs_diff_eq!(value * (4.0 * PI).sqrt(), formula, epsilon = 1e-6);
    }
    let (mut before, mut legendre) = (0.0, 1.0);
    for degree in 0..32_usize {
        let columns = degree.pow(2)..(degree + 1).pow(2);
        let sum: f64 = columns.map(|column| values[[0, column]] * values[[1, column]]).sum();
        let l = degree as f64;
        assert_abs_diff_eq!(sum * 4.0 * PI / (2.0 * l + 1.0), legendre, epsilon = 1e-5);
        (before, legendre) =
            (legendre, ((2.0 * l + 1.0) * a.dot(&b) * legendre - l * before) / (l + 1.0));
    }
}

#[test]
fn a_sphere_is_constant_in_every_direction() {
    let sphere = primitives::sphere(4);
    let signatures = [
        sectors(&sphere, &Default::default()),
        egi(&sphere, &Default::default()),
        spherical_extent(&sphere, &Default::default()),
    ];
    assert!(signatures.into_iter().all(|signature| signature.unwrap()[0] > 0.999));
    let amplitudes = shd(&sphere, &Default::default()).unwrap();
    assert!(amplitudes.iter().step_by(12).map(|a| a * a).sum::<f32>() > 0.999);
}

#[test]
fn the_gaussian_image_of_a_cube_has_nothing_between_degrees_0_and_4() {
    let image = egi(&moved(&block([1.0; 3]), 1.0), &EgiOptions { degrees: 5 }).unwrap();
    let present: Vec<_> = image.into_iter().filter(|value| value.abs() > 1e-5).collect();
    // Y(4, 0) and Y(4, 4) against Y(0, 0) over the six normals, faded by exp(-20 / 25).
    assert_eq!(present.len(), 3);
    let fade = (-0.8_f32).exp();
    assert_abs_diff_eq!(present[1] / present[0], fade * 7.0 / 4.0, epsilon = 1e-5);
    assert_abs_diff_eq!(present[2] / present[0], fade * 35.0_f32.sqrt() / 4.0, epsilon = 1e-5);
}

#[test]
fn local_shells_on_a_plane_grow_with_their_radius() {
    let plane = primitives::square(4);
    let balls =
        [0.0, 5.0].map(|z| Ball { centre: plane.centroid() + Vector::z() * z, radius: 0.4 });
    let rows =
        local_shells(&plane, &balls, &ShellOptions { shells: 8, ..Default::default() }).unwrap();
    for shell in 1..7 {
        assert_abs_diff_eq!(
            rows[[0, shell]].powi(2),
            (2 * shell + 1) as f32 / 64.0,
            epsilon = 6e-3
        );
    }
    assert_eq!(rows.row(1).sum(), 0.0);
}

#[test]
fn local_harmonics_recognise_corners_and_edges_in_any_orientation() {
    let rotation = Rotation3::from_euler_angles(0.3, 0.8, -0.5);
    let cube = primitives::cube(1);
    let (corner, middle) = (cube.bounds().unwrap().max, cube.centroid());
    let places = [
        corner,
        Point::new(corner.x, corner.y, middle.z),
        Point::new(corner.x, middle.y, middle.z),
    ];
    let describe = |shape: &Mesh, centres: [Point; 3], radius| {
        local_shd(shape, &centres.map(|centre| Ball { centre, radius }), &Default::default())
            .unwrap()
    };
    let upright = describe(&cube, places, 0.3);
    let turned = cube.map_positions(|p| rotation * p * 10.0).unwrap();
    let turned = describe(&turned, places.map(|p| rotation * p * 10.0), 3.0);
    for ((i, j), cosine) in upright.dot(&turned.t()).indexed_iter() {
        let gap = (2.0 - 2.0 * cosine).max(0.0).sqrt();
        assert!(if i == j { gap < 0.08 } else { gap > 0.25 }, "{i}, {j}: {gap}");
    }
}

#[test]
fn bad_options_and_signatures_are_refused() {
    let cube = primitives::cube(1);
    let errors = [
        d2(&cube, &DistributionOptions { bins: 0, ..Default::default() }),
        d4(&cube, &DistributionOptions { points: 3, ..Default::default() }),
        d3(&cube, &DistributionOptions { points: 32, rounds: 16, ..Default::default() }),
        sectors(&cube, &SectorOptions { degrees: 33, ..Default::default() }),
        shd(&cube, &VoxelOptions { resolution: usize::MAX, ..Default::default() }),
        gedt(&cube, &VoxelOptions { shells: 0, ..Default::default() }),
        depth_buffer(&cube, &DepthBufferOptions { frequencies: 65, ..Default::default() }),
        light_field(&cube, &LightFieldOptions { resolution: 0 }),
    ];
    let names = [
        "bins",
        "points",
        "rounds",
        "degrees",
        "resolution",
        "shells",
        "frequencies",
        "resolution",
    ];
    for (error, expected) in errors.into_iter().zip(names) {
        assert!(
            matches!(error, Err(Error::OutOfRange { name, .. }) if name == expected),
            "{error:?}"
        );
    }
    let ball = [Ball { centre: Point::origin(), radius: f64::NAN }];
    assert_refused(local_shells(&cube, &ball, &Default::default()), "`radius` is NaN");
    assert_refused(local_shd(&cube, &ball, &Default::default()), "`radius` is NaN");
    assert_refused(harmonic_coefficients(&[], array![[1.0]].view(), 4), "`columns` is 1");
    assert_eq!(aligned_distance(&[0.0; 64], &[0.0; 128]), f32::INFINITY);
    assert_eq!(light_field_distance(&[], &[]), f32::INFINITY);
}
