//! The vertex element.

use shapeprint_mesh::Point;

use super::{
    Body,
    header::{ColourColumns, Element, fixed_size},
};
use crate::{
    binary::{Endian, Scalar, Stream, single_precision_point},
    colour::Channels,
    error::{Fault, Parsed},
    memory,
};

#[derive(Default)]
pub(super) struct Vertices {
    pub positions: Vec<Point>,
    pub colours: Channels,
    pub uvs: Vec<[f32; 2]>,
}

/// The places of the properties that matter.
struct Columns {
    position: [usize; 3],
    colour: Option<ColourColumns>,
    uv: Option<[usize; 2]>,
}

impl Vertices {
    pub fn read<'a>(element: &Element, body: &mut impl Body<'a>) -> Parsed<Self> {
        let lacking = || Fault::new("vertices lack x, y or z").at(element.place);
        let uv_names =
            [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
        let columns = Columns {
            position: element.scalars(["x", "y", "z"]).ok_or_else(lacking)?,
            colour: element.colour(),
            uv: uv_names.into_iter().find_map(|names| element.scalars(names)),
        };
        let mut vertices = Self { positions: memory::reserve(element.count)?, ..Self::default() };
        if let (Some(stream), Some(stride)) = (body.stream(), fixed_size(&element.properties)) {
            vertices.read_table(element, &columns, stride, stream);
        }
        let mut row = vec![0.0; element.properties.len()];
        for vertex in vertices.positions.len()..element.count {
            for (value, property) in row.iter_mut().zip(&element.properties) {
                *value = (body.scalar_or_skip(property)).map_err(|stop| {
                    stop.in_rows(element.count, "vertices", vertex, body.place())
                })?;
            }
            vertices.positions.push(columns.position.map(|column| row[column]).into());
            vertices.add_appearance(vertex, &columns, |column| row[column]);
        }
        Ok(vertices)
    }

    /// Takes all the complete rows of a binary element without lists.
    fn read_table(
        &mut self,
        element: &Element,
        columns: &Columns,
        stride: usize,
        stream: &mut Stream,
    ) {
        let mut end = 0;
        let locate = |property: &super::Property| {
            end += property.kind.size();
            (property.kind, end - property.kind.size())
        };
        let fields: Vec<_> = element.properties.iter().map(locate).collect();
        let (rows, endian) =
            (stream.rest().chunks_exact(stride).take(element.count), stream.endian);
        stream.at += rows.len() * stride;

        let (kinds, offsets) =
            (columns.position.map(|c| fields[c].0), columns.position.map(|c| fields[c].1));
        if kinds == [Scalar::F32; 3] && offsets == [0, 4, 8] && endian == Endian::Little {
            self.positions.extend(rows.clone().map(single_precision_point));
        } else {
            let coordinate =
                |row: &[u8], axis: usize| kinds[axis].decode(&row[offsets[axis]..], endian);
            let point =
                |row| Point::new(coordinate(row, 0), coordinate(row, 1), coordinate(row, 2));
            self.positions.extend(rows.clone().map(point));
        }
        if columns.colour.is_some() || columns.uv.is_some() {
            for (vertex, row) in rows.enumerate() {
                let value =
                    |column: usize| fields[column].0.decode(&row[fields[column].1..], endian);
                self.add_appearance(vertex, columns, value);
            }
        }
    }

    #[inline(always)]
    fn add_appearance(&mut self, vertex: usize, columns: &Columns, value: impl Fn(usize) -> f64) {
        if let Some(colour) = &columns.colour {
            self.colours.paint(vertex, 1, &colour.pick(&value));
        }
        if let Some(uv) = columns.uv {
            self.uvs.push(uv.map(|column| crate::colour::texture_coordinate(value(column))));
        }
    }
}
