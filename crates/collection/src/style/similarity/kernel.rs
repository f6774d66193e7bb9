//! How alike a profile is to those of the training shapes.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::profile::Profile;

/// A histogram's kernel falls to exp(−this) at the mean squared distance between training shapes.
const SHARPNESS: f32 = 2.0;
/// Added to the spread of each bin, as a share of the mean spread, so that noise is not amplified.
const LEAST_SPREAD: f32 = 0.5;

/// The mean of one Gaussian kernel for each histogram.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Kernel(Vec<Gaussian>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Gaussian {
    /// What each bin is multiplied by.
    gains: Vec<f32>,
    /// For each bin, its value in every landmark, after the gain.
    landmarks: Vec<Vec<f32>>,
}

impl Kernel {
    pub fn new(landmarks: &[&Profile]) -> Self {
        let histograms = landmarks.first().map_or(0, |profile| profile.0.len());
        let gaussian = |histogram: usize| {
            let rows = || landmarks.iter().map(|profile| &profile.0[histogram]);
            let column = |bin: usize| rows().map(|row| row[bin]).collect::<Array1<f32>>();
            let columns: Vec<_> = (0..landmarks[0].0[histogram].len()).map(column).collect();
            let spreads: Array1<f32> = columns.iter().map(|column| column.std(0.0)).collect();
            let widths = &spreads + (LEAST_SPREAD * spreads.mean().unwrap_or(0.0) + 1e-6);
            let mean_square = 2.0 * (&spreads / &widths).pow2().sum();
            let gains = (SHARPNESS / mean_square.max(1e-6)).sqrt() / widths;
            let scaled = columns.iter().zip(&gains).map(|(column, &gain)| (column * gain).to_vec());
            Gaussian { landmarks: scaled.collect(), gains: gains.to_vec() }
        };
        Self((0..histograms).map(gaussian).collect())
    }

    /// From 0 to 1, for each of the `count` landmarks.
    pub fn row(&self, profile: &Profile, count: usize) -> Vec<f64> {
        let mut row = vec![0.0; count];
        for (gaussian, histogram) in self.0.iter().zip(&profile.0) {
            let mut squares = vec![0.0_f32; count];
            for ((bin, gain), column) in
                histogram.iter().zip(&gaussian.gains).zip(&gaussian.landmarks)
            {
                let own = bin * gain;
                for (square, other) in squares.iter_mut().zip(column) {
                    *square += (own - other).powi(2);
                }
            }
            for (sum, square) in row.iter_mut().zip(squares) {
                *sum += f64::from((-square).exp()) / self.0.len() as f64;
            }
        }
        row
    }
}
