use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use shapeprint_distinction::{saliency, simplify_with_emphasis};
use shapeprint_mesh::{Mesh, Simplified, SimplifyOptions, Stop, Topology, brief, simplify};
use shapeprint_mesh_io::{ReadOptions, Unit};

use crate::{
    Usage,
    choices::at_least_one,
    console, inputs, numpy,
    output::{Output, WRITABLE},
    regions::{self, Given},
};

/// Reduce a mesh's triangles, keeping most detail where it matters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint simplify horse.off -o small.off --ratio 0.05
  shapeprint simplify horse.off -o small.off --triangles 500 --distinction models.index")]
pub struct Simplify {
    /// A mesh; with --distinction, also a name in that index
    shape: PathBuf,
    /// The file to write: .off, .obj, .ply or .stl
    #[arg(short, long, value_name = "F")]
    output: PathBuf,
    /// The share of the triangles to keep, above 0 and up to 1
    #[arg(long, default_value_t = 0.1, value_name = "R", allow_negative_numbers = true)]
    ratio: f64,
    /// The most triangles to keep
    #[arg(long, value_name = "N", conflicts_with = "ratio")]
    #[arg(value_parser = at_least_one::<NonZeroUsize>)]
    triangles: Option<NonZeroUsize>,
    /// Favour the regions that are distinctive in this index, which has the method parts
    #[arg(long, value_name = "INDEX", group = "weighting")]
    distinction: Option<PathBuf>,
    /// Favour the places where curvature stands out
    #[arg(long, group = "weighting")]
    saliency: bool,
    /// How much the squared error counts at each vertex: an array with a number for each
    #[arg(long, value_name = "F.npy", group = "weighting")]
    weights: Option<PathBuf>,
    /// Keep every piece, hole and handle, even if more triangles are then left
    #[arg(long)]
    keep_topology: bool,
    /// Print the numbers of vertices and triangles as JSON
    #[arg(long)]
    json: bool,
}

impl Simplify {
    pub fn run(self) -> Result<()> {
        let ratio = brief(&self.ratio);
        let fault = || Usage(format!("--ratio is {ratio}, but must be above 0 and up to 1"));
        ensure!(self.ratio > 0.0 && self.ratio <= 1.0, fault());
        let sources = [&self.shape].into_iter().chain(&self.distinction).chain(&self.weights);
        let output = Output::new(&self.output, &WRITABLE[..4], sources.map(PathBuf::as_path))?;
        let name = self.shape.display().to_string();
        let ((before, simplified), unit) = self.simplified(&output)?;
        ensure!(!simplified.mesh.triangles().is_empty(), "{name}: no triangle would be left");
        output.write_copy(&simplified.mesh, unit)?;

        let (vertices, after) =
            (simplified.mesh.positions().len(), simplified.mesh.triangles().len());
        if simplified.stop != Stop::Reached {
            console::warn(format_args!("{name}: cannot be brought below {after} triangles"));
        }
        if self.json {
            return console::print_json(&json!({ "vertices": vertices, "triangles": after }));
        }
        console::print(|out| writeln!(out, "{after} of {before} triangles kept"))
    }

    /// The number of triangles before and the result, with their unit.
    fn simplified(&self, output: &Output) -> Result<((usize, Simplified), Option<Unit>)> {
        let name = || self.shape.display().to_string();
        if let Some(index) = &self.distinction {
            let (index, searcher) = regions::open(index)?;
            output.spare(searcher.entries().iter().map(|entry| &*entry.path))?;
            let given = Given::new(&self.shape, &index, &searcher)?;
            let reduced = self.reduce(&given.mesh, |options| {
                let result = simplify_with_emphasis(&given.mesh, &options, |points| {
                    let points = Mesh::point_cloud(points.to_vec())?;
                    anyhow::Ok(searcher.distinction(
                        given.subject(),
                        &points,
                        &Default::default(),
                    )?)
                });
                result.with_context(name)
            });
            return Ok((reduced?, given.unit));
        }
        let (shape, unit) = inputs::original(&self.shape, &ReadOptions::default())?;
        let reduced = self.reduce(&shape, |options| match &self.weights {
            Some(file) => {
                let blamed = || file.display().to_string();
                let weights = read_weights(file).with_context(blamed)?;
                let options = SimplifyOptions { vertex_weights: Some(&weights), ..options };
                simplify(&shape, &options).with_context(blamed)
            }
            None if self.saliency => {
                simplify_with_emphasis(&shape, &options, |at| saliency(&shape, at))
                    .with_context(name)
            }
            None => simplify(&shape, &options).with_context(name),
        });
        Ok((reduced?, unit))
    }

    fn reduce(
        &self,
        shape: &Mesh,
        simplify: impl FnOnce(SimplifyOptions) -> Result<Simplified>,
    ) -> Result<(usize, Simplified)> {
        ensure!(!shape.is_point_cloud(), "{}: has no triangles to simplify", self.shape.display());
        let (before, _spinner) = (shape.triangles().len(), console::spinner("simplifying"));
        let target = self.triangles.map_or((before as f64 * self.ratio) as usize, usize::from);
        let topology = if self.keep_topology { Topology::Keep } else { Topology::Free };
        Ok((
            before,
            simplify(SimplifyOptions { topology, ..SimplifyOptions::to_triangles(target.max(1)) })?,
        ))
    }
}

fn read_weights(file: &Path) -> Result<Vec<f64>> {
    let array = numpy::read_array(file)?;
    let is_list = array.shape().iter().filter(|&&length| length != 1).count() <= 1;
    ensure!(is_list, "an array of shape {:?}, not one number for each vertex", array.shape());
    Ok(array.into_iter().collect())
}
