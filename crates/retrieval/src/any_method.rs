//! Methods chosen at run time: [`Method`] with its types erased.

use std::{any::Any, fmt, sync::Arc};

use rayon::prelude::*;
use shapeprint_mesh::Mesh;
use shapeprint_neighbours::{CandidateVector, Space};
use shapeprint_vectors::{Metric, Reach};

use crate::{
    Collection, EarlierSurvey, Kind, LabelUse, Member, Method, MethodError, Progress, ShapeRef,
    SharedSurvey, Survey,
};

/// That of [`Scanner`](shapeprint_vectors::Scanner). Sums of larger squares could overflow.
const LARGEST_NUMBER: f32 = 1e15;

/// What signatures must share in order to be compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp {
    /// [`Method::NAME`].
    pub name: String,
    /// [`Method::VERSION`].
    pub version: u32,
    /// The options, as JSON.
    pub options: String,
}

/// Any [`Method`], with its options.
#[derive(Clone)]
pub struct AnyMethod(pub(crate) Arc<dyn ErasedMethod>);

/// A method together with the model that it learned.
pub struct FittedMethod(pub(crate) Box<dyn ErasedModel>);

/// The [`Method::Features`] of whichever method made them.
pub(crate) type Features = dyn Any + Send + Sync;

impl AnyMethod {
    /// Wraps a method.
    pub fn new(method: impl Method) -> Self {
        Self(Arc::new(method))
    }

    /// [`Method::NAME`].
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// [`Method::SUMMARY`].
    pub fn summary(&self) -> &'static str {
        self.0.summary()
    }

    /// Whether this kind is among [`Method::KINDS`].
    pub fn takes(&self, kind: Kind) -> bool {
        self.0.kinds().contains(&kind)
    }

    /// [`Method::label_use`].
    pub fn label_use(&self) -> LabelUse {
        self.0.label_use()
    }

    /// The name, version and options.
    pub fn stamp(&self) -> Stamp {
        self.0.stamp()
    }

    /// Fits the method without an index or labels, on as many of `shapes` as it wants, evenly spaced.
    pub fn fit(&self, shapes: &[Mesh]) -> Result<FittedMethod, MethodError> {
        self.fit_on(&shapes.iter().map(Into::into).collect::<Vec<_>>())
    }

    /// Like [`Self::fit`], on shapes of any kind.
    pub fn fit_on(&self, shapes: &[ShapeRef]) -> Result<FittedMethod, MethodError> {
        if shapes.is_empty() && self.0.sample_size() > 0 {
            return Err(format!("method {} needs shapes to learn from", self.name()).into());
        }
        self.0.warm_up(&|_| {})?;
        let count = self.0.sample_size().min(shapes.len());
        let features = |place: usize| self.0.features(shapes[place * shapes.len() / count]);
        let sample: Vec<_> = (0..count).into_par_iter().map(features).collect();
        let sample = sample.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.0.clone().fit(&sample.iter().map(|features| &**features).collect::<Vec<_>>(), None)
    }
}

impl fmt::Debug for AnyMethod {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stamp().fmt(formatter)
    }
}

impl FittedMethod {
    /// A shape's signature.
    pub fn describe<'a>(&self, shape: impl Into<ShapeRef<'a>>) -> Result<Vec<f32>, MethodError> {
        self.0.describe(&*self.0.method().features(shape.into())?)
    }

    /// The distance between two signatures made by this model.
    pub fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        self.0.distance(a, b)
    }

    /// Says why these numbers could not be a signature, as `example` is.
    pub(crate) fn check(&self, numbers: &[f32], example: &[f32]) -> Result<(), String> {
        let (method, count) = (self.0.method(), numbers.len());
        let too_large = numbers.iter().find(|number| number.abs() > LARGEST_NUMBER);
        if numbers.is_empty() || !numbers.iter().all(|number| number.is_finite()) {
            Err("the signature is missing, or has a number that is missing or infinite".into())
        } else if method.has_one_length() && count != example.len() {
            Err(format!("{count} numbers, where {} are expected", example.len()))
        } else if !self.0.is_signature(numbers) {
            Err(format!("these {count} numbers are no {} signature", method.name()))
        } else if let Some(number) = too_large
            // Other methods may pack bits into their numbers.
            && !method.has_bit_signatures()
            && !self.0.candidate_vectors(numbers).is_empty()
        {
            Err(format!("{number:e} is not between -{LARGEST_NUMBER:e} and {LARGEST_NUMBER:e}"))
        } else if !self.0.distance(numbers, example).is_finite() {
            Err(format!(
                "these {count} numbers cannot be compared as a {} signature",
                method.name()
            ))
        } else {
            Ok(())
        }
    }
}

impl Space for FittedMethod {
    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        self.0.distance(a, b)
    }

    fn candidate_vectors(&self, signature: &[f32]) -> Vec<CandidateVector> {
        self.0.candidate_vectors(signature)
    }
}

pub(crate) trait ErasedMethod: Send + Sync {
    fn name(&self) -> &'static str;
    fn summary(&self) -> &'static str;
    fn kinds(&self) -> &'static [Kind];
    fn reranks(&self) -> bool;
    fn reach(&self) -> Reach;
    fn label_use(&self) -> LabelUse;
    fn stamp(&self) -> Stamp;
    fn warm_up(&self, notify: &dyn Fn(Progress)) -> Result<(), MethodError>;
    fn sample_size(&self) -> usize;
    fn uses_colour(&self) -> bool;
    fn metric(&self) -> Option<Metric>;
    fn has_bit_signatures(&self) -> bool;
    fn has_one_length(&self) -> bool {
        self.metric().is_some() || self.has_bit_signatures()
    }
    fn with_options(&self, json: &str) -> Option<AnyMethod>;
    fn features(&self, shape: ShapeRef) -> Result<Box<Features>, MethodError>;
    fn encode_features(&self, features: &Features) -> Result<Vec<u8>, MethodError>;
    fn decode_features(&self, bytes: &[u8]) -> Result<Box<Features>, MethodError>;
    fn fit(
        self: Arc<Self>,
        sample: &[&Features],
        classes: Option<&[usize]>,
    ) -> Result<FittedMethod, MethodError>;
    fn decode_model(self: Arc<Self>, bytes: &[u8]) -> Result<FittedMethod, MethodError>;
}

