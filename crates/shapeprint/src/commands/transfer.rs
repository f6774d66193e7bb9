use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shapeprint_matching::{PointMap, match_shapes, vertex_colours};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_mesh_io::ReadOptions;

use super::matching::{read_pair, warn_if_doubtful, with_file};
use crate::{console, output::Output, paint::UNMATCHED, values::Values};

/// Carry colours, labels or any values from the vertices of one shape to those of another
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint transfer painted.ply plain.off -o result.ply
  shapeprint transfer a.off b.off --map map.txt --values a_labels.txt -o b_labels.txt")]
pub struct Transfer {
    /// The shape that has the colours or values
    source: PathBuf,
    /// The shape that gets them
    target: PathBuf,
    /// The coloured shape, as .ply, .off or .obj; or the values, in the format of --values
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A line of text or a row of a .npy array for each vertex [default: the shape's colours]
    #[arg(long, value_name = "FILE")]
    values: Option<PathBuf>,
    /// What match SOURCE TARGET wrote [default: the shapes are matched now]
    #[arg(long, value_name = "MAP.txt")]
    map: Option<PathBuf>,
    /// Carry from the target to the source instead
    #[arg(long)]
    backward: bool,
}

impl Transfer {
    pub fn run(self) -> Result<()> {
        let extensions: &[&str] = match &self.values {
            None => &["ply", "off", "obj"],
            Some(path) => Values::extensions(path),
        };
        let inputs = [&self.source, &self.target].into_iter().chain(&self.values).chain(&self.map);
        let output = Output::new(&self.output, extensions, inputs.map(PathBuf::as_path))?;
        let mut paths = [&*self.source, &*self.target];
        if self.backward {
            paths.reverse();
        }
        let [giver, taker] = read_pair(paths, &ReadOptions::default())?;
        // From each vertex that gets a value to the one that has it.
        let origins = || self.origins(paths, &giver, &taker);
        let count = giver.positions().len();
        match &self.values {
            None => {
                let lacking = || format!("{}: has no colours; give --values", paths[0].display());
                let colours = vertex_colours(&giver).with_context(lacking)?;
                let carried = origins()?.pull_back(&colours)?;
                let carried =
                    carried.into_iter().map(|colour| colour.unwrap_or(UNMATCHED)).collect();
                output.write_shape(&taker.clone().with_colouring(Colouring::Vertex(carried))?)
            }
            Some(path) => Values::read(path, count)?.carry(&origins()?, &output),
        }
    }

    fn origins(&self, [from, to]: [&Path; 2], giver: &Mesh, taker: &Mesh) -> Result<PointMap> {
        let [givers, takers] = [giver, taker].map(|shape| shape.positions().len());
        let origins = match &self.map {
            Some(path) if self.backward => PointMap::read(path, [takers, givers])?,
            Some(path) => PointMap::read(path, [givers, takers])?.reversed(taker)?,
            None => {
                let _spinner = console::spinner("matching");
                let found = match_shapes(taker, giver, &Default::default());
                found.map_err(|error| with_file(error, [to, from]))?.map
            }
        };
        warn_if_doubtful(&origins);
        let lacking = takers - origins.pairs().count();
        ensure!(lacking < takers, "{}: the map matches none of its vertices", to.display());
        if lacking > 0 {
            console::warn(format_args!("{}: no match for {lacking} of its vertices", to.display()));
        }
        Ok(origins)
    }
}
