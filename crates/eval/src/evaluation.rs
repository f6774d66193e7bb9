use ndarray::{ArrayView2, ArrayViewMut1};
use rayon::prelude::*;

use crate::{Curve, Error, Graded, GroundTruth, Scores, ranking::Ranker, scores::Scorer};

/// The scores of a collection, with each labelled shape taken as a query against the others.
///
/// Shapes in a class of one or two, or in [`MISCELLANEOUS`](crate::MISCELLANEOUS), are not queries,
/// but they stay in the rankings.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The mean over queries, which is what papers report unless they say otherwise.
    pub micro: Summary,
    /// The mean over classes.
    pub macro_average: Summary,
    /// The name and mean of each class that has queries, in order of first label.
    pub classes: Vec<(String, Summary)>,
    /// Each query, class by class.
    pub queries: Vec<QueryScores>,
}

/// A mean over queries.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The scores.
    pub scores: Scores,
    /// Precision against recall.
    pub curve: Curve,
    /// If the ground truth is [graded](GroundTruth::graded).
    pub graded: Option<Graded>,
    /// How many queries went into it.
    pub queries: usize,
}

/// The scores of one query.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct QueryScores {
    /// Its number in the collection.
    pub shape: usize,
    /// The scores of its ranking.
    pub scores: Scores,
}

/// Scores a square matrix whose row i holds the distances from shape i; smaller is closer.
///
/// The matrix need not be symmetric and its diagonal is ignored. Infinities rank like any number;
/// NaN is an error.
pub fn evaluate<T>(distances: ArrayView2<T>, truth: &GroundTruth) -> Result<Evaluation, Error>
where
    T: Copy + Default + Into<f64> + Send + Sync,
{
    let ((rows, columns), shapes) = (distances.dim(), truth.collection_size());
    if (rows, columns) != (shapes, shapes) {
        return Err(Error::WrongSize { rows, columns, shapes });
    }
    evaluate_rows(truth, |shape, row| {
        ArrayViewMut1::from(row).assign(&distances.row(shape));
        Ok(())
    })
}

/// Like [`evaluate`], with memory for only one row a thread.
///
/// `fill_row(shape, row)` writes the distances from `shape` to every shape of the collection; those
/// to unlabelled shapes may be left out. It is called once for each query, from several threads.
pub fn evaluate_rows<T, E>(
    truth: &GroundTruth,
    fill_row: impl Fn(usize, &mut [T]) -> Result<(), E> + Sync,
) -> Result<Evaluation, E>
where
    T: Copy + Default + Into<f64> + Send + Sync,
    E: From<Error> + Send,
{
    let shapes = truth.shapes();
    let classes: Vec<_> = truth.classes().iter().filter(|class| class.gives_queries()).collect();
    if classes.is_empty() {
        return Err(Error::NoQueries { labelled: shapes.len() }.into());
    }
    if let [only] = truth.classes() {
        return Err(Error::OneClass { class: only.name.clone() }.into());
    }
    let queries: Vec<_> = classes
        .iter()
        .flat_map(|&class| class.members.iter().map(move |&query| (query, class)))
        .collect();
    let families = truth.families();
    let scorer = Scorer::new(shapes.len() - 1);
    let outcomes: Vec<Result<Summary, E>> = queries
        .par_iter()
        .map_init(
            || (vec![T::default(); truth.collection_size()], Ranker::default()),
            |(row, ranker), &(query, class)| {
                fill_row(shapes[query], row)?;
                let places = ranker.places(row, shapes, query, &class.members)?;
                let (scores, curve) = (scorer.score(places), Curve::of_ranking(places));
                let mut graded = None;
                if truth.is_graded() {
                    let family = truth.family_of(class).map_or(&class.members, |f| &families[f]);
                    let classmates = places.to_vec();
                    let relatives = ranker.places(row, shapes, query, family)?;
                    graded = Some(Graded::of_ranking(&scorer, &classmates, relatives));
                }
                Ok(Summary { scores, curve, graded, queries: 1 })
            },
        )
        .collect();
    // Taken in order, so that the error reported does not depend on the threads.
    let singles = outcomes.into_iter().collect::<Result<Vec<_>, E>>()?;

    let mut remaining = singles.iter();
    let classes: Vec<_> = classes
        .iter()
        .map(|class| {
            let members: Vec<_> = remaining.by_ref().take(class.members.len()).collect();
            (class.name.clone(), Summary::mean(members.into_iter()))
        })
        .collect();
    let queries = queries.iter().zip(&singles);
    Ok(Evaluation {
        micro: Summary::mean(singles.iter()),
        macro_average: Summary::mean(classes.iter().map(|(_, summary)| summary)),
        classes,
        queries: queries
            .map(|(&(query, _), single)| QueryScores {
                shape: shapes[query],
                scores: single.scores,
            })
            .collect(),
    })
}

impl Summary {
    fn mean<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            scores: Scores::mean(parts.clone().map(|part| &part.scores)),
            curve: Curve::mean(parts.clone().map(|part| &part.curve)),
            graded: Graded::mean(parts.clone().filter_map(|part| part.graded.as_ref())),
            queries: parts.map(|part| part.queries).sum(),
        }
    }
}
