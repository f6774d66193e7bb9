//! Ankerst, Kastenmüller, Kriegel and Seidl, *3D Shape Histograms for Similarity Search and
//! Classification in Spatial Databases* (1999).

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Point, Vector};

use super::{
    aligned::from_harmonics,
    harmonics::harmonic_coefficients,
    surface::{Ball, nearest_bins, normalised, root_shares, sample},
};
use crate::{Error, error::check_range};

pub(super) const MOST_SHELLS: usize = 128;

/// Options of [`shells`] and [`local_shells`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShellOptions {
    /// The length of the signature, at most 128. Default 32.
    pub shells: usize,
    /// Points drawn from the whole surface. Default 32,768.
    pub points: usize,
    /// Seeds the points. Default 0.
    pub seed: u64,
}

impl Default for ShellOptions {
    fn default() -> Self {
        Self { shells: 32, points: 32_768, seed: 0 }
    }
}

/// Options of [`sectors`] and [`sectors_and_shells`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SectorOptions {
    /// Shells of [`sectors_and_shells`], at most 128. Default 6.
    pub shells: usize,
    /// Harmonic degrees kept, at most 32. Default 12.
    pub degrees: usize,
    /// Points drawn from the surface. Default 32,768.
    pub points: usize,
    /// Seeds the points. Default 0.
    pub seed: u64,
}

impl Default for SectorOptions {
    fn default() -> Self {
        Self { shells: 6, degrees: 12, points: 32_768, seed: 0 }
    }
}

/// The square root of the share of the surface in each of the equally thick shells around the
/// centroid, out to 2.3 times the root mean square radius.
pub fn shells(shape: &Mesh, options: &ShellOptions) -> Result<Vec<f32>, Error> {
    let rows = local_shells(&normalised(shape)?, &[Ball::WHOLE], options)?;
    Ok(rows.into_iter().collect())
}

/// A row of [`shells`] for the surface inside each ball; zeros where no point fell inside.
pub fn local_shells(
    shape: &Mesh,
    balls: &[Ball],
    options: &ShellOptions,
) -> Result<Array2<f32>, Error> {
    check_range("shells", options.shells, 1..=MOST_SHELLS)?;
    let points = sample(shape, options.points, options.seed)?;
    let mut rows = Array2::zeros((balls.len(), options.shells));
    for (ball, mut row) in balls.iter().zip(rows.rows_mut()) {
        ball.check()?;
        let mut histogram = vec![0.0; options.shells];
        let per_radius = ball.radius.recip();
        let squares =
            points.iter().map(|point| ((point - ball.centre) * per_radius).norm_squared());
        for square in squares.filter(|&square| square <= 1.0) {
            for (shell, share) in nearest_bins((square as f32).sqrt(), options.shells) {
                histogram[shell] += share;
            }
        }
        row.assign(&ndarray::aview1(&root_shares(histogram)));
    }
    Ok(rows)
}

/// How much of the surface lies in each direction from the centroid, as harmonic coefficients.
pub fn sectors(shape: &Mesh, options: &SectorOptions) -> Result<Vec<f32>, Error> {
    sectors_and_shells(shape, &SectorOptions { shells: 1, ..*options })
}

/// [`sectors`] for each shell, out to 2.3 times the root mean square radius. The last shell takes what
/// lies beyond.
pub fn sectors_and_shells(shape: &Mesh, options: &SectorOptions) -> Result<Vec<f32>, Error> {
    let points = sample(&normalised(shape)?, options.points, options.seed)?;
    describe_points(&points, options.shells, options.degrees)
}

/// The signature of the density of a normalised shape's points.
pub(super) fn describe_points(
    points: &[Point],
    shells: usize,
    degrees: usize,
) -> Result<Vec<f32>, Error> {
    check_range("shells", shells, 1..=MOST_SHELLS)?;
    let mut masses = Array2::zeros((points.len(), shells));
    let mut directions = Vec::with_capacity(points.len());
    for (point, mut masses) in points.iter().zip(masses.rows_mut()) {
        let distance = point.coords.norm();
        directions.push(if distance > 0.0 { point.coords / distance } else { Vector::zeros() });
        for (shell, share) in nearest_bins((distance / Ball::WHOLE.radius) as f32, shells) {
            masses[shell] += share;
        }
    }
    Ok(from_harmonics(&harmonic_coefficients(&directions, masses.t(), degrees)?))
}
