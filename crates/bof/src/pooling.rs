use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

use crate::{
    Error, Real, Vocabulary,
    error::{check_count, check_not_negative, check_positive},
    real::checked_magnitude,
    tiles::{TILE, scratch},
    vocabulary::SoftCoder,
};

/// How a row is shared among the words.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantisation {
    /// All to the nearest word, as in [`Vocabulary::nearest`].
    Hard,
    /// By a Gaussian of the distance, as in [`Vocabulary::soft_codes`].
    Soft {
        /// The Gaussian's width, in the rows' units.
        sigma: f64,
    },
}

/// The weighted mean of the rows of `codes`.
///
/// `weights` has one entry for each row, such as the area that it stands for; only their ratios
/// matter. Without them all rows count alike.
pub fn pool<T: Real>(codes: ArrayView2<T>, weights: Option<&[f64]>) -> Result<Vec<f64>, Error> {
    checked_magnitude(codes)?;
    let mut mean = Array1::zeros(codes.ncols());
    for (code, weight) in codes.outer_iter().zip(normalised(weights, codes.nrows())?) {
        mean.zip_mut_with(&code, |mean: &mut f64, &entry| *mean += weight * entry.into());
    }
    Ok(mean.to_vec())
}

impl<T: Real> Vocabulary<T> {
    /// The bag of features: each word's share of the total weight, summing to 1.
    ///
    /// This is [`pool`] of the rows' codes, without the table of codes being formed.
    pub fn bag(
        &self,
        rows: ArrayView2<T>,
        weights: Option<&[f64]>,
        quantisation: Quantisation,
    ) -> Result<Vec<f64>, Error> {
        const BATCH: usize = 64;
        let count = self.words().nrows();
        let mut bag = vec![0.0; count];
        let Quantisation::Soft { sigma } = quantisation else {
            let labels = self.nearest(rows)?;
            for (word, weight) in labels.into_iter().zip(normalised(weights, rows.nrows())?) {
                bag[word as usize] += weight;
            }
            return Ok(bag);
        };
        let coder = SoftCoder::new(self, rows, sigma)?;
        let weights = normalised(weights, rows.nrows())?;
        let parts = weights.par_chunks(BATCH * TILE).enumerate().map(|(batch, weights)| {
            let (mut squares, mut shares) = (scratch(count), scratch(count));
            let mut sums = scratch::<f64>(count);
            for (tile, weights) in (batch * BATCH..).zip(weights.chunks(TILE)) {
                coder.shares(tile, &mut squares, &mut shares);
                for (sum, share) in sums.iter_mut().zip(&shares) {
                    for ((sum, share), weight) in sum.iter_mut().zip(share).zip(weights) {
                        *sum += share * weight;
                    }
                }
            }
            sums.iter().map(|lanes| lanes.iter().sum()).collect::<Vec<f64>>()
        });
        for part in parts.collect::<Vec<_>>() {
            bag.iter_mut().zip(part).for_each(|(sum, more)| *sum += more);
        }
        Ok(bag)
    }
}

/// One weight for each of `rows` rows, summing to 1.
pub(crate) fn normalised(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>, Error> {
    let Some(weights) = weights else { return Ok(vec![1.0 / rows as f64; rows]) };
    check_count("weights", rows, weights.len())?;
    check_not_negative(weights.iter().copied(), |row| format!("the weight of row {row}"))?;
    let total = weights.iter().sum();
    check_positive("the sum of the weights", total)?;
    Ok(weights.iter().map(|weight| weight / total).collect())
}
