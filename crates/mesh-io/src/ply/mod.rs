//! The Stanford polygon format.

mod faces;
mod header;
mod vertices;
mod write;

use std::path::{Path, PathBuf};

use shapeprint_mesh::{Colouring, Material, Materials, Mesh};

pub(crate) use self::write::{in_memory, write};
use self::{
    faces::Polygons,
    header::{Element, Header, Property},
    vertices::Vertices,
};
use crate::{
    binary::Stream,
    colour::UNPAINTED,
    context::Context,
    error::{Fault, Parsed, check_limits, check_room},
    text::{self, Cursor},
    values::{Stop, Values},
};

/// What follows the header.
trait Body<'a>: Values {
    /// The bytes of a binary body, from which regular rows can be taken in bulk.
    fn stream(&mut self) -> Option<&mut Stream<'a>>;

    /// Reads a scalar, or passes over a list.
    #[inline(always)]
    fn scalar_or_skip(&mut self, property: &Property) -> Result<f64, Stop> {
        let Some(length) = property.length else { return self.real(property.kind) };
        for _ in 0..self.whole(length)? {
            self.real(property.kind)?;
        }
        Ok(0.0)
    }
}

impl<'a> Body<'a> for Stream<'a> {
    fn stream(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl<'a> Body<'a> for Cursor<'a> {
    fn stream(&mut self) -> Option<&mut Stream<'a>> {
        None
    }
}

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let bytes = &*text::decode(bytes);
    let header = Header::parse(bytes)?;
    context.unit = header.unit;
    let (vertices, mut polygons) = match header.endian {
        Some(endian) => read_body(&header, &mut Stream { bytes, at: header.length, endian })?,
        None => {
            let mut cursor = Cursor::new(bytes, header.length);
            let elements = read_body(&header, &mut cursor)?;
            if cursor.more() && { cursor }.number().is_ok() {
                return Err(cursor.fault("more numbers than the header declares"));
            }
            elements
        }
    };
    let materials = materials(&header, &vertices, &mut polygons, context);
    let plain = (vertices.colours.finish(vertices.positions.len()).map(Colouring::Vertex))
        .or_else(|| polygons.colours.finish(polygons.faces.len()).map(Colouring::Face));
    polygons.faces.finish(vertices.positions, crate::colour::richest(plain, materials))
}

/// The vertices and faces that the `start` of a file announces.
pub(crate) fn declared_counts(start: &[u8]) -> Option<[usize; 2]> {
    let elements = Header::parse(&text::decode(start)).ok()?.elements;
    let count = |name| elements.iter().find(|it| it.name == name).map_or(0, |it| it.count);
    Some(["vertex", "face"].map(count))
}

/// The images that a PLY file names, relative to its folder.
pub(crate) fn side_files(bytes: &[u8], context: &Context) -> Vec<PathBuf> {
    let names = Header::parse(&text::decode(bytes)).map_or(Vec::new(), |header| header.textures);
    names.iter().filter_map(|name| context.find(Path::new(""), name).ok()).collect()
}

fn read_body<'a>(header: &Header, body: &mut impl Body<'a>) -> Parsed<(Vertices, Polygons)> {
    let mut lists = header.elements.iter().filter(|element| element.name == "vertex");
    let (Some(list), None) = (lists.next(), lists.next()) else {
        return Err(Fault::new("the header must declare one vertex element"));
    };
    check_room(list.count, list.room_in(body))
        .and_then(|()| check_limits(list.count, 0))
        .map_err(|fault| fault.at(list.place))?;
    let (mut vertices, mut polygons) = <(Vertices, Polygons)>::default();
    for element in &header.elements {
        match &element.name[..] {
            "vertex" => vertices = Vertices::read(element, body)?,
            _ if element.count == 0 => {}
            "face" | "tristrips" => polygons.read(element, list.count, body)?,
            _ => skip(element, body)?,
        }
    }
    Ok((vertices, polygons))
}

fn skip<'a>(element: &Element, body: &mut impl Body<'a>) -> Parsed<()> {
    for row in (0..element.count).take_while(|_| !element.properties.is_empty()) {
        for property in &element.properties {
            body.scalar_or_skip(property).map_err(|stop| {
                stop.in_rows(element.count, &format!("{} rows", element.name), row, body.place())
            })?;
        }
    }
    Ok(())
}

/// A material for each `TextureFile` comment, as MeshLab writes them.
fn materials(
    header: &Header,
    vertices: &Vertices,
    polygons: &mut Polygons,
    context: &mut Context,
) -> Option<Materials> {
    let triangles = &polygons.faces.triangles;
    let mut uvs = std::mem::take(&mut polygons.uvs);
    if header.textures.is_empty() || triangles.is_empty() {
        return None;
    } else if uvs.is_empty() && !vertices.uvs.is_empty() {
        uvs = triangles.iter().map(|t| t.map(|vertex| vertices.uvs[vertex as usize])).collect();
    } else if uvs.is_empty() {
        return None;
    }
    uvs.resize(triangles.len(), Default::default());
    let material = |name: &String| Material {
        name: name.clone(),
        diffuse: UNPAINTED,
        texture: context.texture(Path::new(""), name),
    };
    let mut palette: Vec<_> = header.textures.iter().map(material).collect();
    // A number that names no image, usually -1, marks a face without one.
    let untextured = palette.len() as u32;
    let mut of_triangle: Vec<_> = polygons.images.iter().map(|&n| n.min(untextured)).collect();
    of_triangle.resize(triangles.len(), 0);
    if of_triangle.contains(&untextured) {
        palette.push(Material { name: String::new(), diffuse: UNPAINTED, texture: None });
    }
    Some(Materials { palette, of_triangle, corner_uvs: Some(uvs) })
}
