//! Scoring each source with each method and re-ranking.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array2, ArrayViewMut1};
use shapeprint_eval::{
    Evaluation, GroundTruth, Labels, TierImage, evaluate, evaluate_matrix_file, read_matrix,
    read_matrix_table,
};
use shapeprint_mesh_io::has_extension;
use shapeprint_retrieval::{
    Costs, Index, Kind, Method, Ranker, Reach, Reranking, Searcher, methods::Contour,
};

use super::{ALL, Eval, MatrixReach};
use crate::{Usage, choices::Rerank, console, inputs, numpy, output::is_database};

const FOLDER_NOTE: &str = "taking the classes from folder names";

/// One row of a comparison.
pub struct Contender {
    pub name: String,
    pub evaluation: Evaluation,
    /// If asked for.
    pub tiers: Option<TierImage>,
    /// For an index in a comparison.
    pub costs: Option<Costs>,
}

pub struct Scoring<'a> {
    pub options: &'a Eval,
    pub labels: Option<(Labels, &'a Path)>,
}

/// The extension of a source that is a matrix and not an index.
pub fn matrix_format(source: &Path) -> Option<&'static str> {
    let format = ["matrix", "csv", "tsv", "npy"].into_iter().find(|f| has_extension(source, &[f]));
    format.filter(|_| !is_database(source))
}

