use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_vectors::{SubspaceIteration, leading_axes};

use super::{
    ViewHistograms,
    histograms::CHANNELS,
    symmetry::{BLOCKS, Block, POSE_LENGTH, SYMMETRIES},
};
use crate::Error;

/// The mean is taken as if the sample held this many blank poses too, so that a shape which is the
/// whole sample still differs from it.
const BLANK_POSES: f32 = 2.0;
/// Added to every variance: this much, and this much over the number of poses. Small or uniform
/// samples then leave room for shapes unlike them, and do not magnify noise.
const LEAST_VARIANCE: f64 = 1e-3;
const UNSEEN_VARIANCE: f64 = 0.1;

/// The directions in which the [`ViewHistograms`] of a collection differ most: 270 kB.
///
/// They are the principal components of the collection in all its 48 poses, each scaled by its
/// variance to the power −¼.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ViewBasis {
    /// Of the first block. Over all poses, the others have a mean of zero.
    mean: Vec<f32>,
    /// For each block, a matrix in row-major order.
    projections: [Vec<f32>; BLOCKS.len()],
}

impl ViewBasis {
    /// Learns from any number of shapes; more than a few hundred add little.
    pub fn fit(sample: &[&ViewHistograms]) -> Self {
        let mut poses: Vec<_> = sample.par_iter().flat_map_iter(|s| s.transforms()).collect();
        let count = poses.len() as f32 + BLANK_POSES;
        let mean: Vec<f32> = (0..CHANNELS)
            .map(|channel| poses.iter().map(|pose| pose[[0, channel]]).sum::<f32>() / count)
            .collect();
        poses.iter_mut().for_each(|pose| centre(pose, &mean));

        let mut projections: [Vec<f32>; BLOCKS.len()] = Default::default();
        projections.par_iter_mut().enumerate().for_each(|(number, projection)| {
            let Block { rows, columns } = BLOCKS[number];
            let mut table = Array2::zeros((0, rows * CHANNELS));
            for pose in &poses {
                table.append(Axis(0), block(pose, number)).expect("blocks have one width");
            }
            // With this factor the Fourier transform keeps lengths.
            let gain = (rows as f64 / SYMMETRIES as f64).sqrt();
            let scale = gain * gain / (f64::from(count) * rows as f64);
            let (scatter, size) = (table.t().dot(&table), table.ncols());
            let covariance =
                DMatrix::from_fn(size, size, |i, j| f64::from(scatter[[i, j]]) * scale);
            let floor = LEAST_VARIANCE + UNSEEN_VARIANCE / f64::from(count);
            let axes = half_whitening(covariance, floor, columns) * gain;
            *projection = axes.transpose().iter().map(|&entry| entry as f32).collect();
        });
        Self { mean, projections }
    }

    /// A unit vector of 408 numbers for each of the shape's one or two poses.
    ///
    /// Fails only if the basis was read from damaged data.
    pub fn signature(&self, shape: &ViewHistograms) -> Result<Vec<f32>, Error> {
        let mut signature = Vec::with_capacity(2 * POSE_LENGTH);
        for mut pose in shape.transforms() {
            centre(&mut pose, &self.mean);
            let start = signature.len();
            for (number, Block { rows, columns }) in BLOCKS.into_iter().enumerate() {
                let axes =
                    ArrayView2::from_shape((rows * CHANNELS, columns), &self.projections[number]);
                signature.extend(block(&pose, number).dot(&axes.map_err(|_| Error::DamagedBasis)?));
            }
            let length = signature[start..].iter().map(|entry| entry * entry).sum::<f32>().sqrt();
            signature[start..].iter_mut().for_each(|entry| *entry /= length.max(1e-12));
        }
        Ok(signature)
    }
}

fn centre(transform: &mut Array2<f32>, mean: &[f32]) {
    transform.row_mut(0).iter_mut().zip(mean).for_each(|(entry, mean)| *entry -= mean);
}

/// One representation's part of a transform, in the rows that symmetries mix.
fn block(transform: &Array2<f32>, number: usize) -> ArrayView2<'_, f32> {
    let start: usize = BLOCKS[..number].iter().map(|block| block.rows * block.rows).sum();
    let rows = BLOCKS[number].rows;
    let part = transform.slice(s![start..start + rows * rows, ..]);
    part.into_shape_with_order((rows, rows * CHANNELS)).expect("whole rows are contiguous")
}

/// The leading `count` principal axes as columns, each times (variance + `floor`)^−¼.
///
/// The floor keeps the iteration at full rank, and leaves random axes where the sample has too few.
fn half_whitening(mut covariance: DMatrix<f64>, floor: f64, count: usize) -> DMatrix<f64> {
    const EFFORT: SubspaceIteration = SubspaceIteration { rounds: 3, spare_axes: 12 };
    let size = covariance.nrows();
    covariance += DMatrix::identity(size, size) * floor;
    let (variances, mut axes) = leading_axes(&covariance, count, EFFORT);
    for (mut axis, variance) in axes.column_iter_mut().zip(variances) {
        axis *= variance.powf(-0.25);
    }
    axes
}
