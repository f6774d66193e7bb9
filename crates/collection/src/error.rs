use rayon::prelude::*;
use shapeprint_mesh::brief;

/// Why a collection could not be aligned, segmented, labelled or learned from.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
    #[error(transparent)]
    Descriptor(#[from] shapeprint_descriptors::Error),
    #[error(transparent)]
    Vectors(#[from] shapeprint_vectors::Error),
    #[error(transparent)]
    Clustering(#[from] shapeprint_bof::Error),
    #[error(transparent)]
    Render(#[from] shapeprint_render::Error),
    #[error("shape {shape}: {cause}")]
    Shape { shape: usize, cause: Box<Error> },
    #[error("no shape {shape}: there are {count}, numbered from 0")]
    NoSuchShape { shape: usize, count: usize },
    #[error("there are {found} shapes, but at least {least} are needed")]
    TooFewShapes { found: usize, least: usize },
    #[error("{found} {what}, where there should be {expected}")]
    WrongLength { what: &'static str, found: usize, expected: usize },
    #[error("the labels have {found} classes, but there must be from 2 to {most}")]
    ClassCount { found: usize, most: usize },
    #[error("{name} is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("the shape has no surface to judge its style by; is it a point cloud?")]
    NoSurface,
    #[error("not a style model; make one with `shapeprint style train`")]
    NotAStyleModel,
    #[error("the style model is damaged or cut short")]
    DamagedStyleModel,
    #[error(
        "the style model has format {found}, but this release reads only up to {known}; upgrade"
    )]
    StyleModelFormat { found: u32, known: u32 },
    #[error("triplet {triplet} (counted from 0): {cause}")]
    Triplet { triplet: usize, cause: String },
}

impl Error {
    /// Says which shape of the collection the error is about.
    pub fn on(self, shape: usize) -> Self {
        Self::Shape { shape, cause: Box::new(self) }
    }
}

/// All the results, or else the first error. Collecting them directly gives whichever a thread met.
pub(crate) fn all_in_order<T: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
