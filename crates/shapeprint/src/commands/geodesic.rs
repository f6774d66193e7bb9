use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde_json::json;
use shapeprint_geodesic::{Geodesics, Links, Method};
use shapeprint_mesh::{Colouring, Mesh, Rgb};
use shapeprint_mesh_io::ReadOptions;

use crate::{Usage, choices::at_least_one, console, inputs, numpy, output::Output, paint};

const UNREACHABLE: Rgb = [200; 3];

/// Measure distances along a surface, in its own units
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint geodesic hand.off --from 0 --to 812
  shapeprint geodesic hand.off --from 0,17 -o painted.ply
  shapeprint geodesic hand.off --farthest 100 --each --method heat -o table.npy")]
#[command(group = clap::ArgGroup::new("sources").required(true))]
pub struct Geodesic {
    /// A mesh or point cloud
    shape: PathBuf,
    /// The source vertices, counted from 0
    #[arg(long, value_name = "V,...", value_delimiter = ',', group = "sources")]
    from: Vec<u32>,
    /// Take this many evenly spread vertices as the sources
    #[arg(long, value_name = "N", group = "sources", value_parser = at_least_one::<NonZeroUsize>)]
    farthest: Option<NonZeroUsize>,
    /// Give the distances of these vertices only
    #[arg(long, value_name = "V,...", value_delimiter = ',')]
    to: Vec<u32>,
    /// Give a row for each source, instead of the distance to the nearest
    #[arg(long)]
    each: bool,
    /// [default: exact, or fast-marching for a point cloud]
    #[arg(long, value_enum)]
    method: Option<MethodName>,
    /// F.npy for the numbers, or F.ply for the painted shape, instead of printing them
    #[arg(short, long, value_name = "F")]
    output: Option<PathBuf>,
    /// Print the sources and the distances as JSON, with null for unreachable
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    /// The true shortest paths on the triangles
    Exact,
    /// Several times faster, and usually within 1%
    FastMarching,
    /// The fastest for many sources, and usually within a few percent
    Heat,
    /// Paths along edges
    Edges,
}

impl From<MethodName> for Method {
    fn from(name: MethodName) -> Self {
        match name {
            MethodName::Exact => Self::Exact,
            MethodName::FastMarching => Self::FastMarching,
            MethodName::Heat => Self::Heat,
            MethodName::Edges => Self::Edges(Links::Edges),
        }
    }
}

impl Geodesic {
    pub fn run(self) -> Result<()> {
        let output = Output::optional(self.output.as_deref(), &["npy", "ply"], [&*self.shape])?;
        let paints = output.as_ref().is_some_and(|output| output.extension == "ply");
        ensure!(
            !paints || (!self.each && self.to.is_empty()),
            Usage(
                "-o F.ply paints one distance on every vertex, so not with --each or --to".into()
            )
        );
        let shape = inputs::shape(&self.shape, &ReadOptions::WITHOUT_TEXTURES)?;
        let name = self.shape.display();
        let (sources, table) = self.measure(&shape).with_context(|| name.to_string())?;
        if self.farthest.is_some_and(|count| sources.len() < count.get()) {
            console::warn(format_args!("{name}: has only {} distinct vertices", sources.len()));
        }
        let infinite = table.iter().filter(|distance| distance.is_infinite()).count();
        if infinite > 0 {
            let distances = console::count(infinite, "infinite distance");
            console::warn(format_args!("{name}: {distances}, where no path joins the vertices"));
        }

        match &output {
            Some(output) if paints => {
                output.write_shape(
                    &shape.with_colouring(Colouring::Vertex(colours(table.row(0))))?,
                )?;
            }
            Some(output) => {
                let dimensions = &table.shape()[usize::from(!self.each)..];
                output.write(|out| numpy::write_npy(out, dimensions, table.iter().copied()))?;
            }
            None if self.json => {}
            None => console::print(|out| {
                table.outer_iter().try_for_each(|row| {
                    let cells: Vec<_> =
                        row.iter().map(|distance| format!("{distance:?}")).collect();
                    writeln!(out, "{}", cells.join(if self.each { " " } else { "\n" }))
                })
            })?,
        }
        if self.json {
            let mut report = json!({ "sources": sources });
            if output.is_none() {
                let rows: Vec<_> = table.outer_iter().map(|row| row.to_vec()).collect();
                report["distances"] = if self.each { json!(rows) } else { json!(rows[0]) };
            }
            console::print_json(&report)?;
        }
        Ok(())
    }

    /// The sources, and a table with one row unless each has its own.
    fn measure(&self, shape: &Mesh) -> Result<(Vec<u32>, Array2<f64>)> {
        let vertices = shape.positions().len();
        if let Some(vertex) = self.from.iter().chain(&self.to).find(|&&v| v as usize >= vertices) {
            anyhow::bail!("no vertex {vertex}: there are {vertices}, counted from 0");
        }
        let _spinner = console::spinner("measuring");
        let geodesics =
            Geodesics::new(shape, self.method.map_or(Method::best_for(shape), Method::from))?;
        let sources = match self.farthest {
            Some(count) => geodesics.farthest_points(count.get(), 0)?,
            None => self.from.clone(),
        };
        let table = match self.each {
            true => geodesics.table(&sources)?,
            false => Array1::from(geodesics.distances(&sources)?).insert_axis(Axis(0)),
        };
        let columns: Vec<_> = self.to.iter().map(|&vertex| vertex as usize).collect();
        Ok((sources, if columns.is_empty() { table } else { table.select(Axis(1), &columns) }))
    }
}

fn colours(distances: ArrayView1<f64>) -> Vec<Rgb> {
    let finite = Array1::from_iter(distances.iter().copied().filter(|d| d.is_finite()));
    let mut ramp = paint::colours(finite.view()).into_iter();
    let colour = |distance: &f64| distance.is_finite().then(|| ramp.next()).flatten();
    distances.iter().map(colour).map(|colour| colour.unwrap_or(UNREACHABLE)).collect()
}
