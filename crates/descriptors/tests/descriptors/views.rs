//! The descriptor from depth views: its invariances, and shapes that are hard to draw.

use nalgebra::Rotation3;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use shapeprint_descriptors::views::{ViewBasis, ViewHistograms, view_distance, view_invariants};
use shapeprint_mesh::{Mesh, Point, Vector, primitives, subdivide};

use crate::{
    assert_refused,
    shapes::{euclidean, sampled},
};

/// One soup of the given boxes, each a corner and a size.
fn boxes(boxes: &[([f64; 3], [f64; 3])]) -> Mesh {
    let cube = primitives::cube(1);
    let low = cube.bounds().unwrap().min;
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for &(corner, size) in boxes {
        let first = positions.len() as u32;
        let place = |p: &Point| Point::from(corner) + (p - low).component_mul(&Vector::from(size));
        positions.extend(cube.positions().iter().map(place));
        triangles.extend(cube.triangles().iter().map(|triangle| triangle.map(|v| v + first)));
    }
    Mesh::new(positions, triangles).unwrap()
}

fn table(width: f64, height: f64, more: &[([f64; 3], [f64; 3])]) -> Mesh {
    let legs = [(0.0, 0.0), (0.0, 0.9), (width - 0.1, 0.0), (width - 0.1, 0.9)];
    let legs = legs.map(|(x, y)| ([x, y, 0.0], [0.1, 0.1, height]));
    boxes(&[&legs[..], &[([0.0, 0.0, height], [width, 1.0, 0.1])], more].concat())
}

fn chair(height: f64) -> Mesh {
    table(1.0, height, &[([0.0, 0.0, height], [1.0, 0.1, 1.1])])
}

fn prism(sides: u32) -> Mesh {
    let corner = |number: u32| {
        let (y, x) = (f64::from(number / 2) * std::f64::consts::TAU / f64::from(sides)).sin_cos();
        Point::new(x, y, f64::from(number % 2) * 0.6)
    };
    let side = |i: u32| {
        let (a, b) = (2 * i, 2 * ((i + 1) % sides));
        [[a, b, b + 1], [a, b + 1, a + 1]]
    };
    let caps = (1..sides - 1).flat_map(|i| [[0, 2 * i, 2 * i + 2], [1, 2 * i + 1, 2 * i + 3]]);
    let triangles = (0..sides).flat_map(side).chain(caps);
    Mesh::new((0..2 * sides).map(corner).collect(), triangles.collect()).unwrap()
}

/// All but the first two have tied principal axes.
fn collection() -> Vec<Mesh> {
    let bent = boxes(&[
        ([0.0; 3], [2.0, 0.3, 0.3]),
        ([0.0; 3], [0.3, 1.2, 0.3]),
        ([1.7, 0.0, 0.0], [0.3, 0.3, 0.8]),
    ]);
    let round = [primitives::torus(16), primitives::sphere(3), prism(3), prism(6)];
    [[chair(0.9), bent, table(1.0, 0.7, &[]), primitives::cube(2)], round].concat()
}

fn disguised(mesh: &Mesh, seed: u64) -> Mesh {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut vector = || Vector::from_fn(|_, _| random.random_range(-3.0..3.0));
    let (rotation, shift) = (Rotation3::new(vector()), vector() * 100.0);
    // A negative factor mirrors.
    let scale = [1e-30, -1.0, 1e30][seed as usize % 3];
    let mut numbers: Vec<u32> = (0..mesh.positions().len() as u32).collect();
    numbers.shuffle(&mut random);
    let mut positions = mesh.positions().to_vec();
    for (point, &number) in mesh.positions().iter().zip(&numbers) {
        positions[number as usize] = (rotation * point + shift) * scale;
    }
    let mut triangles: Vec<_> =
        mesh.triangles().iter().map(|triangle| triangle.map(|v| numbers[v as usize])).collect();
    triangles.iter_mut().for_each(|triangle| triangle.shuffle(&mut random));
    triangles.shuffle(&mut random);
    Mesh::new(positions, triangles).unwrap()
}

struct Fitted {
    basis: ViewBasis,
    signatures: Vec<Vec<f32>>,
}

impl Fitted {
    fn on(shapes: &[Mesh]) -> Self {
        let views: Vec<_> = shapes.iter().map(|s| ViewHistograms::new(s).unwrap()).collect();
        let basis = ViewBasis::fit(&views.iter().collect::<Vec<_>>());
        Self { signatures: views.iter().map(|v| basis.signature(v).unwrap()).collect(), basis }
    }

