//! VTK's legacy format, versions 1 to 5.1: polygonal data, and unstructured grids of surface cells.

mod sections;

use std::ops::Range;

use shapeprint_mesh::Mesh;

use self::sections::Sections;
use crate::{
    Place,
    binary::Scalar,
    context::Context,
    error::{Fault, Parsed, check_limits},
    polygon::{Faces, strip},
    text,
};

const VERTEX: usize = 1;
const POLYLINE: usize = 4;
const TRIANGLE: usize = 5;
const STRIP: usize = 6;
const POLYGON: usize = 7;
const PIXEL: usize = 8;
const QUADRANGLE: usize = 9;

pub(crate) fn read(bytes: &[u8], _: &mut Context) -> Parsed<Mesh> {
    let bytes = text::decode(bytes);
    let mut file = Sections::open(&bytes)?;
    let (mut positions, mut faces, mut untyped) = (Vec::new(), Faces::default(), None);
    loop {
        match &*file.keyword() {
            b"DATASET" => match &*file.keyword() {
                b"POLYDATA" | b"UNSTRUCTURED_GRID" => {}
                other => return Err(file.refuse(other, "a surface (export POLYDATA)")),
            },
            b"FIELD" => file.skip_field()?,
            b"POINTS" if positions.is_empty() => {
                let (count, kind) = (file.cursor.whole_number()?, file.number_type()?);
                check_limits(count, 0)?;
                positions = file.points(kind, count)?;
            }
            b"VERTICES" | b"LINES" => drop(Cells::read(&mut file)?),
            b"POLYGONS" => Cells::read(&mut file)?.add(|_| POLYGON, positions.len(), &mut faces)?,
            b"TRIANGLE_STRIPS" => {
                Cells::read(&mut file)?.add(|_| STRIP, positions.len(), &mut faces)?;
            }
            b"CELLS" => untyped = Some(Cells::read(&mut file)?),
            b"CELL_TYPES" => {
                let count = file.cursor.whole_number()?;
                let cells = untyped.take().filter(|cells: &Cells| cells.spans.len() == count);
                let cells =
                    cells.ok_or_else(|| file.cursor.fault("expected a type for each cell"))?;
                let types = file.whole_numbers(Scalar::I32, count)?;
                cells.add(|cell| types[cell], positions.len(), &mut faces)?;
            }
            b"" | b"POINT_DATA" | b"CELL_DATA" => break,
            other => return Err(file.refuse(other, "a section of a VTK surface")),
        }
    }
    if untyped.is_some() {
        return Err(file.cursor.fault("truncated: expected CELL_TYPES"));
    }
    faces.finish(positions, None)
}

struct Cells {
    indices: Vec<usize>,
    spans: Vec<Range<usize>>,
}

impl Cells {
    fn read(file: &mut Sections) -> Parsed<Self> {
        let heading = file.cursor;
        let (count, size) = (file.cursor.whole_number()?, file.cursor.whole_number()?);
        let cells = if file.eat(b"OFFSETS") {
            Self::with_offsets(file, count, size)?
        } else {
            Self::with_counts(file.whole_numbers(Scalar::I32, size)?, count)
        };
        cells.ok_or_else(|| heading.fault(format!("the cells do not add up to {size} numbers")))
    }

    /// Since version 5.1, `count` includes the end of the last cell.
    fn with_offsets(file: &mut Sections, count: usize, size: usize) -> Parsed<Option<Self>> {
        let kind = file.number_type()?;
        let offsets = file.whole_numbers(kind, count)?;
        if !file.eat(b"CONNECTIVITY") {
            return Err(file.cursor.fault("truncated: expected CONNECTIVITY"));
        }
        let kind = file.number_type()?;
        let indices = file.whole_numbers(kind, size)?;
        let spans = offsets.windows(2).map(|ends| ends[0]..ends[1]).collect();
        let adds_up = offsets.is_sorted() && offsets.last().is_none_or(|&end| end == size);
        Ok(adds_up.then_some(Self { indices, spans }))
    }

    /// Before that, each cell starts with its number of corners.
    fn with_counts(indices: Vec<usize>, count: usize) -> Option<Self> {
        let (mut spans, mut end) = (Vec::new(), 0usize);
        for _ in 0..count {
            let start = end + 1;
            end = start.checked_add(*indices.get(end)?).filter(|&end| end <= indices.len())?;
            spans.push(start..end);
        }
        (end == indices.len()).then_some(Self { indices, spans })
    }

    fn add(
        &self,
        type_of: impl Fn(usize) -> usize,
        points: usize,
        faces: &mut Faces,
    ) -> Parsed<()> {
        let mut ring = Vec::new();
        for (cell, span) in self.spans.iter().enumerate() {
            let place = Place::Item("cell", cell);
            ring.clear();
            for &index in &self.indices[span.clone()] {
                if index >= points {
                    return Err(Fault::index_out_of_range(index, points).at(place));
                }
                ring.push(index as u32);
            }
            match type_of(cell) {
                0 | VERTEX..=POLYLINE => {}
                TRIANGLE | POLYGON | QUADRANGLE => faces.push(&ring),
                STRIP | PIXEL => faces.triangles.extend(strip(&ring)),
                other => {
                    let cause =
                        format!("type {other} is not a flat face (extract the surface first)");
                    return Err(Fault::new(cause).at(place));
                }
            }
        }
        Ok(())
    }
}
