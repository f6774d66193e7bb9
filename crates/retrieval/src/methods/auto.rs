use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::{ViewBasis, ViewHistograms};
use shapeprint_mesh::Mesh;

use super::{NonRigid, Rigid, design, nonrigid};
use crate::{CandidateVector, Method, MethodError, moments::Layout};

/// The share of their rigid distance that two poses of one object keep.
pub(super) const COST_OF_POSE: f32 = 0.25;
/// What a non-rigid distance of one spread counts for. Unrelated views are about 1.4 apart.
const COST_OF_SPREAD: f32 = 1.5;
/// A smaller spread is the work of meshing, not of shape.
const LEAST_SPREAD: f32 = 0.1;

/// The `auto` method: two shapes are close if they look alike, or are one object in two poses.
///
/// With r the [`Rigid`] distance and n the [`NonRigid`] one, the distance is
/// min(r, r / 4 + 1.5 n / √(s₁ s₂)). A shape's *spread* s is its root mean square non-rigid
/// distance to the collection. So n counts only where it singles a pair out, which among polygon
/// soups it seldom does. A shape that `nonrigid` cannot describe is compared by r alone.
///
/// Where two CAD parts have their rims and corners in the same places, r is first lowered by what
/// their facets explain.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Auto {
    /// The options of the rigid part.
    pub rigid: Rigid,
    /// The options of the non-rigid part.
    pub nonrigid: NonRigid,
}

/// What [`Auto`] measures on one shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    views: ViewHistograms,
    layout: Layout,
    intrinsic: Option<nonrigid::Features>,
}

/// What [`Auto`] learns from a collection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    views: ViewBasis,
    intrinsic: Option<Intrinsic>,
}

/// The non-rigid model, and the mean and total variance of the sample's signatures under it.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Intrinsic {
    model: nonrigid::Model,
    mean: Vec<f32>,
    variance: f32,
}

impl Auto {
    /// The rigid distance, and the non-rigid one in spreads if both shapes have that part.
    pub(super) fn gaps(&self, model: &Model, a: &[f32], b: &[f32]) -> (f32, Option<f32>) {
        let ((a_views, a_rest), (b_views, b_rest)) = (parts(a), parts(b));
        let [(a_views, a_layout), (b_views, b_layout)] = [a_views, b_views].map(design::split);
        let rigid = self.rigid.distance(&model.views, a_views, b_views);
        let rigid = design::without_facets(rigid, &a_layout, &b_layout);
        let (Some(fitted), [a_spread, a @ ..], [b_spread, b @ ..]) =
            (&model.intrinsic, a_rest, b_rest)
        else {
            return (rigid, None);
        };
        (rigid, Some(self.nonrigid.distance(&fitted.model, a, b) / (a_spread * b_spread).sqrt()))
    }

    fn fit_intrinsic(&self, sample: &[&nonrigid::Features]) -> Result<Intrinsic, MethodError> {
        let model = self.nonrigid.fit(sample)?;
        let signatures: Result<Vec<_>, _> =
            sample.par_iter().map(|shape| self.nonrigid.describe(&model, shape)).collect();
        let (signatures, count) = (signatures?, sample.len() as f32);
        let mean: Vec<f32> = (0..signatures[0].len())
            .map(|entry| signatures.iter().map(|signature| signature[entry]).sum::<f32>() / count)
            .collect();
        let squares = signatures.iter().map(|s| self.nonrigid.distance(&model, s, &mean).powi(2));
        // Makes up for each sample shape's distance of 0 to itself, which matters among a few.
        let correction = (count + 1.0) / (count - 1.0).max(1.0);
        Ok(Intrinsic { variance: correction * squares.sum::<f32>() / count, model, mean })
    }
}

impl Method for Auto {
    const NAME: &'static str = "auto";
    // Rises with either part's.
    const VERSION: u32 = Rigid::VERSION + NonRigid::VERSION;
    const SUMMARY: &'static str = "Rigid or nonrigid, whichever suits each pair: for any folder";

    type Features = Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        self.rigid.sample_size().max(self.nonrigid.sample_size())
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        let (views, intrinsic) =
            rayon::join(|| self.rigid.features(shape), || self.nonrigid.features(shape).ok());
        Ok(Features { views: views?, layout: design::layout(shape), intrinsic })
    }

    fn fit(&self, sample: &[&Features]) -> Result<Model, MethodError> {
        let views: Vec<_> = sample.iter().map(|shape| &shape.views).collect();
        let intrinsic: Vec<_> =
            sample.iter().filter_map(|shape| shape.intrinsic.as_ref()).collect();
        let intrinsic = (!intrinsic.is_empty()).then(|| self.fit_intrinsic(&intrinsic));
        Ok(Model { views: self.rigid.fit(&views)?, intrinsic: intrinsic.transpose()? })
    }

    /// The length of the rigid signature with the layout, those two, and then any spread and non-rigid one.
    fn describe(&self, model: &Model, features: &Features) -> Result<Vec<f32>, MethodError> {
        let mut signature = self.rigid.describe(&model.views, &features.views)?;
        signature.extend(features.layout.0);
        signature.insert(0, signature.len() as f32);
        if let (Some(fitted), Some(features)) = (&model.intrinsic, &features.intrinsic) {
            let intrinsic = self.nonrigid.describe(&fitted.model, features)?;
            let from_mean = self.nonrigid.distance(&fitted.model, &intrinsic, &fitted.mean);
            signature.push((from_mean.powi(2) + fitted.variance).sqrt().max(LEAST_SPREAD));
            signature.extend(intrinsic);
        }
        Ok(signature)
    }

    fn distance(&self, model: &Model, a: &[f32], b: &[f32]) -> f32 {
        let (rigid, spreads) = self.gaps(model, a, b);
        spreads.map_or(rigid, |spreads| rigid.min(COST_OF_POSE * rigid + COST_OF_SPREAD * spreads))
    }

    /// Those of the views, and the non-rigid signature as a second aspect.
    fn candidate_vectors(&self, model: &Model, signature: &[f32]) -> Vec<CandidateVector> {
        let (views, rest) = parts(signature);
        let mut vectors = self.rigid.candidate_vectors(&model.views, design::split(views).0);
        vectors
            .extend(rest.get(1..).map(|rest| CandidateVector { aspect: 1, numbers: rest.into() }));
        vectors
    }

    fn is_signature(&self, model: &Model, numbers: &[f32]) -> bool {
        let (views, rest) = parts(numbers);
        let fits = |(&spread, rest): (&f32, &[f32])| {
            let length = model.intrinsic.as_ref().map(|fitted| fitted.mean.len());
            spread > 0.0 && length == Some(rest.len())
        };
        self.rigid.is_signature(&model.views, design::split(views).0)
            && rest.split_first().is_none_or(fits)
    }
}

/// A part that comes after its length, and what follows it.
pub(super) fn parts(signature: &[f32]) -> (&[f32], &[f32]) {
    let split = signature.split_first();
    split.and_then(|(&length, rest)| rest.split_at_checked(length as usize)).unwrap_or_default()
}
