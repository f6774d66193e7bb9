//! The built-in methods and their registry.

mod atom_book;
mod auto;
mod codebook;
mod contour;
mod design;
mod hash;
mod healing;
mod metric;
mod nonrigid;
mod parts;
mod phog;
pub mod princeton;
mod rigid;
mod robust;
mod shape_dna;
mod shape_google;
mod sparse;
mod ss_bof;
mod textured;
mod vectors;
#[cfg(feature = "views")]
mod views;
mod working_copy;

pub use auto::Auto;
pub use contour::Contour;
pub use hash::{Hash, HashSupervised, with_bits};
pub use nonrigid::NonRigid;
pub(crate) use parts::IndexedRegions;
pub use parts::Parts;
pub use phog::{
    Phog, PhogGeometric, PhogHybrid, PhogOptions, PhogParts, PhogPhotometric,
    phog_with_colour_weight,
};
pub use rigid::Rigid;
pub use robust::Robust;
pub use shape_dna::ShapeDna;
pub use shape_google::{Points, ShapeGoogle};
pub use sparse::{Quantised, Sparse, SparseSupervised};
pub use ss_bof::SsBof;
pub use textured::Textured;
pub use vectors::Vectors;
#[cfg(feature = "views")]
pub use {
    shapeprint_embedding::{DEFAULT_NETWORK, Precision},
    views::{Joint, NetworkChoice, Views},
};

use crate::{AnyMethod, MethodError};

/// The method that a new index uses unless told otherwise.
pub const DEFAULT: &str = "auto";

/// Every built-in method with its default options: one line for each.
pub fn all() -> Vec<AnyMethod> {
    let mut methods = vec![
        AnyMethod::new(Auto::default()),
        AnyMethod::new(Rigid::default()),
        AnyMethod::new(NonRigid::default()),
        AnyMethod::new(Textured::default()),
        AnyMethod::new(Robust::default()),
        AnyMethod::new(Contour::default()),
        AnyMethod::new(Parts::default()),
        AnyMethod::new(Hash::default()),
        AnyMethod::new(HashSupervised::default()),
        AnyMethod::new(ShapeGoogle::default()),
        AnyMethod::new(SsBof::default()),
        AnyMethod::new(ShapeDna::default()),
        AnyMethod::new(Quantised::default()),
        AnyMethod::new(Sparse::default()),
        AnyMethod::new(SparseSupervised::default()),
        AnyMethod::new(Phog::default()),
        AnyMethod::new(PhogPhotometric::default()),
        AnyMethod::new(PhogHybrid::default()),
        AnyMethod::new(PhogGeometric::default()),
    ];
    #[cfg(feature = "views")]
    methods.extend([AnyMethod::new(Views::default()), AnyMethod::new(Joint::default())]);
    methods.extend(princeton::all());
    methods
}

/// The built-in method of this name, with its default options.
pub fn named(name: &str) -> Option<AnyMethod> {
    all().into_iter().find(|method| method.name() == name)
}

/// The built-in method of this name set to pool over `points`, if it offers that choice.
pub fn pooling_over(name: &str, points: Points) -> Option<AnyMethod> {
    let bag = ShapeGoogle { points, ..ShapeGoogle::default() };
    let methods = [AnyMethod::new(bag.clone()), AnyMethod::new(SsBof { bag, ..SsBof::default() })];
    methods.into_iter().find(|method| method.name() == name)
}

/// Fails for features that were measured with other options than a model's sample.
fn check_fitted_length(found: usize, fitted: usize) -> Result<(), MethodError> {
    let refusal = || "the features are not of the kind that the model was fitted on".into();
    (found == fitted).then_some(()).ok_or_else(refusal)
}
