//! VTK's legacy format, versions 1 to 5.1: polygonal data, and unstructured grids of surface cells.

mod cells;
mod sections;

use shapeprint_mesh::Mesh;

use self::{
    cells::{Cells, POLYGON, STRIP},
    sections::Sections,
};
use crate::{
    binary::Scalar,
    context::Context,
    error::{Parsed, check_limits},
    polygon::Faces,
    text,
};

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let bytes = text::decode(bytes);
    let mut file = Sections::open(&bytes)?;
    let (mut positions, mut faces, mut untyped) = (Vec::new(), Faces::default(), None);
    let mut section = Vec::new();
    loop {
        let previous = std::mem::replace(&mut section, file.keyword());
        if section.is_empty() && previous == b"POINTS" {
            context
                .warn("nothing follows the points: a point cloud, or a surface that was cut short");
        }
        match &*section {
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
                let cells = untyped.take().filter(|cells: &Cells| cells.len() == count);
                let cells =
                    cells.ok_or_else(|| file.cursor.fault("expected a type for each cell"))?;
                let types = file.whole_numbers::<1>(Scalar::I32, count)?.into_flattened();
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
