use shapeprint_mesh::Mesh;

const MOST_TABLE_BYTES: u64 = 16 << 30;

/// Why distances could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("source {vertex} out of range for {vertices} vertices")]
    SourceOutOfRange { vertex: u32, vertices: usize },
    #[error("the shape is {size:e} across, outside the supported range of 1e-25 to 1e25")]
    ScaleOutOfRange { size: f64 },
    #[error("{count} {what}, more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("exact distances need triangles, and this is a point cloud; use fast marching")]
    NoTriangles,
    #[error("heat does not reach all vertices; use fast marching")]
    HeatFades,
    /// The shape has no Laplacian, or it cannot be factored.
    #[error("{cause}")]
    NoLaplacian { cause: String },
}

impl Error {
    pub(crate) fn no_laplacian(cause: impl Into<shapeprint_spectral::Error>) -> Self {
        Self::NoLaplacian { cause: cause.into().to_string() }
    }
}

pub(crate) fn check_scale(mesh: &Mesh) -> Result<(), Error> {
    let size = mesh.bounds().map_or(0.0, |bounds| bounds.extent().max());
    // Some tables are `f32`, where an overflow would read as "unreachable".
    if size != 0.0 && !(1e-25..=1e25).contains(&size) {
        return Err(Error::ScaleOutOfRange { size });
    }
    Ok(())
}

pub(crate) fn check_sources(sources: &[u32], vertices: usize) -> Result<(), Error> {
    match sources.iter().find(|&&source| source as usize >= vertices) {
        Some(&vertex) => Err(Error::SourceOutOfRange { vertex, vertices }),
        None => Ok(()),
    }
}

/// Refuses a table of more than 16 GiB.
pub(crate) fn zeroed_table<T: Clone + Default>(
    rows: usize,
    columns: usize,
) -> Result<Vec<T>, Error> {
    let count = rows.saturating_mul(columns);
    let limit = (MOST_TABLE_BYTES / size_of::<T>() as u64 - 1) as usize;
    if count > limit {
        return Err(Error::TooLarge { what: "table entries", count, limit });
    }
    Ok(vec![T::default(); count])
}
