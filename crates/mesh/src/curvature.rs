use std::f64::consts::TAU;

use nalgebra::{Matrix2, Matrix3, Matrix5, Vector5};
use rayon::prelude::*;

use crate::{
    Edges, Error, Frame, Mesh, Point, Vector, nearest_neighbours,
    normals::{NEIGHBOURS, cloud_normals},
    plane_across, surface_normals,
};

/// A triangle lower than this share of its longest side has no normal, to the precision of files.
const FLAT: f64 = 1e-7;

/// How a surface bends at a point, in the shape's units. It is positive where the surface curves
/// away from its normal, as a ball does.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Curvature {
    /// The larger principal curvature, in 1/length.
    pub max: f64,
    /// The smaller principal curvature.
    pub min: f64,
    /// The Gaussian curvature, in 1/length². It tends to `max × min` as a mesh gets finer.
    pub gaussian: f64,
}

impl Curvature {
    /// The mean of the principal curvatures.
    pub fn mean(&self) -> f64 {
        self.max.midpoint(self.min)
    }

    /// From the derivative of the normal, in an orthonormal basis of the tangent plane.
    fn of_operator(operator: Matrix2<f64>) -> Self {
        let mean = operator.trace() / 2.0;
        let spread = (operator.m11 - operator.m22).hypot(operator.m12 + operator.m21) / 2.0;
        Self { max: mean + spread, min: mean - spread, gaussian: mean * mean - spread * spread }
    }
}

/// The curvature at each vertex, at the shape's own resolution. [`repair`](crate::repair()) the
/// shape first, so that it is welded and faces outward.
///
/// On a mesh, principal curvatures come from how [`surface_normals`] change across the triangles,
/// after Rusinkiewicz, *Estimating Curvatures and Their Derivatives on Triangle Meshes* (2004).
/// Gaussian curvature is the angle defect over the mixed area of Meyer, Desbrun, Schröder and Barr,
/// *Discrete Differential-Geometry Operators for Triangulated 2-Manifolds* (2003), so it depends on
/// edge lengths alone. At a boundary or a junction it is `max × min`. A loose vertex gets zeros.
///
/// On a cloud, all come from a quadric fitted to 16 neighbours. Fails if the shape is a line.
pub fn curvatures(shape: &Mesh) -> Result<Vec<Curvature>, Error> {
    let frame = Frame::new(shape)?;
    if frame.variances[1] < FLAT * FLAT {
        return Err(Error::NoArea { area: 0.0 });
    }
    let unit = shape.map_positions(|point| ((point - frame.centre) / frame.scale).into())?;
    let found = if unit.is_point_cloud() { of_cloud(unit.positions()) } else { of_mesh(&unit) };
    let rescaled = |Curvature { max, min, gaussian }| Curvature {
        max: max / frame.scale,
        min: min / frame.scale,
        gaussian: gaussian / frame.scale / frame.scale,
    };
    Ok(found.into_iter().map(rescaled).collect())
}

/// Sums over the triangles at a vertex.
#[derive(Clone, Copy, Default)]
struct Star {
    area: f64,
    angle: f64,
    /// The derivative of the normal, times area.
    turning: Matrix3<f64>,
    is_irregular: bool,
}

fn of_mesh(mesh: &Mesh) -> Vec<Curvature> {
    let normals = surface_normals(mesh);
    let mut stars = vec![Star::default(); normals.len()];
    for triangle in mesh.triangles() {
        let ([a, b, c], normal) = (mesh.corners(triangle), mesh.area_vector(triangle));
        let (opposite, area) = ([c - b, a - c, b - a], normal.norm());
        let squares = opposite.map(|side| side.norm_squared());
        let cosines = [0, 1, 2].map(|i| -opposite[(i + 1) % 3].dot(&opposite[(i + 2) % 3]));
        let has_area = area > FLAT * squares.into_iter().fold(0.0, f64::max);
        let slope = |i: usize| normal.cross(&opposite[i]) / (2.0 * area * area);
        let derivative: Matrix3<f64> =
            (0..3).map(|i| normals[triangle[i] as usize] * slope(i).transpose()).sum();
        for (i, &vertex) in triangle.iter().enumerate() {
            let star = &mut stars[vertex as usize];
            star.angle += (2.0 * area).atan2(cosines[i]);
            if has_area {
                let (j, k) = ((i + 1) % 3, (i + 2) % 3);
                let share = match cosines.iter().position(|&cosine| cosine < 0.0) {
                    Some(obtuse) if obtuse == i => area / 2.0,
                    Some(_) => area / 4.0,
                    None => (squares[j] * cosines[j] + squares[k] * cosines[k]) / (16.0 * area),
                };
                star.area += share;
                star.turning += derivative * share;
            }
        }
    }
    let edges = Edges::new(mesh);
    for (_, ends) in edges.ends().iter().enumerate().filter(|(e, _)| edges.sides(*e).len() != 2) {
        ends.iter().for_each(|&end| stars[end as usize].is_irregular = true);
    }
    let finish = |(star, normal): (&Star, &Vector)| {
        if star.area == 0.0 {
            return Curvature::default();
        }
        let axes = plane_across(*normal);
        let operator = Matrix2::from_fn(|i, j| axes[i].dot(&(star.turning * axes[j])) / star.area);
        let curvature = Curvature::of_operator(operator);
        if star.is_irregular {
            return curvature;
        }
        Curvature { gaussian: (TAU - star.angle) / star.area, ..curvature }
    };
    stars.iter().zip(&normals).map(finish).collect()
}

fn of_cloud(points: &[Point]) -> Vec<Curvature> {
    /// Leaves at zero the terms that the neighbours do not decide.
    const RIDGE: f64 = 1e-6;
    let neighbours = nearest_neighbours(points, NEIGHBOURS);
    let fit = |(point, normal): (usize, &Vector)| {
        let offsets = neighbours.of(point).iter().map(|&n| points[n as usize] - points[point]);
        let reach = offsets.clone().next_back()?.norm();
        let [across, along] = plane_across(*normal);
        let (mut gram, mut moments) = (Matrix5::identity() * RIDGE, Vector5::zeros());
        for offset in offsets.map(|offset| offset / reach) {
            let (x, y) = (offset.dot(&across), offset.dot(&along));
            let terms = Vector5::new(x, y, x * x / 2.0, x * y * 0.5_f64.sqrt(), y * y / 2.0);
            gram += terms * terms.transpose();
            moments -= terms * offset.dot(normal);
        }
        let depth = gram.cholesky()?.solve(&moments);
        let (slope, mixed) = (depth.xy(), depth[3] * 0.5_f64.sqrt());
        // The inverse root of the metric takes the fitted plane to the quadric's own tangent plane.
        let stretch = (1.0 + slope.norm_squared()).sqrt();
        let tilt = Matrix2::identity() - slope * slope.transpose() / (stretch * (1.0 + stretch));
        let hessian = Matrix2::new(depth[2], mixed, mixed, depth[4]);
        Some(Curvature::of_operator(tilt * hessian * tilt / (stretch * reach)))
    };
    let normals = cloud_normals(points, &neighbours);
    normals.par_iter().enumerate().map(|pair| fit(pair).unwrap_or_default()).collect()
}
