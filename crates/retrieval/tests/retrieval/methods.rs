//! The built-in methods on generated creatures and on awkward shapes.

use nalgebra::Rotation3;
use shapeprint_eval::{GroundTruth, evaluate};
use shapeprint_mesh::{
    Mesh, Point, SimplifyOptions, Vector, primitives, sample_surface, simplify, subdivide,
};
use shapeprint_retrieval::{
    Method,
    methods::{Hash, NonRigid, Robust, ShapeDna, ShapeGoogle, Sparse, SsBof},
};
use shapeprint_samples::{CollectionOptions, Placement, Sample, collection};

use crate::fitted::Fitted;

fn creatures(poses: usize) -> Vec<Sample> {
    let placement = Placement::Arbitrary;
    collection(&CollectionOptions { poses, placement, ..CollectionOptions::default() }).unwrap()
}

/// Turned, moved, shrunk, wound the other way and numbered backwards.
fn disguised(mesh: &Mesh) -> Mesh {
    let rotation = Rotation3::from_euler_angles(2.0, -0.4, 1.0);
    let positions = mesh.positions().iter().rev().map(|p| (rotation * p + Vector::z()) * 1e-8);
    let last = mesh.positions().len() as u32 - 1;
    let triangles = mesh.triangles().iter().rev().map(|&[a, b, c]| [last - a, last - c, last - b]);
    Mesh::new(positions.collect(), triangles.collect()).unwrap()
}

fn cloud_of(mesh: &Mesh, count: usize) -> Mesh {
    let samples = sample_surface(mesh, count, 1).unwrap();
    Mesh::point_cloud(samples.iter().map(|sample| sample.position).collect()).unwrap()
}

fn finds_other_poses<M: Method>() {
    let samples = creatures(5);
    let matrix = Fitted::<M>::on(samples.iter().map(|sample| &sample.mesh)).matrix();
    assert_eq!(matrix, matrix.t());
    let truth = GroundTruth::new(samples.iter().map(|sample| Some(sample.class)));
    let first_tier = evaluate(matrix.view(), &truth).unwrap().micro.scores.first_tier;
    assert!(first_tier > 0.9, "{first_tier}");
}

fn finds_the_original_of_a_remeshed_copy<M: Method>() {
    let samples = creatures(1);
    let fitted = Fitted::<M>::on(samples.iter().map(|sample| &sample.mesh));
    for (number, Sample { mesh, name, .. }) in samples.iter().enumerate() {
        let coarse = simplify(mesh, &SimplifyOptions::to_triangles(800)).unwrap().mesh;
        let copies = [disguised(mesh), subdivide(mesh).unwrap(), coarse];
        assert_eq!(copies.map(|copy| fitted.nearest(&copy)), [number; 3], "{name}");
    }
}

fn tells_shapes_apart_after_fitting_on_one<M: Method>() {
    let creature = creatures(1).swap_remove(0).mesh;
    for (shape, other) in [(&creature, &primitives::torus(12)), (&primitives::sphere(3), &creature)]
    {
        let fitted = Fitted::<M>::on([shape]);
        assert_eq!(fitted.distances(shape), [0.0]);
        assert!(fitted.distances(&disguised(shape))[0] < 0.2 * fitted.distances(other)[0]);
    }
}

fn describes_awkward_shapes<M: Method>() {
    let corner = |x, y, z| Point::new(x, y, z);
    let corners = vec![corner(0.0, 0.0, 0.0), corner(1.0, 0.0, 0.0), corner(0.0, 1.0, 0.0)];
    let triangle = Mesh::new(corners.clone(), vec![[0, 1, 2]]).unwrap();
    let sphere = primitives::sphere(4);
    let shards = sphere.triangles().iter().flat_map(|t| {
        let [a, b, c] = sphere.corners(t);
        [a, a.lerp(&b, 0.5), a.lerp(&c, 0.5)].map(|p| p + (b - a) * 0.1 + (c - a) * 0.1)
    });
    let numbers = (0..sphere.triangles().len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    let shapes = [
        triangle.map_positions(|p| corner(p.x, p.y * 1e-5, 0.0)).unwrap(),
        Mesh::new(shards.collect(), numbers.collect()).unwrap(),
        Mesh::point_cloud(corners.clone()).unwrap(),
        cloud_of(&triangle, 10),
        cloud_of(&sphere, 20_000),
        primitives::cube(1),
        triangle,
    ];
    let fitted = Fitted::<M>::on(&shapes);
    assert!(fitted.signatures.iter().flatten().all(|entry| entry.is_finite()));
    let without_area = Mesh::new(corners, vec![[0, 1, 1]]).unwrap();
    for hopeless in [without_area, Mesh::point_cloud(Vec::new()).unwrap()] {
        assert!(fitted.method.features(&hopeless).is_err());
    }
}

macro_rules! for_each_method {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn nonrigid() {
                super::$test::<super::NonRigid>();
            }

            #[test]
            fn shape_google() {
                super::$test::<super::ShapeGoogle>();
            }

            #[test]
            fn sparse() {
                super::$test::<super::Sparse>();
            }

            #[test]
            fn ss_bof() {
                super::$test::<super::SsBof>();
            }

            #[test]
            fn shapedna() {
                super::$test::<super::ShapeDna>();
            }
        }
    )*};
}

for_each_method!(
    finds_other_poses,
    finds_the_original_of_a_remeshed_copy,
    tells_shapes_apart_after_fitting_on_one,
    describes_awkward_shapes
);

#[test]
fn robust_takes_awkward_shapes_and_finds_remeshed_copies() {
    describes_awkward_shapes::<Robust>();
    finds_the_original_of_a_remeshed_copy::<Robust>();
}

#[test]
fn hash_takes_awkward_shapes_and_learns_from_a_single_one() {
    describes_awkward_shapes::<Hash>();
    for shape in [primitives::sphere(3), primitives::cube(1)] {
        let fitted = Fitted::<Hash>::on([&shape]);
        assert_eq!(fitted.distances(&shape), [0.0]);
        assert!(fitted.distances(&primitives::torus(12))[0] > 0.0);
    }
}

#[test]
fn a_point_cloud_finds_its_mesh() {
    let samples = creatures(1);
    let fitted = Fitted::<NonRigid>::on(samples.iter().map(|sample| &sample.mesh));
    let found = samples.iter().map(|sample| fitted.nearest(&cloud_of(&sample.mesh, 20_000)));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(0..samples.len()));
}

#[test]
fn a_double_sided_mesh_is_described_like_a_single_sided_one() {
    let cube = primitives::cube(4);
    let both_sides = cube.triangles().iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]);
    let doubled = Mesh::new(cube.positions().to_vec(), both_sides.collect()).unwrap();
    assert_eq!(Fitted::<NonRigid>::on([&cube]).distances(&doubled), [0.0]);
}
