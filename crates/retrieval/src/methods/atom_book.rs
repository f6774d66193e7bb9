//! From a descriptor at each vertex to pooled sparse codes for the shape.

use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_bof::{
    Dictionary, DictionaryOptions, KMeansOptions, LabelledSet, Penalty, SupervisionOptions, kmeans,
    learn_dictionary, soft_root, supervise_dictionary,
};

use super::{
    check_fitted_length,
    codebook::{PointDescriptors, at_most, sample_rows, whitening},
};
use crate::MethodError;

/// For rows of length 1. It leaves about four atoms in a code.
const PENALTY: Penalty = Penalty { l1: 0.35, l2: 0.1 };
/// Batches of learning without labels.
const BATCHES: usize = 100;
/// Each row gets this as one more entry, so that its direction also tells its distance from the mean.
const HEIGHT: f32 = 0.5;
/// The knee of [`soft_root`], times the number of atoms.
const KNEE: f64 = 0.25;
/// Supervision sees each shape as this many weighted rows.
const CONDENSED_ROWS: usize = 128;

/// A dictionary, and the coordinates in which it was learned.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AtomBook {
    frame: Frame,
    atoms: Array2<f32>,
}

impl AtomBook {
    /// Learns `atoms` atoms, or as many as the sample has distinct rows.
    pub(super) fn fit(sample: &[&PointDescriptors], atoms: usize) -> Result<Self, MethodError> {
        let rows = sample_rows(sample, atoms)?;
        let frame = Frame::fit(&rows);
        let rows = lifted(&frame.apply(&rows)?);
        let learn = |atoms| {
            let options = DictionaryOptions::new(atoms, PENALTY);
            learn_dictionary(rows.view(), &DictionaryOptions { batches: BATCHES, ..options })
        };
        let dictionary = at_most(atoms, learn)?;
        Ok(Self { frame, atoms: dictionary.atoms().to_owned() })
    }

    /// Moves the atoms so that shapes of one class get close bags.
    pub(super) fn supervised(
        self,
        sample: &[&PointDescriptors],
        classes: &[usize],
        batches: usize,
    ) -> Result<Self, MethodError> {
        if classes.len() != sample.len() {
            return Err(format!("{} classes for {} shapes", classes.len(), sample.len()).into());
        }
        let condensed = sample.par_iter().map(|shape| self.condensed(shape));
        let condensed = condensed.collect::<Result<Vec<_>, _>>()?;
        let sets: Vec<_> = (condensed.iter().zip(classes))
            .map(|((rows, shares), &class)| LabelledSet {
                rows: rows.view(),
                weights: Some(shares),
                class,
            })
            .collect();
        let options = SupervisionOptions {
            batches,
            knee: Some(self.knee()),
            ..SupervisionOptions::new(PENALTY)
        };
        let trained = supervise_dictionary(&Dictionary::new(self.atoms)?, &sets, &options)?;
        Ok(Self { frame: self.frame, atoms: trained.dictionary.atoms().to_owned() })
    }

    /// The soft root of the mean code over the area.
    pub(super) fn bag(&self, shape: &PointDescriptors) -> Result<Vec<f32>, MethodError> {
        let rows = lifted(&self.frame.apply(&shape.rows)?);
        let shares = shape.weights();
        let bag = Dictionary::new(self.atoms.clone())?.bag(rows.view(), Some(&shares), PENALTY)?;
        Ok(bag.into_iter().map(|mean| soft_root(mean, self.knee()) as f32).collect())
    }

    fn knee(&self) -> f64 {
        KNEE / self.atoms.nrows() as f64
    }

    /// The centres and shares of clusters of a shape's rows. Codes are piecewise linear, so these
    /// give nearly the whole shape's bag, which a random sample of as many rows would not.
    fn condensed(&self, shape: &PointDescriptors) -> Result<(Array2<f32>, Vec<f64>), MethodError> {
        let rows = self.frame.apply(&shape.rows)?;
        let options = |words| KMeansOptions { max_rounds: 2, ..KMeansOptions::new(words) };
        let clusters = at_most(CONDENSED_ROWS, |words| kmeans(rows.view(), &options(words)))?;
        let mut centres = Array2::zeros(clusters.vocabulary.words().dim());
        let mut shares = Array1::<f32>::zeros(centres.nrows());
        for ((row, &share), cluster) in rows.outer_iter().zip(&shape.shares).zip(clusters.labels) {
            centres.row_mut(cluster as usize).scaled_add(share, &row);
            shares[cluster as usize] += share;
        }
        centres /= &shares.mapv(|share| share.max(f32::MIN_POSITIVE)).insert_axis(Axis(1));
        Ok((lifted(&centres), shares.into_iter().map(f64::from).collect()))
    }
}

/// Centres and whitens descriptors, and brings their root mean square length to 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Frame {
    centre: Array1<f32>,
    projection: Array2<f32>,
}

impl Frame {
    fn fit(rows: &Array2<f32>) -> Self {
        let count = rows.nrows() as f32;
        let (centre, projection) = (rows.sum_axis(Axis(0)) / count, whitening(rows, 0.5));
        // The floor serves samples so uniform that their rows differ only by meshing.
        let length = ((rows - &centre).dot(&projection).pow2().sum() / count).sqrt().max(1.0);
        Self { centre, projection: projection / length }
    }

    fn apply(&self, rows: &Array2<f32>) -> Result<Array2<f32>, MethodError> {
        check_fitted_length(rows.ncols(), self.centre.len())?;
        Ok((rows - &self.centre).dot(&self.projection))
    }
}

/// Adds a column of [`HEIGHT`], and scales each row to length 1.
fn lifted(rows: &Array2<f32>) -> Array2<f32> {
    let mut lifted = Array2::from_elem((rows.nrows(), rows.ncols() + 1), HEIGHT);
    lifted.slice_mut(s![.., ..-1]).assign(rows);
    for mut row in lifted.outer_iter_mut() {
        row /= row.dot(&row).sqrt();
    }
    lifted
}
