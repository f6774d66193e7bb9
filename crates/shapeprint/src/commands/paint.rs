use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use shapeprint_eval::{Labels, read_vts};
use shapeprint_mesh::{Mesh, brief};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_retrieval::Kind;
use shapeprint_samples::{Canvas, PaintedOptions, Pattern, painted_creatures, recapture};

use super::transform::seed_for;
use crate::{
    Usage,
    choices::by_name,
    console,
    files::names_of_kind,
    inputs,
    output::{Output, create_folder, require_unused},
};

/// Stands for the pattern where shapes keep their colours.
const OWN: &str = "own";

/// Write a benchmark of textured shapes, with labels for eval --graded
///
/// Each shape is painted in each pattern, and each copy is remeshed, relit, made noisy and moved.
/// Copies go to DIR/SHAPE-PATTERN/, and their classes to DIR/labels.csv.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint paint -o creatures
  shapeprint paint poses/ -o painted --labels poses.csv --landmarks poses/corres
  shapeprint paint scans/ -o queries --own-colours --copies 10")]
pub struct Paint {
    /// A folder of shapes [default: generated creatures, each copy in another pose]
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The patterns to paint [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[arg(value_parser = by_name(Pattern::ALL, Pattern::name))]
    patterns: Vec<Pattern>,
    /// Keep the shapes' colours, and paint nothing
    #[arg(long, requires = "input", conflicts_with_all = ["patterns", "landmarks"])]
    own_colours: bool,
    /// Copies of each shape in each pattern [default: 4, or 1 with --labels]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    copies: Option<u16>,
    /// Which shapes are poses of one object: a .cla, CSV or TSV file. Poses share their vertex
    /// numbers, unless there are --landmarks [default: each shape is an object]
    #[arg(long, value_name = "FILE", requires = "input")]
    labels: Option<PathBuf>,
    /// A folder with NAME.vts for each shape: on line k, its vertex (from 1) at the object's point k
    #[arg(long, value_name = "DIR", requires = "labels")]
    landmarks: Option<PathBuf>,
    /// How much remeshing, noise and change of light, from 0 to 5
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    strength: f64,
    /// The same seed and file names give the same copies
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// The file name and class of a copy that was written.
type Row = [String; 2];

/// A name, and the files that show the object in its poses.
type Object = (String, Vec<PathBuf>);

impl Paint {
    pub fn run(mut self) -> Result<()> {
        let is_valid = (0.0..=5.0).contains(&self.strength);
        ensure!(
            is_valid,
            Usage(format!("--strength is {}, not from 0 to 5", brief(&self.strength)))
        );
        let is_wanted =
            |pattern: &Pattern| self.patterns.is_empty() || self.patterns.contains(pattern);
        self.patterns = Pattern::ALL.into_iter().filter(is_wanted).collect();
        let output = self.output.display();
        require_unused(&self.output)?;

        let rows = match &self.input {
            Some(folder) => self.paint_folder(folder)?,
            None => self.paint_creatures()?,
        };
        Output::new(&self.output.join("labels.csv"), &["csv"], [])?.write(|out| {
            let mut table = csv::Writer::from_writer(out);
            table.write_record(["name", "class"])?;
            rows.iter().try_for_each(|row| table.write_record(row))?;
            table.flush()
        })?;
        let shapes = console::count(rows.len(), "shape");
        console::note(format_args!("{output}: wrote {shapes} and labels.csv"));
        Ok(())
    }

    fn copies(&self) -> usize {
        let usual = if self.labels.is_some() { 1 } else { PaintedOptions::default().poses };
        self.copies.map_or(usual, usize::from)
    }

    fn paint_creatures(&self) -> Result<Vec<Row>> {
        let _spinner = console::spinner("painting");
        let (poses, patterns) = (self.copies(), self.patterns.clone());
        let options = PaintedOptions { poses, patterns, strength: self.strength, seed: self.seed };
        let samples = painted_creatures(&options)?;
        samples.par_iter().map(|one| self.save(&one.name, &one.class, &one.mesh)).collect()
    }

    fn paint_folder(&self, folder: &Path) -> Result<Vec<Row>> {
        ensure!(folder.is_dir(), "{}: is not a folder", folder.display());
        let objects = self.objects(folder)?;
        let bar = console::progress_bar("painting", objects.iter().map(|o| o.1.len()).sum());
        let skip = |fault: &anyhow::Error| {
            bar.suspend(|| console::skip(fault));
        };
        let mut rows = Vec::new();
        for (object, poses) in &objects {
            let Ok(rest) = self.at_rest(&folder.join(&poses[0])).inspect_err(skip) else {
                continue;
            };
            let written = poses.par_iter().zip(file_stems(poses)).filter_map(|(pose, stem)| {
                let path = folder.join(pose);
                let copies = self.write_copies(&path, rest.as_ref(), object, &stem);
                bar.inc(1);
                copies.inspect_err(skip).ok()
            });
            rows.par_extend(written.flatten());
        }
        ensure!(!rows.is_empty(), "{}: no shape was painted", folder.display());
        Ok(rows)
    }

    fn objects(&self, folder: &Path) -> Result<Vec<Object>> {
        let files = names_of_kind(folder, Kind::Surface);
        let Some(label_file) = &self.labels else {
            return Ok(file_stems(&files)
                .into_iter()
                .zip(files)
                .map(|(o, f)| (o, vec![f]))
                .collect());
        };
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let truth = inputs::matched(Labels::read(label_file)?.match_names(&names), label_file)?;
        let (mut objects, mut places) = (Vec::<Object>::new(), HashMap::new());
        let mut taken = HashSet::new();
        for (shape, class) in truth.labelled() {
            let place = *places.entry(class).or_insert_with(|| {
                objects.push((plain_name(class, &mut taken), Vec::new()));
                objects.len() - 1
            });
            objects[place].1.push(files[shape].clone());
        }
        if truth.shapes().len() < files.len() {
            let shapes = console::count(files.len() - truth.shapes().len(), "shape");
            console::note(format_args!("leaving out {shapes} without a label"));
        }
        Ok(objects)
    }

    /// The canvas of an object's first pose and its landmarks, unless nothing is painted.
    fn at_rest(&self, path: &Path) -> Result<Option<(Canvas, Vec<u32>)>> {
        if self.own_colours {
            return Ok(None);
        }
        let shape = inputs::shape(path, &ReadOptions::default())?;
        let canvas = Canvas::new(&shape).with_context(|| path.display().to_string())?;
        Ok(Some((canvas, self.landmarks_of(path, &shape)?)))
    }

    fn landmarks_of(&self, path: &Path, shape: &Mesh) -> Result<Vec<u32>> {
        let vertices = shape.positions().len();
        let Some(folder) = &self.landmarks else { return Ok((0..vertices as u32).collect()) };
        let file = folder.join(path.file_name().unwrap_or_default()).with_extension("vts");
        Ok(read_vts(&file, vertices)?)
    }

    fn write_copies(
        &self,
        path: &Path,
        rest: Option<&(Canvas, Vec<u32>)>,
        object: &str,
        stem: &str,
    ) -> Result<Vec<Row>> {
        let place = || path.display().to_string();
        let shape = inputs::shape(path, &ReadOptions::default())?;
        let looks = match rest {
            None => vec![(OWN, shape)],
            Some((canvas, at_rest)) => {
                let posed = self.landmarks_of(path, &shape)?;
                let (name, found, needed) = (place(), posed.len(), at_rest.len());
                let what = if self.landmarks.is_some() { "landmarks" } else { "vertices" };
                ensure!(found == needed, "{name}: {found} {what}, but its first pose has {needed}");
                let pairs: Vec<_> = at_rest.iter().zip(posed).map(|(&a, b)| [a, b]).collect();
                let canvas = canvas.posed(&shape, &pairs).with_context(place)?;
                self.patterns.iter().map(|&p| (p.name(), canvas.paint(p))).collect()
            }
        };
        let orders = looks
            .par_iter()
            .flat_map(|look| (0..self.copies()).into_par_iter().map(move |copy| (look, copy)));
        let write = |((pattern, look), copy): (&(&str, Mesh), usize)| {
            let class = format!("{object}/{pattern}");
            let name = format!("{object}-{pattern}/{stem}_{copy:02}");
            let copy = recapture(look, self.strength, seed_for(name.as_ref(), self.seed));
            self.save(&name, &class, &copy.with_context(place)?)
        };
        orders.map(write).collect()
    }

    fn save(&self, name: &str, class: &str, mesh: &Mesh) -> Result<Row> {
        let name = format!("{name}.ply");
        let path = self.output.join(&name);
        let folder = path.parent().unwrap_or(&self.output);
        create_folder(folder)?;
        shapeprint_mesh_io::write(path, mesh)?;
        Ok([name, class.into()])
    }
}

fn file_stems(files: &[PathBuf]) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |file: &PathBuf| plain_name(&file.with_extension("").to_string_lossy(), &mut taken);
    files.iter().map(stem).collect()
}

/// A name that no other has, in any letter case, and that is harmless in a path or a spreadsheet.
fn plain_name(text: &str, taken: &mut HashSet<String>) -> String {
    let mut name = text.replace(|c: char| !c.is_alphanumeric(), "_");
    while !taken.insert(name.to_lowercase()) {
        name.push('_');
    }
    name
}
