use std::ops::{Index, Range};

use crate::{Error, Mesh, Point, Vector, with_simd};

/// A cube of `side`³ values, aligned with the axes. `grid[[x, y, z]]` counts from its lowest corner.
#[derive(Debug, Clone, PartialEq)]
pub struct VoxelGrid<T> {
    side: usize,
    centre: Point,
    half_width: f64,
    values: Vec<T>,
}

const MAX_SIDE: usize = 256;

/// Marks each voxel that a triangle touches, or that holds a point of a cloud.
///
/// The grid has `side` voxels a side, from 2 to 256, and reaches `half_width` from `centre`. What
/// lies outside is left out. The test is the separating axes of Akenine-Möller, *Fast 3D
/// Triangle-Box Overlap Testing* (2001), solved for a whole row of voxels at once.
pub fn voxelise(
    shape: &Mesh,
    centre: Point,
    half_width: f64,
    side: usize,
) -> Result<VoxelGrid<bool>, Error> {
    let bad = |what, value, expected| Err(Error::BadOption { what, value, expected });
    if !(2..=MAX_SIDE).contains(&side) {
        return bad("the side of a voxel grid", side as f64, "from 2 to 256");
    }
    if !(half_width > 0.0 && half_width.is_normal()) {
        return bad("the half width of a voxel grid", half_width, "positive and finite");
    }
    if let Some(&value) = centre.iter().find(|coordinate| !coordinate.is_finite()) {
        return bad("the centre of a voxel grid", value, "finite");
    }
    let mut grid = VoxelGrid { side, centre, half_width, values: vec![false; side.pow(3)] };
    let places: Vec<Vector> = shape.positions().iter().map(|point| grid.place(point)).collect();
    with_simd(
        #[inline(always)]
        || {
            for &place in places.iter().filter(|_| shape.is_point_cloud()) {
                grid.mark([place; 3]);
            }
            for &[a, b, c] in shape.triangles() {
                grid.mark([places[a as usize], places[b as usize], places[c as usize]]);
            }
        },
    );
    Ok(grid)
}

impl<T> VoxelGrid<T> {
    /// Voxels along each axis.
    pub fn side(&self) -> usize {
        self.side
    }

    /// The values, with z changing fastest.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The middle of a voxel.
    pub fn position(&self, voxel: [usize; 3]) -> Point {
        let offset = voxel.map(|index| (2 * index + 1) as f64 / self.side as f64 - 1.0);
        self.centre + Vector::from(offset) * self.half_width
    }

    /// A grid in the same place that holds a function of each value.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> VoxelGrid<U> {
        self.holding(self.values.iter().map(convert).collect())
    }

    pub(crate) fn holding<U>(&self, values: Vec<U>) -> VoxelGrid<U> {
        VoxelGrid { side: self.side, centre: self.centre, half_width: self.half_width, values }
    }

    /// Coordinates in which voxel `[x, y, z]` is the unit cube around that point.
    #[inline(always)]
    fn place(&self, point: &Point) -> Vector {
        let half = self.side as f64 / 2.0;
        ((point - self.centre) * (half / self.half_width)).add_scalar(half - 0.5)
    }
}

impl<T> Index<[usize; 3]> for VoxelGrid<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, [x, y, z]: [usize; 3]) -> &T {
        &self.values[(x * self.side + y) * self.side..][..self.side][z]
    }
}

impl VoxelGrid<bool> {
    /// The marked voxels.
    pub fn marked(&self) -> impl Iterator<Item = [usize; 3]> {
        let rows = self.values.chunks(self.side).enumerate();
        rows.filter(|(_, row)| row.iter().fold(false, |any, &marked| any | marked)).flat_map(
            move |(number, row)| {
                let (x, y) = (number / self.side, number % self.side);
                (0..self.side).filter(move |&z| row[z]).map(move |z| [x, y, z])
            },
        )
    }

    /// The squared Euclidean distance, in voxels, from each voxel to the nearest marked one.
    ///
    /// It is exact up to `reach`²; anything farther is merely larger than that. Time grows with
    /// `reach`.
    pub fn squared_distances(&self, reach: u8) -> VoxelGrid<u16> {
        let (side, reach) = (self.side, usize::from(reach).min(self.side - 1));
        let near = |index: usize| index.saturating_sub(reach)..(index + reach + 1).min(side);
        let square = |a: usize, b: usize| a.abs_diff(b).pow(2) as u16;
        let parabola: Vec<u16> = (0..=2 * reach).map(|index| square(index, reach)).collect();
        let area = side * side;
        let (mut planar, mut whole) = (vec![u16::MAX; side * area], vec![u16::MAX; side * area]);
        with_simd(
            #[inline(always)]
            || {
                for [x, y, z] in self.marked() {
                    let row = &mut whole[x * area + y * side..][near(z)];
                    lower(row, &parabola[reach.saturating_sub(z)..], 0);
                }
                for (to, from) in planar.chunks_mut(area).zip(whole.chunks(area)) {
                    for shift in 0..=reach {
                        lower(to, &from[shift * side..], square(shift, 0));
                        lower(&mut to[shift * side..], from, square(shift, 0));
                    }
                }
                for (x, to) in whole.chunks_mut(area).enumerate() {
                    for other in near(x) {
                        lower(to, &planar[other * area..], square(x, other));
                    }
                }
            },
        );
        self.holding(whole)
    }

