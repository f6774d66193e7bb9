use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_eval::{GroundTruth, Labels};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_mesh_io::real_path;
use shapeprint_retrieval::{Index, Robustness, Searcher};
use shapeprint_samples::Distortion;

use super::transform::seed_for;
use crate::{
    choices::by_name,
    console::{self, print_table},
    files::shape_files,
    inputs,
};

/// Score retrieval with damaged queries: mAP by transformation and strength
///
/// Each query is searched as it is, and then transformed at strengths 1 to 5. Every indexed shape
/// takes part, with or without a label.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint robustness models.index models/chairs/
  shapeprint robustness models.index other-poses/ --labels labels.csv")]
pub struct Benchmark {
    /// The index to search
    index: PathBuf,
    /// Shapes, or folders of them
    #[arg(required = true, value_name = "QUERY")]
    queries: Vec<PathBuf>,
    /// Classes of the queries and of the indexed shapes that they should find [default: each query
    /// is indexed, and should find itself]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Which of the index's methods to use, or several joined by + [default: the one last given to
    /// index]
    #[arg(long)]
    method: Option<String>,
    /// Only these transformations [default: all but cloud]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    #[arg(value_parser = by_name(Distortion::all(), Distortion::name))]
    kinds: Vec<Distortion>,
    /// The same seed and file names give the same copies
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print JSON, with scores from 0 to 1
    #[arg(long)]
    json: bool,
}

impl Benchmark {
    pub fn run(self) -> Result<()> {
        let searcher = inputs::searcher(&mut Index::open(&self.index)?, self.method.as_deref())?;
        let files = shape_files(&self.queries)?;
        ensure!(!files.is_empty(), "the queries hold no mesh or point cloud");
        let answers = match &self.labels {
            Some(file) => classmates(&searcher, &files, &Labels::read(file)?),
            None => themselves(&searcher, &files),
        };
        let is_chosen = |kind: &Distortion| match &self.kinds[..] {
            [] => Distortion::OF_MESHES.contains(kind),
            kinds => kinds.contains(kind),
        };
        let kinds: Vec<_> = Distortion::all().filter(is_chosen).collect();

        let bar = console::progress_bar("searching", files.len());
        let score = |path: &Path, right: &[usize]| {
            let name = path.display();
            match (right, &self.labels) {
                ([], None) => bail!("{name}: is not in the index; give --labels"),
                ([], Some(_)) => bail!("{name}: shares no label with an indexed shape"),
                _ => {}
            }
            let shape = inputs::shape(path, &ReadOptions::default())?;
            let seed = seed_for(path.file_name().unwrap_or_default().as_ref(), self.seed);
            let is_right = |position| right.binary_search(&position).is_ok();
            searcher.robustness(&shape, is_right, &kinds, seed).with_context(|| name.to_string())
        };
        let scores = files.par_iter().zip(&answers).filter_map(|(path, right)| {
            let skip = |fault: &_| bar.suspend(|| console::skip(fault));
            let outcome = score(path, right).inspect_err(skip);
            bar.inc(1);
            outcome.ok()
        });
        let scores = Robustness::pooled(&scores.collect::<Vec<_>>());
        drop(bar);
        let scores = scores.context("no query could be scored")?;
        if scores.failures > 0 {
            let copies = console::count(scores.failures, "transformed shape");
            console::warn(format_args!("{copies} could not be described, and scored 0"));
        }
        if self.json {
            console::print_json(&to_json(&scores))
        } else {
            print_table(&table(&scores))
        }
    }
}

/// For each file, the ascending positions of the indexed shapes of its class.
fn classmates(searcher: &Searcher, files: &[PathBuf], labels: &Labels) -> Vec<Vec<usize>> {
    // Matched together, a label that names an indexed shape exactly cannot stray to a query.
    let own = themselves(searcher, files);
    let mut names: Vec<_> = searcher.entries().iter().map(|entry| entry.name.clone()).collect();
    let indexed = names.len();
    let mut place = |(file, own): (&PathBuf, &Vec<usize>)| {
        own.first().copied().unwrap_or_else(|| {
            names.push(file.to_string_lossy().into_owned());
            names.len() - 1
        })
    };
    let places: Vec<usize> = files.iter().zip(&own).map(&mut place).collect();
    let matching = labels.match_names(&names);
    matching.warnings().iter().for_each(console::warn);
    let classes = class_of_each(&matching.truth);
    let like = |place: usize| {
        (0..indexed).filter(|&at| classes[at].is_some() && classes[at] == classes[place]).collect()
    };
    places.into_iter().map(like).collect()
}

fn class_of_each(truth: &GroundTruth) -> Vec<Option<&str>> {
    let mut classes = vec![None; truth.collection_size()];
    truth.labelled().for_each(|(shape, class)| classes[shape] = Some(class));
    classes
}

/// For each file, its position in the index, if it has one.
fn themselves(searcher: &Searcher, files: &[PathBuf]) -> Vec<Vec<usize>> {
    let paths = searcher.entries().iter().map(|entry| real_path(&entry.path).ok());
    let positions: std::collections::HashMap<_, _> =
        paths.zip(0..).filter_map(|(path, at)| Some((path?, at))).collect();
    let position = |file: &PathBuf| positions.get(&real_path(file).ok()?).copied();
    files.iter().map(|file| Vec::from_iter(position(file))).collect()
}

fn table(scores: &Robustness) -> Vec<Vec<String>> {
    let percent = |score: f64| format!("{:.1}", 100.0 * score);
    let row = |name: &str, scores: &[f64; 5]| {
        let mean = scores.iter().sum::<f64>() / 5.0;
        [name.into(), percent(mean)].into_iter().chain(scores.map(percent)).collect()
    };
    let title = format!("mAP, {} queried", scores.queries);
    let heading = [&title, "mean", "1", "2", "3", "4", "5"].map(String::from).to_vec();
    let rows = scores.rows.iter().map(|(kind, scores)| row(kind.name(), scores));
    let start = [
        heading,
        ["untouched", &percent(scores.untouched), "", "", "", "", ""].map(String::from).to_vec(),
    ];
    start.into_iter().chain(rows).chain([row("all", &scores.by_strength())]).collect()
}

fn to_json(scores: &Robustness) -> Value {
    let rows = scores.rows.iter().map(|(kind, scores)| (kind.name(), json!(scores)));
    json!({
        "queries": scores.queries,
        "failures": scores.failures,
        "untouched": scores.untouched,
        "kinds": Value::from_iter(rows),
        "strengths": scores.by_strength(),
        "map": scores.overall(),
    })
}
