use shapeprint_mesh::{Colouring, Error, Materials, Texture, primitives::square};

use crate::{
    assert_refused,
    shapes::{shaded, textured},
};

#[test]
fn textures_start_at_the_bottom_and_repeat() {
    let texture = Texture::new(2, 2, vec![[1; 3], [2; 3], [3; 3], [4; 3]]).unwrap();
    let at = |u, v| texture.sample([u, v])[0];
    assert_eq!([at(0.0, 0.0), at(1.0, 0.0), at(0.0, 1.0), at(1.0, 1.0)], [3, 4, 1, 2]);
    assert_eq!([at(1.25, -0.25), at(-1e-12, 2.1), at(f32::NAN, f32::INFINITY)], [1, 4, 3]);
}

#[test]
fn each_kind_of_colour_is_found_at_a_point() {
    let plain = square(1);
    let (at_quarter, at_three_quarters) = ([0.75, 0.25, 0.0], [0.25, 0.75, 0.0]);
    assert_eq!(plain.colour_at(0, at_quarter), None);
    assert_eq!(shaded(&plain).colour_at(0, at_quarter), Some([50, 7, 0]));
    assert_eq!(textured(&plain).colour_at(0, at_quarter), Some([0; 3]));
    assert_eq!(textured(&plain).colour_at(0, at_three_quarters), Some([255; 3]));
    let faces = plain.with_colouring(Colouring::Face(vec![[1; 3], [2; 3]])).unwrap();
    assert_eq!(
        (faces.colour_at(1, at_quarter), faces.colour_at(2, at_quarter)),
        (Some([2; 3]), None)
    );
}

#[test]
fn colour_that_does_not_fit_is_refused() {
    let message = |colouring| square(1).with_colouring(colouring).unwrap_err().to_string();
    assert_eq!(message(Colouring::Vertex(vec![[0; 3]])), "1 vertex colours, expected 4");
    assert_eq!(message(Colouring::Face(Vec::new())), "0 face colours, expected 2");
    let materials = Materials { palette: Vec::new(), of_triangle: vec![0, 0], corner_uvs: None };
    assert!(message(Colouring::Materials(materials)).contains("material 0 out of range"));
    assert_eq!(Texture::new(0, 5, Vec::new()), Err(Error::EmptyTexture));
    assert_refused(Texture::new(usize::MAX, 2, vec![[0; 3]]), "pixels, expected");
}
