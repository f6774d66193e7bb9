use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use ndarray::Axis;
use npyz::{DType, NpyHeader, TypeChar};
use shapeprint_matching::{PointMap, match_shapes, vertex_colours};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_mesh_io::ReadOptions;

use super::matching::{read_pair, warn_if_doubtful, with_file};
use crate::{console, numpy, output::Output, paint::UNMATCHED};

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
        let is_array =
            |path: &Path| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("npy"));
        let extensions: &[&str] = match &self.values {
            None => &["ply", "off", "obj"],
            Some(path) if is_array(path) => &["npy"],
            Some(_) => &["txt", "csv", "tsv", "seg"],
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
            Some(path) if is_array(path) => carry_array(path, count, origins, &output),
            Some(path) => carry_lines(path, count, origins, &output),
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
        if lacking > 0 {
            console::warn(format_args!("{}: no match for {lacking} of its vertices", to.display()));
        }
        Ok(origins)
    }
}

/// Lines are copied as they are, after any heading. A vertex with no match gets an empty line.
fn carry_lines(
    path: &Path,
    count: usize,
    origins: impl FnOnce() -> Result<PointMap>,
    output: &Output,
) -> Result<()> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| name.to_string())?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let all: Vec<_> = text.lines().collect();
    let is_filled = |line: &&str| line.chars().any(|c| !c.is_whitespace() && !",;".contains(c));
    let filled: Vec<_> = all.iter().copied().filter(is_filled).collect();
    // Empty lines are padding if the others suffice, and otherwise stand for missing values.
    let lines = if filled.len() >= count { filled } else { all };
    let (heading, values) = match lines.len().checked_sub(count) {
        Some(0) => lines.split_at(0),
        Some(1) if is_heading(&lines) => lines.split_at(1),
        _ => bail!("{name}: {} lines, but the shape has {count} vertices", lines.len()),
    };
    let carried = origins()?.pull_back(values)?.into_iter().map(Option::unwrap_or_default);
    let lines = heading.iter().copied().chain(carried);
    output.write_text(&lines.flat_map(|line| [line, "\n"]).collect::<String>())
}

/// Whether the first line can be a heading: it starts with no number, and does not recur.
fn is_heading(lines: &[&str]) -> bool {
    let is_number =
        lines[0].trim_start().starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    !is_number && !lines[1..].contains(&lines[0])
}

/// Integers stay integers. A vertex with no match gets -1 or NaN.
fn carry_array(
    path: &Path,
    count: usize,
    origins: impl FnOnce() -> Result<PointMap>,
    output: &Output,
) -> Result<()> {
    let name = path.display();
    let values = numpy::read_array(path).with_context(|| name.to_string())?;
    let mut shape = values.shape().to_vec();
    ensure!(
        shape.first() == Some(&count),
        "{name}: has the shape {shape:?}, but needs {count} rows"
    );
    let kind = NpyHeader::from_reader(File::open(path)?)?.dtype();
    let is_float = matches!(kind, DType::Plain(kind) if kind.type_char() == TypeChar::Float);
    let is_exact = is_float || values.iter().all(|value| value.abs() < 2_f64.powi(53));
    ensure!(is_exact, "{name}: has integers beyond 2^53; save them as text");

    let origins = origins()?;
    let (width, missing) = (values.len() / count.max(1), if is_float { f64::NAN } else { -1.0 });
    let row = |origin: &Option<u32>| match origin {
        Some(origin) => values.index_axis(Axis(0), *origin as usize).iter().copied().collect(),
        None => vec![missing; width],
    };
    let carried = origins.targets().iter().flat_map(row);
    shape[0] = origins.source_count();
    output.write(|out| {
        if is_float {
            numpy::write_npy(out, &shape, carried)
        } else {
            numpy::write_npy(out, &shape, carried.map(|value| value as i64))
        }
    })
}
