use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use shapeprint_eval::{
    Evaluation, GroundTruth, Labels, Summary, evaluate, evaluate_matrix_file, precision_recall_svg,
};
use shapeprint_retrieval::{Index, Searcher};

use crate::{Usage, console, inputs, matrix_text, numpy, output::Output};

const FOLDER_NOTE: &str = "taking the classes from folder names";

/// Score retrieval: each labelled shape is a query against the other labelled shapes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint eval models.index --plot curve.svg
  shapeprint eval test.matrix --labels test.cla")]
pub struct Eval {
    /// An index, or a distance matrix: .matrix, .csv or .npy
    #[arg(value_name = "INDEX|MATRIX")]
    source: PathBuf,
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
    /// Which of the index's methods to use [default: the one last given to index]
    #[arg(long)]
    method: Option<String>,
    /// Print each class's scores too
    #[arg(long)]
    classes: bool,
    /// Draw precision against recall
    #[arg(long, value_name = "F.svg")]
    plot: Option<PathBuf>,
    /// Print JSON, with scores from 0 to 1
    #[arg(long)]
    json: bool,
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let sources = [Some(&*self.source), self.labels.as_deref()].into_iter().flatten();
        let plot = self.plot.as_deref().map(|path| Output::new(path, &["svg"], sources));
        let plot = plot.transpose()?;
        let labels = self.labels.as_deref().map(|file| Labels::read(file).map(|read| (read, file)));
        let labels = labels.transpose()?;

        let name = self.source.display().to_string();
        let is_file = fs::metadata(&self.source).with_context(|| name.clone())?.is_file();
        ensure!(is_file, "{name}: not a regular file");
        let extension = self.source.extension().unwrap_or_default().to_ascii_lowercase();
        let (title, evaluation) = match extension.to_str() {
            Some(format @ ("matrix" | "csv" | "npy")) => {
                let stem = self.source.file_stem().unwrap_or_default().to_string_lossy();
                (stem.into_owned(), self.score_matrix(format, labels)?)
            }
            _ => {
                let mut index = Index::open(&self.source)?;
                let searcher = inputs::searcher(&mut index, self.method.as_deref())?;
                let truth = match labels {
                    Some((labels, file)) => inputs::matched(searcher.match_labels(&labels), file)?,
                    None => searcher.stored_labels().unwrap_or_else(|| {
                        console::note(FOLDER_NOTE);
                        searcher.folder_labels()
                    }),
                };
                (searcher.stamp().name.clone(), score_index(&searcher, &truth)?)
            }
        };
        if let Some(plot) = plot {
            plot.write_text(&precision_recall_svg(&[(&title, &evaluation.micro.curve)]))?;
        }
        if self.json {
            return console::print_json(&to_json(&evaluation));
        }
        let table = table(&evaluation);
        print_table(if self.classes { &table } else { &table[..AVERAGE_ROWS] })
    }

    fn score_matrix(&self, format: &str, labels: Option<(Labels, &Path)>) -> Result<Evaluation> {
        let name = || self.source.display().to_string();
        let by_name = |names: &[String]| match &labels {
            Some((labels, file)) => inputs::matched(labels.match_names(names), file),
            None => {
                console::note(FOLDER_NOTE);
                Ok(Labels::from_folders(names).match_names(names).truth)
            }
        };
        let (truth, distances) = match (format, &self.names, &labels) {
            ("matrix", _, Some((labels, _))) => {
                return Ok(evaluate_matrix_file(&self.source, &labels.ground_truth())?);
            }
            ("matrix", _, None) => bail!(Usage(format!("{}: needs --labels", name()))),
            ("csv", ..) => {
                let (names, distances) = matrix_text::read(&self.source).with_context(name)?;
                (by_name(&names)?, distances)
            }
            (_, Some(index), _) => {
                let entries = Index::open(index)?.entries()?;
                let names: Vec<_> = entries.into_iter().map(|entry| entry.name).collect();
                (by_name(&names)?, numpy::read_matrix(&self.source).with_context(name)?)
            }
            // Labels in the order of `list` leave no doubt about the rows.
            (_, None, Some((labels, _)))
                if self.label_order || labels.entries().is_sorted_by_key(|label| &label.name) =>
            {
                (labels.ground_truth(), numpy::read_matrix(&self.source).with_context(name)?)
            }
            _ => bail!(Usage(format!(
                "{}: say which shape each row is, with --names INDEX or --label-order",
                name()
            ))),
        };
        evaluate(distances.view(), &truth).with_context(name)
    }
}

pub fn score_index(searcher: &Searcher, truth: &GroundTruth) -> Result<Evaluation> {
    let (labelled, shapes) = (truth.shapes().len(), truth.collection_size());
    ensure!(labelled > 0, "no shape has a label; give --labels, or index a folder for each class");
    if labelled < shapes {
        console::note(format_args!("scoring the {labelled} of {shapes} shapes that have a label"));
    }
    let bar = console::progress_bar("ranking", labelled);
    Ok(searcher.evaluate(truth, || bar.inc(1))?)
}

/// The heading and the two averages of [`table`].
pub const AVERAGE_ROWS: usize = 3;

/// Percentages: a heading, the two averages, then each class.
pub fn table(evaluation: &Evaluation) -> Vec<Vec<String>> {
    let scores = evaluation.micro.scores.named().map(|(name, _)| name);
    let heading = ["", "queries"].into_iter().chain(scores).map(String::from).collect();
    let row = |(name, summary): (&str, &Summary)| {
        let scores = summary.scores.named().map(|(_, score)| format!("{:.1}", 100.0 * score));
        [console::printable(name), summary.queries.to_string()].into_iter().chain(scores).collect()
    };
    let averages = [("micro", &evaluation.micro), ("macro", &evaluation.macro_average)];
    let classes = evaluation.classes.iter().map(|(name, summary)| (name.as_str(), summary));
    std::iter::once(heading).chain(averages.into_iter().chain(classes).map(row)).collect()
}

pub fn print_table(rows: &[Vec<String>]) -> Result<()> {
    let width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or(0);
    console::print(|out| {
        rows.iter().try_for_each(|row| {
            let scores: String = row[2..].iter().map(|score| format!("{score:>7}")).collect();
            writeln!(out, "{:width$} {:>8}{scores}", row[0], row[1])
        })
    })
}

pub fn to_json(evaluation: &Evaluation) -> Value {
    let summary = |Summary { scores, queries, .. }: &Summary| {
        json!({
            "queries": queries,
            "nearest_neighbour": scores.nearest_neighbour,
            "first_tier": scores.first_tier,
            "second_tier": scores.second_tier,
            "e_measure": scores.e_measure,
            "dcg": scores.dcg,
            "map": scores.average_precision,
            "ndcg": scores.ndcg,
        })
    };
    let classes = evaluation.classes.iter().map(|(name, class)| (name, summary(class)));
    json!({
        "micro": summary(&evaluation.micro),
        "macro": summary(&evaluation.macro_average),
        "classes": Value::from_iter(classes),
    })
}
