//! What to ask of a dense match.

use std::collections::HashMap;

use crate::{Error, Side, error::check_vertex};

/// How a dense map is found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DenseMethod {
    /// Grows many rough maps by voting in geodesic polar coordinates, bends each shape onto the
    /// other along the best few, and keeps the fit with the least distortion.
    #[default]
    Elastic,
    /// Fits a functional map to wave kernel signatures with an orientation term, and refines it by
    /// ZoomOut to 100 eigenfunctions. It suits only near-isometries of the same topology.
    ZoomOut,
}

/// Whether the target may be the source's mirror image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mirror {
    /// Left goes to left.
    #[default]
    Forbidden,
    /// The mirror image is tried too, and wins if it fits clearly better. It takes twice as long.
    Allowed,
}

/// Whether source vertices may share a target vertex.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sharing {
    /// Each goes to its best match.
    #[default]
    ManyToOne,
    /// None do. Shapes with equally many vertices get a bijection; if the source has more, the
    /// surplus has no match. Where the meshes differ in density, this costs accuracy.
    OneToOne,
}

/// Options of [`match_shapes`](super::match_shapes).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MatchOptions {
    /// By default, [`DenseMethod::Elastic`].
    pub method: DenseMethod,
    /// Source vertices with their target vertices. They steer the map, and are part of it.
    pub landmarks: Vec<[u32; 2]>,
    /// By default, forbidden.
    pub mirror: Mirror,
    /// By default, many to one.
    pub sharing: Sharing,
}

impl MatchOptions {
    pub(crate) fn check(&self, [source_count, target_count]: [usize; 2]) -> Result<(), Error> {
        let (mut targets, mut sources) = (HashMap::new(), HashMap::new());
        for &[source, target] in &self.landmarks {
            check_vertex(Side::Source, source, source_count)?;
            check_vertex(Side::Target, target, target_count)?;
            if targets.insert(source, target).is_some_and(|other| other != target) {
                return Err(Error::LandmarkTwice { side: Side::Source, vertex: source });
            }
            let is_shared = sources.insert(target, source).is_some_and(|other| other != source);
            if is_shared && self.sharing == Sharing::OneToOne {
                return Err(Error::LandmarkTwice { side: Side::Target, vertex: target });
            }
        }
        Ok(())
    }
}
