//! Patrick Min's binvox grids, as the faces between full and empty voxels.

use rustc_hash::FxHashMap;
use shapeprint_mesh::{Mesh, Point, Triangle, Vector};

use crate::{
    Place,
    context::Context,
    error::{Fault, Parsed},
    memory,
    polygon::fan,
    text::Cursor,
};

const MAX_SIDE: usize = 1024;
/// A solid of the largest size has a tenth of these. Only noise has more.
const MAX_TRIANGLES: usize = 100_000_000;

struct Grid {
    /// Along x, y and z.
    sides: [usize; 3],
    corner: Point,
    /// Of the longest side.
    length: f64,
    /// With y changing fastest, then z.
    full: Vec<bool>,
}

pub(crate) fn read(bytes: &[u8], _: &mut Context) -> Parsed<Mesh> {
    let (mut grid, start) = header(bytes)?;
    let voxels: usize = grid.sides.iter().product();
    let (runs, _) = bytes[start..].as_chunks();
    grid.full = memory::reserve(voxels.min(255 * runs.len()))?;
    for (&[value, count], at) in runs.iter().zip((start..).step_by(2)) {
        if grid.full.len() == voxels {
            break;
        }
        let length = grid.full.len() + usize::from(count);
        if length > voxels {
            return Err(Fault::new(format!("more than {voxels} voxels")).at(Place::Byte(at)));
        }
        grid.full.resize(length, value != 0);
    }
    if grid.full.len() < voxels {
        let fault = Fault::truncated(voxels, "voxels", grid.full.len());
        return Err(fault.at(Place::Byte(bytes.len())));
    }
    grid.surface()
}

/// An unfilled grid, and where its runs start.
fn header(bytes: &[u8]) -> Parsed<(Grid, usize)> {
    if !bytes.starts_with(b"#binvox") {
        return Err(Fault::new("expected '#binvox'").at(Place::Line(1)));
    }
    let mut grid = Grid { sides: [0; 3], corner: Point::origin(), length: 1.0, full: Vec::new() };
    let mut cursor = Cursor::new(bytes, 0);
    loop {
        cursor.more();
        let line = cursor;
        match cursor.word() {
            b"dim" => {
                for axis in [0, 2, 1] {
                    grid.sides[axis] = cursor.whole_number()?;
                }
            }
            b"translate" => grid.corner = cursor.point()?,
            b"scale" => grid.length = cursor.number()?,
            b"data" => break,
            _ => return Err(line.unexpected("dim, translate, scale or data")),
        }
    }
    if !grid.sides.iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Err(cursor.fault(format!("each side must have 1 to {MAX_SIDE} voxels")));
    }
    if !(grid.length > 0.0 && grid.length.is_finite()) {
        return Err(cursor.fault("the scale must be positive"));
    }
    cursor.eat(b'\r');
    Ok((grid, bytes.len().min(cursor.at + 1)))
}

impl Grid {
    fn is_full(&self, [x, y, z]: [usize; 3]) -> bool {
        let [width, height, depth] = self.sides;
        x < width && y < height && z < depth && self.full[(x * depth + z) * height + y]
    }

    /// Each full voxel has six, less two for each pair that touch.
    fn count_faces(&self) -> usize {
        let [width, height, depth] = self.sides;
        let both_full = |a: &[bool], b: &[bool]| -> usize {
            a.iter().zip(b).map(|(a, b)| u32::from(a & b)).sum::<u32>() as usize
        };
        let pairs = |(stride, side): (usize, usize)| -> usize {
            self.full.chunks(stride * side).map(|line| both_full(line, &line[stride..])).sum()
        };
        let axes = [(1, height), (height, depth), (height * depth, width)];
        6 * both_full(&self.full, &self.full) - 2 * axes.map(pairs).iter().sum::<usize>()
    }

    fn surface(&self) -> Parsed<Mesh> {
        let mut triangles: Vec<Triangle> = match 2 * self.count_faces() {
            0 => return Err(Fault::new("every voxel is empty")),
            count @ ..=MAX_TRIANGLES => memory::reserve(count)?,
            _ => return Err(Fault::new(format!("more than {MAX_TRIANGLES} triangles"))),
        };
        let [_, height, depth] = self.sides;
        let step = self.length / self.sides.into_iter().fold(1, usize::max) as f64;
        let (mut positions, mut numbers) = (Vec::new(), FxHashMap::default());
        for place in (0..self.full.len()).filter(|&place| self.full[place]) {
            let voxel = [place / height / depth, place % height, place / height % depth];
            for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
                let mut next = voxel;
                next[axis] = next[axis].wrapping_add_signed(if is_far { 1 } else { -1 });
                if self.is_full(next) {
                    continue;
                }
                let ring = face(voxel, axis, is_far).map(|corner| {
                    *numbers.entry(corner).or_insert_with(|| {
                        positions.push(self.corner + Vector::from(corner.map(|c| c as f64)) * step);
                        positions.len() as u32 - 1
                    })
                });
                triangles.extend(fan(&ring));
            }
        }
        Ok(Mesh::new(positions, triangles)?)
    }
}

/// The corners of one side of a voxel, anticlockwise from outside.
fn face(voxel: [usize; 3], axis: usize, is_far: bool) -> [[usize; 3]; 4] {
    let (first, second) = ((axis + 1) % 3, (axis + 2) % 3);
    let (first, second) = if is_far { (first, second) } else { (second, first) };
    [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[along_first, along_second]| {
        let mut corner = voxel;
        corner[axis] += usize::from(is_far);
        corner[first] += along_first;
        corner[second] += along_second;
        corner
    })
}
