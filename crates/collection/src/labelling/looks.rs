//! A second opinion on which shapes are alike: their depth views, in the best pose for each pair.
//!
//! It learns nothing from labels, but neither does it suffer where the joint alignment errs.

use rayon::prelude::*;
use shapeprint_descriptors::views::{ViewBasis, view_distance};
use shapeprint_vectors::{Neighbour, NeighbourGraph};

use super::diffusion::{Graph, LEAST_SQUARE, SPARE_LINKS, link_count};
use crate::{Error, Sampled};

/// How many shapes the views' basis is fitted to.
const FITTED_TO: usize = 512;

/// Links each shape to those that look most like it.
pub(super) fn graph(shapes: &[&Sampled]) -> Result<Graph, Error> {
    let sample: Vec<_> = shapes.iter().take(FITTED_TO).map(|shape| shape.views()).collect();
    let basis = ViewBasis::fit(&sample);
    let signatures = shapes.par_iter().map(|shape| basis.signature(shape.views()));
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
