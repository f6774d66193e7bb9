//! The distinction of one shape's regions, and of the surface between them.

use rayon::prelude::*;
use shapeprint_mesh::Point;

use crate::{
    Error, SCALES, Signature,
    error::{check_count, check_range},
};

/// The deviation of each site's Gaussian, in root mean square radii.
const SPREAD: f64 = 0.15;

/// A score from 0 to 1 for each region of a shape.
#[derive(Debug, Clone, PartialEq)]
pub struct Distinction {
    values: Vec<f32>,
}

impl Distinction {
    pub(crate) fn new(values: Vec<f32>) -> Self {
        Self { values }
    }

    /// Scale after scale, a value for each site.
    pub fn regions(&self) -> &[f32] {
        &self.values
    }

    /// A value for each site: at one scale, or else the mean over all.
    pub fn sites(&self, scale: Option<usize>) -> Result<Vec<f32>, Error> {
        let mut scales = self.values.chunks(self.values.len() / SCALES);
        if let Some(scale) = scale {
            check_range("scale", scale, 0..=SCALES - 1)?;
            return Ok(scales.nth(scale).unwrap_or_default().to_vec());
        }
        let mut means = vec![0.0; self.values.len() / SCALES];
        for values in scales {
            means.iter_mut().zip(values).for_each(|(mean, value)| *mean += value / SCALES as f32);
        }
        Ok(means)
    }

    /// The place in [`Self::regions`] of the best one. For a query, it is the choice of an oracle
    /// that knows the query's class.
    pub fn best_region(&self) -> usize {
        let regions = (0..self.values.len()).rev();
        regions.max_by(|&a, &b| self.values[a].total_cmp(&self.values[b])).unwrap_or(0)
    }

    /// [`Self::sites`] spread by a mixture of Gaussians to any points of the shape, such as its
    /// vertices. Each value is a weighted mean of the sites'.
    pub fn at(
        &self,
        shape: &Signature,
        scale: Option<usize>,
        points: &[Point],
    ) -> Result<Vec<f64>, Error> {
        let values = self.sites(scale)?;
        check_count("sites", values.len(), shape.sites.len())?;
        let at = |squares: &mut Vec<f64>, point: &Point| {
            // A loose vertex may be too far away to square.
            let point = shape.extent.local(point).map(|x| x.clamp(-1e6, 1e6));
            squares.clear();
            squares
                .extend(shape.sites.iter().map(|s| (s.position().cast() - point).norm_squared()));
            let nearest = squares.iter().copied().fold(f64::INFINITY, f64::min);
            let (mut sum, mut total) = (0.0, 0.0);
            for (square, &value) in squares.iter().zip(&values) {
                let exponent = (nearest - square) / (2.0 * SPREAD * SPREAD);
                if exponent > -16.0 {
                    let weight = exponent.exp();
                    (sum, total) = (sum + weight * f64::from(value), total + weight);
                }
            }
            sum / total
        };
        Ok(points.par_iter().with_min_len(1024).map_init(Vec::new, at).collect())
    }
}
