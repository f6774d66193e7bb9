//! The methods that look at shapes and pictures through a pretrained network.

use std::{
    path::{self, Path},
    sync::{Arc, OnceLock},
};

use image::RgbaImage;
use serde::{Deserialize, Serialize};
use shapeprint_embedding::{
    DEFAULT_NETWORK, Gallery, Hub, JointFeatures, JointSpace, Network, Precision, ViewFeatures,
    ViewSpace, is_signature, signature_distance,
};
use shapeprint_mesh::Mesh;
use shapeprint_vectors::Neighbour;

use crate::{
    AnyMethod, Collection, Kind, LabelUse, Member, Method, MethodError, Metric, Progress, Query,
    SharedSurvey,
};

const SAMPLE: usize = 1024;

/// Which DINOv2 a method uses. It is fetched and read when first needed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NetworkChoice {
    /// An absolute path, or else a name on the hub.
    source: String,
    precision: Precision,
    #[serde(skip)]
    loaded: OnceLock<Arc<Network>>,
}

impl Default for NetworkChoice {
    fn default() -> Self {
        let (source, precision) = (DEFAULT_NETWORK.into(), Precision::default());
        Self { source, precision, loaded: OnceLock::new() }
    }
}

impl NetworkChoice {
    /// `source` is a folder with `config.json` and `model.safetensors`, or else a name on the hub.
    pub fn new(source: &str, precision: Precision) -> Result<Self, MethodError> {
        let source = if Path::new(source).is_dir() {
            let folder = path::absolute(source)?;
            folder.to_str().ok_or(format!("{}: the path is not Unicode", folder.display()))?.into()
        } else {
            source.into()
        };
        Ok(Self { source, precision, loaded: OnceLock::new() })
    }

    /// That of a method, if it uses one.
    pub fn of(method: &AnyMethod) -> Option<Self> {
        // Both methods have the same options.
        serde_json::from_str(&method.stamp().options).ok().map(|Views { network }| network)
    }

    /// Keeps what is not given.
    pub fn changed(
        &self,
        source: Option<&str>,
        precision: Option<Precision>,
    ) -> Result<Self, MethodError> {
        Self::new(source.unwrap_or(&self.source), precision.unwrap_or(self.precision))
    }

    /// The method of this name with this network, if it uses one.
    pub fn for_method(self, name: &str) -> Option<AnyMethod> {
        match name {
            Views::NAME => Some(AnyMethod::new(Views { network: self })),
            Joint::NAME => Some(AnyMethod::new(Joint { network: self })),
            _ => None,
        }
    }

    fn get(&self, notify: &dyn Fn(Progress)) -> Result<&Network, MethodError> {
        // Read outside the cell's lock: a thread that waits there could be one that rayon needs.
        if let Some(network) = self.loaded.get() {
            return Ok(network);
        }
        let folder = if Path::new(&self.source).is_absolute() {
            self.source.clone().into()
        } else {
            Hub::from_environment()?.fetch(&self.source, |step| {
                notify(Progress::Downloading(step.file, step.received, step.size));
            })?
        };
        let network = Network::load(folder, self.precision)?;
        Ok(self.loaded.get_or_init(|| network.into()))
    }

    fn shape(&self, shape: &Mesh) -> Result<ViewFeatures, MethodError> {
        Ok(ViewFeatures::of_shape(self.get(&|_| {})?, shape)?)
    }

    fn picture(&self, picture: &RgbaImage) -> Result<ViewFeatures, MethodError> {
        Ok(ViewFeatures::of_picture(self.get(&|_| {})?, picture)?)
    }
}

/// The `views` method: the most accurate one for shapes that keep their form, and the one for
/// photographs and sketches.
///
/// See [`shapeprint_embedding::signature_distance`]. Distances run from 0 to 2.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Views {
    /// By default, the smallest DINOv2 from the hub.
    pub network: NetworkChoice,
}

impl Method for Views {
    const NAME: &'static str = "views";
    const VERSION: u32 = 2;
    const SUMMARY: &'static str =
        "Views through a pretrained network: also finds shapes by photograph or sketch";
    const KINDS: &'static [Kind] = &[Kind::Surface, Kind::Image];

