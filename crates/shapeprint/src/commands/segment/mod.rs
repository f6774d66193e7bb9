mod examples;

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use shapeprint_collection::{Example, Guidance, Placement, Sampled, Segmenter, co_align};
use shapeprint_mesh::{Mesh, Vector};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_render::ThumbnailOptions;

use crate::{
    batch::{self, Batch},
    collection::Upright,
    console, html,
    output::{Output, create_folder, require_unused, write_parts},
    picture::Picture,
};

/// The page shows no more shapes than this.
const MOST_SHOWN: usize = 500;

/// Divide the shapes of one class into the same parts, from a few examples or none
///
/// DIR/NAME.seg gets a line for each triangle of the shape, with the number of its part.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint segment chairs/ -o parts/ --html parts.html
  shapeprint segment vases/ -o parts/ --examples labelled/ --paint")]
pub struct Segment {
    /// Shapes of one broad class, such as chairs, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Files named after their shapes, or folders of them, with a part number for each triangle
    /// (.seg) or for each edge (.eseg)
    #[arg(long, value_name = "PATH", num_args = 1..)]
    examples: Vec<PathBuf>,
    /// How many parts to find without examples [default: from 2 to 6, as the shapes suggest]
    #[arg(long, value_name = "N", conflicts_with = "examples")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=64))]
    parts: Option<u8>,
    #[command(flatten)]
    upright: Upright,
    /// Also write DIR/NAME.ply, with a colour for each part
    #[arg(long)]
    paint: bool,
    /// Also write a page with pictures of the first 500 shapes
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print each part's share of each shape as JSON
    #[arg(long)]
    json: bool,
}

/// What is kept of a shape once its files are written.
struct Written {
    /// Of its area, or of the points of a cloud.
    shares: BTreeMap<u32, f64>,
    figure: String,
}

impl Segment {
    pub fn run(self) -> Result<()> {
        require_unused(&self.output)?;
        let files = batch::files(&self.paths)?;
        let known = examples::read(&self.examples, &files)?;
        let paths: Vec<_> = files.into_iter().chain(known.iter().map(|k| k.file.clone())).collect();
        create_folder(&self.output)?;
        let page = Output::optional(self.html.as_deref(), &["html"], [])?;
        let shapes = Batch::read(batch::files(&paths)?, |shape| Ok(Sampled::new(shape)?));
        ensure!(!shapes.paths.is_empty(), "found no usable shape");
        let mut examples = Vec::<Example>::new();
        for examples::Known { file, mesh, parts } in &known {
            let name = file.display();
            let shape =
                shapes.find(file).with_context(|| format!("{name}: cannot be an example"))?;
            let twin = examples.iter().find(|example| example.shape == shape);
            ensure!(twin.is_none_or(|twin| twin.parts == parts), "{name}: its two examples differ");
            examples.extend(twin.is_none().then_some(Example { shape, mesh, parts }));
        }

        let (spinner, alignment) = (console::spinner("aligning"), self.upright.options());
        let placements = co_align(&shapes.prepared, &alignment)?;
        let guidance = match self.parts {
            Some(parts) => Guidance::Count(parts.into()),
            None if examples.is_empty() => Guidance::None,
            None => Guidance::Examples(&examples),
        };
        let segmenter = Segmenter::learn(&shapes.prepared, &placements, &alignment, guidance)?;
        drop(spinner);
        let bar = console::progress_bar("segmenting", placements.len());
        let written = placements.par_iter().enumerate().map(|(shape, placement)| {
            bar.inc(1);
            let given = examples.iter().find(|example| example.shape == shape);
            self.write(&segmenter, &shapes, shape, placement, given)
        });
        let written = written.collect::<Result<Vec<_>>>()?;
        drop(bar);

        let count = console::count(written.len(), "shape");
        let summary = format!("{count} in {}", console::count(segmenter.numbers().len(), "part"));
        if let Some(page) = page {
            let figures: String = written.iter().map(|shape| shape.figure.as_str()).collect();
            let body = format!(
                "<p>A part has the same colour on every shape. Shapes are shown as they were \
                 aligned.</p>\n<div class=\"ranking\">\n{figures}</div>\n"
            );
            page.write_text(&html::page(&summary, &body))?;
        }
        if !self.json {
            return console::print(|out| writeln!(out, "{summary}: {}", self.output.display()));
        }
        let entry = |((name, file), shape): ((&String, &PathBuf), &Written)| json!({ "name": name, "file": file.to_string_lossy(), "shares": shape.shares });
        let entries: Vec<_> =
            shapes.names.iter().zip(&shapes.paths).zip(&written).map(entry).collect();
        let parts = segmenter.numbers();
        console::print_json(
            &json!({ "parts": parts, "shapes": entries, "skipped": shapes.skipped }),
        )
    }

    /// Shapes are read again, so that no more than a few are in memory.
    fn write(
        &self,
        segmenter: &Segmenter,
        shapes: &Batch<Sampled>,
        shape: usize,
        placement: &Placement,
        given: Option<&Example>,
    ) -> Result<Written> {
        let (name, path) = (&shapes.names[shape], &shapes.paths[shape]);
        let mesh = shapeprint_mesh_io::read_with(path, &ReadOptions::WITHOUT_TEXTURES)?.mesh;
        let parts = match given {
            Some(example) => example.parts.to_vec(),
            None => segmenter.segment(&shapes.prepared[shape], placement)?.of(&mesh),
        };
        write_parts(&self.output.join(format!("{name}.seg")), parts.iter().copied())?;
        let painted = || segmenter.painted(&mesh, &parts);
        if self.paint {
            shapeprint_mesh_io::write(self.output.join(format!("{name}.ply")), &painted()?)?;
        }
        let mut figure = String::new();
        if self.html.is_some() && shape < MOST_SHOWN {
            let (up, side) = (Some(Vector::y()), Some(Vector::new(0.8, 0.45, 1.0)));
            let placed = painted()?.map_positions(|point| placement.similarity * point)?;
            let options = ThumbnailOptions { up, side, ..Picture::options() };
            let (detail, style) = if given.is_some() { ("example", "query") } else { ("", "hit") };
            figure = html::figure(&[Picture::of_surface(&placed, &options)?], name, detail, style);
        }
        Ok(Written { shares: shares(&mesh, &parts), figure })
    }
}

fn shares(mesh: &Mesh, parts: &[u32]) -> BTreeMap<u32, f64> {
    let (mut shares, area) = (BTreeMap::new(), mesh.area());
    for (element, &part) in (0..).zip(parts) {
        let own = mesh.area_vector(&mesh.element(element)).norm();
        *shares.entry(part).or_default() +=
            if area > 0.0 { own / area } else { 1.0 / parts.len() as f64 };
    }
    shares
}
