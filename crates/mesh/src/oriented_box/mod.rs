//! The smallest box around a shape, in any orientation.

mod rectangle;

use nalgebra::{Matrix3, Vector2};

use self::rectangle::{MARGIN, tightest_side};
use crate::{Bounds, Error, Frame, Mesh, Point, Vector, plane_across};

/// The sides of the cube on which directions are counted have this many cells from centre to edge.
const CELLS: usize = 8;
/// Flat faces that may carry the box: how many, and the least share of the area.
const FACES: usize = 6;
const LEAST_FACE: f64 = 0.02;
/// How many of the starts are turned until they shrink no more, and in how many steps at most.
const FINALISTS: usize = 4;
const STEPS: usize = 15;
/// A smaller gain in volume is no reason to turn.
const GAIN: f64 = 1e-6;

/// A tight box around a shape: the dimensions that a drawing or a packing list would give.
///
/// The search starts from the shape's own [`Frame`] and from its largest flat faces, so pose and
/// numbering play no part. It turns the box about one axis at a time to the rectangle of least area,
/// after Toussaint, *Solving geometric problems with the rotating calipers* (1983). The box always
/// holds the shape. On a free form it can be a local minimum, a few percent above the least volume.
///
/// ```
/// use shapeprint_mesh::{OrientedBox, Point, primitives::cube};
///
/// let slanted = |p: &Point| Point::new(3.0 * p.x - 8.0 * p.y, 4.0 * p.x + 6.0 * p.y, p.z);
/// let [length, width, height] = OrientedBox::around(&cube(2).map_positions(slanted)?)?.sides;
/// assert!((length - 10.0).abs() + (width - 5.0).abs() + (height - 1.0).abs() < 1e-9);
/// # Ok::<(), shapeprint_mesh::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct OrientedBox {
    /// The lengths of the sides in the shape's units, the longest first.
    pub sides: [f64; 3],
    /// Orthonormal rows: the direction of each side.
    pub axes: Matrix3<f64>,
}

impl OrientedBox {
    /// Takes time linear in the shape's size. Loose vertices of a mesh do not count.
    ///
    /// Fails if there are no vertices, or all are at one point.
    pub fn around(shape: &Mesh) -> Result<Self, Error> {
        let frame = Frame::new(shape)?;
        let shape = frame.normalise(shape)?;
        let mut is_used = vec![shape.is_point_cloud(); shape.positions().len()];
        shape.triangles().as_flattened().iter().for_each(|&v| is_used[v as usize] = true);
        let used = shape.positions().iter().zip(is_used).filter(|(_, is_used)| *is_used);
        let points: Vec<Point> = used.map(|(point, _)| *point).collect();

        let outermost = outermost(&points, &frame);
        let starts = lattice(1).chain(flat_faces(&shape));
        let mut trials: Vec<Trial> = starts.map(|axis| Trial::about(axis, &outermost)).collect();
        // Rounded, so that starts that tie keep their order in every pose.
        trials.sort_by_key(|trial| (trial.volume().ln() * 1e3).round() as i64);
        trials.dedup_by(|a, b| (a.axes * b.axes.transpose()).abs().sum() < 3.001);
        let finalists = trials.iter().take(FINALISTS).map(|trial| trial.shrunk(&outermost));
        let best = finalists.map(|trial| Trial::along(trial.axes, &points)).reduce(Trial::smaller);
        let Trial { axes, sides } = best.ok_or(Error::NoExtent)?.shrunk(&points);

        let mut order = [0, 1, 2];
        order.sort_by(|&i, &j| sides[j].total_cmp(&sides[i]));
        Ok(Self {
            sides: order.map(|i| sides[i] * frame.scale),
            axes: Matrix3::from_rows(&order.map(|i| axes.row(i).into_owned())) * frame.axes,
        })
    }
}

/// A box in the coordinates of the frame.
#[derive(Clone, Copy)]
struct Trial {
    axes: Matrix3<f64>,
    sides: Vector,
}

