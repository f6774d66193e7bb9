use std::io::{self, Write};

use shapeprint_mesh::Mesh;

use crate::{
    colour,
    output::{Neighbours, Output},
    text::{write_floats, write_integers},
};

pub(crate) fn write(out: &mut Output, mesh: &Mesh, _: &mut Neighbours) -> io::Result<()> {
    let vertex_colours = colour::of_vertices(mesh);
    let keyword = if vertex_colours.is_some() { "COFF" } else { "OFF" };
    writeln!(out, "{keyword}\n{} {} 0", mesh.positions().len(), mesh.triangles().len())?;
    let end_line = |out: &mut Output, colour: Option<[u8; 3]>| {
        if let Some([red, green, blue]) = colour {
            write_integers(out, b' ', &[red, green, blue, 255])?;
        }
        out.write_all(b"\n")
    };
    for (vertex, position) in mesh.positions().iter().enumerate() {
        write_floats(out, position.coords.as_slice())?;
        end_line(out, vertex_colours.map(|colours| colours[vertex]))?;
    }
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        out.write_all(b"3")?;
        write_integers(out, b' ', triangle)?;
        end_line(out, vertex_colours.map_or_else(|| colour::of_triangle(mesh, number), |_| None))?;
    }
    Ok(())
}
