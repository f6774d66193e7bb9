//! Curvature and thickness at several scales, by smoothing along the surface.

use ndarray::{Array2, ArrayView1, Axis, aview1};
use shapeprint_mesh::{Point, Vector, nearest_neighbours, plane_normals};
use shapeprint_spectral::PreparedShape;

use crate::{Error, inner_radii, smoother::Smoother};

/// The duration of one step of smoothing, on a shape of area 1.
const STEP: f64 = 0.0008;
/// After how many steps each scale is read.
const SCALES: [usize; 3] = [1, 3, 8];
/// The slacks of [`inner_radii`], on a shape of area 1.
const SLACKS: [f64; 2] = [0.015, 0.04];
/// Neighbours that fix the tangent plane at a point of a cloud.
const NEIGHBOURS: usize = 10;

/// How bent and how thick the shape is around each vertex of its repaired copy: 12 columns.
///
/// The shape is taken at an area of 1. Positions, normals and radii are smoothed by implicit steps
/// of the heat equation to the times t = 0.0008, 0.0024 and 0.0064. Each time gives four columns:
///
/// | Column | Value | On a plane |
/// |---|---|---|
/// | 0 | The length of the mean normal | 1 |
/// | 1 | The height above the mean position, over √t | 0 |
/// | 2, 3 | The mean logarithm of [`inner_radii`], capped at radius 1, for slacks 0.015 and 0.04 | 0 |
///
/// Means follow the surface, so limbs that come close do not affect each other. Time is quadratic in
/// the vertices: simplify a large mesh first.
pub fn relief(shape: &PreparedShape) -> Result<Array2<f64>, Error> {
    let (mesh, laplacian) = (shape.mesh(), shape.laplacian()?);
    let area: f64 = laplacian.mass().iter().sum();
    let smoother = Smoother::new(laplacian, STEP * area)?;
    let centre = mesh.centroid();
    let points: Vec<Point> =
        mesh.positions().iter().map(|p| ((p - centre) / area.sqrt()).into()).collect();
    let (normals, agreements) = if mesh.is_point_cloud() {
        (cloud_normals(&points, &smoother)?, vec![1.0; points.len()])
    } else {
        mesh_normals(shape)
    };
    let [fine, coarse] = SLACKS.map(|slack| inner_radii(&points, &normals, slack));
    let radii = [fine?, coarse?];
    let mut fields = Array2::from_shape_fn((points.len(), 8), |(vertex, column)| match column {
        0..3 => points[vertex][column],
        3..6 => normals[vertex][column - 3] * agreements[vertex],
        _ => radii[column - 6][vertex].min(1.0).ln(),
    });

    let mut table = Array2::zeros((points.len(), 4 * SCALES.len()));
    let (mut steps, mut upward) = (0, Vec::new());
    for (mut part, scale) in table.axis_chunks_iter_mut(Axis(1), 4).zip(SCALES) {
        fields = smoother.smooth(fields, scale - steps)?;
        if steps == 0 {
            let unit = |field| vector_at(field, 3).try_normalize(0.0).unwrap_or_default();
            upward = fields.outer_iter().map(unit).collect();
        }
        steps = scale;
        let reach = (STEP * scale as f64).sqrt();
        for (vertex, (mut row, field)) in part.outer_iter_mut().zip(fields.outer_iter()).enumerate()
        {
            let height = (points[vertex].coords - vector_at(field, 0)).dot(&upward[vertex]);
            row.assign(&aview1(&[vector_at(field, 3).norm(), height / reach, field[6], field[7]]));
        }
    }
    Ok(table)
}

fn vector_at(row: ArrayView1<f64>, first: usize) -> Vector {
    Vector::new(row[first], row[first + 1], row[first + 2])
}

/// Unit normals, and the length of the mean of the triangles' normals at each vertex. That length
/// keeps the bending within one ring, which would otherwise be lost on a coarse mesh.
fn mesh_normals(shape: &PreparedShape) -> (Vec<Vector>, Vec<f64>) {
    let mesh = shape.mesh();
    let mut sums = vec![(Vector::zeros(), f64::MIN_POSITIVE); mesh.positions().len()];
    for triangle in mesh.triangles() {
        let normal = mesh.area_vector(triangle);
        let area = normal.norm();
        for &vertex in triangle {
            let (sum, total) = &mut sums[vertex as usize];
            (*sum, *total) = (*sum + normal, *total + area);
        }
    }
    let means = sums.into_iter().map(|(sum, area)| sum / area);
    means.map(|mean| (mean.try_normalize(0.0).unwrap_or_default(), mean.norm())).unzip()
}

/// Normals of planes fitted to nearest neighbours. Smoothing shrinks a shape, which tells outside
/// from inside on convex parts; their neighbours then outvote the hollows.
fn cloud_normals(points: &[Point], smoother: &Smoother) -> Result<Vec<Vector>, Error> {
    const VOTES: usize = 8;
    let neighbours = nearest_neighbours(points, NEIGHBOURS);
    let around =
        |point: usize| neighbours.of(point).iter().map(|&other| other as usize).chain([point]);
    let normals = plane_normals(points, &neighbours);

    let positions = Array2::from_shape_fn((points.len(), 3), |(point, axis)| points[point][axis]);
    let shrunk = smoother.smooth(positions, 3)?;
    let mut outward: Vec<Vector> = points
        .iter()
        .zip(shrunk.outer_iter())
        .map(|(p, row)| p.coords - vector_at(row, 0))
        .collect();
    for _ in 0..VOTES {
        let vote = |(point, normal): (usize, &Vector)| {
            normal * around(point).map(|other| outward[other].dot(normal)).sum::<f64>()
        };
        outward = normals.iter().enumerate().map(vote).collect();
    }
    Ok(normals
        .iter()
        .zip(outward)
        .map(|(normal, out)| normal * normal.dot(&out).signum())
        .collect())
}
