use approx::assert_relative_eq;
use nalgebra::Matrix3;
use shapeprint_mesh::{Colouring, Components, Mesh, primitives, repair};
use shapeprint_samples::{Transformation::*, transform};

use crate::assert_refused;

#[test]
fn the_matrix_and_the_map_lead_to_each_vertex_and_its_colour() {
    let ring = primitives::torus(6);
    let colours: Vec<_> = (0..ring.positions().len() as u8).map(|v| [v, 0, 0]).collect();
    let ring = ring.with_colouring(Colouring::Vertex(colours.clone())).unwrap();
    let steps = [Renumber, Mirror, Scale { factor: 3.0 }, Rigid, Renumber];
    let copy = transform(&ring, &steps, 1).unwrap();
    let Some(Colouring::Vertex(copied)) = copy.mesh.colouring() else { panic!("colour is lost") };
    for (old, &new) in copy.vertex_map.iter().enumerate() {
        let expected = copy.matrix.transform_point(&ring.positions()[old]);
        assert_relative_eq!(copy.mesh.positions()[new as usize], expected, epsilon = 1e-12);
        assert_eq!(copied[new as usize], colours[old]);
    }
    assert_relative_eq!(copy.matrix.determinant(), -27.0, epsilon = 1e-10);
    assert_relative_eq!(copy.mesh.volume(), 27.0 * ring.volume(), epsilon = 1e-10);
    assert_eq!(copy, transform(&ring, &steps, 1).unwrap());
    assert_ne!(copy, transform(&ring, &steps, 2).unwrap());
}

#[test]
fn rotations_are_uniform() {
    let cube = primitives::cube(1);
    let rotation = |seed| {
        transform(&cube, &[Rigid], seed).unwrap().matrix.fixed_view::<3, 3>(0, 0).into_owned()
    };
    let mean = (0..4000).map(rotation).sum::<Matrix3<f64>>() / 4000.0;
    let squares = (0..4000).map(|seed| rotation(seed).map(|x| x * x)).sum::<Matrix3<f64>>();
    assert!(mean.amax() < 0.04, "{mean}");
    assert_relative_eq!(squares / 4000.0, Matrix3::repeat(1.0 / 3.0), epsilon = 0.02);
}

#[test]
fn noise_has_the_stated_deviation_and_keeps_a_soup_together() {
    let ball = primitives::sphere(3).map_positions(|p| p * 50.0).unwrap();
    let corners = ball.triangles().iter().flat_map(|t| ball.corners(t)).collect();
    let triangles = (0..1280).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
    let soup = Mesh::new(corners, triangles).unwrap();
    let noisy = transform(&soup, &[Noise { deviation: 0.01 }], 3).unwrap().mesh;
    let shifts =
        soup.positions().iter().zip(noisy.positions()).map(|(a, b)| (a - b).norm_squared());
    assert_relative_eq!((shifts.sum::<f64>() / (3.0 * 3840.0)).sqrt(), 0.5, max_relative = 0.05);
    assert_eq!(Components::new(&repair(&noisy).mesh).count, 1);
}

#[test]
fn remeshing_changes_the_triangles_and_keeps_the_solid() {
    let ring = primitives::torus(24);
    for (ratio, tolerance) in [(0.5, 1e-2), (2.5, 1e-12)] {
        let copy = transform(&ring, &[Remesh { ratio }], 4).unwrap();
        let expected = ratio * ring.triangles().len() as f64;
        assert_relative_eq!(copy.mesh.triangles().len() as f64, expected, max_relative = 0.05);
        assert_relative_eq!(copy.mesh.volume(), ring.volume(), max_relative = tolerance);
        assert_eq!(copy.vertex_map.len(), ring.positions().len());
    }
}

#[test]
fn amounts_out_of_range_are_refused() {
    for (step, cause) in [
        (Scale { factor: 0.0 }, "the scale is 0"),
        (Noise { deviation: f64::NAN }, "the noise is NaN"),
        (Remesh { ratio: 1e9 }, "the remeshing ratio is"),
    ] {
        assert_refused(transform(&primitives::cube(1), &[step], 0), cause);
    }
}
