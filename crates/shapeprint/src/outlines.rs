//! What the commands on 2D outlines share.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use shapeprint_contour::{Contour, Error, Feature, Options, Outline};
use shapeprint_retrieval::{Kind, Shape};

use crate::{Usage, console, files::names_of_kind};

/// How outlines are sampled and described.
#[derive(clap::Args, Default, PartialEq)]
pub struct Sampling {
    /// How many samples along each outline, from 4 to 1024 [default: 100]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(4..=1024))]
    samples: Option<u16>,
    /// What describes a sample of an outline [default: combined]
    #[arg(long, value_enum)]
    feature: Option<FeatureName>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FeatureName {
    /// Heights, shape context, turning angles and thickness together
    Combined,
    /// The share of a small disc that the shape covers
    Curvature,
    /// Where the rest of the curve lies
    ShapeContext,
    /// The same by paths inside the shape, for limbs that bend
    InnerShapeContext,
    /// How far the rest of the curve rises above the tangent
    Heights,
}

impl Sampling {
    pub fn contour(&self, outline: &Outline) -> Result<Contour> {
        let feature = match self.feature.unwrap_or(FeatureName::Combined) {
            FeatureName::Combined => Feature::Combined,
            FeatureName::Curvature => Feature::Curvature,
            FeatureName::ShapeContext => Feature::ShapeContext,
            FeatureName::InnerShapeContext => Feature::InnerShapeContext,
            FeatureName::Heights => Feature::Heights,
        };
        let samples = self.samples.map_or(Options::default().samples, usize::from);
        Ok(Contour::new(outline, &Options { samples, feature })?)
    }
}

/// An option out of range is a slip in the arguments.
pub fn blame(error: Error) -> anyhow::Error {
    match error {
        Error::Invalid { .. } => Usage(error.to_string()).into(),
        _ => error.into(),
    }
}

pub fn read(path: &Path) -> Result<Outline> {
    if Kind::of_file(path).contains(&Kind::Outline)
        && let Shape::Outline(outline) = Shape::read(path, Kind::Outline)?
    {
        return Ok(outline);
    }
    bail!("{}: an outline comes from a PNG, GIF, JPEG, BMP or CSV file", path.display())
}

/// The given files, and those under the given folders that could hold an outline.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if fs::metadata(path).with_context(|| path.display().to_string())?.is_dir() {
            let names = names_of_kind(path, Kind::Outline);
            files.extend(names.into_iter().map(|name| path.join(name)));
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

/// The place and outline of each file that has one. The others are reported.
pub fn read_all(files: &[PathBuf]) -> Result<Vec<(usize, Outline)>> {
    let bar = console::progress_bar("reading", files.len());
    let read = files.par_iter().map(|file| read(file)).inspect(|_| bar.inc(1));
    let outcomes: Vec<_> = read.collect();
    drop(bar);
    let skip = |fault: &anyhow::Error| console::skip(fault);
    let outlines = outcomes.into_iter().enumerate();
    let outlines = outlines.filter_map(|(place, read)| Some((place, read.inspect_err(skip).ok()?)));
    let outlines: Vec<_> = outlines.collect();
    ensure!(!outlines.is_empty(), "no outline was read");
    Ok(outlines)
}
