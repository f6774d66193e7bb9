//! Methods whose signatures are bit strings.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};
use shapeprint_bof::{HashOptions, Hasher};
use shapeprint_mesh::Mesh;

use super::{
    NonRigid, Robust, nonrigid,
    robust::{self, Examples, Pooling},
};
use crate::{AnyMethod, LabelUse, Method, MethodError, bits};

/// The `hash` method: a bit string that a shape shares with its damaged copies. It uses no labels.
///
/// A [`Hasher`] learns from the vectors and the copies of [`Robust`], and the distance is the number
/// of bits that differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hash {
    /// How shapes are measured and copied.
    pub base: Robust,
    /// From 1 to 16,384. Default 1,024, since telling individuals apart takes more than classes.
    pub bits: usize,
}

impl Default for Hash {
    fn default() -> Self {
        Self { base: Robust::default(), bits: 1024 }
    }
}

/// The `hash-supervised` method: like [`struct@Hash`], but a bit string is shared by a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HashSupervised {
    /// How the healed shape is measured.
    pub measures: NonRigid,
    /// From 1 to 16,384. Default 64.
    pub bits: usize,
}

impl Default for HashSupervised {
    fn default() -> Self {
        Self { measures: NonRigid::default(), bits: HashOptions::default().bits }
    }
}

/// What the hashing methods learn from a collection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pooling: Pooling,
    #[serde(with = "stored_hasher")]
    hasher: Hasher,
}

impl Model {
    fn fit(Examples { pooling, rows, groups }: Examples, bits: usize) -> Result<Self, MethodError> {
        let options = HashOptions { bits, ..HashOptions::default() };
        Ok(Self { pooling, hasher: Hasher::fit(rows.view(), &groups, &options)? })
    }

    fn signature(&self, shape: &nonrigid::Features) -> Result<Vec<f32>, MethodError> {
        let row = self.pooling.vector(shape)?.insert_axis(Axis(0));
        Ok(bits::to_signature(self.hasher.codes(row.view())?))
    }
}

mod stored_hasher {
    use serde::{Deserializer, Serializer, de::Error};

    use super::{Array1, Array2, Deserialize, Hasher, Serialize};

    pub fn serialize<S: Serializer>(hasher: &Hasher, to: S) -> Result<S::Ok, S::Error> {
        (hasher.directions(), hasher.thresholds()).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Hasher, D::Error> {
        let (directions, thresholds) = <(Array2<f64>, Array1<f64>)>::deserialize(from)?;
        Hasher::new(directions, thresholds).map_err(Error::custom)
    }
}

impl Method for Hash {
    const NAME: &'static str = "hash";
    const VERSION: u32 = 2;
    const SUMMARY: &'static str = "Like robust, in 1,024 bits learned from damaged copies";

    type Features = robust::Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        self.base.sample_size()
    }

    fn features(&self, shape: &Mesh) -> Result<robust::Features, MethodError> {
        self.base.features(shape)
    }

    fn fit(&self, sample: &[&robust::Features]) -> Result<Model, MethodError> {
        let mut examples = self.base.examples(sample)?;
        if sample.len() == 1 {
            // There is no other shape to differ from, so the copies stand in for some.
            examples.groups = (0..examples.groups.len()).collect();
        }
        Model::fit(examples, self.bits)
    }

    fn describe(&self, model: &Model, shape: &robust::Features) -> Result<Vec<f32>, MethodError> {
        model.signature(&shape.measured)
    }

    fn distance(&self, _: &Model, a: &[f32], b: &[f32]) -> f32 {
        bits::distance(a, b)
    }

    fn has_bit_signatures(&self) -> bool {
        true
    }
}

impl Method for HashSupervised {
    const NAME: &'static str = "hash-supervised";
    const VERSION: u32 = 2;
    const SUMMARY: &'static str = "64 bits learned from labels: any pose";

    type Features = nonrigid::Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        2048
    }

    fn features(&self, shape: &Mesh) -> Result<nonrigid::Features, MethodError> {
        Robust { measures: self.measures.clone(), ..Robust::default() }.measure(shape)
    }

    fn fit(&self, _: &[&nonrigid::Features]) -> Result<Model, MethodError> {
        Err("it needs labels".into())
    }

    fn label_use(&self) -> LabelUse {
        LabelUse::Required
    }

    fn fit_labelled(
        &self,
        sample: &[&nonrigid::Features],
        classes: &[usize],
    ) -> Result<Model, MethodError> {
        let examples = Examples::new(sample, self.measures.words, |pooling, place| {
            let class = classes.get(place).ok_or("there are fewer classes than shapes")?;
            Ok((vec![pooling.vector(sample[place])?], *class))
        });
        Model::fit(examples?, self.bits)
    }

    fn describe(&self, model: &Model, shape: &nonrigid::Features) -> Result<Vec<f32>, MethodError> {
        model.signature(shape)
    }

    fn distance(&self, _: &Model, a: &[f32], b: &[f32]) -> f32 {
        bits::distance(a, b)
    }

    fn has_bit_signatures(&self) -> bool {
        true
    }
}

/// The hashing method of this name with codes of this length.
pub fn with_bits(name: &str, bits: usize) -> Option<AnyMethod> {
    let methods = [
        AnyMethod::new(Hash { bits, ..Hash::default() }),
        AnyMethod::new(HashSupervised { bits, ..HashSupervised::default() }),
    ];
    methods.into_iter().find(|method| method.name() == name)
}
