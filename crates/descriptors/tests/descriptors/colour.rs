//! Colour on surfaces.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use shapeprint_descriptors::{
    Error,
    colour::{ColouredSurface, appearance},
};
use shapeprint_mesh::{
    Colouring, Components, Material, Materials, Mesh, Point, Texture, primitives,
};
use shapeprint_spectral::PreparedShape;

use crate::{
    assert_refused,
    shapes::{cloud, euclidean, painted, prepare, unwelded},
};

/// A square of side 1 whose triangles share no vertex, with black and white stripes across x.
fn striped_soup(cells: u32, stripes: usize) -> Mesh {
    let soup = unwelded(&primitives::square(cells));
    let uvs: Vec<_> = soup.positions().iter().map(|p| [p.x as f32, p.y as f32]).collect();
    let pixels = (0..stripes).map(|stripe| [255 * (stripe % 2) as u8; 3]).collect();
    let texture = Some(Arc::new(Texture::new(stripes, 1, pixels).unwrap()));
    let materials = Materials {
        palette: vec![Material { name: "stripes".into(), diffuse: [255, 0, 0], texture }],
        of_triangle: vec![0; soup.triangles().len()],
        corner_uvs: Some(uvs.as_chunks().0.to_vec()),
    };
    soup.with_colouring(Colouring::Materials(materials)).unwrap()
}

#[test]
fn a_cloud_keeps_its_colours_as_the_standard_cielab_values() {
    let known = [
        ([0; 3], [0.0; 3]),
        ([255; 3], [100.0, 0.0, 0.0]),
        ([119; 3], [50.03, 0.0, 0.0]),
        ([255, 0, 0], [53.24, 80.09, 67.20]),
        ([0, 0, 255], [32.30, 79.19, -107.86]),
    ];
    let points = (0..5).map(|x| Point::new(x.into(), 0.0, 0.0)).collect();
    let colours = Colouring::Vertex(known.map(|(colour, _)| colour).into());
    let cloud = Mesh::point_cloud(points).unwrap().with_colouring(colours).unwrap();
    let found = ColouredSurface::new(&cloud, 100).unwrap().colours;
    let expected = known.map(|(_, lab)| lab);
    assert_abs_diff_eq!(found.as_flattened(), expected.as_flattened(), epsilon = 0.05);
}

#[test]
fn a_texture_shows_alike_on_coarse_and_fine_meshes_and_seams_do_not_cut() {
    for cells in [1, 7, 90] {
        let surface = ColouredSurface::new(&striped_soup(cells, 6), 3000).unwrap();
        assert_eq!(Components::new(&surface.mesh).count, 1);
        assert!((1500..=3750).contains(&surface.mesh.triangles().len()));
        let mut checked = 0;
        for (position, colour) in surface.mesh.positions().iter().zip(&surface.colours) {
            let stripe = 6.0 * position.x;
            if (0.3..0.7).contains(&stripe.fract()) {
                assert_abs_diff_eq!(colour[0], 100.0 * (stripe.floor() % 2.0), epsilon = 10.0);
                checked += 1;
            }
        }
        assert!(checked > 250, "{checked} of {cells} cells");
    }
}

#[test]
fn detail_below_the_resolution_mixes_as_light_does() {
    let surface = ColouredSurface::new(&striped_soup(40, 1298), 200).unwrap();
    let mean = surface.colours.iter().map(|c| c[0]).sum::<f64>() / surface.colours.len() as f64;
    assert_abs_diff_eq!(mean, 116.0 * 0.5_f64.cbrt() - 16.0, epsilon = 1.5);
}

#[test]
fn shapes_without_colour_or_area_are_refused() {
    let points = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(2.0, 0.0, 0.0)];
    let line = painted(&Mesh::new(points, vec![[0, 1, 2]]).unwrap(), |p| p.x > 0.0);
    assert_refused(ColouredSurface::new(&line, 100), "area");
    assert!(matches!(ColouredSurface::new(&primitives::cube(1), 100), Err(Error::NoColour)));
}

/// A ball stretched along x.
fn egg(scale: f64) -> PreparedShape {
    let egg =
        primitives::sphere(3).map_positions(|p| Point::new(3.0 * p.x, p.y, 0.8 * p.z) * scale);
    prepare(&egg.unwrap(), 21)
}

#[test]
fn palettes_of_flat_colours_are_as_far_apart_as_a_gaussian_kernel_says() {
    let shape = egg(1.0);
    let flat = |colour| appearance(&shape, &vec![colour; shape.mesh().positions().len()]).unwrap();
    let grey = flat([50.0, 0.0, 0.0]);
    assert!(grey.layout.iter().all(|value| value.abs() < 1e-9));
    for a in [5.0_f32, 20.0, 60.0] {
        let expected = (2.0 - 2.0 * (-0.5 * (a / 66.0 / 0.3).powi(2)).exp()).sqrt();
        let found = euclidean(&flat([50.0, a.into(), 0.0]).palette, &grey.palette);
        assert_abs_diff_eq!(found, expected, epsilon = 0.2 * expected);
    }
    assert_refused(appearance(&shape, &[[50.0; 3]]), "`number of colours` is 1");
    let spoilt = vec![[f64::NAN; 3]; shape.mesh().positions().len()];
    assert_refused(appearance(&shape, &spoilt), "`L*` is NaN");
}

#[test]
fn grain_and_layout_ignore_exposure_and_units_but_see_arrangement() {
    let painted = |scale: f64, gain: f64, is_dark: fn(f64) -> bool| {
        let shape = egg(scale);
        let level = |p: &Point| gain * if is_dark(p.x / scale) { 50.0 } else { 90.0 };
        let colours = shape.mesh().positions().iter().map(|p| [level(p) - 16.0, 10.0 * gain, 0.0]);
        appearance(&shape, &Vec::from_iter(colours)).unwrap()
    };
    let tips = painted(1.0, 1.0, |x| x.abs() > 1.3);
    let brighter = painted(1e-6, 1.2, |x| x.abs() > 1.3);
    assert!(
        euclidean(&tips.grain, &brighter.grain) + euclidean(&tips.layout, &brighter.layout) < 1e-3
    );
    assert!(euclidean(&tips.palette, &brighter.palette) > 0.1);

    let belt = painted(1.0, 1.0, |x| x.abs() < 1.3);
    let opposite: Vec<_> = belt.layout.iter().map(|value| -value).collect();
    assert!(euclidean(&tips.layout, &belt.layout) > 10.0 * euclidean(&tips.layout, &opposite));
    let stripes = painted(1.0, 1.0, |x| (6.0 * x).sin() > 0.0);
    assert!(euclidean(&tips.grain, &stripes.grain) > 0.2);
}

#[test]
fn a_large_cloud_is_thinned_with_its_colours() {
    let points = painted(&cloud(&primitives::sphere(4)), |p| p.x > 0.0);
    let thinned = ColouredSurface::new(&points, 200).unwrap();
    assert_eq!(thinned.colours.len(), 200);
    for (position, colour) in thinned.mesh.positions().iter().zip(&thinned.colours) {
        assert!(position.x.abs() < 0.3 || (colour[0] - 50.0) * position.x.signum() > 49.9);
    }
}
