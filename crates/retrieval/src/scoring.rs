//! Scoring an index against labels.

use std::path::Path;

use shapeprint_eval::{Evaluation, GroundTruth, Labels, Matching, TierImage, evaluate_rows};

use crate::{Entry, Error, Index, Ranker, Searcher, error::At, index::model::StoredModel};

impl Index {
    /// Stores each of `labels` on the shape that it names. Other shapes keep the labels they have.
    pub fn apply_labels(&mut self, labels: &Labels) -> Result<Matching, Error> {
        let entries = self.entries()?;
        let matching = match_labels(labels, &entries);
        let pairs = matching.truth.labelled();
        self.set_labels(pairs.map(|(shape, class)| (entries[shape].name.as_str(), class)))?;
        self.edit(|| self.learn_lineages(labels))?;
        Ok(matching)
    }

    /// How many of the shapes of `truth` lent their labels to a model of `searcher`. Scores on
    /// those are flattering.
    pub fn teachers(&self, searcher: &Searcher, truth: &GroundTruth) -> Result<usize, Error> {
        let models = StoredModel::all(&self.database).at(&self.path)?;
        let used = models.iter().filter(|model| model.complete && searcher.uses(&model.stamp));
        let taught = used.map(|model| model.supervision(&self.database));
        let taught = taught.collect::<Result<Vec<_>, _>>().at(&self.path)?;
        let entries = truth.shapes().iter().filter_map(|&shape| searcher.entries().get(shape));
        Ok(entries.filter(|entry| taught.iter().any(|labels| labels.covers(&entry.hash))).count())
    }
}

impl Searcher {
    /// Ties labels to the positions of [`Self::entries`].
    pub fn match_labels(&self, labels: &Labels) -> Matching {
        match_labels(labels, self.entries())
    }

    /// The labels stored in the index, in the order in which they were given, if there are any.
    pub fn stored_labels(&self) -> Option<GroundTruth> {
        let mut entries: Vec<_> = self.entries().iter().collect();
        entries.sort_by_key(|entry| entry.label_order);
        let pairs = entries.iter().filter_map(|entry| Some((&entry.name, entry.label.as_ref()?)));
        let labels = Labels::from_pairs(pairs);
        (!labels.entries().is_empty()).then(|| self.match_labels(&labels).truth)
    }

    /// Classes from the names of folders, by the rules of [`Labels::from_folders`].
    pub fn folder_labels(&self) -> GroundTruth {
        let entries = self.entries();
        // Where each class was given as a path of its own, the names alone do not show it.
        let several_roots = entries.iter().any(|entry| entry.root != entries[0].root);
        let name = |entry: &Entry| {
            let folder = if entry.root == entry.path { entry.root.parent() } else { None };
            let above = folder.unwrap_or(&entry.root).parent().filter(|_| several_roots);
            let path = above.and_then(|above| entry.path.strip_prefix(above).ok());
            path.unwrap_or(Path::new(&entry.name)).to_string_lossy().into_owned()
        };
        let names: Vec<_> = entries.iter().map(name).collect();
        Labels::from_folders(&names).match_names(&names).truth
    }

    /// [`Ranker::evaluate`] without re-ranking.
    pub fn evaluate(
        &self,
        truth: &GroundTruth,
        on_query: impl Fn() + Sync,
    ) -> Result<Evaluation, Error> {
        self.ranker(None).evaluate(truth, on_query)
    }
}

impl Ranker<'_> {
    /// Takes each labelled shape as a query against the others, one row of distances at a time.
    /// Shapes without a signature take no part. `on_query` is called after each query.
    pub fn evaluate(
        &self,
        truth: &GroundTruth,
        on_query: impl Fn() + Sync,
    ) -> Result<Evaluation, Error> {
        let truth = self.described(truth);
        let evaluation = evaluate_rows(&truth, |query, row| {
            self.fill_row(&truth, query, row).inspect(|()| on_query())
        });
        evaluation.map_err(|failure| self.explain(failure))
    }

    /// The tier image of the rankings that [`Self::evaluate`] scores.
    pub fn tier_image(&self, truth: &GroundTruth) -> Result<TierImage, Error> {
        let truth = self.described(truth);
        TierImage::new(&truth, |query, row| self.fill_row(&truth, query, row))
            .map_err(|failure| self.explain(failure))
    }

    fn described(&self, truth: &GroundTruth) -> GroundTruth {
        truth.filtered(|shape| self.searcher.signature(shape).is_some())
    }

    fn fill_row(&self, truth: &GroundTruth, query: usize, row: &mut [f32]) -> Result<(), Failure> {
        // Where few shapes have a label, the distances to the others are worth leaving out.
        let is_pairwise = self.reranking.is_none() && !self.searcher.prefers_rows();
        if is_pairwise && 2 * truth.shapes().len() <= row.len() {
            truth.shapes().iter().for_each(|&to| row[to] = self.searcher.distance(query, to));
        } else {
            let distances = self.distances(query).map_err(Failure::Ranking)?;
            row.iter_mut().zip(distances).for_each(|(entry, distance)| *entry = distance);
        }
        Ok(())
    }

    fn explain(&self, failure: Failure) -> Error {
        let path = self.searcher.index_path.clone();
        match failure {
            Failure::Ranking(error) => error,
            Failure::Scoring(cause) => Error::Scoring { path, cause },
        }
    }
}

enum Failure {
    Ranking(Error),
    Scoring(shapeprint_eval::Error),
}

impl From<shapeprint_eval::Error> for Failure {
    fn from(cause: shapeprint_eval::Error) -> Self {
        Self::Scoring(cause)
    }
}

pub(crate) fn match_labels(labels: &Labels, entries: &[Entry]) -> Matching {
    labels.match_names(&entries.iter().map(|entry| &entry.name).collect::<Vec<_>>())
}