    type Features = ViewFeatures;
    type Model = ViewSpace;

    fn warm_up(&self, notify: &dyn Fn(Progress)) -> Result<(), MethodError> {
        self.network.get(notify).map(drop)
    }

    fn sample_size(&self) -> usize {
        SAMPLE
    }

    fn features(&self, shape: &Mesh) -> Result<ViewFeatures, MethodError> {
        self.network.shape(shape)
    }

    fn image_features(&self, image: &RgbaImage) -> Result<ViewFeatures, MethodError> {
        self.network.picture(image)
    }

    fn fit(&self, sample: &[&ViewFeatures]) -> Result<ViewSpace, MethodError> {
        let stand_ins = match ViewFeatures::need_stand_ins(sample) {
            true => ViewFeatures::stand_ins(self.network.get(&|_| {})?)?,
            false => Vec::new(),
        };
        Ok(ViewSpace::fit(&Vec::from_iter(sample.iter().copied().chain(&stand_ins)))?)
    }

    fn label_use(&self) -> LabelUse {
        LabelUse::Optional
    }

    fn fit_labelled(
        &self,
        sample: &[&ViewFeatures],
        classes: &[usize],
    ) -> Result<ViewSpace, MethodError> {
        // Labels teach only about shapes, so a sample that lacks those does without them.
        if ViewFeatures::need_stand_ins(sample) {
            return self.fit(sample);
        }
        Ok(ViewSpace::fit_labelled(sample, classes)?)
    }

    fn describe(&self, space: &ViewSpace, item: &ViewFeatures) -> Result<Vec<f32>, MethodError> {
        Ok(space.signature(item)?)
    }

    fn distance(&self, _: &ViewSpace, a: &[f32], b: &[f32]) -> f32 {
        signature_distance(a, b)
    }

    fn is_signature(&self, _: &ViewSpace, numbers: &[f32]) -> bool {
        is_signature(numbers)
    }

    fn collection(
        &self,
        _: &ViewSpace,
        members: &[Member],
        _: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError> {
        let signatures = members.iter().map(|member| member.signature.clone()).collect();
        Ok(Some(Box::new(Gallery::new(signatures)?)))
    }
}

impl Collection for Gallery {
    fn distances(&self, query: Query) -> Result<Vec<f32>, MethodError> {
        Ok(Gallery::distances(self, query.signature))
    }

    fn nearest(&self, query: Query, count: usize) -> Result<Vec<Neighbour>, MethodError> {
        Ok(Gallery::nearest(self, query.signature, count)?)
    }
}

/// The `joint` method: shapes and pictures as points of one [`JointSpace`]. It ranks less well than
/// [`Views`], with signatures a twentieth as long.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Joint {
    /// By default, the smallest DINOv2 from the hub.
    pub network: NetworkChoice,
}

impl Method for Joint {
    const NAME: &'static str = "joint";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "A baseline for photographs: one space of shapes and pictures";
    const KINDS: &'static [Kind] = &[Kind::Surface, Kind::Image];

    type Features = JointFeatures;
    type Model = JointSpace;

    fn warm_up(&self, notify: &dyn Fn(Progress)) -> Result<(), MethodError> {
        self.network.get(notify).map(drop)
    }

    fn sample_size(&self) -> usize {
        SAMPLE
    }

    fn features(&self, shape: &Mesh) -> Result<JointFeatures, MethodError> {
        Ok(JointFeatures::of_shape(self.network.get(&|_| {})?, shape, self.network.shape(shape)?)?)
    }

    fn image_features(&self, image: &RgbaImage) -> Result<JointFeatures, MethodError> {
        self.network.picture(image).map(JointFeatures::of_picture)
    }

    fn fit(&self, sample: &[&JointFeatures]) -> Result<JointSpace, MethodError> {
        Ok(JointSpace::fit(sample)?)
    }

    fn describe(&self, space: &JointSpace, item: &JointFeatures) -> Result<Vec<f32>, MethodError> {
        Ok(space.signature(item)?)
    }

    fn distance(&self, _: &JointSpace, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
