use nalgebra::{Complex, Matrix3};

use crate::{Bounds, Error, Mesh, Point, Vector};

/// Variances closer than this share of the larger one do not decide between their axes.
const TIE: f64 = 0.01;
/// Moments below this, in a frame of unit size, are taken to be zero by symmetry.
const NEGLIGIBLE: f64 = 1e-4;

/// A shape's own centre, size and axes, which follow it through any rigid motion, mirroring or
/// change of units.
///
/// Moments are exact integrals over the triangles, so tessellation, winding and loose vertices play
/// no part: the continuous principal component analysis of Vranić, Saupe and Richter, *Tools for
/// 3D-object retrieval: Karhunen-Loève transform and spherical harmonics* (2001). A shape without
/// area counts as its vertices.
///
/// Where variances tie, as on a cube or a square table, the axes turn to face the flat sides, or
/// else the farthest vertex.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The centroid of the surface.
    pub centre: Point,
    /// The root mean square distance of the surface from the centre, in the shape's units.
    pub scale: f64,
    /// The distance from the centre to the farthest point of the surface, in units of `scale`.
    pub reach: f64,
    /// Orthonormal rows, from the longest axis to the shortest. Each points to the side where the
    /// surface reaches farther out, so together they may be left-handed.
    pub axes: Matrix3<f64>,
    /// The variance along each axis, in units of `scale`. They sum to 1.
    pub variances: Vector,
    has_area: bool,
}

/// A triangle and its area, or a point taken three times and a weight of 1.
type Piece = ([Vector; 3], f64);

impl Frame {
    /// Fails if there are no vertices, or all are at one point.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (mut pieces, has_area, origin, size) = pieces(shape)?;
        let mass: f64 = pieces.iter().map(|(_, weight)| weight).sum();
        let moment: Vector = pieces.iter().map(|([a, b, c], weight)| (a + b + c) * *weight).sum();
        let centre = moment / (3.0 * mass);

        let mut covariance = Matrix3::zeros();
        for (corners, weight) in &mut pieces {
            *corners = corners.map(|corner| corner - centre);
            *weight /= mass;
            let [a, b, c] = *corners;
            let [a, b, c, sum] = [a, b, c, a + b + c].map(|v| v * v.transpose());
            covariance += (a + b + c + sum) * (*weight / 12.0);
        }
        let scale = covariance.trace().sqrt();
        if !(size * scale).is_normal() {
            return Err(Error::NoExtent);
        }
        let principal = (covariance / covariance.trace()).symmetric_eigen();
        let mut order = [0, 1, 2];
        order.sort_by(|&i, &j| principal.eigenvalues[j].total_cmp(&principal.eigenvalues[i]));
        let variances = Vector::from(order.map(|i| principal.eigenvalues[i].max(0.0)));
        let mut axes = order.map(|i| principal.eigenvectors.column(i).into_owned());

        break_ties(&pieces, &variances, &mut axes);
        let tip = farthest(&pieces, |corner| corner);
        for axis in &mut axes {
            let lean = signed_square(&pieces, &(*axis / scale));
            // One vertex settles all the signs that symmetry leaves open, and so consistently.
            *axis *= if lean.abs() > NEGLIGIBLE { lean } else { tip.dot(axis) }.signum();
        }
        Ok(Self {
            centre: origin + centre * size,
            scale: size * scale,
            reach: tip.norm() / scale,
            axes: Matrix3::from_columns(&axes).transpose(),
            variances,
            has_area,
        })
    }

    /// A point's coordinates in this frame.
    #[inline]
    pub fn coordinates(&self, point: &Point) -> Point {
        (self.axes * ((point - self.centre) / self.scale)).into()
    }

    /// The shape of this frame in its coordinates, without colour. Vertices keep their numbers.
    /// Triangles that have no area at all are dropped, which leaves a point cloud.
    pub fn normalise(&self, shape: &Mesh) -> Result<Mesh, Error> {
        let positions = shape.positions().iter().map(|point| self.coordinates(point)).collect();
        Mesh::new(positions, if self.has_area { shape.triangles().to_vec() } else { Vec::new() })
    }
}

