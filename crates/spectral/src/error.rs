use shapeprint_mesh::brief;

use crate::EigenError;

/// Why a Laplacian, a spectrum or a heat flow could not be computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("the mesh has no triangles; use the point-cloud Laplacian")]
    NoTriangles,
    #[error("no triangle of the mesh has any area")]
    NoArea,
    #[error("{what} needs triangles, but the shape is a point cloud")]
    NeedsTriangles { what: &'static str },
    #[error("every vertex is on the boundary, so none is free to move")]
    NoInterior,
    #[error("the surface is closed, but encloses no volume")]
    NoVolume,
    #[error("{distinct} distinct points, but a surface needs at least 3")]
    TooFewPoints { distinct: usize },
    #[error("zero area in {}; the robust Laplacian accepts such meshes", list(triangles))]
    ZeroAreaTriangles { triangles: Vec<usize> },
    #[error("lengths near {length:e} are outside 1e-60 to 1e60; rescale the shape")]
    ExtremeScale { length: f64 },
    #[error("edge flips near vertices {} and {} do not end", vertices[0], vertices[1])]
    EndlessFlips { vertices: [u32; 2] },
    #[error("vertex {vertex}: mass is {}, but must be positive (does a triangle use it?)", brief(.mass))]
    BadMass { vertex: usize, mass: f64 },
    #[error("edge {edge}: weight is {}, but must be zero or more, with a finite total", brief(.weight))]
    BadWeight { edge: usize, weight: f64 },
    #[error("`{name}` is {}, but must be {expected}", brief(.value))]
    BadOption { name: &'static str, value: f64, expected: &'static str },
    #[error("vertex {vertex} is out of range for {vertices} vertices")]
    VertexOutOfRange { vertex: usize, vertices: usize },
    #[error("{found} {what}, expected {expected}")]
    WrongLength { what: &'static str, found: usize, expected: usize },
    #[error("{count} {what}, more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error(transparent)]
    Eigen(#[from] EigenError),
    #[error(transparent)]
    Mesh(#[from] shapeprint_mesh::Error),
}

fn list(triangles: &[usize]) -> String {
    const SHOWN: usize = 8;
    let numbers: Vec<_> = triangles.iter().take(SHOWN).map(usize::to_string).collect();
    let numbers = numbers.join(", ");
    match triangles.len() {
        1 => format!("triangle {numbers}"),
        count if count > SHOWN => format!("triangles {numbers} and {} more", count - SHOWN),
        _ => format!("triangles {numbers}"),
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongLength { what, found, expected }) }
}

pub(crate) fn check_vertex(vertex: usize, vertices: usize) -> Result<(), Error> {
    if vertex < vertices { Ok(()) } else { Err(Error::VertexOutOfRange { vertex, vertices }) }
}

pub(crate) fn check_time(time: f64) -> Result<(), Error> {
    if time >= 0.0 && time.is_finite() {
        return Ok(());
    }
    Err(Error::BadOption { name: "time", value: time, expected: "finite and not negative" })
}