impl Scoring<'_> {
    pub fn contenders(&self, source: &Path) -> Result<Vec<Contender>> {
        match matrix_format(source) {
            Some(format) => self.of_matrix(source, format),
            None => self.of_index(source),
        }
    }

    fn of_index(&self, source: &Path) -> Result<Vec<Contender>> {
        let options = self.options;
        let mut index = Index::open(source)?;
        let held = index.stamps()?;
        let methods = options.method.iter().flat_map(|method| match method.as_str() {
            ALL => held.iter().map(|stamp| Some(stamp.name.as_str())).collect(),
            method => vec![Some(method)],
        });
        let mut methods: Vec<_> = methods.collect();
        if methods.is_empty() {
            methods.push(None);
        }
        let (mut contenders, mut index_truth) = (Vec::new(), None);
        for method in methods {
            let searcher = inputs::searcher(&mut index, method)?;
            // Found once, so that its warnings appear once. An update may have changed the shapes.
            let truth =
                match index_truth.take().filter(|(entries, _)| entries == searcher.entries()) {
                    Some((_, truth)) => truth,
                    None => self.index_truth(&searcher)?,
                };
            let name = match options.sources.len() {
                1 => searcher.name(),
                _ => format!("{}: {}", source.display(), searcher.name()),
            };
            if let teachers @ 1.. = index.teachers(&searcher, &truth)? {
                console::warn(format_args!(
                    "{name} learned from the labels of {}, which flatters its scores; score other \
                     shapes, indexed with --model-from",
                    console::count(teachers, "scored shape")
                ));
            }
            for &rerank in &options.rerank {
                let ranker = searcher.ranker(rerank.into());
                let evaluation = score(&ranker, &truth)?;
                let _spinner = console::spinner("measuring");
                let tiers =
                    options.tiers.is_some().then(|| ranker.tier_image(&truth)).transpose()?;
                let costs = options.is_comparison().then(|| ranker.costs()).transpose()?;
                contenders.push(Contender { name: rerank.title(&name), evaluation, tiers, costs });
            }
            index_truth = Some((searcher.entries().to_vec(), truth));
        }
        Ok(contenders)
    }

    fn index_truth(&self, searcher: &Searcher) -> Result<GroundTruth> {
        let truth = match &self.labels {
            Some((labels, file)) => inputs::matched(searcher.match_labels(labels), file)?,
            None => searcher.stored_labels().unwrap_or_else(|| {
                console::note(FOLDER_NOTE);
                searcher.folder_labels()
            }),
        };
        check_coverage(&truth)?;
        self.graded(truth)
    }

    fn graded(&self, truth: GroundTruth) -> Result<GroundTruth> {
        let hierarchy = self.labels.as_ref().map(|(labels, _)| labels);
        Ok(if self.options.graded { truth.graded(hierarchy)? } else { truth })
    }

    fn of_matrix(&self, source: &Path, format: &str) -> Result<Vec<Contender>> {
        let options = self.options;
        let path = || source.display().to_string();
        let name = match options.sources.len() {
            1 => source.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            _ => path(),
        };
        if let ("matrix", Some((labels, _)), [Rerank::None], None) =
            (format, &self.labels, &options.rerank[..], &options.tiers)
        {
            // This needs only one row in memory at a time.
            let evaluation = evaluate_matrix_file(source, &self.graded(labels.ground_truth())?)?;
            return Ok(vec![Contender { name, evaluation, tiers: None, costs: None }]);
        }
        let (truth, reach, plain) = self.read_matrix(source, format)?;
        let truth = self.graded(truth)?;
        let contender = |&rerank: &Rerank| -> Result<_> {
            let reranked = Option::from(rerank).map(|how: Reranking| {
                let mut distances = plain.mapv(|distance| distance as f32);
                distances.diag_mut().fill(0.0);
                how.within(reach)
                    .apply_to_matrix(distances.view())
                    .map(|matrix| matrix.mapv(f64::from))
            });
            let reranked = reranked.transpose()?;
            let distances = reranked.as_ref().unwrap_or(&plain);
            let evaluation = evaluate(distances.view(), &truth)?;
            let fill_row = |shape, row: &mut [f64]| -> Result<()> {
                ArrayViewMut1::from(row).assign(&distances.row(shape));
                Ok(())
            };
            let tiers = options.tiers.is_some().then(|| TierImage::new(&truth, fill_row));
            let tiers = tiers.transpose()?;
            Ok(Contender { name: rerank.title(&name), evaluation, tiers, costs: None })
        };
        options.rerank.iter().map(|rerank| contender(rerank).with_context(path)).collect()
    }

    fn read_matrix(
        &self,
        source: &Path,
        format: &str,
    ) -> Result<(GroundTruth, Reach, Array2<f64>)> {
        let name = || source.display().to_string();
        let by_name = |names: &[String]| match &self.labels {
            Some((labels, file)) => inputs::matched(labels.match_names(names), file),
            None => {
                console::note(FOLDER_NOTE);
                Ok(Labels::from_folders(names).match_names(names).truth)
            }
        };
        let label_reach = |labels: &Labels| self.reach(labels.entries().iter().map(|l| &l.name));
        Ok(match (format, &self.options.names, &self.labels) {
            ("matrix", _, Some((labels, _))) => {
                (labels.ground_truth(), label_reach(labels), read_matrix(source)?.mapv(f64::from))
            }
            ("matrix", _, None) => bail!(Usage(format!("{}: needs --labels", name()))),
            ("csv" | "tsv", ..) => {
                let (names, distances) = read_matrix_table(source)?;
                (by_name(&names)?, self.reach(&names), distances)
            }
            (_, Some(index), _) => {
                let entries = Index::open(index)?.entries()?;
                let names: Vec<_> = entries.into_iter().map(|entry| entry.name).collect();
                (
                    by_name(&names)?,
                    self.reach(&names),
                    numpy::read_matrix(source).with_context(name)?,
                )
            }
            (_, None, Some((labels, _)))
                if self.options.label_order || is_in_list_order(labels) =>
            {
                (
                    labels.ground_truth(),
                    label_reach(labels),
                    numpy::read_matrix(source).with_context(name)?,
                )
            }
            _ => bail!(Usage(format!(
                "{}: say which shape each row is, with --names INDEX or --label-order",
                name()
            ))),
        })
    }

    /// A matrix does not say which method made it, but only one method takes outlines.
    fn reach<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Reach {
        let is_outline = |name: &String| Kind::of_file(name.as_ref()).contains(&Kind::Outline);
        match self.options.reach {
            Some(MatrixReach::Near) => Reach::Near,
            Some(MatrixReach::Wide) => Reach::Wide,
            None if names.into_iter().all(is_outline) => Contour::default().reach(),
            None => Reach::default(),
        }
    }
}

/// Whether the labels leave no doubt about the order of `list`. Bare file names may stand for files
/// in a folder for each class, and then their classes have to ascend too.
fn is_in_list_order(labels: &Labels) -> bool {
    let labels = labels.entries();
    let has_folders = labels.iter().any(|label| label.name.contains('/'));
    labels.is_sorted_by_key(|label| &label.name)
        && (has_folders || labels.is_sorted_by_key(|label| &label.class))
}

/// Without re-ranking.
pub fn score_index(searcher: &Searcher, truth: &GroundTruth) -> Result<Evaluation> {
    check_coverage(truth)?;
    score(&searcher.ranker(None), truth)
}

fn check_coverage(truth: &GroundTruth) -> Result<()> {
    let (labelled, shapes) = (truth.shapes().len(), truth.collection_size());
    ensure!(labelled > 0, "no shape has a label; give --labels, or index a folder for each class");
    if labelled < shapes {
        console::note(format_args!("scoring the {labelled} of {shapes} shapes that have a label"));
    }
    Ok(())
}

fn score(ranker: &Ranker, truth: &GroundTruth) -> Result<Evaluation> {
    let bar = console::progress_bar("ranking", truth.shapes().len());
    Ok(ranker.evaluate(truth, || bar.inc(1))?)
}