pub(crate) trait ErasedModel: Send + Sync {
    fn method(&self) -> &dyn ErasedMethod;
    fn encode(&self) -> Result<Vec<u8>, MethodError>;
    fn describe(&self, features: &Features) -> Result<Vec<f32>, MethodError>;
    fn distance(&self, a: &[f32], b: &[f32]) -> f32;
    fn is_signature(&self, numbers: &[f32]) -> bool;
    fn candidate_vectors(&self, signature: &[f32]) -> Vec<CandidateVector>;
    fn survey(
        &self,
        signatures: &[&[f32]],
        earlier: Option<EarlierSurvey>,
    ) -> Result<Option<Survey>, MethodError>;
    fn collection(
        &self,
        members: &[Member],
        survey: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError>;
}

fn typed<M: Method>(features: &Features) -> &M::Features {
    features.downcast_ref().expect("features go back only to the method that made them")
}

impl<M: Method> ErasedMethod for M {
    fn name(&self) -> &'static str {
        M::NAME
    }

    fn summary(&self) -> &'static str {
        M::SUMMARY
    }

    fn kinds(&self) -> &'static [Kind] {
        M::KINDS
    }

    fn reranks(&self) -> bool {
        Method::reranks(self)
    }

    fn reach(&self) -> Reach {
        Method::reach(self)
    }

    fn label_use(&self) -> LabelUse {
        Method::label_use(self)
    }

    fn stamp(&self) -> Stamp {
        let options = serde_json::to_string(self).expect("a method's options are plain data");
        Stamp { name: M::NAME.into(), version: M::VERSION, options }
    }

    fn warm_up(&self, notify: &dyn Fn(Progress)) -> Result<(), MethodError> {
        Method::warm_up(self, notify)
    }

    fn sample_size(&self) -> usize {
        Method::sample_size(self)
    }

    fn uses_colour(&self) -> bool {
        Method::uses_colour(self)
    }

    fn metric(&self) -> Option<Metric> {
        Method::metric(self)
    }

    fn has_bit_signatures(&self) -> bool {
        Method::has_bit_signatures(self)
    }

    fn with_options(&self, json: &str) -> Option<AnyMethod> {
        serde_json::from_str::<M>(json).ok().map(AnyMethod::new)
    }

    fn features(&self, shape: ShapeRef) -> Result<Box<Features>, MethodError> {
        Ok(Box::new(match shape {
            ShapeRef::Surface(mesh) => Method::features(self, mesh)?,
            ShapeRef::Outline(outline) => self.outline_features(outline)?,
            ShapeRef::Image(image) => self.image_features(image)?,
        }))
    }

    fn encode_features(&self, features: &Features) -> Result<Vec<u8>, MethodError> {
        Ok(postcard::to_stdvec(typed::<M>(features))?)
    }

    fn decode_features(&self, bytes: &[u8]) -> Result<Box<Features>, MethodError> {
        Ok(Box::new(postcard::from_bytes::<M::Features>(bytes)?))
    }

    fn fit(
        self: Arc<Self>,
        sample: &[&Features],
        classes: Option<&[usize]>,
    ) -> Result<FittedMethod, MethodError> {
        let sample: Vec<_> = sample.iter().map(|features| typed::<M>(*features)).collect();
        let model = match classes {
            Some(classes) => self.fit_labelled(&sample, classes)?,
            None => Method::fit(&*self, &sample)?,
        };
        Ok(FittedMethod(Box::new(WithModel { method: self, model })))
    }

    fn decode_model(self: Arc<Self>, bytes: &[u8]) -> Result<FittedMethod, MethodError> {
        let model = postcard::from_bytes(bytes)?;
        Ok(FittedMethod(Box::new(WithModel { method: self, model })))
    }
}

struct WithModel<M: Method> {
    method: Arc<M>,
    model: M::Model,
}

impl<M: Method> ErasedModel for WithModel<M> {
    fn method(&self) -> &dyn ErasedMethod {
        &*self.method
    }

    fn encode(&self) -> Result<Vec<u8>, MethodError> {
        Ok(postcard::to_stdvec(&self.model)?)
    }

    fn describe(&self, features: &Features) -> Result<Vec<f32>, MethodError> {
        let signature = self.method.describe(&self.model, typed::<M>(features))?;
        if !signature.iter().all(|value| value.is_finite()) {
            return Err(format!("method {} gave a signature that is not finite", M::NAME).into());
        }
        Ok(signature)
    }

    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        self.method.distance(&self.model, a, b)
    }

    fn candidate_vectors(&self, signature: &[f32]) -> Vec<CandidateVector> {
        self.method.candidate_vectors(&self.model, signature)
    }

    fn is_signature(&self, numbers: &[f32]) -> bool {
        self.method.is_signature(&self.model, numbers)
    }

    fn survey(
        &self,
        signatures: &[&[f32]],
        earlier: Option<EarlierSurvey>,
    ) -> Result<Option<Survey>, MethodError> {
        self.method.survey(&self.model, signatures, earlier)
    }

    fn collection(
        &self,
        members: &[Member],
        survey: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError> {
        self.method.collection(&self.model, members, survey)
    }
}