    fn distances(&self, query: &Mesh) -> Vec<f32> {
        let query = self.basis.signature(&ViewHistograms::new(query).unwrap()).unwrap();
        self.signatures.iter().map(|signature| view_distance(&query, signature)).collect()
    }

    /// The distance to one shape, over that to the nearest of the others.
    fn ratio(&self, query: &Mesh, shape: usize) -> f32 {
        let mut distances = self.distances(query);
        distances.remove(shape) / distances.into_iter().fold(f32::INFINITY, f32::min)
    }
}

#[test]
fn placement_handedness_units_winding_numbering_and_meshing_play_no_part() {
    let shapes = collection();
    let fitted = Fitted::on(&shapes);
    for (number, shape) in shapes.iter().enumerate() {
        let copies = (0..6).map(|seed| disguised(shape, seed)).chain([subdivide(shape).unwrap()]);
        for copy in copies {
            let ratio = fitted.ratio(&copy, number);
            assert!(ratio < if number < 2 { 0.02 } else { 0.15 }, "shape {number}: {ratio}");
        }
    }
}

#[test]
fn a_point_cloud_finds_its_mesh() {
    let shapes = collection();
    let fitted = Fitted::on(&shapes);
    for (number, shape) in shapes.iter().enumerate() {
        let cloud = sampled(&disguised(shape, 1), 20_000, 0);
        assert!(
            fitted.ratio(&cloud, number) < 0.9,
            "shape {number}: {:?}",
            fitted.distances(&cloud)
        );
    }
}

#[test]
fn a_basis_from_two_shapes_or_none_tells_new_ones_apart() {
    for sample in [&[primitives::sphere(2), prism(3)][..], &[]] {
        let basis = Fitted::on(sample).basis;
        let signature = |shape| basis.signature(&ViewHistograms::new(&shape).unwrap()).unwrap();
        let signatures = [chair(0.9), table(1.6, 0.8, &[]), primitives::torus(9)].map(signature);
        let fitted = Fitted { signatures: signatures.to_vec(), basis };
        assert!(fitted.ratio(&disguised(&chair(0.75), 0), 0) < 0.8);
        assert!(fitted.ratio(&disguised(&table(1.9, 0.7, &[]), 1), 1) < 0.8);
    }
}

#[test]
fn the_distance_is_symmetric_and_bounded_below_by_the_invariants() {
    let signatures = Fitted::on(&collection()).signatures;
    for a in &signatures {
        for b in &signatures {
            let distance = view_distance(a, b);
            assert_eq!(distance, view_distance(b, a));
            assert_eq!(distance == 0.0, a == b);
            let (a, b) = (view_invariants(a), view_invariants(b));
            let pairs = a.iter().flat_map(|a| b.iter().map(move |b| euclidean(a, b)));
            let bound = pairs.fold(f32::INFINITY, f32::min);
            assert!((0.3 * distance..=distance + 1e-3).contains(&bound), "{bound}, {distance}");
        }
    }
}

#[test]
fn flat_thin_and_scattered_shapes_are_told_apart() {
    let corners = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.2, 0.7, 0.0)];
    let mut random = Pcg64::seed_from_u64(0);
    let dust: Vec<_> = (0..300).map(|_| (random.random(), [1e-7; 3])).collect();
    let shapes = [
        primitives::square(3),
        Mesh::new(corners.clone(), vec![[0, 1, 2]]).unwrap(),
        Mesh::point_cloud(corners).unwrap(),
        boxes(&[([0.0; 3], [1.0, 1e-7, 1e-7])]),
        boxes(&dust),
        boxes(&[([0.0; 3], [1.0; 3]), ([1e4, 0.0, 0.0], [1e-6; 3])]),
    ];
    let fitted = Fitted::on(&shapes);
    assert!(fitted.signatures.iter().flatten().all(|entry| entry.is_finite()));
    for (number, shape) in shapes.iter().enumerate() {
        let ratio = fitted.ratio(&disguised(shape, 1), number);
        assert!(ratio < 0.5, "shape {number}: {ratio}");
    }
    for points in [0, 5] {
        let nothing = Mesh::point_cloud(vec![Point::origin(); points]).unwrap();
        assert_refused(ViewHistograms::new(&nothing), "no extent");
    }
}

#[test]
fn faces_stored_twice_count_once() {
    let chair = chair(0.9);
    let backs = chair.triangles()[..20].iter().map(|&[a, b, c]| [a, c, b]);
    let triangles = chair.triangles().iter().copied().chain(backs).collect();
    let doubled = Mesh::new(chair.positions().to_vec(), triangles).unwrap();
    assert_eq!(ViewHistograms::new(&doubled).unwrap(), ViewHistograms::new(&chair).unwrap());
}
