//! Three ways to pool the same descriptors: Litman, Bronstein, Bronstein and Castellani, "Supervised
//! learning of bag-of-features shape descriptors using sparse coding", 2014.

use ndarray::{Axis, concatenate};
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::relief;
use shapeprint_mesh::Mesh;

use super::{
    atom_book::AtomBook,
    codebook::{Codebook, PointDescriptors},
    shape_google::log_heat,
    working_copy,
};
use crate::{LabelUse, Method, MethodError, Metric};

/// Times of the heat kernel signature, at an area of 1.
const TIMES: [f64; 8] = [0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256];

/// The `sparse` method: the mean sparse code of heat, curvature and thickness over the surface, with
/// a dictionary learned without labels. Signatures are compared by Manhattan distance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sparse {
    /// The resolution of the copy that is described. Default 2,000.
    pub triangles: usize,
    /// How many non-zero eigenpairs. Default 48.
    pub modes: usize,
    /// The size of the dictionary. Default 128.
    pub atoms: usize,
}

impl Default for Sparse {
    fn default() -> Self {
        Self { triangles: 2000, modes: 48, atoms: 128 }
    }
}

impl Method for Sparse {
    const NAME: &'static str = "sparse";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Sparse codes of heat, curvature and thickness: any pose";

    type Features = PointDescriptors;
    type Model = AtomBook;

    fn sample_size(&self) -> usize {
        512
    }

    fn features(&self, shape: &Mesh) -> Result<PointDescriptors, MethodError> {
        let shape = working_copy::prepare(shape, self.triangles, self.modes)?;
        let modes = shape.modes()?;
        let rows =
            concatenate(Axis(1), &[log_heat(modes, &TIMES)?.view(), relief(&shape)?.view()])?;
        Ok(PointDescriptors::new(rows.view(), modes.mass()))
    }

    fn fit(&self, sample: &[&PointDescriptors]) -> Result<AtomBook, MethodError> {
        AtomBook::fit(sample, self.atoms)
    }

    fn describe(
        &self,
        model: &AtomBook,
        shape: &PointDescriptors,
    ) -> Result<Vec<f32>, MethodError> {
        model.bag(shape)
    }

    fn distance(&self, _: &AtomBook, a: &[f32], b: &[f32]) -> f32 {
        Metric::Manhattan.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Manhattan)
    }
}

/// The `sparse-supervised` method: [`Sparse`], with its dictionary then trained on labels by the
/// triplet loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SparseSupervised {
    /// The descriptors, and the dictionary to start from.
    pub start: Sparse,
    /// How many batches of labelled shapes move the atoms. Default 450.
    pub batches: usize,
}

impl Default for SparseSupervised {
    fn default() -> Self {
        Self { start: Sparse::default(), batches: 450 }
    }
}

impl Method for SparseSupervised {
    const NAME: &'static str = "sparse-supervised";
    const VERSION: u32 = Sparse::VERSION;
    const SUMMARY: &'static str = "Sparse codes trained to separate your classes; needs --labels";

    type Features = PointDescriptors;
    type Model = AtomBook;

    fn sample_size(&self) -> usize {
        1024
    }

    fn label_use(&self) -> LabelUse {
        LabelUse::Required
    }

    fn features(&self, shape: &Mesh) -> Result<PointDescriptors, MethodError> {
        self.start.features(shape)
    }

    fn fit(&self, _: &[&PointDescriptors]) -> Result<AtomBook, MethodError> {
        Err("a supervised dictionary needs labels".into())
    }

    fn fit_labelled(
        &self,
        sample: &[&PointDescriptors],
        classes: &[usize],
    ) -> Result<AtomBook, MethodError> {
        self.start.fit(sample)?.supervised(sample, classes, self.batches)
    }

    fn describe(
        &self,
        model: &AtomBook,
        shape: &PointDescriptors,
    ) -> Result<Vec<f32>, MethodError> {
        self.start.describe(model, shape)
    }

    fn distance(&self, model: &AtomBook, a: &[f32], b: &[f32]) -> f32 {
        self.start.distance(model, a, b)
    }

    fn metric(&self) -> Option<Metric> {
        self.start.metric()
    }
}

/// The `quantised` method, the baseline for [`Sparse`]: its descriptors in a soft bag of words, with
/// as many words as it has atoms.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Quantised(pub Sparse);

impl Method for Quantised {
    const NAME: &'static str = "quantised";
    const VERSION: u32 = Sparse::VERSION;
    const SUMMARY: &'static str = "A bag of words over the descriptors of sparse: its baseline";

    type Features = PointDescriptors;
    type Model = Codebook;

    fn sample_size(&self) -> usize {
        self.0.sample_size()
    }

    fn features(&self, shape: &Mesh) -> Result<PointDescriptors, MethodError> {
        self.0.features(shape)
    }

    fn fit(&self, sample: &[&PointDescriptors]) -> Result<Codebook, MethodError> {
        Codebook::fit(sample, self.0.atoms)
    }

    fn describe(
        &self,
        model: &Codebook,
        shape: &PointDescriptors,
    ) -> Result<Vec<f32>, MethodError> {
        model.bag(shape)
    }

    fn distance(&self, _: &Codebook, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
