use std::io::{self, Write};

use shapeprint_mesh::{Mesh, Triangle, Vector};

use super::{COLOUR_FLAG, TITLE_BYTES};
use crate::{
    colour,
    output::{Neighbours, Output},
    text::write_floats,
};

/// The most that rounding to `f32` may move a vertex, relative to the size of the mesh.
const HARMLESS_ROUNDING: f64 = 1e-5;

/// Binary, unless the mesh lies so far from the origin that only text keeps its shape.
pub(crate) fn write(out: &mut Output, mesh: &Mesh, _: &mut Neighbours) -> io::Result<()> {
    let (mut size, mut rounding) = (0.0, 0.0);
    for position in mesh.positions() {
        size = (position - mesh.positions()[0]).amax().max(size);
        rounding = position.coords.map(|c| f64::from(c as f32) - c).amax().max(rounding);
    }
    if rounding <= HARMLESS_ROUNDING * size {
        write_binary(out, mesh)
    } else {
        write_text(out, mesh)
    }
}

fn normal(mesh: &Mesh, triangle: &Triangle) -> Vector {
    mesh.area_vector(triangle).normalize().map(|c| if c.is_finite() { c } else { 0.0 })
}

fn write_binary(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    write!(out, "{:TITLE_BYTES$}", "binary STL")?;
    out.write_all(&(mesh.triangles().len() as u32).to_le_bytes())?;
    for (number, triangle) in mesh.triangles().iter().enumerate() {
        let [a, b, c] = mesh.corners(triangle);
        for vector in [normal(mesh, triangle), a.coords, b.coords, c.coords] {
            out.write_all(
                <[f64; 3]>::from(vector).map(|c| (c as f32).to_le_bytes()).as_flattened(),
            )?;
        }
        let bits = colour::of_triangle(mesh, number).map_or(0, |colour| {
            let [red, green, blue] = colour.map(|channel| (u16::from(channel) * 31 + 127) / 255);
            COLOUR_FLAG | red << 10 | green << 5 | blue
        });
        out.write_all(&bits.to_le_bytes())?;
    }
    Ok(())
}

fn write_text(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    out.write_all(b"solid mesh\n")?;
    for triangle in mesh.triangles() {
        out.write_all(b"facet normal ")?;
        write_floats(out, normal(mesh, triangle).cast::<f32>().as_slice())?;
        out.write_all(b"\nouter loop")?;
        for corner in mesh.corners(triangle) {
            out.write_all(b"\nvertex ")?;
            write_floats(out, corner.coords.as_slice())?;
        }
        out.write_all(b"\nendloop\nendfacet\n")?;
    }
    out.write_all(b"endsolid mesh\n")
}
