//! A second opinion on which shapes are alike: their depth views, in the best pose for each pair.
//!
//! It learns nothing from labels, but neither does it suffer where the joint alignment errs.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::{ViewBasis, ViewHistograms, view_distance};
use shapeprint_mesh::Mesh;
use shapeprint_vectors::{Neighbour, NeighbourGraph};

use super::diffusion::{Graph, LEAST_SQUARE, SPARE_LINKS, link_count};
use crate::{Error, Sampled};

/// How many shapes the views' basis is fitted to.
const FITTED_TO: usize = 512;

/// What labelling needs of a shape: the [`Sampled`] one and its depth views, in 40 kB.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Viewed {
    sampled: Sampled,
    views: ViewHistograms,
}

impl Viewed {
    /// Takes time linear in the triangles. Fails if the shape is empty or a single point.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        Ok(Self { sampled: Sampled::new(shape)?, views: ViewHistograms::new(shape)? })
    }
}

impl AsRef<Sampled> for Viewed {
    fn as_ref(&self) -> &Sampled {
        &self.sampled
    }
}

/// Links each shape to those that look most like it.
pub(super) fn graph(shapes: &[&Viewed]) -> Result<Graph, Error> {
    let sample: Vec<_> = shapes.iter().take(FITTED_TO).map(|shape| &shape.views).collect();
    let basis = ViewBasis::fit(&sample);
    let signatures = shapes.par_iter().map(|shape| basis.signature(&shape.views));
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;

    let (count, links) = (shapes.len() as u32, link_count(shapes.len()));
    let graph = NeighbourGraph::approximate(count, links + SPARE_LINKS, |a, b| {
        view_distance(&signatures[a as usize], &signatures[b as usize])
    });
    let squared = |&Neighbour { index, distance }: &Neighbour| Neighbour {
        index,
        distance: distance * distance + LEAST_SQUARE,
    };
    let list = |shape| graph.neighbours(shape).iter().take(links).map(squared).collect();
    Ok(Graph::of_lists(&(0..count).map(list).collect::<Vec<_>>()))
}