    #[inline(always)]
    fn mark(&mut self, corners: [Vector; 3]) {
        let [a, b, c] = corners;
        let mut spans = [0..0, 0..0, 0..0];
        for (axis, span) in spans.iter_mut().enumerate() {
            let (low, high) = extremes(a[axis], b[axis], c[axis]);
            *span = whole_numbers(low - 0.5, high + 0.5, &(0..self.side));
        }
        let lengths = [spans[0].len(), spans[1].len(), spans[2].len()];
        if lengths.contains(&0) {
            return;
        }
        // Rows run along the longest side, which leaves the fewest of them.
        let w = (0..3).max_by_key(|&axis| lengths[axis]).unwrap_or(2);
        let (u, v) = ((w + 1) % 3, (w + 2) % 3);
        let is_inside =
            a.inf(&b).inf(&c).min() >= 0.0 && a.sup(&b).sup(&c).max() <= (self.side - 1) as f64;
        let strides = [self.side * self.side, self.side, 1];
        let mut fill = |i: usize, j: usize, row: Range<usize>| {
            row.for_each(|k| self.values[i * strides[u] + j * strides[v] + k * strides[w]] = true);
        };
        if is_inside && lengths[u] == 1 && lengths[v] == 1 {
            return fill(spans[u].start, spans[v].start, spans[w].clone());
        }

        let turned = [a, b, c].map(|corner| Vector::new(corner[u], corner[v], corner[w]));
        let [a, b, c] = turned;
        let (mut across, mut along) = (Slabs::<3>::new(), Slabs::<7>::new());
        along.set(6, (b - a).cross(&(c - a)), &turned);
        let flat = turned.map(|corner| Vector::new(corner.x, 0.0, corner.y));
        for (number, edge) in [b - a, c - b, a - c].iter().enumerate() {
            across.set(number, Vector::new(edge.y, 0.0, -edge.x), &flat);
            along.set(number, Vector::new(edge.z, 0.0, -edge.x), &turned);
            along.set(number + 3, Vector::new(0.0, edge.z, -edge.y), &turned);
        }
        for i in spans[u].clone() {
            for j in across.row(i, 0, &spans[v]) {
                fill(i, j, along.row(i, j, &spans[w]));
            }
        }
    }
}

impl VoxelGrid<f32> {
    /// Trilinear interpolation between the middles of voxels. Beyond them, the nearest value.
    #[inline(always)]
    pub fn interpolate(&self, point: &Point) -> f32 {
        let place = self.place(point);
        let split = |coordinate: f64| {
            let low = (coordinate as u32).min(self.side as u32 - 2);
            (low as usize, ((coordinate - f64::from(low)) as f32).clamp(0.0, 1.0))
        };
        let ((x, dx), (y, dy), (z, dz)) = (split(place.x), split(place.y), split(place.z));
        let mix = |low: f32, high: f32, share: f32| low + (high - low) * share;
        let edge = |x: usize, y: usize| {
            let pair = &self.values[(x * self.side + y) * self.side + z..][..2];
            mix(pair[0], pair[1], dz)
        };
        mix(mix(edge(x, y), edge(x, y + 1), dy), mix(edge(x + 1, y), edge(x + 1, y + 1), dy), dx)
    }
}

/// For each of `N` separating axes, the z between which a voxel overlaps the triangle, as linear
/// functions of x and y.
struct Slabs<const N: usize> {
    low: [f64; N],
    high: [f64; N],
    per_x: [f64; N],
    per_y: [f64; N],
}

impl<const N: usize> Slabs<N> {
    /// The least slope of an axis in z. A level axis then admits a whole row, or none of it.
    const LEVEL: f64 = 1e-10;

    #[inline(always)]
    fn new() -> Self {
        Self { low: [f64::MIN; N], high: [f64::MAX; N], per_x: [0.0; N], per_y: [0.0; N] }
    }

    #[inline(always)]
    fn set(&mut self, number: usize, axis: Vector, [a, b, c]: &[Vector; 3]) {
        let size = axis.x.abs() + axis.y.abs() + axis.z.abs();
        if size.is_normal() {
            let per_z = 1.0 / axis.z.abs().max(Self::LEVEL * size);
            let [x, y] = [axis.x, axis.y].map(|part| part * per_z.copysign(axis.z));
            let height = |corner: &Vector| corner.x * x + corner.y * y + corner.z;
            let (low, high) = extremes(height(a), height(b), height(c));
            let margin = 0.5 * (x.abs() + y.abs() + 1.0);
            (self.low[number], self.high[number]) = (low - margin, high + margin);
            (self.per_x[number], self.per_y[number]) = (x, y);
        }
    }

    #[inline(always)]
    fn row(&self, x: usize, y: usize, within: &Range<usize>) -> Range<usize> {
        let (mut low, mut high) = (f64::MIN, f64::MAX);
        for number in 0..N {
            let shift = self.per_x[number] * x as f64 + self.per_y[number] * y as f64;
            low = larger(low, self.low[number] - shift);
            high = smaller(high, self.high[number] - shift);
        }
        whole_numbers(low, high, within)
    }
}

// Plain comparisons compile to single instructions, where `f64::min` must handle NaN.
#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn extremes(a: f64, b: f64, c: f64) -> (f64, f64) {
    (smaller(smaller(a, b), c), larger(larger(a, b), c))
}

#[inline(always)]
fn whole_numbers(low: f64, high: f64, within: &Range<usize>) -> Range<usize> {
    let (start, end) = (low.ceil() as u32, (high + 1.0) as u32);
    within.start.max(start as usize)..within.end.min(end as usize)
}

/// Lowers each of `to` to its counterpart in `from` plus `step`.
#[inline(always)]
fn lower(to: &mut [u16], from: &[u16], step: u16) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = (*to).min(from.saturating_add(step));
    }
}
