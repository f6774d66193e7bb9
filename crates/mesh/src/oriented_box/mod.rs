//! A tight box around a shape, in any orientation.

mod rectangle;

use nalgebra::{Matrix3, Vector2};

use self::rectangle::{MARGIN, tightest_side};
use crate::{Bounds, Error, Frame, Mesh, Point, Vector, plane_across};

/// The sides of the cube on which directions are counted have this many cells from centre to edge.
const CELLS: usize = 8;
/// Flat faces that may carry the box: how many, and the least share of the area.
const FACES: usize = 6;
const LEAST_FACE: f64 = 0.02;
/// A box may be larger by this share if all of the surface is parallel to its sides.
const WORTH_OF_FACES: f64 = 1.5;
/// Directions that differ by more radians are not parallel.
const ASKEW: f64 = 1e-3;
/// How many of the starts are turned until they shrink no more, and in how many steps at most.
const FINALISTS: usize = 4;
const STEPS: usize = 15;
/// A smaller gain in volume is no reason to turn.
const GAIN: f64 = 1e-6;

/// A tight box around a shape: the dimensions that a drawing or a packing list would give.
///
/// It is the box of least volume, except that one along the flat faces may be up to 2.5 times as large:
/// an angle is measured along its legs, though a diagonal box is smaller.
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
        let used =
            shape.positions().iter().zip(shape.used_vertices()).filter(|(_, is_used)| *is_used);
        let points: Vec<Point> = used.map(|(point, _)| *point).collect();

        let faces = flat_faces(&shape);
        let (rough, exact) =
            (outermost(&points, &frame), Search { points: &points, faces: &faces });
        let rough = Search { points: &rough, faces: &faces };
        let mut trials: Vec<Trial> = rough.starts().collect();
        // Rounded, so that starts that tie keep their order in every pose.
        trials.sort_by_key(|trial| (trial.cost.ln() * 1e3).round() as i64);
        trials.dedup_by(|a, b| (a.axes * b.axes.transpose()).abs().sum() < 3.001);
        let finalists = trials.into_iter().take(FINALISTS).map(|trial| rough.shrunk(trial));
        let best = finalists.map(|trial| exact.along(trial.axes)).reduce(Trial::better);
        let Trial { axes, sides, .. } = exact.shrunk(best.ok_or(Error::NoExtent)?);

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
    cost: f64,
}

impl Trial {
    fn better(self, other: Self) -> Self {
        if other.cost < (1.0 - GAIN) * self.cost { other } else { self }
    }
}

/// A unit normal, and the share of the area that has it.
type Face = (Vector, f64);

struct Search<'a> {
    points: &'a [Point],
    faces: &'a [Face],
}

impl Search<'_> {
    /// Along two flat faces, and about each flat face and each of 13 fixed directions.
    fn starts(&self) -> impl Iterator<Item = Trial> {
        let normals = || self.faces.iter().take(FACES).map(|(normal, _)| *normal);
        let pairs =
            normals().enumerate().flat_map(move |(i, b)| normals().take(i).map(move |a| (a, b)));
        let square = pairs.filter(|(a, b)| a.dot(b).abs() < ASKEW);
        let square = square.map(|(a, b)| self.along(axes_from(a.cross(&b).normalize(), a)));
        square.chain(normals().chain(lattice(1)).map(|axis| self.about(axis.normalize())))
    }

    fn along(&self, axes: Matrix3<f64>) -> Trial {
        let bounds = Bounds::around(self.points.iter().map(|point| axes * point));
        let sides = bounds.map_or(Vector::zeros(), |bounds| bounds.extent());
        let is_parallel = |(normal, _): &&Face| (axes * normal).abs().sum() < 1.0 + ASKEW;
        let parallel: f64 = self.faces.iter().filter(is_parallel).map(|(_, share)| share).sum();
        // Up to half of the area may be facets of a cylinder that happen to lie so.
        let allowance = 1.0 + WORTH_OF_FACES * (2.0 * parallel - 1.0).max(0.0);
        Trial { axes, sides, cost: sides.add_scalar(MARGIN).product() / allowance }
    }

    /// The smallest box that has this axis.
    fn about(&self, axis: Vector) -> Trial {
        let [u, v] = plane_across(axis);
        let shadow = self.points.iter().map(|p| Vector2::new(u.dot(&p.coords), v.dot(&p.coords)));
        let side = tightest_side(shadow.collect());
        self.along(axes_from(u * side.x + v * side.y, axis))
    }

    /// Turns about each axis until none gains.
    fn shrunk(&self, mut trial: Trial) -> Trial {
        let mut settled = 0;
        for _ in 0..STEPS {
            let best = trial.better(self.about(trial.axes.row(settled).transpose()));
            settled = if best.axes == trial.axes { settled + 1 } else { 0 };
            trial = best;
            if settled == 3 {
                break;
            }
        }
        trial
    }
}

fn axes_from(first: Vector, last: Vector) -> Matrix3<f64> {
    Matrix3::from_columns(&[first, last.cross(&first), last]).transpose()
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
fn flat_faces(shape: &Mesh) -> Vec<Face> {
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
    let whole: f64 = cells.iter().map(|(area, _)| area).sum();
    cells.retain(|(area, _)| *area > LEAST_FACE * whole);
    cells.sort_by(|a, b| b.0.total_cmp(&a.0));
    cells.into_iter().map(|(area, normal)| (normal.normalize(), area / whole)).collect()
}
