//! The trait that every retrieval method implements.

use image::RgbaImage;
use serde::{Serialize, de::DeserializeOwned};
use shapeprint_contour::Outline;
use shapeprint_mesh::Mesh;
use shapeprint_neighbours::CandidateVector;
use shapeprint_vectors::{Metric, Reach};

use crate::{Collection, EarlierSurvey, Kind, Member, Progress, SharedSurvey, Survey, bits};

/// Why a method could not describe a shape or fit a model. The caller adds the file's name.
pub type MethodError = Box<dyn std::error::Error + Send + Sync>;

/// Whether a method learns from labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LabelUse {
    /// It never sees one.
    Ignored,
    /// It gets [`Method::fit_labelled`] if half of the shapes have a label, or enough to fill half
    /// of its sample, and the labels can teach it. Otherwise it gets [`Method::fit`].
    Optional,
    /// It gets [`Method::fit_labelled`]. An update without labels fails.
    Required,
    /// It is fitted without labels, and its [`Method::collection`] sees the present ones.
    InSearch,
}

/// A way from shapes to distances: shape → features → (with a fitted model) signature → distance.
///
/// The implementing type is the method's options, and its [`Default`] is what the registry offers.
/// Options are stored as JSON. Features and models are stored with `postcard`, which has no field
/// names: they must not use `skip_serializing_if`, `flatten` or untagged enums.
///
/// Every step gives the same result at any thread count. A batch calls [`Method::features`] and
/// [`Method::describe`] from rayon's threads, one shape on each.
pub trait Method: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name that users type.
    const NAME: &'static str;
    /// Raised whenever features, models or signatures change, so that indexes recompute them.
    const VERSION: u32;
    /// What the method suits, in one line.
    const SUMMARY: &'static str;
    /// What it describes. Outlines and images reach it through [`Method::outline_features`] and
    /// [`Method::image_features`].
    const KINDS: &'static [Kind] = &[Kind::Surface];

    /// All that the method needs of one shape, whatever the model. Those of the fitting sample are
    /// held in memory and written to disk until the model exists, so smaller is faster.
    type Features: Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What the method learns from a collection; `()` if nothing.
    type Model: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Fetches and reads what the method needs besides shapes, such as a network's weights. A batch
    /// calls it first, so that a failure stops the batch and is not blamed on each shape.
    fn warm_up(&self, _notify: &dyn Fn(Progress)) -> Result<(), MethodError> {
        Ok(())
    }

    /// The most shapes that [`Method::fit`] wants to see; 0 for a method that learns nothing.
    fn sample_size(&self) -> usize;

    /// Whether the method compares colour too. It must still describe a shape that has none, by
    /// geometry alone, and an update [reports](crate::Report::without_colour) such shapes.
    fn uses_colour(&self) -> bool {
        false
    }

    /// The costly step, done once for each shape.
    fn features(&self, shape: &Mesh) -> Result<Self::Features, MethodError>;

    /// [`Method::features`] of an outline.
    fn outline_features(&self, _outline: &Outline) -> Result<Self::Features, MethodError> {
        Err(Kind::Outline.refusal())
    }

    /// [`Method::features`] of an image, which is upright and may be partly transparent.
    fn image_features(&self, _image: &RgbaImage) -> Result<Self::Features, MethodError> {
        Err(Kind::Image.refusal())
    }

    /// Learns from a sample, which an index orders by content hash. It holds at least one shape,
    /// perhaps only one, unless [`Method::sample_size`] is 0.
    fn fit(&self, sample: &[&Self::Features]) -> Result<Self::Model, MethodError>;

    /// Whether the method uses labels. If it fits on them, new or changed ones cause a refit.
    fn label_use(&self) -> LabelUse {
        LabelUse::Ignored
    }

    /// Learns from a sample of labelled shapes. `classes` has a number for each, counted from 0
    /// without gaps. An index gives at least two classes, and one with at least two shapes.
    fn fit_labelled(
        &self,
        sample: &[&Self::Features],
        _classes: &[usize],
    ) -> Result<Self::Model, MethodError> {
        self.fit(sample)
    }

    /// One shape's signature: finite numbers, not necessarily as many for every shape.
    fn describe(
        &self,
        model: &Self::Model,
        features: &Self::Features,
    ) -> Result<Vec<f32>, MethodError>;

    /// Smaller is closer: symmetric, never negative, and 0 between equal signatures.
    fn distance(&self, model: &Self::Model, a: &[f32], b: &[f32]) -> f32;

    /// Whether imported numbers are laid out as a signature. They are finite, and a method with a
    /// [metric](Method::metric) or with bits has had their count checked.
    fn is_signature(&self, _model: &Self::Model, _numbers: &[f32]) -> bool {
        true
    }

    /// The metric that [`Method::distance`] is, if it is one and all signatures have one length.
    /// An index then scans them with a [`Scanner`](shapeprint_vectors::Scanner), many times faster.
    fn metric(&self) -> Option<Metric> {
        None
    }

    /// Whether signatures are bit strings of one length, 16 bits to each whole number, and
    /// [`Method::distance`] counts the bits that differ. An index then scans them with a
    /// [`HammingScanner`](shapeprint_vectors::HammingScanner).
    fn has_bit_signatures(&self) -> bool {
        false
    }

    /// Plain vectors that stand in for a signature when a [large](crate::Index::set_exact_limit)
    /// index seeks candidates: where two signatures are near, some vector of one should be near one
    /// of the other. By default, a signature with a metric is its own, and so are its bits. A method
    /// that gives none is always compared with every shape; one that gives them has no use for
    /// [`Method::collection`] there.
    fn candidate_vectors(&self, _model: &Self::Model, signature: &[f32]) -> Vec<CandidateVector> {
        let numbers = match self.metric() {
            Some(_) => signature.into(),
            None if self.has_bit_signatures() => bits::to_numbers(signature),
            None => return Vec::new(),
        };
        vec![CandidateVector { aspect: 0, numbers }]
    }

    /// Whether an index keeps a neighbour graph, and re-ranks on it.
    fn reranks(&self) -> bool {
        true
    }

    /// How far re-ranking seeks a query's relatives. A fusion takes the widest of its methods'.
    fn reach(&self) -> Reach {
        Reach::default()
    }

    /// Costly facts about all the signatures together, if the method needs any. An index stores
    /// them, and asks again when its shapes change. No label is in sight.
    fn survey(
        &self,
        _model: &Self::Model,
        _signatures: &[&[f32]],
        _earlier: Option<EarlierSurvey>,
    ) -> Result<Option<Survey>, MethodError> {
        Ok(None)
    }

    /// A search structure to use instead of one [`Method::distance`] for each member. `survey` is
    /// of exactly these members. Where the method [re-ranks](Method::reranks), the two must agree
    /// on near members, since a few new shapes join the graph by [`Method::distance`].
    fn collection(
        &self,
        _model: &Self::Model,
        _members: &[Member],
        _survey: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError> {
        Ok(None)
    }
}
