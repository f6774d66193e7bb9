use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::{
    ViewBasis, ViewHistograms, is_view_signature, view_distance, view_invariants,
};
use shapeprint_mesh::Mesh;

use crate::{CandidateVector, Method, MethodError};

/// The `rigid` method: for shapes that keep their form, the most accurate one without a network.
///
/// It compares depth views in the orientation that matches best; see
/// [`shapeprint_descriptors::views`]. Distances run from 0 to 2.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rigid {}

impl Method for Rigid {
    const NAME: &'static str = "rigid";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Depth views: the best for man-made models and polygon soups";

    type Features = ViewHistograms;
    type Model = ViewBasis;

    fn sample_size(&self) -> usize {
        512
    }

    fn features(&self, shape: &Mesh) -> Result<ViewHistograms, MethodError> {
        Ok(ViewHistograms::new(shape)?)
    }

    fn fit(&self, sample: &[&ViewHistograms]) -> Result<ViewBasis, MethodError> {
        Ok(ViewBasis::fit(sample))
    }

    fn describe(&self, basis: &ViewBasis, views: &ViewHistograms) -> Result<Vec<f32>, MethodError> {
        Ok(basis.signature(views)?)
    }

    fn distance(&self, _: &ViewBasis, a: &[f32], b: &[f32]) -> f32 {
        view_distance(a, b)
    }

    fn candidate_vectors(&self, _: &ViewBasis, signature: &[f32]) -> Vec<CandidateVector> {
        let poses = view_invariants(signature).into_iter();
        poses.map(|numbers| CandidateVector { aspect: 0, numbers }).collect()
    }

    fn is_signature(&self, _: &ViewBasis, numbers: &[f32]) -> bool {
        is_view_signature(numbers)
    }
}
