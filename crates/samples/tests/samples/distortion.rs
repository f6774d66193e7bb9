use approx::assert_relative_eq;
use shapeprint_mesh::{Colouring, Edges, Mesh, Point, primitives};
use shapeprint_samples::{Distortion, Transformation, Transformed, transform};

use crate::assert_refused;

fn distorted(mesh: &Mesh, kind: Distortion, strength: u8) -> Transformed {
    transform(mesh, &[kind.at(strength, mesh).unwrap()], 5).unwrap()
}

fn shifts(mesh: &Mesh, copy: &Transformed) -> Vec<f64> {
    let moved = copy.vertex_map.iter().map(|&vertex| copy.mesh.positions()[vertex as usize]);
    moved.zip(mesh.positions()).map(|(a, b)| (a - b).norm()).collect()
}

fn euler_characteristic(mesh: &Mesh) -> i64 {
    let edges = Edges::new(mesh).ends().len();
    (mesh.positions().len() + mesh.triangles().len()) as i64 - edges as i64
}

#[test]
fn each_strength_has_its_stated_amount() {
    let (ball, diagonal) = (primitives::sphere(4), 12.0_f64.sqrt());
    for strength in [1, 5] {
        let part = f64::from(strength) / 5.0;
        let copy = |kind| distorted(&ball, kind, strength);
        let area = |kind| copy(kind).mesh.area() / ball.area();
        assert_relative_eq!(area(Distortion::Holes), 1.0 - 0.2 * part, epsilon = 1e-3);
        assert_relative_eq!(area(Distortion::Partial), 1.0 - 0.4 * part, epsilon = 1e-3);
        assert_relative_eq!(area(Distortion::Scale).sqrt(), 1.0 + 3.0 * part, epsilon = 1e-9);

        let noise = shifts(&ball, &copy(Distortion::Noise));
        let deviation = (noise.iter().map(|shift| shift * shift).sum::<f64>() / 7686.0).sqrt();
        assert_relative_eq!(deviation, 0.005 * part * diagonal, max_relative = 0.03);

        let mut shots = shifts(&ball, &copy(Distortion::ShotNoise));
        shots.retain(|&shift| shift > 0.0);
        assert_relative_eq!(shots[..], [0.05 * part * diagonal; 26][..], max_relative = 1e-3);

        let vertices = copy(Distortion::Resampling).mesh.positions().len() as f64;
        assert_relative_eq!(vertices / 2562.0, 1.0 - 0.8 * part, epsilon = 0.01);

        // A hole lowers the Euler characteristic by one, and a handle by two.
        let lost = |kind| 2 - euler_characteristic(&copy(kind).mesh);
        assert_eq!(lost(Distortion::MicroHoles), 40 * i64::from(strength));
        assert_eq!(lost(Distortion::Topology), 2 * i64::from(strength));

        let swollen = copy(Distortion::LocalScale).mesh;
        let growth = |t| (swollen.area_vector(t).norm() / ball.area_vector(t).norm()).sqrt();
        let grown_by = |factor: f64| {
            ball.triangles().iter().filter(|t| (growth(t) - factor).abs() < 1e-9).count()
        };
        assert!(grown_by(1.0 + 0.5 * part) > 80 && grown_by(1.0) > 4000);
    }
}

#[test]
fn short_cuts_leave_a_closed_surface_wound_one_way() {
    let handled = distorted(&primitives::torus(16), Distortion::Topology, 5).mesh;
    let (edges, corners) = (Edges::new(&handled), handled.triangles().as_flattened());
    for side in 0..corners.len() {
        assert_ne!(corners[side], corners[edges.twin(side as u32).unwrap() as usize]);
    }
}

#[test]
fn a_cloud_lies_on_the_surface_and_keeps_its_colour() {
    let cube = primitives::cube(1).with_colouring(Colouring::Face(vec![[9, 8, 7]; 12])).unwrap();
    let cloud = distorted(&cube, Distortion::Cloud, 5).mesh;
    assert_eq!(cloud.colouring(), Some(&Colouring::Vertex(vec![[9, 8, 7]; 2000])));
    assert!(cloud.positions().iter().all(|p| ((p - cube.centroid()).amax() - 0.5).abs() < 1e-12));
    assert_eq!(distorted(&cloud, Distortion::Partial, 5).mesh.positions().len(), 1200);
    let thinned = transform(&cloud, &[Transformation::Cloud { points: 50 }], 0).unwrap().mesh;
    assert_eq!(thinned.positions().len(), 50);
}

#[test]
fn degenerate_shapes_give_a_valid_map_or_an_error() {
    let points = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(0.0, 1.0, 0.0)];
    let shapes = [
        Mesh::point_cloud(Vec::new()),
        Mesh::point_cloud(vec![Point::origin(); 4]),
        Mesh::new(points.clone(), vec![[0, 1, 2]]),
        Mesh::new(points, vec![[0, 0, 1]]),
    ];
    let mut maps = 0;
    for shape in shapes.map(Result::unwrap) {
        for kind in Distortion::all() {
            let Ok(copy) = transform(&shape, &[kind.at(5, &shape).unwrap()], 0) else { continue };
            assert_eq!(copy.vertex_map.len(), shape.positions().len(), "{kind}");
            assert!(copy.vertex_map.iter().all(|&v| (v as usize) < copy.mesh.positions().len()));
            maps += 1;
        }
        assert_refused(Distortion::Holes.at(0, &shape), "the strength is 0");
        assert_refused(Distortion::Cloud.at(6, &shape), "the strength is 6");
    }
    assert!(maps >= Distortion::all().count(), "{maps}");
}
