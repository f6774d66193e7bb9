//! Lists of cells, and their faces.

use shapeprint_mesh::Triangle;

use super::sections::Sections;
use crate::{
    Place,
    binary::Scalar,
    error::{Fault, Parsed},
    polygon::{Faces, strip},
};

const EMPTY: u32 = 0;
const POLYLINE: u32 = 4;
const TRIANGLE: u32 = 5;
pub(super) const STRIP: u32 = 6;
pub(super) const POLYGON: u32 = 7;
const PIXEL: u32 = 8;
const QUADRANGLE: u32 = 9;

pub(super) enum Cells {
    /// The usual case, which a mesh can take over as it is.
    Threes(Vec<Triangle>),
    /// Each cell runs from one offset to the next.
    Mixed { indices: Vec<u32>, offsets: Vec<u32> },
}

impl Cells {
    pub fn read(file: &mut Sections) -> Parsed<Self> {
        let heading = file.cursor;
        let (count, size) = (file.cursor.whole_number()?, file.cursor.whole_number()?);
        let cells = if file.eat(b"OFFSETS") {
            Self::with_offsets(file, count, size)?
        } else {
            Self::with_counts(&file.whole_numbers::<1>(Scalar::I32, size)?.into_flattened(), count)
        };
        cells.ok_or_else(|| heading.fault(format!("the cells do not add up to {size} numbers")))
    }

    /// Since version 5.1, `count` includes the end of the last cell.
    fn with_offsets(file: &mut Sections, count: usize, size: usize) -> Parsed<Option<Self>> {
        let kind = file.number_type()?;
        let offsets = file.whole_numbers::<1>(kind, count)?.into_flattened();
        if !file.eat(b"CONNECTIVITY") {
            return Err(file.cursor.fault("truncated: expected CONNECTIVITY"));
        }
        let kind = file.number_type()?;
        if offsets.last().is_some_and(|&end| end as usize != size) {
            return Ok(None);
        }
        // Without an early exit, the comparisons are vectorised.
        let steps = offsets.iter().zip(offsets.iter().skip(1));
        let are_threes =
            steps.fold(true, |all, (start, end)| all & (start.wrapping_add(3) == *end));
        if are_threes && 3 * count.saturating_sub(1) == size {
            drop(offsets);
            return Ok(Some(Self::Threes(file.whole_numbers(kind, size / 3)?)));
        }
        let indices = file.whole_numbers::<1>(kind, size)?.into_flattened();
        Ok(offsets.is_sorted().then_some(Self::Mixed { indices, offsets }))
    }

    /// Before that, each cell starts with its number of corners.
    fn with_counts(mut numbers: &[u32], count: usize) -> Option<Self> {
        if let (rows, []) = numbers.as_chunks::<4>()
            && rows.len() == count
            && rows.iter().all(|row| row[0] == 3)
        {
            return Some(Self::Threes(rows.iter().map(|&[_, corners @ ..]| corners).collect()));
        }
        let (mut indices, mut offsets) = (Vec::new(), vec![0]);
        for _ in 0..count {
            let corners = *numbers.split_off_first()? as usize;
            indices.extend(numbers.split_off(..corners)?);
            offsets.push(indices.len().try_into().ok()?);
        }
        numbers.is_empty().then_some(Self::Mixed { indices, offsets })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Threes(triangles) => triangles.len(),
            Self::Mixed { offsets, .. } => offsets.len().saturating_sub(1),
        }
    }

    fn corners(&self, cell: usize) -> &[u32] {
        match self {
            Self::Threes(triangles) => &triangles[cell],
            Self::Mixed { indices, offsets } => {
                &indices[offsets[cell] as usize..offsets[cell + 1] as usize]
            }
        }
    }

    pub fn add(
        self,
        type_of: impl Fn(usize) -> u32,
        points: usize,
        faces: &mut Faces,
    ) -> Parsed<()> {
        let are_faces = (0..self.len()).all(|cell| matches!(type_of(cell), TRIANGLE | POLYGON));
        if are_faces && let Self::Threes(triangles) = self {
            faces.append(triangles.into());
            return Ok(());
        }
        for cell in 0..self.len() {
            let (ring, place) = (self.corners(cell), Place::Item("cell", cell));
            if let Some(index) = ring.iter().find(|&&index| index as usize >= points) {
                return Err(Fault::index_out_of_range(index, points).at(place));
            }
            match type_of(cell) {
                EMPTY..=POLYLINE => {}
                TRIANGLE | POLYGON | QUADRANGLE => faces.push(ring),
                STRIP | PIXEL => faces.triangles.extend(strip(ring)),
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
