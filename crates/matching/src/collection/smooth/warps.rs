//! The smooth warps of space that a template can undergo.
//!
//! A warp is an affine map plus a sum of the leading eigenfunctions of a Gaussian kernel, as in
//! Lüthi, Gerig, Jud and Vetter, *Gaussian Process Morphable Models* (2018). They are scaled so that
//! a likely warp has coefficients of about 1.

use nalgebra::DMatrix;
use ndarray::{Array2, s};
use shapeprint_mesh::plane_across;

use super::form::{Form, Site};
use crate::vec3::Vec3;

/// The first functions are 1, x, y and z.
pub const AFFINE: usize = 4;
/// The width of each Gaussian, and the usual displacement by it.
const SCALES: [(f32, f32); 3] = [(1.0, 0.12), (0.5, 0.04), (0.25, 0.012)];
/// How many functions there are.
pub const FUNCTIONS: usize = 100;
/// The kernel is sampled at so many points.
const CENTRES: usize = 180;

/// The functions that warps are made of, the broadest first.
pub struct Warps {
    centres: Vec<Vec3>,
    /// A row for each centre, and a column for each function after the affine ones.
    mixtures: Array2<f32>,
}

/// A form, with the functions at its sites.
pub struct Template {
    pub form: Form,
    pub warps: Warps,
    /// For each level, three slabs with a row for each site of the surface, then of the border:
    /// the functions' values, and their slopes along two tangents.
    pub tables: Vec<Array2<f32>>,
}

impl Template {
    pub fn new(form: Form) -> Self {
        let centres: Vec<_> =
            form.levels[1].surface.iter().take(CENTRES).map(|s| s.point).collect();
        let warps = Warps::new(centres);
        let tables = form
            .levels
            .iter()
            .map(|level| warps.with_slopes(&[&level.surface[..], &level.border].concat()));
        Self { tables: tables.collect(), warps, form }
    }
}

impl Warps {
    fn new(centres: Vec<Vec3>) -> Self {
        let count = centres.len();
        let between = |a: usize, b: usize| f64::from(kernel(&(centres[a] - centres[b])).0);
        let eigen = DMatrix::from_fn(count, count, between).symmetric_eigen();
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        // A function below the rounding of single precision stays zero.
        let least = 1e-6 * eigen.eigenvalues.max();
        let mixture = |(centre, function): (usize, usize)| match order.get(function) {
            Some(&column) if eigen.eigenvalues[column] > least => {
                (eigen.eigenvectors[(centre, column)] / eigen.eigenvalues[column].sqrt()) as f32
            }
            _ => 0.0,
        };
        Self { mixtures: Array2::from_shape_fn((count, FUNCTIONS - AFFINE), mixture), centres }
    }

    /// A row for each point, and a column for each function.
    pub fn at(&self, points: &[Vec3]) -> Array2<f32> {
        let value = |(row, centre): (usize, usize)| kernel(&(points[row] - self.centres[centre])).0;
        let kernels = Array2::from_shape_fn((points.len(), self.centres.len()), value);
        self.table(&kernels, points.iter().map(|point| (1.0, *point)))
    }

    fn with_slopes(&self, sites: &[Site]) -> Array2<f32> {
        let count = sites.len();
        let mut kernels = Array2::zeros((3 * count, self.centres.len()));
        let mut affine = vec![(0.0, Vec3::zeros()); 3 * count];
        for (row, site) in sites.iter().enumerate() {
            let [first, second] = plane_across(site.normal.cast()).map(|axis| axis.cast::<f32>());
            affine[row] = (1.0, site.point);
            (affine[count + row].1, affine[2 * count + row].1) = (first, second);
            for (column, centre) in self.centres.iter().enumerate() {
                let (value, gradient) = kernel(&(site.point - centre));
                kernels[[row, column]] = value;
                kernels[[count + row, column]] = gradient.dot(&first);
                kernels[[2 * count + row, column]] = gradient.dot(&second);
            }
        }
        self.table(&kernels, affine.into_iter())
    }

    fn table(
        &self,
        kernels: &Array2<f32>,
        affine: impl Iterator<Item = (f32, Vec3)>,
    ) -> Array2<f32> {
        let mut table = Array2::zeros((kernels.nrows(), FUNCTIONS));
        table.slice_mut(s![.., AFFINE..]).assign(&kernels.dot(&self.mixtures));
        for (mut row, (constant, linear)) in table.outer_iter_mut().zip(affine) {
            (row[0], row[1], row[2], row[3]) = (constant, linear.x, linear.y, linear.z);
        }
        table
    }
}

/// The covariance of the displacements at two points that are `gap` apart, and its gradient.
fn kernel(gap: &Vec3) -> (f32, Vec3) {
    let (mut value, mut slope) = (0.0, 0.0);
    for (width, amplitude) in SCALES {
        // The floor keeps the products of tables clear of slow subnormal numbers.
        let term =
            amplitude * amplitude * (-0.5 * gap.norm_squared() / (width * width)).max(-30.0).exp();
        (value, slope) = (value + term, slope - term / (width * width));
    }
    (value, gap * slope)
}
