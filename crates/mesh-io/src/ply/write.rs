use std::{
    io::{self, Write},
    path::Path,
};

use ply_rs_bw::{
    ply::{
        Addable, DefaultElement, ElementDef, Encoding, Header, PropertyDef, PropertyType,
        ScalarType,
    },
    writer::Writer,
};
use shapeprint_mesh::{Colouring, Mesh};

use crate::{Unit, colour, output::Neighbours};

/// For a mesh without textures.
pub(crate) fn in_memory(mesh: &Mesh, unit: Unit) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&mut bytes, mesh, &mut Neighbours::of(Path::new("")), Some(unit))?;
    Ok(bytes)
}

pub(crate) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    neighbours: &mut Neighbours,
    unit: Option<Unit>,
) -> io::Result<()> {
    let mut coordinates = mesh.positions().iter().flat_map(|position| position.iter());
    let fits_single = coordinates.all(|&c| f64::from(c as f32) == c);
    let vertex_colours = colour::of_vertices(mesh);
    // PLY has no flat materials, so textures are kept only if every material has one.
    let textured = match mesh.colouring() {
        Some(Colouring::Materials(materials)) => (materials.corner_uvs.as_ref())
            .filter(|_| materials.palette.iter().all(|material| material.texture.is_some()))
            .map(|uvs| (materials, uvs)),
        _ => None,
    };
    let has_face_colours =
        mesh.colouring().is_some() && vertex_colours.is_none() && textured.is_none();
    let has_several_images = textured.is_some_and(|(materials, _)| materials.palette.len() > 1);

    let mut header = Header { encoding: Encoding::BinaryLittleEndian, ..Header::new() };
    let mut vertex =
        ElementDef { count: mesh.positions().len(), ..ElementDef::new("vertex".into()) };
    let mut face = ElementDef { count: mesh.triangles().len(), ..ElementDef::new("face".into()) };
    let declare = |element: &mut ElementDef, names: &[&str], kind: PropertyType| {
        for &name in names {
            element.properties.add(PropertyDef::new(name.into(), kind.clone()));
        }
    };
    let (scalar, list) = (PropertyType::Scalar, |kind| PropertyType::List(ScalarType::UChar, kind));
    let precision = if fits_single { ScalarType::Float } else { ScalarType::Double };
    declare(&mut vertex, &["x", "y", "z"], scalar(precision));
    declare(&mut face, &["vertex_indices"], list(ScalarType::Int));
    if has_face_colours || vertex_colours.is_some() {
        let coloured = if has_face_colours { &mut face } else { &mut vertex };
        declare(coloured, &["red", "green", "blue"], scalar(ScalarType::UChar));
    }
    if let Some((materials, _)) = textured {
        declare(&mut face, &["texcoord"], list(ScalarType::Float));
        if has_several_images {
            declare(&mut face, &["texnumber"], scalar(ScalarType::Int));
        }
        let images = neighbours.add_textures(&materials.palette)?.into_iter().flatten();
        header.comments = images.map(|name| format!("TextureFile {name}")).collect();
    }
    header.comments.extend(unit.map(|unit| format!("unit {unit}")));
    header.elements.add(vertex);
    if !mesh.is_point_cloud() {
        header.elements.add(face);
    }
    Writer::<DefaultElement>::new().write_header(out, &header)?;

    for (vertex, position) in mesh.positions().iter().enumerate() {
        let position: [f64; 3] = position.coords.into();
        if fits_single {
            out.write_all(position.map(|c| (c as f32).to_le_bytes()).as_flattened())?;
        } else {
            out.write_all(position.map(f64::to_le_bytes).as_flattened())?;
        }
        if let Some(colours) = vertex_colours {
            out.write_all(&colours[vertex])?;
        }
    }
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        out.write_all(&[3])?;
        out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
        if has_face_colours && let Some(colour) = colour::of_triangle(mesh, number) {
            out.write_all(&colour)?;
        }
        if let Some((materials, uvs)) = textured {
            out.write_all(&[6])?;
            uvs[number].as_flattened().iter().try_for_each(|c| out.write_all(&c.to_le_bytes()))?;
            if has_several_images {
                out.write_all(&materials.of_triangle[number].to_le_bytes())?;
            }
        }
    }
    Ok(())
}
