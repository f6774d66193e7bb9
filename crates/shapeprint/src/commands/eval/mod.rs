mod contender;
mod table;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use shapeprint_eval::{Labels, class_scores_svg, ndcg_svg, precision_recall_svg, tier_images_svg};

use self::contender::{Contender, Scoring, matrix_format};
pub use self::{
    contender::score_index,
    table::{AVERAGE_ROWS, table},
};
use crate::{
    Usage,
    choices::Rerank,
    console::{self, print_table},
    json::evaluation_json,
    output::Output,
};

/// The `--method` that stands for every method of an index.
const ALL: &str = "all";

/// Score retrieval: each labelled shape is a query against the other labelled shapes
///
/// Several sources, methods or re-rankings are compared in one table and in each picture.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint eval models.index --plot curve.svg --tiers tiers.svg
  shapeprint eval models.index --method all --rerank none,diffusion
  shapeprint eval painted.index --labels labels.csv --graded --ndcg-plot ndcg.svg
  shapeprint eval ours.matrix theirs.matrix --labels test.cla")]
pub struct Eval {
    /// Indexes, or distance matrices: .matrix, .csv, .tsv or .npy
    #[arg(value_name = "INDEX|MATRIX", required = true)]
    sources: Vec<PathBuf>,
    /// A .cla file, or a CSV or TSV file of name and class [default: the labels given to index, or
    /// else the folder names]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The rows of a .npy matrix are the shapes of this index, in the order of list
    #[arg(long, value_name = "INDEX", conflicts_with = "label_order")]
    names: Option<PathBuf>,
    /// The rows of a .npy matrix are in the order of the labels
    #[arg(long, requires = "labels")]
    label_order: bool,
    /// Which of an index's methods: A,B compares, A+B fuses, and all compares every one [default:
    /// the one last given to index]
    #[arg(long, value_delimiter = ',')]
    method: Vec<String>,
    /// How to re-rank; A,B compares, and the option alone means diffusion
    #[arg(long, value_enum, value_name = "HOW", value_delimiter = ',', num_args = 0..=1)]
    #[arg(default_value = "none", default_missing_value = "diffusion")]
    rerank: Vec<Rerank>,
    /// How far re-ranking looks in a matrix [default: wide if its rows are named like outline files,
    /// as in an index of them, or else near]
    #[arg(long, value_enum)]
    reach: Option<MatrixReach>,
    /// Count a class's relatives as partly right: cat/spots for cat/stripes, or those with the same
    /// parent in a .cla file
    #[arg(long)]
    graded: bool,
    /// Print each class's scores too
    #[arg(long)]
    classes: bool,
    /// Draw precision against recall
    #[arg(long, value_name = "F.svg")]
    plot: Option<PathBuf>,
    /// Draw each class's first tier
    #[arg(long, value_name = "F.svg")]
    class_plot: Option<PathBuf>,
    /// Draw where each query's nearest neighbour, first tier and second tier fall
    #[arg(long, value_name = "F.svg")]
    tiers: Option<PathBuf>,
    /// Draw graded NDCG against rank
    #[arg(long, value_name = "F.svg", requires = "graded")]
    ndcg_plot: Option<PathBuf>,
    /// Print JSON, with scores from 0 to 1
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MatrixReach {
    /// As for meshes
    Near,
    /// As for silhouettes
    Wide,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let pictures =
            [&self.plot, &self.class_plot, &self.tiers, &self.ndcg_plot].map(Option::as_deref);
        let place = |path: Option<&Path>| std::path::absolute(path?).ok();
        let [plot, class_plot, tiers, ndcg_plot] = pictures.map(|path| {
            let given = pictures.iter().filter(|other| place(**other) == place(path)).count();
            ensure!(path.is_none() || given == 1, Usage("each picture needs its own file".into()));
            let inputs = self.sources.iter().chain(&self.labels).map(PathBuf::as_path);
            Output::optional(path, &["svg"], inputs)
        });
        let (plot, class_plot, tiers, ndcg_plot) = (plot?, class_plot?, tiers?, ndcg_plot?);
        let contenders = self.score()?;

        let named = || contenders.iter().map(|contender| (contender.name.as_str(), contender));
        if let Some(plot) = plot {
            let curves = named().map(|(name, contender)| (name, &contender.evaluation.micro.curve));
            plot.write_text(&precision_recall_svg(&Vec::from_iter(curves)))?;
        }
        if let Some(plot) = class_plot {
            let evaluations = named().map(|(name, contender)| (name, &contender.evaluation));
            plot.write_text(&class_scores_svg(&Vec::from_iter(evaluations)))?;
        }
        if let Some(tiers) = tiers {
            let images = named().filter_map(|(name, one)| Some((name, one.tiers.as_ref()?)));
            tiers.write_text(&tier_images_svg(&Vec::from_iter(images)))?;
        }
        if let Some(plot) = ndcg_plot {
            let curves = named()
                .filter_map(|(name, one)| Some((name, one.evaluation.micro.graded.as_ref()?)));
            plot.write_text(&ndcg_svg(&Vec::from_iter(curves)))?;
        }
        match &contenders[..] {
            [only] if !self.is_comparison() && self.json => {
                console::print_json(&evaluation_json(&only.evaluation))
            }
            [only] if !self.is_comparison() => {
                let table = table(&only.evaluation);
                print_table(if self.classes { &table } else { &table[..AVERAGE_ROWS] })
            }
            all if self.json => console::print_json(&table::comparison_json(all)),
            all => table::print_comparison(all, self.classes),
        }
    }

    /// It depends on the arguments alone, so that a program knows which JSON to expect.
    fn is_comparison(&self) -> bool {
        let counts = [self.sources.len(), self.method.len(), self.rerank.len()];
        counts.iter().any(|&count| count > 1) || self.method.iter().any(|method| method == ALL)
    }

    fn score(&self) -> Result<Vec<Contender>> {
        let has_index = self.sources.iter().any(|source| matrix_format(source).is_none());
        ensure!(has_index || self.method.is_empty(), Usage("--method needs an index".into()));
        let has_matrix = self.sources.iter().any(|source| matrix_format(source).is_some());
        ensure!(has_matrix || self.reach.is_none(), Usage("--reach needs a matrix".into()));
        let has_array = self.sources.iter().any(|source| matrix_format(source) == Some("npy"));
        let misplaced = || Usage("--names and --label-order need a .npy matrix".into());
        ensure!(has_array || (self.names.is_none() && !self.label_order), misplaced());
        let labels = self.labels.as_deref().map(|file| Labels::read(file).map(|read| (read, file)));
        let scoring = Scoring { options: self, labels: labels.transpose()? };
        let mut contenders = Vec::new();
        for source in &self.sources {
            if matrix_format(source).is_some() {
                let name = || source.display().to_string();
                let is_file = fs::metadata(source).with_context(name)?.is_file();
                ensure!(is_file, "{}: not a regular file", name());
            }
            contenders.extend(scoring.contenders(source)?);
        }
        Ok(contenders)
    }
}