impl Trial {
    fn along(axes: Matrix3<f64>, points: &[Point]) -> Self {
        let bounds = Bounds::around(points.iter().map(|point| axes * point));
        Self { axes, sides: bounds.map_or(Vector::zeros(), |bounds| bounds.extent()) }
    }

    /// The smallest box whose last axis is this one.
    fn about(axis: Vector, points: &[Point]) -> Self {
        let axis = axis.normalize();
        let [u, v] = plane_across(axis);
        let shadow = points.iter().map(|p| Vector2::new(u.dot(&p.coords), v.dot(&p.coords)));
        let side = tightest_side(shadow.collect());
        let side = u * side.x + v * side.y;
        Self::along(Matrix3::from_columns(&[side, axis.cross(&side), axis]).transpose(), points)
    }

    fn volume(&self) -> f64 {
        self.sides.add_scalar(MARGIN).product()
    }

    fn smaller(self, other: Self) -> Self {
        if other.volume() < (1.0 - GAIN) * self.volume() { other } else { self }
    }

    /// Turns about each axis until none gains.
    fn shrunk(mut self, points: &[Point]) -> Self {
        let mut settled = 0;
        for _ in 0..STEPS {
            let turned = Self::about(self.axes.row(settled).transpose(), points);
            let best = self.smaller(turned);
            settled = if best.axes == self.axes { settled + 1 } else { 0 };
            self = best;
            if settled == 3 {
                break;
            }
        }
        self
    }
}

/// One of each opposite pair of the whole-numbered vectors up to `reach`, the axes first.
fn lattice(reach: i32) -> impl Iterator<Item = Vector> {
    let steps = || -reach..=reach;
    let all = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| [x, y, z])));
    let is_simplest = |v: &[i32; 3]| *v > [0; 3] && v.iter().any(|x| x.abs() == 1);
    let mut vectors: Vec<_> = all.filter(is_simplest).collect();
    vectors.sort_by_key(|v| v.iter().map(|x| x * x).sum::<i32>());
    vectors.into_iter().map(|v| v.map(f64::from).into())
}

/// The extreme points in 98 directions, which stand in for the convex hull.
fn outermost(points: &[Point], frame: &Frame) -> Vec<Point> {
    // Spread evenly over the shape once it is stretched to be round.
    let stretch = frame.variances.map(|variance| (variance + 1e-6).sqrt().recip());
    let mut chosen = Vec::new();
    for direction in lattice(2).map(|direction| direction.component_mul(&stretch)) {
        let (mut low, mut high) = ((f64::INFINITY, 0), (f64::NEG_INFINITY, 0));
        for (number, point) in points.iter().enumerate() {
            let height = direction.dot(&point.coords);
            if height < low.0 {
                low = (height, number);
            }
            if height > high.0 {
                high = (height, number);
            }
        }
        chosen.extend([low.1, high.1]);
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|number| points[number]).collect()
}

/// The normals that most area shares, each taken from the largest triangle that has it.
fn flat_faces(shape: &Mesh) -> Vec<Vector> {
    const SIDE: usize = 2 * CELLS + 1;
    let mut cells = vec![(0.0, Vector::zeros()); 3 * SIDE * SIDE];
    for normal in shape.triangles().iter().map(|triangle| shape.area_vector(triangle)) {
        let main = normal.iamax();
        let place = |turn| (normal[(main + turn) % 3] / normal[main] + 1.0) * CELLS as f64 + 0.5;
        let (area, largest) =
            &mut cells[(main * SIDE + place(1) as usize) * SIDE + place(2) as usize];
        *area += normal.norm();
        if normal.norm_squared() > largest.norm_squared() {
            *largest = normal;
        }
    }
    let least = LEAST_FACE * cells.iter().map(|(area, _)| area).sum::<f64>();
    cells.retain(|(area, _)| *area > least);
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    cells.into_iter().take(FACES).map(|(_, normal)| normal).collect()
}
