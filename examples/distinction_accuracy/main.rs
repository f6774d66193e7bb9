//! Compares the ways of selecting regions, and measures what is built on distinction:
//! `cargo run --release --example distinction_accuracy [FOLDER LABELS.cla [SECTION...]]`.
//!
//! The sections are `selection`, `halves`, `fragments`, `applications` and `speed`. Every model is
//! rotated and rescaled at random. Without arguments, it takes generated creatures.

mod applications;
#[path = "../labelled/mod.rs"]
mod labelled;
mod selection;
mod speed;

use std::env;

use anyhow::{Result, bail};
use rayon::prelude::*;
use shapeprint_distinction::{Basis, Collection, RegionOptions, Regions, Signature};
use shapeprint_mesh::Mesh;
use shapeprint_samples::{CollectionOptions, Transformation, collection, transform};

const SECTIONS: [&str; 5] = ["selection", "halves", "fragments", "applications", "speed"];

/// Labelled shapes, class after class.
struct Set {
    meshes: Vec<Mesh>,
    classes: Vec<usize>,
    basis: Basis,
    collection: Collection,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let models = match &arguments[..] {
        [folder, labels, ..] => labelled::read(folder, labels)?,
        [] => (collection(&CollectionOptions { poses: 4, ..Default::default() })?.into_iter())
            .map(|sample| (sample.name, sample.class.to_string(), sample.mesh))
            .collect(),
        _ => bail!("give a folder and a label file, or nothing"),
    };
    let class = |name: &String| models.iter().position(|model| model.1 == *name);
    let classes: Vec<usize> = models.iter().filter_map(|model| class(&model.1)).collect();
    let disguise = |(seed, model): (u64, &labelled::Model)| disguised(&model.2, seed);
    let meshes = (0..).zip(&models).map(disguise).collect::<Result<Vec<_>>>()?;
    let (basis, shapes) = describe(&meshes, &RegionOptions::default())?;
    let collection = Collection::new(shapes, classes.iter().copied().map(Some).collect())?;
    let set = Set { meshes, classes, basis, collection };

    let chosen: Vec<&str> = arguments.iter().skip(2).map(String::as_str).collect();
    for &section in if chosen.is_empty() { &SECTIONS[..] } else { &chosen } {
        match section {
            "selection" => selection::compare(&set)?,
            "halves" => selection::halves(&set)?,
            "fragments" => applications::fragments(&set)?,
            "applications" => applications::simplify_and_view(&set)?,
            "speed" => speed::measure(&set)?,
            _ => bail!("no section {section}; there are {SECTIONS:?}"),
        }
    }
    Ok(())
}

fn disguised(shape: &Mesh, seed: u64) -> Result<Mesh> {
    let moved = transform(shape, &[Transformation::Rigid], seed)?.mesh;
    Ok(moved.map_positions(|point| point * (1 + seed % 7) as f64)?)
}

fn describe(meshes: &[Mesh], options: &RegionOptions) -> Result<(Basis, Vec<Signature>)> {
    let regions = meshes.par_iter().map(|mesh| Regions::new(mesh, options));
    let regions = regions.collect::<Result<Vec<_>, _>>()?;
    let basis = Basis::fit(&regions.iter().step_by(2).collect::<Vec<_>>())?;
    let shapes =
        regions.par_iter().map(|shape| basis.signature(shape)).collect::<Result<_, _>>()?;
    Ok((basis, shapes))
}
