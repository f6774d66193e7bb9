//! Colour on surfaces.

use std::sync::Arc;

use approx::assert_abs_diff_eq;
use shapeprint_descriptors::{
    Error,
    colour::{ColouredSurface, cielab},
};
use shapeprint_mesh::{
    Colouring, Components, Material, Materials, Mesh, Point, Texture, primitives,
};

/// A square of side 1 whose triangles share no vertex, with black and white stripes across x.
fn striped_soup(cells: u32, stripes: usize) -> Mesh {
    let square = primitives::square(cells);
    let least = square.bounds().unwrap().min;
    let corners = square.triangles().iter().flat_map(|t| square.corners(t));
    let corners: Vec<Point> = corners.map(|p| (p - least).into()).collect();
    let uvs: Vec<_> = corners.iter().map(|p| [p.x as f32, p.y as f32]).collect();
    let pixels = (0..stripes).map(|stripe| [255 * (stripe % 2) as u8; 3]).collect();
    let texture = Some(Arc::new(Texture::new(stripes, 1, pixels).unwrap()));
    let count = square.triangles().len() as u32;
    let materials = Materials {
        palette: vec![Material { name: "stripes".into(), diffuse: [255, 0, 0], texture }],
        of_triangle: vec![0; count as usize],
        corner_uvs: Some(uvs.as_chunks().0.to_vec()),
    };
    let soup = Mesh::new(corners, (0..count).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect());
    soup.unwrap().with_colouring(Colouring::Materials(materials)).unwrap()
}

#[test]
fn cielab_has_the_standard_values() {
    let known = [
        ([0; 3], [0.0; 3]),
        ([255; 3], [100.0, 0.0, 0.0]),
        ([119; 3], [50.03, 0.0, 0.0]),
        ([255, 0, 0], [53.24, 80.09, 67.20]),
        ([0, 0, 255], [32.30, 79.19, -107.86]),
    ];
    for (colour, expected) in known {
        assert_abs_diff_eq!(cielab(colour)[..], expected[..], epsilon = 0.05);
    }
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
fn clouds_keep_their_colours_and_shapes_without_colour_or_area_are_refused() {
    let points = vec![Point::origin(), Point::new(1.0, 0.0, 0.0), Point::new(2.0, 0.0, 0.0)];
    let colours = vec![[255, 0, 0], [0, 9, 0], [3, 4, 200]];
    let painted = |mesh: Mesh| mesh.with_colouring(Colouring::Vertex(colours.clone())).unwrap();
    let cloud = painted(Mesh::point_cloud(points.clone()).unwrap());
    for (found, &given) in ColouredSurface::new(&cloud, 100).unwrap().colours.iter().zip(&colours) {
        assert_abs_diff_eq!(found[..], cielab(given)[..], epsilon = 1e-9);
    }
    let line = painted(Mesh::new(points, vec![[0, 1, 2]]).unwrap());
    assert!(ColouredSurface::new(&line, 100).unwrap_err().to_string().contains("area"));
    assert!(matches!(ColouredSurface::new(&primitives::cube(1), 100), Err(Error::NoColour)));
}
