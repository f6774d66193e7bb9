//! A surface at one resolution.

use std::ops::{Add, Mul};

use nalgebra::Matrix3;
use shapeprint_mesh::{Groups, Mesh};
use shapeprint_spectral::{Laplacian, point_cloud_laplacian, robust_laplacian};

use crate::{Error, vec3::Vec3};

/// An edge of the Laplacian, seen from one of its ends.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spoke {
    pub to: u32,
    pub weight: f32,
    /// From this end to the other.
    pub span: Vec3,
}

/// A mesh or point cloud of unit area, with what deforming it needs.
#[derive(Debug, Clone)]
pub struct Level {
    pub mesh: Mesh,
    pub laplacian: Laplacian,
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// They sum to 1.
    pub areas: Vec<f32>,
    pub spokes: Groups<Spoke>,
}

pub fn laplacian(shape: &Mesh) -> Result<Laplacian, Error> {
    Ok(if shape.is_point_cloud() {
        point_cloud_laplacian(shape, &Default::default())?
    } else {
        robust_laplacian(shape)?
    })
}

impl Level {
    pub fn new(mesh: Mesh, laplacian: Laplacian, normals: Vec<Vec3>) -> Self {
        let points: Vec<Vec3> = mesh.positions().iter().map(|point| point.coords.cast()).collect();
        let area: f64 = laplacian.mass().iter().sum();
        let areas = laplacian.mass().iter().map(|mass| (mass / area) as f32).collect();
        let mut spokes = Vec::new();
        for (from, row) in laplacian.stiffness().outer_iterator().enumerate() {
            for (to, &entry) in row.iter().filter(|&(to, &entry)| to != from && entry < 0.0) {
                // Slivers have huge weights, which single precision cannot carry.
                let (weight, span) = ((-entry as f32).min(10.0), points[to] - points[from]);
                spokes.push((from as u32, Spoke { to: to as u32, weight, span }));
            }
        }
        let spokes = Groups::new(points.len(), spokes.iter().copied());
        Self { mesh, laplacian, points, normals, areas, spokes }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Replaces each value by a weighted mean with its neighbours', `steps` times over.
    pub fn smooth<T>(&self, mut values: Vec<T>, steps: usize) -> Vec<T>
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        for _ in 0..steps {
            let mean = |(vertex, &own): (usize, &T)| {
                let (sum, total) =
                    self.spokes.of(vertex).iter().fold((own, 1.0), |(sum, total), spoke| {
                        (sum + values[spoke.to as usize] * spoke.weight, total + spoke.weight)
                    });
                sum * f32::recip(total)
            };
            values = values.iter().enumerate().map(mean).collect();
        }
        values
    }

    /// The mean of `values` over the vertices that were merged into each of `count` others.
    pub fn merge(&self, values: &[Vec3], merged_into: &[u32], count: usize) -> Vec<Vec3> {
        let mut sums = vec![(Vec3::zeros(), 1e-20); count];
        for ((value, &area), &into) in values.iter().zip(&self.areas).zip(merged_into) {
            sums[into as usize].0 += value * area;
            sums[into as usize].1 += area;
        }
        sums.into_iter().map(|(sum, area)| sum / area).collect()
    }

    /// Two tangents that make a right-handed frame with the normal.
    pub fn tangents(&self, vertex: usize) -> [Vec3; 2] {
        let normal = self.normals[vertex];
        let axis = if normal.x.abs() < 0.6 { Vec3::x() } else { Vec3::y() };
        let first = normal.cross(&axis).normalize();
        [first, normal.cross(&first)]
    }

    /// The columns are a vertex's tangents and its normal.
    pub fn frame(&self, vertex: usize) -> Matrix3<f32> {
        let [first, second] = self.tangents(vertex);
        Matrix3::from_columns(&[first, second, self.normals[vertex]])
    }

    /// For each spoke of a vertex, what the difference of a function along it adds to the
    /// function's gradient, in the coordinates of [`Self::tangents`]. A least-squares fit.
    pub fn gradient_stencil(&self, vertex: usize) -> Vec<(usize, [f32; 2])> {
        let [first, second] = self.tangents(vertex);
        let flatten = |spoke: &Spoke| {
            let [x, y] = [spoke.span.dot(&first), spoke.span.dot(&second)];
            let stretch = spoke.span.norm() / x.hypot(y).max(1e-12);
            (spoke.to as usize, spoke.weight, x * stretch, y * stretch)
        };
        let flat: Vec<_> = self.spokes.of(vertex).iter().map(flatten).collect();
        let [xx, xy, yy] = flat.iter().fold([0.0; 3], |[xx, xy, yy], &(_, weight, x, y)| {
            [xx + weight * x * x, xy + weight * x * y, yy + weight * y * y]
        });
        let ridge = 1e-3 * (xx + yy) + 1e-12;
        let (xx, yy) = (xx + ridge, yy + ridge);
        let inverse = (xx * yy - xy * xy).recip();
        let solve = |(to, weight, x, y): (usize, f32, f32, f32)| {
            (to, [yy * x - xy * y, xx * y - xy * x].map(|part| part * weight * inverse))
        };
        flat.into_iter().map(solve).collect()
    }
}
