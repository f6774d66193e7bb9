use std::sync::Arc;

use approx::assert_relative_eq;
use nalgebra::Rotation3;
use shapeprint_mesh::{
    Colouring, Material, Materials, Mesh, Point, Rgb, Texture, Vector, primitives,
};
use shapeprint_render::{Image, Renderer, Rgba, Scene, ThumbnailOptions, thumbnail};

use crate::geometry::facing_z;

const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];

/// The unit square fills the picture.
fn shaded(mesh: &Mesh) -> Image<Rgba> {
    let (scene, mut renderer) = (Scene::new(mesh).unwrap(), Renderer::new(20, 20).unwrap());
    renderer.view(&scene, &facing_z(0.5, 0.5, 0.5)).unwrap().shaded(GREEN)
}

fn square(colouring: Colouring) -> Image<Rgba> {
    shaded(&primitives::square(1).with_colouring(colouring).unwrap())
}

fn hue(pixel: Rgba) -> Rgb {
    std::array::from_fn(|channel| if pixel[channel] > 0 { 255 } else { 0 })
}

fn coverage(picture: &Image<Rgba>) -> f64 {
    let opacity: f64 = picture.pixels().iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
    opacity / picture.pixels().len() as f64
}

#[test]
fn colour_comes_from_vertices_faces_or_textures() {
    assert_eq!(hue(shaded(&primitives::square(1))[[5, 5]]), GREEN);

    let faces = square(Colouring::Face(vec![RED, BLUE]));
    assert_eq!([faces[[19, 19]], faces[[0, 0]]].map(hue), [RED, BLUE]);

    let (blend, full) = (square(Colouring::Vertex(vec![RED, BLUE, RED, BLUE])), faces[[19, 19]][0]);
    for column in 0..20 {
        let expected = f64::from(full) * (column as f64 + 0.5) / 20.0;
        assert_relative_eq!(f64::from(blend[[7, column]][2]), expected, epsilon = 1.5);
    }

    let texture = Texture::new(2, 2, vec![RED, GREEN, BLUE, RED]).unwrap();
    let material = Material { name: "m".into(), diffuse: GREEN, texture: Some(Arc::new(texture)) };
    let uvs = vec![[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]], [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0]]];
    let materials =
        Materials { palette: vec![material], of_triangle: vec![0, 0], corner_uvs: Some(uvs) };
    let textured = square(Colouring::Materials(materials));
    let quarters = [[9, 9], [9, 10], [10, 9], [10, 10]].map(|pixel| hue(textured[pixel]));
    assert_eq!(quarters, [RED, GREEN, BLUE, RED]);
}

#[test]
fn the_nearer_of_two_points_gives_its_colour() {
    let points = [1.0, -1.0].map(|z| Point::new(0.225, 0.875, z));
    let cloud = Mesh::point_cloud(points.to_vec()).unwrap();
    let picture = shaded(&cloud.with_colouring(Colouring::Vertex(vec![RED, BLUE])).unwrap());
    assert_eq!((hue(picture[[2, 4]]), picture[[10, 10]]), (RED, [0; 4]));
}

#[test]
fn bad_winding_does_not_show() {
    let torus = primitives::torus(12);
    let mut triangles = torus.triangles().to_vec();
    triangles.iter_mut().step_by(3).for_each(|triangle| triangle.swap(1, 2));
    let mixed = Mesh::new(torus.positions().to_vec(), triangles).unwrap();
    let [a, b] = [torus, mixed].map(|mesh| thumbnail(&mesh, &Default::default()).unwrap());
    let mut channels = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    assert!(channels.all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn a_thumbnail_is_centred_whole_and_smooth_at_its_edge() {
    let picture =
        thumbnail(&primitives::sphere(4), &ThumbnailOptions { size: 50, ..Default::default() })
            .unwrap();
    assert_eq!((picture.width(), picture.height(), picture[[25, 25]][3]), (50, 50, 255));
    assert!((0.65..0.75).contains(&coverage(&picture)));
    assert!(
        (0..50).all(|i| [[0, i], [49, i], [i, 0], [i, 49]].iter().all(|&p| picture[p][3] == 0))
    );
    let rim: Vec<_> =
        picture.pixels().iter().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(rim.len() > 80 && rim.iter().all(|pixel| pixel[2] > 80));
}

#[test]
fn a_thumbnail_never_shows_a_plate_edge_on() {
    for turn in (0..125).map(|i| {
        [i % 5, i / 5 % 5, i / 25].map(|step| f64::from(step) * std::f64::consts::FRAC_PI_8)
    }) {
        let rotation = Rotation3::from_euler_angles(turn[0], turn[1], turn[2]);
        let plate = primitives::square(1).map_positions(|point| rotation * point).unwrap();
        let picture = thumbnail(&plate, &ThumbnailOptions { size: 24, ..Default::default() });
        assert!(coverage(&picture.unwrap()) > 0.25, "{turn:?}");
    }
}

#[test]
fn a_shape_that_stands_on_the_ground_is_drawn_upright() {
    for (up, across) in [(Vector::y(), Vector::x()), (Vector::z(), Vector::x())] {
        let corners = [-across, across, up * 3.0].map(Point::from).to_vec();
        let spire = Mesh::new(corners, vec![[0, 1, 2]]).unwrap();
        let shifted = spire.map_positions(|point| point + up.cross(&across)).unwrap();
        let picture = thumbnail(&shifted, &Default::default()).unwrap();
        let width = |row: usize| (0..128).filter(|&column| picture[[row, column]][3] > 0).count();
        assert!(width(20) > 0 && width(100) > 3 * width(20));
    }
}

#[test]
fn degenerate_shapes_get_thumbnails() {
    let (a, b) = (Point::new(1.0, 2.0, 3.0), Point::new(1.0, 5.0, 3.0));
    for (positions, triangles, is_visible) in [
        (vec![a], vec![], true),
        (vec![a, a, b], vec![], true),
        (vec![a], vec![[0, 0, 0]], false),
        (vec![a, b], vec![[0, 1, 1]], false),
    ] {
        let picture = thumbnail(&Mesh::new(positions, triangles).unwrap(), &Default::default());
        assert_eq!(coverage(&picture.unwrap()) > 0.0, is_visible);
    }
}
