use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Format, ReadOptions, Unit};
use shapeprint_retrieval::Kind;
use shapeprint_samples::{Distortion, Transformation, transform};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Usage,
    choices::by_name,
    console,
    files::names_of_kind,
    inputs,
    output::{Output, WRITABLE, create_folder},
};

/// Write moved, rescaled, damaged or resampled copies of a shape or of a folder's shapes
///
/// The changes apply in the order in which they are listed below. Inputs are never changed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint transform models/ -o turned/ --rigid --seed 1
  shapeprint transform cat.off -o scan.ply --kind holes,noise --strength 3")]
pub struct Transform {
    /// A shape, or a folder of them
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file or folder to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// The strength of --kind
    #[arg(long, value_name = "1-5", default_value_t = 3, requires = "kind")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=5))]
    strength: u8,
    /// The same seed and file name give the same copy
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The format of a folder's copies [default: each file's own, or ply if that cannot be written]
    #[arg(long, value_parser = WRITABLE)]
    format: Option<String>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
struct Changes {
    /// Transformations of the robustness benchmark, in the order given
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    #[arg(value_parser = by_name(Distortion::all(), Distortion::name))]
    kind: Vec<Distortion>,
    /// Triangulate anew, with about RATIO times as many triangles; at 1 or less, detail is lost
    #[arg(long, value_name = "RATIO")]
    remesh: Option<f64>,
    /// Replace the surface by N random points on it
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    /// Add Gaussian noise, whose deviation is this share of the shape's radius
    #[arg(long, value_name = "SHARE")]
    noise: Option<f64>,
    /// Make the mirror image
    #[arg(long)]
    mirror: bool,
    /// Multiply every coordinate, as to change the unit; the copy then states none
    #[arg(long, value_name = "FACTOR")]
    scale: Option<f64>,
    /// Rotate and shift at random
    #[arg(long)]
    rigid: bool,
    /// Shuffle the vertices and triangles
    #[arg(long)]
    renumber: bool,
}

impl Changes {
    fn steps(&self) -> impl Iterator<Item = Transformation> {
        let steps = [
            self.remesh.map(|ratio| Transformation::Remesh { ratio }),
            self.points.map(|points| Transformation::Cloud { points }),
            self.noise.map(|deviation| Transformation::Noise { deviation }),
            self.mirror.then_some(Transformation::Mirror),
            self.scale.map(|factor| Transformation::Scale { factor }),
            self.rigid.then_some(Transformation::Rigid),
            self.renumber.then_some(Transformation::Renumber),
        ];
        steps.into_iter().flatten()
    }
}

/// Gives each file its own random numbers.
pub fn seed_for(name: &Path, seed: u64) -> u64 {
    name.iter().fold(seed, |seed, part| xxh3_64_with_seed(part.to_string_lossy().as_bytes(), seed))
}

impl Transform {
    pub fn run(self) -> Result<()> {
        let checked = self.changes.steps().try_for_each(Transformation::check);
        checked.map_err(|fault| Usage(fault.to_string()))?;
        if self.input.is_dir() {
            return self.copy_folder();
        }
        let formats = self.format.as_deref().map_or(WRITABLE.to_vec(), |format| vec![format]);
        let output = Output::new(&self.output, &formats, [&*self.input])?;
        let name = self.input.file_name().unwrap_or_default();
        let (shape, unit) = self.changed(&self.input, name.as_ref())?;
        output.write_copy(&shape, unit)
    }

    fn changed(&self, path: &Path, name: &Path) -> Result<(Mesh, Option<Unit>)> {
        let (shape, unit) = inputs::original(path, &ReadOptions::default())?;
        let kinds = self.changes.kind.iter().map(|kind| kind.at(self.strength, &shape));
        let steps: Result<Vec<_>, _> = kinds.chain(self.changes.steps().map(Ok)).collect();
        let copy = steps.and_then(|steps| transform(&shape, &steps, seed_for(name, self.seed)));
        let copy = copy.with_context(|| path.display().to_string())?.mesh;
        Ok((copy, unit.filter(|_| self.changes.scale.is_none())))
    }

    fn copy_folder(&self) -> Result<()> {
        let (input, output) = (self.input.display(), self.output.display());
        let root = self.input.canonicalize().with_context(|| input.to_string())?;
        let absolute = std::path::absolute(&self.output).with_context(|| output.to_string())?;
        let existing = absolute.ancestors().find_map(|folder| folder.canonicalize().ok());
        let is_inside = existing.is_some_and(|folder| folder.starts_with(&root));
        ensure!(!is_inside, "{output}: is inside {input}, which is never changed");

        let names = names_of_kind(&self.input, Kind::Surface);
        let sources: HashSet<PathBuf> =
            names.iter().filter_map(|name| root.join(name).canonicalize().ok()).collect();
        let targets = self.targets(&names);
        for target in &targets {
            let is_source = target.canonicalize().is_ok_and(|target| sources.contains(&target));
            let target = target.display();
            ensure!(!is_source, "{target}: is an input of this command, and is not overwritten");
        }

        let bar = console::progress_bar("transforming", names.len());
        let copy = |name: &Path, target: &Path| {
            let (shape, unit) = self.changed(&self.input.join(name), name)?;
            let folder = target.parent().unwrap_or(&self.output);
            create_folder(folder)?;
            Output::new(target, &WRITABLE, [])?.write_copy(&shape, unit)
        };
        let written = names.par_iter().zip(&targets).filter(|(name, target)| {
            let skip = |fault: &_| bar.suspend(|| console::skip(fault));
            let outcome = copy(name, target).inspect_err(skip);
            bar.inc(1);
            outcome.is_ok()
        });
        let written = written.count();
        drop(bar);
        ensure!(written > 0, "{input}: no shape was transformed");
        console::note(format_args!("{output}: wrote {}", console::count(written, "shape")));
        Ok(())
    }

    /// A copy whose name is taken, as when `a.obj` and `a.stl` both become PLY, is `a.stl.ply`.
    fn targets(&self, names: &[PathBuf]) -> Vec<PathBuf> {
        let mut taken: HashSet<PathBuf> = names.iter().cloned().collect();
        let target = |name: &PathBuf| {
            let own = Format::from_path(name).map(Format::extension);
            let writable = own.filter(|own| WRITABLE.contains(own));
            let format = self.format.as_deref().or(writable).unwrap_or("ply");
            if own == Some(format) {
                return self.output.join(name);
            }
            let (mut target, mut longer) = (name.with_extension(format), name.clone());
            while !taken.insert(target.clone()) {
                longer.add_extension(format);
                target.clone_from(&longer);
            }
            self.output.join(target)
        };
        names.iter().map(target).collect()
    }
}
