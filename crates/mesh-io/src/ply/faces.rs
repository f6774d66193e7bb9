//! The face and tristrips elements.

use shapeprint_mesh::Triangle;

use super::{
    Body,
    header::{Element, fixed_size},
};
use crate::{
    binary::{Endian, Scalar, Stream},
    colour::{Channels, texture_coordinate},
    error::{Fault, Parsed, check_limits},
    memory,
    polygon::{CornerUvs, Faces, fan, strip},
    values::{Stop, to_index},
};

/// Faces, and what is known of each triangle up to the last that has any.
#[derive(Default)]
pub(super) struct Polygons {
    pub faces: Faces,
    pub colours: Channels,
    pub uvs: Vec<CornerUvs>,
    /// Places in the header's list of textures.
    pub images: Vec<u32>,
}

impl Polygons {
    pub fn read<'a>(
        &mut self,
        element: &Element,
        vertices: usize,
        body: &mut impl Body<'a>,
    ) -> Parsed<()> {
        let lacking = || Fault::new("faces lack a vertex_indices list").at(element.place);
        let indices = element.list(&["vertex_indices", "vertex_index"]).ok_or_else(lacking)?;
        let (colour, texcoord) = (element.colour(), element.list(&["texcoord"]));
        let image = element.scalars(["texnumber"]);
        let are_strips = element.name == "tristrips";
        check_limits(0, element.count).map_err(|fault| fault.at(element.place))?;
        if self.faces.len() == 0 {
            self.faces.triangles = memory::reserve(element.count.min(element.room_in(body) / 4))?;
        }
        let is_plain = !are_strips && colour.is_none() && image.is_none();
        let layout = TriangleRows::of(element, indices).filter(|_| is_plain);

        let mut row = vec![0.0; element.properties.len()];
        let (mut ring, mut list) = (Vec::new(), Vec::new());
        let mut done = 0;
        loop {
            if let (Some(layout), Some(stream)) = (&layout, body.stream()) {
                done +=
                    layout.take(stream, element.count - done, vertices, &mut self.faces.triangles);
            }
            if done == element.count {
                return Ok(());
            }
            let first = self.faces.len();
            let read_property = |(place, property): (usize, &super::Property)| -> Result<(), Stop> {
                match property.length {
                    Some(length) if place == indices && !are_strips => {
                        let corners = body.whole(length)?;
                        body.indices(property.kind, corners, vertices, &mut ring)?;
                        self.faces.push(&ring);
                    }
                    Some(length) if place == indices || Some(place) == texcoord => {
                        let count = body.whole(length)?;
                        body.reals(property.kind, count, &mut list)?;
                        if place == indices {
                            self.add_strips(&list, vertices)?;
                        }
                    }
                    _ => row[place] = body.scalar_or_skip(property)?,
                }
                Ok(())
            };
            (element.properties.iter().enumerate().try_for_each(read_property))
                .map_err(|stop| stop.in_rows(element.count, "faces", done, body.place()))?;
            done += 1;

            if let Some(colour) = &colour {
                self.colours.paint(
                    first,
                    self.faces.len() - first,
                    &colour.pick(|place| row[place]),
                );
            }
            if let Some([place]) = image {
                self.images.resize(first, 0);
                self.images.resize(self.faces.len(), row[place] as i64 as u32);
            }
            if texcoord.is_some() && !are_strips && list.len() == 2 * ring.len() {
                self.uvs.resize(first, CornerUvs::default());
                let corners = fan(list.as_chunks::<2>().0);
                self.uvs.extend(corners.map(|uvs| uvs.map(|uv| uv.map(texture_coordinate))));
            }
        }
    }

    /// An index of −1 starts a new strip.
    fn add_strips(&mut self, list: &[f64], vertices: usize) -> Parsed<()> {
        let mut indices = Vec::new();
        for values in list.split(|&value| value == -1.0) {
            indices.clear();
            for &value in values {
                indices.push(to_index(value, vertices)?);
            }
            self.faces.triangles.extend(strip(&indices));
        }
        Ok(())
    }
}

/// The usual binary row: a byte that says 3 and three 32-bit indices, perhaps among scalars.
struct TriangleRows {
    offset: usize,
    stride: usize,
}

impl TriangleRows {
    const LIST_BYTES: usize = 13;

    fn of(element: &Element, indices: usize) -> Option<Self> {
        let list = &element.properties[indices];
        let offset = fixed_size(&element.properties[..indices])?;
        let stride = offset + Self::LIST_BYTES + fixed_size(&element.properties[indices + 1..])?;
        let fits = list.length?.size() == 1 && matches!(list.kind, Scalar::I32 | Scalar::U32);
        fits.then_some(Self { offset, stride })
    }

    /// Takes at most `limit` rows, up to the first that is not a valid triangle. Returns how many.
    fn take(
        &self,
        stream: &mut Stream,
        limit: usize,
        vertices: usize,
        out: &mut Vec<Triangle>,
    ) -> usize {
        let before = out.len();
        let rows = stream.rest().chunks_exact(self.stride).take(limit);
        // Constant arguments give the usual layout a loop without decisions.
        match (self.stride, stream.endian) {
            (Self::LIST_BYTES, Endian::Little) => {
                Self::decode(rows, 0, Endian::Little, vertices, out)
            }
            (_, endian) => Self::decode(rows, self.offset, endian, vertices, out),
        }
        stream.at += (out.len() - before) * self.stride;
        out.len() - before
    }

    #[inline(always)]
    fn decode<'a>(
        rows: impl Iterator<Item = &'a [u8]>,
        offset: usize,
        endian: Endian,
        vertices: usize,
        out: &mut Vec<Triangle>,
    ) {
        // In a local, the length stays in a register.
        let mut triangles = std::mem::take(out);
        for row in rows {
            let list = &row[offset..][..Self::LIST_BYTES];
            let index = |at: usize| u32::from_le_bytes(endian.to_little(&list[at..]));
            let (a, b, c) = (index(1), index(5), index(9));
            if list[0] != 3 || a.max(b).max(c) as usize >= vertices {
                break;
            }
            triangles.push([a, b, c]);
        }
        *out = triangles;
    }
}
