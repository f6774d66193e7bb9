use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a network could not be had, or a shape or picture could not be described.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("{path}: not the configuration of a DINOv2 network: {cause}")]
    Config { path: PathBuf, cause: String },
    #[error("{path}: the weights are damaged, or not those that config.json describes: {cause}")]
    Weights { path: PathBuf, cause: String },
    #[error("{path}: the file does not match its checksum; delete it to download it again")]
    DamagedCache { path: PathBuf },
    #[error("{name:?} is neither a folder nor a name on the hub, such as facebook/dinov2-small")]
    UnknownNetwork { name: String },
    #[error(
        "cannot download {url}: {cause}; without a connection, name a folder that holds the \
         network's config.json and model.safetensors"
    )]
    Download { url: String, cause: String },
    #[error("{name} is not in {cache}, and HF_HUB_OFFLINE forbids downloading it")]
    Offline { name: String, cache: PathBuf },
    #[error("there is no home folder for the hub's cache; set HF_HOME")]
    NoCache,
    #[error(
        "the graphics card cannot be used: {0}; set CUDA_VISIBLE_DEVICES to nothing for the CPU"
    )]
    Gpu(Box<dyn std::error::Error + Send + Sync>),
    #[error("the picture is blank")]
    BlankPicture,
    #[error("the network's weights are not those that the model was fitted with")]
    OtherNetwork,
    #[error("a model needs at least one shape to learn from")]
    EmptySample,
    #[error("expected {expected} {what}, found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("the distance from item {from} to item {to} is {value:?}")]
    NotADistance { from: usize, to: usize, value: f32 },
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Render(#[from] shapeprint_render::Error),
    #[error(transparent)]
    Descriptor(#[from] shapeprint_descriptors::Error),
    #[error(transparent)]
    Whitening(#[from] shapeprint_bof::Error),
    #[error(transparent)]
    Scan(#[from] shapeprint_vectors::Error),
}

impl Error {
    pub(crate) fn check_count(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }
}

/// Turns an error of the system into one that names the file.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { path: path.into(), cause })
    }
}
