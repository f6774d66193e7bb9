use nalgebra::{Similarity3, UnitQuaternion};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_collection::{CoAlignOptions, Error, Placement, Reference, Sampled, co_align};
use shapeprint_mesh::{Mesh, Point, Proximity, Vector, primitives, sample_surface};
use shapeprint_samples::Placement::Upright;

fn chairs(count: usize) -> Vec<Mesh> {
    crate::chairs(count, Upright, 3).into_iter().map(|chair| chair.mesh).collect()
}

/// Each shape at a size of its own, far from the origin, and turned only about the `free` axes.
fn scattered(shapes: &[Mesh], free: Vector) -> (Vec<Sampled>, Vec<Similarity3<f64>>) {
    let random = &mut Pcg64::seed_from_u64(0);
    let scatter = |shape: &Mesh| {
        let scale = 10_f64.powi(random.random_range(-30..30));
        let turn = Vector::from_fn(|axis, _| free[axis] * random.random_range(-3.0..3.0));
        let motion = Similarity3::new(Vector::repeat(1e4 * scale), turn, scale);
        (Sampled::new(&shape.map_positions(|point| motion * point).unwrap()).unwrap(), motion)
    };
    shapes.iter().map(scatter).unzip()
}

fn rotation(placement: &Placement, motion: &Similarity3<f64>) -> UnitQuaternion<f64> {
    (placement.similarity * motion).isometry.rotation
}

#[test]
fn chairs_in_any_pose_and_size_face_one_way_and_so_do_later_ones() {
    let chairs = chairs(24);
    for up in [None, Some(Vector::y() * 2.0)] {
        let (shapes, motions) = scattered(&chairs, up.unwrap_or(Vector::repeat(1.0)));
        let mut placements = co_align(&shapes[..20], &CoAlignOptions { up }).unwrap();
        let reference = Reference::new(&shapes[..20], &placements, up).unwrap();
        placements.extend(shapes[20..].iter().map(|shape| reference.place(shape)));

        let first = rotation(&placements[0], &motions[0]);
        assert!((first * Vector::x()).x.abs() > 0.99, "x crosses the mirror plane");
        for ((placement, motion), chair) in placements.iter().zip(&motions).zip(&chairs) {
            let turn = rotation(placement, motion);
            assert!(turn.angle_to(&first) < 15_f64.to_radians());
            assert!(up.is_none() || (turn * Vector::y()).y > 1.0 - 1e-6);
            assert!((placement.similarity * motion * chair.centroid()).coords.norm() < 0.4);
        }
    }
}

#[test]
fn chairs_without_their_backs_stand_among_the_others() {
    let pieces = crate::chairs(48, Upright, 5);
    let mut meshes: Vec<_> = pieces.iter().map(|chair| chair.mesh.clone()).collect();
    for (mesh, chair) in meshes.iter_mut().zip(&pieces).take(8) {
        let is_low = |part: u8| matches!(chair.kind.parts()[usize::from(part)], "base" | "seat");
        let low = mesh.triangles().iter().zip(&chair.parts).filter(|&(_, &part)| is_low(part));
        *mesh = Mesh::new(mesh.positions().to_vec(), low.map(|low| *low.0).collect()).unwrap();
    }
    let (shapes, motions) = scattered(&meshes, Vector::repeat(1.0));
    let placements = co_align(&shapes, &Default::default()).unwrap();
    let up = |shape: usize| rotation(&placements[shape], &motions[shape]) * Vector::y();
    let standing: Vec<_> = (0..48).map(|shape| up(shape).dot(&up(47)) > 0.95).collect();
    assert!(standing.iter().all(|&stands| stands), "{standing:?}");
}

#[test]
fn each_step_brings_a_stretched_and_bent_copy_closer() {
    let chair = chairs(1).remove(0);
    let warp = |p: &Point| Point::new(1.3 * p.x, p.y + 0.15 * (6.0 * p.y).sin() * p.y, 0.9 * p.z);
    let meshes = [chair.clone(), chair.map_positions(warp).unwrap()];
    let shapes = meshes.each_ref().map(|mesh| Sampled::new(mesh).unwrap());
    let placements = co_align(&shapes, &Default::default()).unwrap();
    let gap = |place: fn(&Placement, &Point) -> Point| {
        let [a, b] = [0, 1].map(|n| meshes[n].map_positions(|p| place(&placements[n], p)).unwrap());
        let surface = Proximity::new(b);
        let points = sample_surface(&a, 1000, 0).unwrap().into_iter();
        points.map(|point| surface.closest(&point.position).unwrap().distance).sum::<f64>()
    };
    let gaps =
        [gap(|at, p| at.similarity * p), gap(|at, p| at.affine() * p), gap(Placement::deformed)];
    assert!(gaps[1] < 0.9 * gaps[0] && gaps[2] < 0.9 * gaps[1], "{gaps:?}");
}

#[test]
fn a_cloud_and_a_doubled_soup_go_where_their_mesh_does() {
    let mut meshes = chairs(4);
    let chair = meshes[0].clone();
    let points = sample_surface(&chair, 20_000, 0).unwrap().into_iter().map(|point| point.position);
    meshes.push(Mesh::point_cloud(points.collect()).unwrap());
    let both_ways = chair.triangles().iter().rev().flat_map(|&[a, b, c]| [[c, b, a], [a, b, c]]);
    let corners: Vec<_> = both_ways.flat_map(|triangle| chair.corners(&triangle)).collect();
    let triangles = (0..corners.len() as u32 / 3).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    meshes.push(Mesh::new(corners, triangles).unwrap());

    let (shapes, motions) = scattered(&meshes, Vector::repeat(1.0));
    let placements = co_align(&shapes, &Default::default()).unwrap();
    let [mesh, cloud, soup] = [0, 4, 5].map(|n| rotation(&placements[n], &motions[n]));
    assert!(mesh.angle_to(&cloud) < 0.1 && mesh.angle_to(&soup) < 0.02);
}

#[test]
fn odd_collections_are_placed_or_refused() {
    let flat = primitives::cube(2).map_positions(|p| Point::new(p.x, p.y, 0.0)).unwrap();
    let line = Mesh::point_cloud(vec![Point::origin(), Point::new(1.0, 1.0, 1.0)]).unwrap();
    let needle =
        primitives::cube(1).map_positions(|p| Point::new(p.x, 1e-9 * p.y, 1e-9 * p.z)).unwrap();
    let meshes = [flat.clone(), flat, line, needle, primitives::sphere(2)];
    let shapes = meshes.each_ref().map(|mesh| Sampled::new(mesh).unwrap());
    for count in 0..=shapes.len() {
        let placements = co_align(&shapes[..count], &Default::default()).unwrap();
        assert_eq!(placements.len(), count);
        for (placement, mesh) in placements.iter().zip(&meshes) {
            assert!(placement.deformed(&mesh.positions()[0]).coords.norm() < 10.0);
        }
    }
    let message = Sampled::new(&Mesh::point_cloud(vec![Point::origin(); 3]).unwrap())
        .unwrap_err()
        .to_string();
    assert!(message.contains("no extent"), "{message}");
    for up in [Vector::zeros(), Vector::repeat(f64::NAN)] {
        let outcome = co_align(&shapes, &CoAlignOptions { up: Some(up) });
        assert!(matches!(outcome, Err(Error::BadOption { .. })));
    }
}
