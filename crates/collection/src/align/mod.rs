//! Joint alignment of a collection: Huang, Su and Guibas, "Fine-grained semi-supervised labeling of
//! large shape collections", 2013.
//!
//! The paper's shapes are upright. Here the field's states are whole rotations, counted from each
//! shape's own axes, so that they need not be.

mod affine;
mod field;
mod fit;
mod lattice;
mod links;
mod probes;
mod reference;
mod rotations;
mod sampled;
mod trims;
pub(crate) mod turns;
pub(crate) mod voxels;

use rayon::prelude::*;
use shapeprint_mesh::Vector;

pub use self::{fit::Placement, reference::Reference, sampled::Sampled};
use self::{
    fit::{Fit, Stage, usual_spreads},
    turns::Turns,
};
pub(crate) use self::{
    sampled::{Surfel, scramble},
    turns::spreads,
};
use crate::Error;

/// How many of its nearest neighbours a shape is fitted to.
const FITTED_TO: usize = 6;

/// What is known about the poses of a collection.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CoAlignOptions {
    /// The direction that is up in every file. Shapes then turn only about it, and it becomes +y.
    /// Default: none, and shapes may come in any rotation.
    pub up: Option<Vector>,
}

impl CoAlignOptions {
    fn vertical(&self) -> Result<Option<Vector>, Error> {
        let unit = |up: Vector| {
            let (name, value, expected) = ("the length of up", up.norm(), "positive and finite");
            value.is_normal().then(|| up / value).ok_or(Error::BadOption { name, value, expected })
        };
        self.up.map(unit).transpose()
    }
}

/// Places the shapes of one broad class, such as chairs, so that like parts coincide.
///
/// Rotations are chosen jointly over a graph of similar shapes. Each shape's affine map and then
/// its free-form deformation are fitted to its neighbours in that graph, all in step. No shape is
/// mirrored. The frame's x axis crosses the shapes' mirror plane, and the other two stay as near as
/// they can to the files' own.
///
/// Time and memory are linear in the shapes, and the result does not depend on their order.
pub fn co_align(
    shapes: &[impl AsRef<Sampled>],
    options: &CoAlignOptions,
) -> Result<Vec<Placement>, Error> {
    let order = canonical_order(shapes);
    let shapes: Vec<_> = order.iter().map(|&shape| shapes[shape].as_ref()).collect();
    let placements = align_in_order(&shapes, &Turns::new(options.vertical()?));
    let mut numbered: Vec<_> = order.into_iter().zip(placements).collect();
    numbered.sort_by_key(|&(shape, _)| shape);
    Ok(numbered.into_iter().map(|(_, placement)| placement).collect())
}

fn align_in_order(shapes: &[&Sampled], turns: &Turns) -> Vec<Placement> {
    let rotations = rotations::choose(shapes, turns);
    let usual = usual_spreads(shapes, &rotations.matrices);
    let start = |(shape, rotation): (&&Sampled, &_)| Fit::new(shape, *rotation, &usual);
    let mut fits: Vec<_> = shapes.par_iter().zip(&rotations.matrices).map(start).collect();
    for stage in Stage::rounds() {
        let columns: Vec<_> = fits.par_iter().map(|fit| Box::new(fit.columns())).collect();
        fits.par_iter_mut().zip(&rotations.neighbours).for_each(|(fit, neighbours)| {
            let nearest = neighbours.iter().take(FITTED_TO).map(|&other| &*columns[other]);
            fit.step(stage, &nearest.collect::<Vec<_>>(), turns.up.is_some());
        });
    }

    fits.into_iter().zip(shapes).map(|(fit, shape)| fit.placement(shape)).collect()
}

/// The shapes' numbers in an order that depends only on their contents.
pub(crate) fn canonical_order(shapes: &[impl AsRef<Sampled>]) -> Vec<usize> {
    let mut order: Vec<_> = (0..shapes.len()).collect();
    order.sort_by_cached_key(|&shape| shapes[shape].as_ref().fingerprint());
    order
}

pub(crate) fn check_placements(
    shapes: &[impl AsRef<Sampled>],
    placements: &[Placement],
) -> Result<(), Error> {
    let (found, expected) = (placements.len(), shapes.len());
    if shapes.is_empty() {
        Err(Error::TooFewShapes { found: 0, least: 1 })
    } else if found != expected {
        Err(Error::WrongLength { what: "placements", found, expected })
    } else {
        Ok(())
    }
}
