use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use shapeprint_collection::{Placement, Sampled, co_align};
use shapeprint_mesh_io::has_extension;

use crate::{
    batch::{self, Batch},
    collection::Upright,
    console,
    names::{found_names, texts},
    output::{WRITABLE, create_folder, require_unused},
};

/// Turn, move and scale the shapes of one class so that like parts coincide
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint co-align chairs/ -o aligned/
  shapeprint co-align chairs/ -o deformed/ --upright z --fit free-form")]
pub struct CoAlign {
    /// Shapes of one broad class, such as chairs, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A new folder for the aligned shapes
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How much a shape may change
    #[arg(long, default_value = "similarity")]
    fit: Fit,
    #[command(flatten)]
    upright: Upright,
    /// Print each shape's matrices as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Fit {
    /// Only its position, rotation and size
    Similarity,
    /// Also its proportions
    Affine,
    /// It may also bend a little
    FreeForm,
}

impl CoAlign {
    pub fn run(self) -> Result<()> {
        require_unused(&self.output)?;
        let files = batch::files(&self.paths)?;
        let shapes = Batch::read_named(texts(&files), files, |shape| Ok(Sampled::new(shape)?));
        let count = shapes.paths.len();
        ensure!(count >= 2, "found {}, but it takes two", console::count(count, "usable shape"));
        let names = found_names(&self.paths, &shapes.paths);
        let outputs: Vec<_> = names.iter().map(|name| self.output.join(writable(name))).collect();
        let mut taken = HashSet::new();
        for output in &outputs {
            let is_new = taken.insert(output.to_string_lossy().to_lowercase());
            ensure!(is_new, "two shapes would be written to {}; rename one", output.display());
        }

        let spinner = console::spinner("aligning");
        let placements = co_align(&shapes.prepared, &self.upright.options())?;
        drop(spinner);
        let bar = console::progress_bar("writing", count);
        (&shapes.paths, &placements, &outputs).into_par_iter().try_for_each(|(from, at, to)| {
            bar.inc(1);
            self.write(from, at, to)
        })?;
        drop(bar);

        if !self.json {
            let (count, folder) = (console::count(count, "shape"), self.output.display());
            return console::print(|out| writeln!(out, "aligned {count} in {folder}"));
        }
        let entry = |shape: usize| {
            let placement = &placements[shape];
            let matrices = [placement.similarity.to_homogeneous(), placement.affine().into_inner()];
            let [similarity, affine] = matrices.map(|m| <[[f64; 4]; 4]>::from(m.transpose()));
            json!({
                "name": names[shape].to_string_lossy(),
                "file": outputs[shape].to_string_lossy(),
                "similarity": similarity,
                "affine": affine,
            })
        };
        let entries: Vec<_> = (0..count).map(entry).collect();
        console::print_json(&json!({ "shapes": entries, "skipped": shapes.skipped }))
    }

    /// Shapes are read again, so that no more than a few are in memory.
    fn write(&self, from: &Path, placement: &Placement, to: &Path) -> Result<()> {
        let affine = placement.affine();
        let moved = shapeprint_mesh_io::read(from)?.map_positions(|point| match self.fit {
            Fit::Similarity => placement.similarity * point,
            Fit::Affine => affine * point,
            Fit::FreeForm => placement.deformed(point),
        });
        let folder = to.parent().unwrap_or(&self.output);
        create_folder(folder)?;
        Ok(shapeprint_mesh_io::write(to, &moved.with_context(|| from.display().to_string())?)?)
    }
}

/// A name that stays inside the output folder, and ends in a format that can be written.
fn writable(name: &Path) -> PathBuf {
    let mut path: PathBuf =
        name.components().filter(|c| matches!(c, Component::Normal(_))).collect();
    if !has_extension(&path, &WRITABLE) {
        path.add_extension("ply");
    }
    path
}
