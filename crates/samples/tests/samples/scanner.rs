//! The range scanner, and the motions that it scans.

use approx::assert_relative_eq;
use shapeprint_mesh::{Mesh, Point, Proximity, RayCaster, primitives::sphere};
use shapeprint_samples::{Coordinates, Creature, Error, ScanOptions, Species, scan_animation};

const EXACT: ScanOptions = ScanOptions {
    resolution: 64,
    turns: 1.0,
    azimuth: 0.0,
    elevation: 0.0,
    noise: 0.0,
    coordinates: Coordinates::World,
    seed: 0,
};

fn cat() -> Creature {
    Creature::new(Species::Cat, &Default::default()).unwrap()
}

#[test]
fn a_motion_passes_through_its_poses_and_loops() {
    let (cat, gap) = (cat(), |a: &Mesh, b: &Mesh| {
        a.positions().iter().zip(b.positions()).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max)
    });
    let frames = cat.motion(&[4, 9], 8);
    assert_eq!(frames.len(), 16);
    assert!(gap(&frames[0], &cat.pose(4)) < 1e-9 && gap(&frames[8], &cat.pose(9)) < 1e-9);
    for frame in 0..16 {
        assert!(gap(&frames[frame], &frames[(frame + 1) % 16]) < 0.3 * gap(&frames[0], &frames[8]));
    }
}

#[test]
fn the_camera_circles_and_sees_the_cap_of_a_sphere() {
    let options = ScanOptions { resolution: 300, ..EXACT };
    let scans = scan_animation(&vec![sphere(4); 4], &options).unwrap();
    let distance = 2.0 * 12_f64.sqrt();
    for (scan, [x, z]) in scans.iter().zip([[0.0, 1.0], [1.0, 0.0], [0.0, -1.0], [-1.0, 0.0]]) {
        assert_relative_eq!(scan.camera, Point::new(x, 0.0, z) * distance, epsilon = 0.02);
        // By the law of sines, from the angle of 80° at which the surface is lost.
        let rim = 80_f64.to_radians() - (80_f64.to_radians().sin() / distance).asin();
        let cap = std::f64::consts::TAU * (1.0 - rim.cos());
        assert!((0.88 * cap..1.01 * cap).contains(&scan.mesh.area()), "{}", scan.mesh.area() / cap);
    }
}

#[test]
fn points_are_visible_and_lie_at_their_truth_in_any_coordinates() {
    for coordinates in [Coordinates::Camera, Coordinates::World, Coordinates::Random] {
        let options = ScanOptions { coordinates, ..EXACT };
        for scan in scan_animation(&cat().motion(&[1, 2], 2), &options).unwrap() {
            let caster = RayCaster::new(&scan.whole);
            assert!(scan.sources.len() > 50);
            for (point, &source) in scan.mesh.positions().iter().zip(&scan.sources) {
                let hit = caster.cast(&scan.camera, &(point - scan.camera), 0.0).unwrap();
                assert_relative_eq!(hit.distance, (point - scan.camera).norm(), epsilon = 1e-6);
                assert!(scan.whole.element(hit.triangle).contains(&source));
            }
            for triangle in scan.mesh.triangles() {
                let to_camera = scan.camera - scan.mesh.corners(triangle)[0];
                assert!(scan.mesh.area_vector(triangle).dot(&to_camera) > 0.0);
            }
        }
    }
}

#[test]
fn noise_has_the_stated_size_and_triangles_skip_jumps_in_depth() {
    let frames = [cat().rest().clone()];
    let diagonal = frames[0].bounds().unwrap().extent().norm();
    let options = ScanOptions { resolution: 200, azimuth: 60.0, ..EXACT };
    let scan =
        |noise| scan_animation(&frames, &ScanOptions { noise, ..options }).unwrap().remove(0);
    let (clean, noisy) = (scan(0.0).mesh, scan(0.01).mesh);
    let squares =
        clean.positions().iter().zip(noisy.positions()).map(|(a, b)| (a - b).norm_squared());
    let deviation = (squares.sum::<f64>() / clean.positions().len() as f64).sqrt();
    assert_relative_eq!(deviation, 0.01 * diagonal, max_relative = 0.05);

    let whole = Proximity::new(frames[0].clone());
    for [a, b, _] in clean.triangles().iter().map(|triangle| clean.corners(triangle)) {
        assert!(whole.closest(&a.lerp(&b, 0.5)).unwrap().distance < 0.01 * diagonal);
    }
}

#[test]
fn clouds_and_bad_options_are_refused() {
    let cloud = Mesh::point_cloud(sphere(1).positions().to_vec()).unwrap();
    let error = scan_animation(&[sphere(1), cloud], &EXACT).unwrap_err();
    assert_eq!(error, Error::NothingToScan { frame: 1 });
    let error =
        scan_animation(&[sphere(1)], &ScanOptions { noise: f64::NAN, ..EXACT }).unwrap_err();
    assert!(error.to_string().starts_with("noise is NaN"));
}