/// The pieces, whether they are triangles, and the origin and unit of their coordinates. Those are
/// taken from the bounding box, so that no power overflows or vanishes.
fn pieces(shape: &Mesh) -> Result<(Vec<Piece>, bool, Point, f64), Error> {
    let unit_box = |bounds: Bounds| (bounds.centre(), (bounds.max / 2.0 - bounds.min / 2.0).max());
    let corners = shape.triangles().as_flattened().iter().map(|&v| shape.positions()[v as usize]);
    if let Some((origin, size)) = Bounds::around(corners).map(unit_box) {
        let local: Vec<Vector> = shape.positions().iter().map(|p| (p - origin) / size).collect();
        let mut pieces = Vec::with_capacity(shape.triangles().len());
        for triangle in shape.triangles() {
            let [a, b, c] = triangle.map(|vertex| local[vertex as usize]);
            let area = (b - a).cross(&(c - a)).norm();
            // Rounding alone gives collinear corners this much.
            if area > 1e-14 * (b - a).amax() {
                pieces.push(([a, b, c], area));
            }
        }
        if !pieces.is_empty() {
            return Ok((pieces, true, origin, size));
        }
    }
    let (origin, size) = shape.bounds().map(unit_box).ok_or(Error::NoExtent)?;
    let points = shape.positions().iter().map(|p| ([(p - origin) / size; 3], 1.0));
    Ok((points.collect(), false, origin, size))
}

/// The longest of the corners' projections.
fn farthest(pieces: &[Piece], project: impl Fn(Vector) -> Vector) -> Vector {
    let (mut best, mut longest) = (Vector::zeros(), 0.0);
    for projection in pieces.iter().flat_map(|(corners, _)| corners).map(|&v| project(v)) {
        if projection.norm_squared() > longest {
            (best, longest) = (projection, projection.norm_squared());
        }
    }
    best
}

/// The mean of x |x|, where x is measured along `axis`.
fn signed_square(pieces: &[Piece], axis: &Vector) -> f64 {
    let of_piece = |(corners, weight): &Piece| {
        let [a, b, c] = corners.map(|corner| corner.dot(axis));
        let square = (a * a + b * b + c * c + a * b + b * c + c * a) / 6.0;
        let (lone, p, q) = match (a < 0.0, b < 0.0, c < 0.0) {
            (true, true, true) => return -square * weight,
            (false, false, false) => return square * weight,
            (x, y, _) if x == y => (c, a, b),
            (x, _, z) if x == z => (b, a, c),
            _ => (a, b, c),
        };
        // The plane x = 0 cuts off a small triangle at the lone corner.
        let cut_off = lone / (lone - p) * (lone / (lone - q)) * lone * lone / 6.0;
        (2.0 * cut_off - square) * if lone < 0.0 { -weight } else { *weight }
    };
    pieces.iter().map(of_piece).sum()
}

fn break_ties(pieces: &[Piece], variances: &Vector, axes: &mut [Vector; 3]) {
    let ties = |i: usize| variances[i] - variances[i + 1] <= TIE * variances[i];
    let tied = match (ties(0), ties(1)) {
        (false, false) => return,
        (true, false) => 0..2,
        (false, true) => 1..3,
        (true, true) => 0..3,
    };
    let pairs = || tied.clone().flat_map(|i| (i + 1..tied.end).map(move |j| (i, j)));
    let turn = |axes: &mut [Vector; 3], (i, j): (usize, usize), angle: f64| {
        let (sin, cos) = angle.sin_cos();
        (axes[i], axes[j]) = (axes[i] * cos + axes[j] * sin, axes[j] * cos - axes[i] * sin);
    };
    for i in tied.start..tied.end - 1 {
        let free = &axes[i..tied.end];
        let tip = farthest(pieces, |corner| free.iter().map(|axis| axis * axis.dot(&corner)).sum());
        for j in i + 1..tied.end {
            let angle = tip.dot(&axes[j]).atan2(tip.dot(&axes[i]));
            turn(axes, (i, j), angle);
        }
    }

    // Jacobi sweeps that raise the fourth powers of the normals' coordinates.
    let normals: Vec<_> = (pieces.iter())
        .filter_map(|([a, b, c], area)| Some(((b - a).cross(&(c - a)).try_normalize(0.0)?, *area)))
        .collect();
    let sweeps = if tied.len() == 2 { 1 } else { 6 };
    for (i, j) in (0..sweeps).flat_map(|_| pairs()) {
        let in_plane = |normal: &Vector| Complex::new(normal.dot(&axes[i]), normal.dot(&axes[j]));
        let fourfold: Complex<f64> =
            normals.iter().map(|(n, area)| in_plane(n).powu(4) * area).sum();
        if fourfold.norm_sqr() > TIE * TIE {
            turn(axes, (i, j), fourfold.im.atan2(fourfold.re) / 4.0);
        }
    }
}
