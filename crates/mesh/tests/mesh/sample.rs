use approx::assert_relative_eq;
use shapeprint_mesh::{Error, Mesh, Point, Vector, primitives::square, sample_surface};

#[test]
fn samples_are_uniform_on_an_uneven_mesh_in_any_prefix() {
    let mesh = square(3).map_positions(|p| p.map(|x| x.powi(3))).unwrap();
    let samples = sample_surface(&mesh, 40_000, 1).unwrap();
    let moment = |power| {
        samples[..20_000].iter().map(|s| s.position.coords.map(|x| x.powi(power))).sum::<Vector>()
            / 2e4
    };
    assert_relative_eq!(moment(1), Vector::new(0.5, 0.5, 0.0), epsilon = 0.006);
    assert_relative_eq!(moment(2), Vector::new(1.0, 1.0, 0.0) / 3.0, epsilon = 0.006);
    for (triangle, t) in mesh.triangles().iter().zip(0..) {
        let count = samples.iter().filter(|s| s.triangle == t).count();
        assert!((count as f64 - 4e4 * mesh.area_vector(triangle).norm()).abs() <= 2.0);
    }
    for sample in &samples[..100] {
        let corners = mesh.corners(&mesh.triangles()[sample.triangle as usize]);
        let blend: Vector = (0..3).map(|c| corners[c].coords * f64::from(sample.weights[c])).sum();
        assert_relative_eq!(blend, sample.position.coords, epsilon = 1e-6);
    }
}

#[test]
fn the_seed_decides_and_area_is_required() {
    let draw = |seed| sample_surface(&square(2), 10, seed);
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    let flat = Mesh::new(vec![Point::origin(); 3], vec![[0, 1, 2]]).unwrap();
    assert_eq!(sample_surface(&flat, 1, 0), Err(Error::NoArea { area: 0.0 }));
}
