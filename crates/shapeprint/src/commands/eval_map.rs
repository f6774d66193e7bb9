use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use shapeprint_eval::{GeodesicErrors, Numbering, error_curves_svg, read_vertex_pairs, read_vts};
use shapeprint_matching::{PointMap, Ruler};
use shapeprint_mesh_io::{ReadOptions, has_extension};

use super::matching::read_pair;
use crate::{Usage, console, output::Output};

/// Score a map between two shapes: its coverage and distortion, and its geodesic error
///
/// Errors and distortion are distances over the square root of the area.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint eval-map cat0.off cat1.off map.txt --truth cat0.vts cat1.vts --plot curve.svg
  shapeprint eval-map kid01.off kid00.off map.txt --true-pairs kid01_ref.txt --from 1")]
pub struct EvalMap {
    /// The shape that the map starts from
    source: PathBuf,
    /// The one that it arrives on
    target: PathBuf,
    /// A map as match writes it
    map: PathBuf,
    /// The true map, in the same form; or the .vts files of the source and of the target
    #[arg(long, value_name = "FILE", num_args = 1..=2, group = "known")]
    truth: Vec<PathBuf>,
    /// True matches: a source vertex and a target vertex on each line
    #[arg(long, value_name = "FILE", group = "known", requires = "from")]
    true_pairs: Option<PathBuf>,
    /// The number of the first vertex in --true-pairs
    #[arg(long, value_name = "0|1", requires = "true_pairs")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=1))]
    from: Option<u8>,
    /// Draw the share of points within each error
    #[arg(long, value_name = "F.svg", requires = "known")]
    plot: Option<PathBuf>,
    /// Print JSON, with the curve, and with no score multiplied by 100
    #[arg(long)]
    json: bool,
}

impl EvalMap {
    pub fn run(self) -> Result<()> {
        let inputs = [&self.source, &self.target, &self.map].into_iter().map(PathBuf::as_path);
        let plot = Output::optional(self.plot.as_deref(), &["svg"], inputs)?;
        let shapes = read_pair([&self.source, &self.target], &ReadOptions::WITHOUT_TEXTURES)?;
        let counts = shapes.each_ref().map(|shape| shape.positions().len());
        let (map, truth) = (PointMap::read(&self.map, counts)?, self.truth(counts)?);
        let source = Ruler::new(&shapes[0]).with_context(|| self.source.display().to_string())?;
        let target = Ruler::new(&shapes[1]).with_context(|| self.target.display().to_string())?;
        let errors = truth.map(|truth| target.errors(&map, &truth)).transpose()?;
        let (coverage, distortion) = (target.coverage(&map)?, target.distortion(&map, &source)?);
        let matched = map.pairs().count() as f64 / map.source_count() as f64;
        let mean = errors.as_ref().and_then(GeodesicErrors::mean);
        if mean == Some(f64::INFINITY) {
            console::warn("the mean error is infinite: some points land on the wrong piece");
        }
        if let (Some(plot), Some(errors)) = (plot, &errors) {
            plot.write_text(&error_curves_svg(&[(&self.map.to_string_lossy(), errors)]))?;
        }
        if self.json {
            let curve = errors.as_ref().map(GeodesicErrors::curve);
            return console::print_json(&json!({
                "matched": matched,
                "coverage": coverage,
                "distortion": distortion,
                "mean_error": mean,
                "curve": curve,
            }));
        }
        let rows = [
            ("Mean error × 100", mean),
            ("Within 0.05, %", errors.map(|errors| errors.share_within(0.05))),
            ("Matched, %", Some(matched)),
            ("Coverage, %", Some(coverage)),
            ("Distortion × 100", distortion),
        ];
        let mut rows = rows.iter().filter_map(|&(name, value)| Some((name, 100.0 * value?)));
        console::print(|out| {
            rows.try_for_each(|(name, value)| writeln!(out, "{name:<18}{value:>7.2}"))
        })
    }

    fn truth(&self, counts: [usize; 2]) -> Result<Option<Vec<[u32; 2]>>> {
        let is_vts = |path: &Path| has_extension(path, &["vts"]);
        let numbering = if self.from == Some(1) { Numbering::FromOne } else { Numbering::FromZero };
        Ok(match (&self.truth[..], &self.true_pairs) {
            ([], None) => None,
            ([], Some(path)) => Some(read_vertex_pairs(path, numbering, counts)?),
            ([map], _) if !is_vts(map) => Some(PointMap::read(map, counts)?.pairs().collect()),
            ([first, second], _) if is_vts(first) && is_vts(second) => {
                let (from, to) = (read_vts(first, counts[0])?, read_vts(second, counts[1])?);
                let [first, second] = [first, second].map(|path| path.display());
                let (ours, theirs) = (from.len(), to.len());
                ensure!(ours == theirs, "{first} has {ours} lines, but {second} has {theirs}");
                Some(from.into_iter().zip(to).map(Into::into).collect())
            }
            _ => bail!(Usage("--truth takes one map, or a .vts file for each shape".into())),
        })
    }
}
