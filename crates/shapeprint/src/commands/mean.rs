use std::{
    io::Write,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use shapeprint_contour::{GroupMatching, GroupOptions, Mean, Outline, mean_signature};
use shapeprint_retrieval::{Index, Method, methods};

use crate::{
    choices::{Rerank, at_least_one},
    console, inputs,
    numpy::write_npy,
    outlines::{self, Sampling, blame},
    output::Output,
    results::{self, Found},
};

/// Match many 2D outlines at once, and find their mean
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint mean leaves/oak -o mean.svg -o mean.csv
  shapeprint mean a.png b.png c.csv --search leaves.index")]
pub struct Average {
    /// Silhouettes, CSV files of x and y, or folders of them: at most 200 outlines
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A picture (.svg), the mean's outline (.csv) or its features (.npy); may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
    /// How much the matchings must agree with each other; 0 leaves them independent
    #[arg(long, value_name = "GAMMA", default_value_t = GroupOptions::default().consistency)]
    consistency: f64,
    /// Never mirror an outline
    #[arg(long)]
    no_mirror: bool,
    /// Find the best matching of all, without mirroring: for a few outlines and few --samples
    #[arg(long, conflicts_with_all = ["consistency", "search"])]
    exact: bool,
    /// Print the outlines of this index that are nearest to the mean
    #[arg(long, value_name = "INDEX", conflicts_with_all = ["output", "samples", "feature"])]
    search: Option<PathBuf>,
    /// How many results
    #[arg(long, default_value = "10", value_name = "N", requires = "search")]
    #[arg(value_parser = at_least_one::<NonZeroUsize>)]
    top: NonZeroUsize,
    /// How to re-rank the results
    #[arg(long, value_enum, value_name = "HOW", default_value_t = Rerank::Diffusion)]
    #[arg(requires = "search")]
    rerank: Rerank,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Average {
    pub fn run(self) -> Result<()> {
        let files = outlines::files(&self.paths)?;
        let (count, most) = (files.len(), GroupMatching::MOST_SHAPES);
        ensure!(count <= most, "{count} outlines are more than the limit of {most}");
        let sources = || files.iter().map(PathBuf::as_path);
        let outputs =
            self.output.iter().map(|to| Output::new(to, &["svg", "csv", "npy"], sources()));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let (places, members): (Vec<_>, Vec<_>) = outlines::read_all(&files)?.into_iter().unzip();
        let (consistency, mirror) = (self.consistency, !self.no_mirror);
        let options = GroupOptions { consistency, mirror, ..GroupOptions::default() };
        if let Some(index) = &self.search {
            return self.search(index, &members, &options);
        }

        let spinner = console::spinner("matching");
        let contours = members.par_iter().map(|outline| self.sampling.contour(outline));
        let contours = contours.collect::<Result<Vec<_>>>()?;
        let group = match self.exact {
            true => GroupMatching::exact(&contours),
            false => GroupMatching::new(&contours, &options),
        };
        let mean = Mean::new(group.map_err(blame)?);
        drop(spinner);
        outputs.iter().try_for_each(|output| write(output, &mean))?;
        let names: Vec<_> = places.iter().map(|&place| files[place].to_string_lossy()).collect();
        self.report(mean.group(), &names)
    }

    fn search(&self, index: &Path, members: &[Outline], options: &GroupOptions) -> Result<()> {
        let method = methods::Contour::NAME;
        let mut index = Index::open(index)?;
        let searcher = inputs::searcher(&mut index, Some(method))?;
        let mean = mean_signature(&Vec::from_iter(members), options).map_err(blame)?;
        let ranker = searcher.ranker(self.rerank.into());
        let hits = ranker.search_signature(method, &mean, self.top.get())?;
        results::print(&Found::all(&index, None, hits)?, self.json)
    }

    fn report(&self, group: &GroupMatching, names: &[impl AsRef<str>]) -> Result<()> {
        let medoid = names[group.medoid()].as_ref();
        let (energy, inconsistency) = (group.energy(), group.inconsistency());
        let members = names.iter().map(AsRef::as_ref).zip(group.is_mirrored());
        if self.json {
            let members =
                members.map(|(name, mirrored)| json!({ "name": name, "mirrored": mirrored }));
            return console::print_json(&json!({
                "outlines": members.collect::<Vec<_>>(),
                "medoid": medoid,
                "energy": energy,
                "inconsistency": inconsistency,
                "rounds": group.rounds(),
            }));
        }
        let mirrored = members.filter(|member| *member.1).count();
        console::print(|out| {
            writeln!(out, "outlines       {}, of which {mirrored} mirrored", names.len())?;
            writeln!(out, "medoid         {}", console::printable(medoid))?;
            writeln!(out, "energy         {energy:.4}")?;
            writeln!(out, "inconsistency  {:.3}% of the perimeter", 100.0 * inconsistency)
        })
    }
}

fn write(output: &Output, mean: &Mean) -> Result<()> {
    let (points, features) = (mean.outline().points(), mean.contour().features());
    match output.extension {
        "svg" => output.write_text(&mean.to_svg()),
        "npy" => output.write(|out| write_npy(out, features.shape(), features.iter().copied())),
        _ => output.write(|out| {
            writeln!(out, "x,y")?;
            points.iter().chain(points.first()).try_for_each(|[x, y]| writeln!(out, "{x},{y}"))
        }),
    }
}
