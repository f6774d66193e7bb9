//! A mesh's colour as plain Python values, for pickling.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::{IntoPyObjectExt, prelude::*};
use shapeprint_mesh::{Colouring, Material, Materials, Rgb, Texture};

use crate::{
    Object,
    arrays::{Table, convert, indices, row_array, rows},
    errors::invalid,
};

pub fn colours(value: &Object) -> PyResult<Vec<Rgb>> {
    let table = Table::<u8>::new(convert(value.py(), "colour_rows", (value,))?)?;
    Ok(table.numbers().as_chunks().0.to_vec())
}

pub fn to_plain<'py>(py: Python<'py>, colouring: &Colouring) -> PyResult<Object<'py>> {
    let array = |colours: &[Rgb]| row_array(py, colours.iter().copied());
    let Materials { palette, of_triangle, corner_uvs } = match colouring {
        Colouring::Vertex(colours) => return ("vertex", array(colours)).into_bound_py_any(py),
        Colouring::Face(colours) => return ("face", array(colours)).into_bound_py_any(py),
        Colouring::Materials(materials) => materials,
    };
    let mut textures: Vec<&Arc<Texture>> = Vec::new();
    let mut materials = Vec::new();
    for Material { name, diffuse, texture } in palette {
        let place = texture.as_ref().map(|texture| {
            textures.iter().position(|known| Arc::ptr_eq(known, texture)).unwrap_or_else(|| {
                textures.push(texture);
                textures.len() - 1
            })
        });
        materials.push((name, *diffuse, place));
    }
    let images =
        textures.iter().map(|image| (image.width(), image.height(), array(image.pixels())));
    let uvs = corner_uvs.as_ref().map(|uvs| row_array(py, uvs.as_flattened().iter().copied()));
    let parts = (Vec::from_iter(images), materials, PyArray1::from_slice(py, of_triangle), uvs);
    ("materials", parts).into_bound_py_any(py)
}

pub fn from_plain(plain: &Object) -> PyResult<Colouring> {
    let (kind, parts): (String, Object) = plain.extract()?;
    match kind.as_str() {
        "vertex" => return colours(&parts).map(Colouring::Vertex),
        "face" => return colours(&parts).map(Colouring::Face),
        _ => {}
    }
    type Images<'py> = Vec<(usize, usize, Object<'py>)>;
    type Palette = Vec<(String, Rgb, Option<usize>)>;
    let (images, palette, of_triangle, uvs): (Images, Palette, Object, Option<Object>) =
        parts.extract()?;
    let textures = images.iter().map(|(width, height, pixels)| {
        Texture::new(*width, *height, colours(pixels)?).map(Arc::new).map_err(invalid)
    });
    let textures = textures.collect::<PyResult<Vec<_>>>()?;
    let palette = palette.into_iter().map(|(name, diffuse, place)| Material {
        name,
        diffuse,
        texture: place.and_then(|place| textures.get(place).cloned()),
    });
    let by_triangle = |uvs: Vec<[f64; 2]>| {
        let narrow = |corners: &[[f64; 2]; 3]| corners.map(|uv| uv.map(|value| value as f32));
        uvs.as_chunks().0.iter().map(narrow).collect()
    };
    Ok(Colouring::Materials(Materials {
        palette: palette.collect(),
        of_triangle: indices("materials", &of_triangle)?,
        corner_uvs: uvs.map(|uvs| rows("uvs", &uvs)).transpose()?.map(by_triangle),
    }))
}
