//! Learning a distance between signatures.

use ndarray::{Array2, aview1};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_bof::Whitening;

use super::check_fitted_length;
use crate::{MethodError, Metric};

/// The most neighbours that are taken to show the same object.
const NEIGHBOURS: usize = 8;
/// A sample earns one neighbour for this many shapes, so a handful of shapes teaches nothing.
const SHAPES_PER_NEIGHBOUR: usize = 20;
/// The variance between neighbours at which a direction's squared weight is halved.
const HALVING_VARIANCE: f32 = 0.0005;

/// A linear map that shrinks the directions in which near neighbours differ. Those are mostly the
/// effects of pose and meshing.
///
/// It is a [`Whitening`] with neighbours in place of classes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct NeighbourWhitening {
    map: Array2<f32>,
}

impl NeighbourWhitening {
    /// `sample` has at least one signature, and all have the same length.
    pub fn fit(sample: &[Vec<f32>]) -> Result<Self, MethodError> {
        let length = sample[0].len();
        let neighbours = NEIGHBOURS.min(sample.len() / SHAPES_PER_NEIGHBOUR);
        let differences_around = |shape: &Vec<f32>| {
            let mut others: Vec<_> = sample
                .iter()
                .map(|other| (Metric::Euclidean.distance(shape, other), other))
                .collect();
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            let nearest =
                others[1..=neighbours].iter().flat_map(|(_, other)| other.iter().zip(shape));
            nearest.map(|(a, b)| a - b).collect::<Vec<f32>>()
        };
        let differences: Vec<f32> = sample.par_iter().flat_map_iter(differences_around).collect();
        let differences = Array2::from_shape_vec((sample.len() * neighbours, length), differences)?;
        let map = Whitening::of_differences(differences.view(), HALVING_VARIANCE.into())?.map;
        Ok(Self {
            map: Array2::from_shape_fn(map.dim(), |(row, column)| map[[column, row]] as f32),
        })
    }

    pub fn apply(&self, signature: &[f32]) -> Result<Vec<f32>, MethodError> {
        check_fitted_length(signature.len(), self.map.ncols())?;
        Ok(self.map.dot(&aview1(signature)).to_vec())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn whitening_shrinks_only_the_direction_in_which_neighbours_differ() {
        // Ten pairs, far apart along one axis; partners differ by 0.1 along the other.
        let sample: Vec<_> =
            (0..20_u8).map(|i| vec![f32::from(i / 2), 0.1 * f32::from(i % 2)]).collect();
        let shrunk = (1.0 + 0.01 / HALVING_VARIANCE).sqrt().recip();
        let mapped = NeighbourWhitening::fit(&sample).unwrap().apply(&[1.0, 1.0]).unwrap();
        assert_relative_eq!(mapped[..], [1.0, shrunk][..], max_relative = 1e-5);
        let untrained = NeighbourWhitening::fit(&sample[..4]).unwrap();
        assert_eq!(untrained.apply(&[1.0, 1.0]).unwrap(), [1.0, 1.0]);
    }
}
