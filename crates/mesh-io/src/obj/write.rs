use std::{
    collections::{HashMap, HashSet},
    io::{self, Write},
};

use shapeprint_mesh::{Colouring, Material, Materials, Mesh, Rgb};

use crate::{
    colour,
    output::{Neighbours, Output, plain_name},
    text::{write_floats, write_integers},
};

pub(crate) fn write(out: &mut Output, mesh: &Mesh, neighbours: &mut Neighbours) -> io::Result<()> {
    let materials = match mesh.colouring() {
        Some(Colouring::Materials(materials)) => Some(materials),
        Some(Colouring::Face(colours)) => Some(&material_for_each_colour(colours)),
        _ => None,
    };
    let palette = materials.map_or(&[][..], |materials| &materials.palette);
    let names = distinct_names(palette);
    if !palette.is_empty() {
        writeln!(out, "mtllib {}", write_library(palette, &names, neighbours)?)?;
    }

    let vertex_colours = colour::of_vertices(mesh);
    for (vertex, position) in mesh.positions().iter().enumerate() {
        out.write_all(b"v ")?;
        write_floats(out, position.coords.as_slice())?;
        if let Some(colours) = vertex_colours {
            out.write_all(b" ")?;
            write_floats(out, &colour::to_unit(colours[vertex]))?;
        }
        out.write_all(b"\n")?;
    }

    let corner_uvs = materials.and_then(|materials| materials.corner_uvs.as_deref());
    let uv_indices = write_distinct_uvs(out, corner_uvs.unwrap_or_default().as_flattened())?;
    let mut current = None;
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        if let Some(material) = materials.map(|materials| materials.of_triangle[number])
            && current.replace(material) != Some(material)
        {
            writeln!(out, "usemtl {}", names[material as usize])?;
        }
        out.write_all(b"f")?;
        for (corner, vertex) in triangle.iter().enumerate() {
            write_integers(out, b' ', &[vertex + 1])?;
            write_integers(out, b'/', uv_indices.get(3 * number + corner).copied().as_slice())?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// Writes each distinct pair once, and returns each corner's index.
fn write_distinct_uvs(out: &mut Output, uvs: &[[f32; 2]]) -> io::Result<Vec<usize>> {
    let mut indices = HashMap::new();
    let index_of = |uv: &[f32; 2]| {
        let next = indices.len() + 1;
        let index = *indices.entry(uv.map(f32::to_bits)).or_insert(next);
        if index == next {
            out.write_all(b"vt ")?;
            write_floats(out, uv)?;
            out.write_all(b"\n")?;
        }
        Ok(index)
    };
    uvs.iter().map(index_of).collect()
}

fn material_for_each_colour(colours: &[Rgb]) -> Materials {
    let mut palette = Vec::new();
    let mut places = HashMap::new();
    let place_of = |&diffuse: &Rgb| {
        *places.entry(diffuse).or_insert_with(|| {
            let [red, green, blue] = diffuse;
            let name = format!("colour_{red:02x}{green:02x}{blue:02x}");
            palette.push(Material { name, diffuse, texture: None });
            palette.len() as u32 - 1
        })
    };
    let of_triangle = colours.iter().map(place_of).collect();
    Materials { palette, of_triangle, corner_uvs: None }
}

fn distinct_names(palette: &[Material]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(place, material): (usize, &Material)| {
        let mut name = plain_name(&material.name);
        while name.is_empty() || !taken.insert(name.clone()) {
            name = format!("{}_{place}", if name.is_empty() { "material" } else { &name });
        }
        name
    };
    palette.iter().enumerate().map(name).collect()
}

/// Returns the library's file name.
fn write_library(
    palette: &[Material],
    names: &[String],
    neighbours: &mut Neighbours,
) -> io::Result<String> {
    let mut library = Vec::new();
    let images = neighbours.add_textures(palette)?;
    for ((material, name), image) in palette.iter().zip(names).zip(images) {
        let [red, green, blue] = colour::to_unit(material.diffuse);
        writeln!(library, "newmtl {name}\nKd {red} {green} {blue}")?;
        if let Some(image) = image {
            writeln!(library, "map_Kd {image}")?;
        }
    }
    neighbours.add("", "mtl", &library)
}
