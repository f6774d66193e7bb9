//! Scores for two grades of relevance.

use crate::{Scores, scores::Scorer};

/// The ranks of a curve in each decade, in tenths.
const STEPS: [usize; 12] = [10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90];

/// The quality of rankings in which classmates are best, and the rest of the query's family is
/// second best; see [`GroundTruth::graded`](crate::GroundTruth::graded).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Graded {
    /// With R classmates and F relatives, classmates included: the mean over k = 1 … F of the share
    /// of the first k results that are classmates (while k ≤ R) or relatives (after that).
    ///
    /// Typke, Veltkamp and Wiering, "A Measure for Evaluating Retrieval Techniques Based on
    /// Partially Ordered Ground Truth Lists", 2006.
    pub average_dynamic_recall: f64,
    /// [`Scores::ndcg`] with a gain of 2 for a classmate and 1 for another relative.
    pub ndcg: f64,
    /// Pairs of k and the NDCG of the first k results, for k = 1 … 10, 12, 15, 20, 25, 30, 40 … 100,
    /// 120 and so on, and for the last rank.
    pub ndcg_curve: Vec<(usize, f64)>,
    /// The plain scores if every relative counts as a hit.
    pub family: Scores,
}

impl Graded {
    /// Takes the ascending places, from 1, of the classmates, and of all relatives with them.
    pub(crate) fn of_ranking(scorer: &Scorer, classmates: &[usize], relatives: &[usize]) -> Self {
        let hits = |places: &[usize], rank: usize| places.partition_point(|&place| place <= rank);
        let recall = |rank: usize| {
            let wanted = if rank <= classmates.len() { classmates } else { relatives };
            hits(wanted, rank) as f64 / rank as f64
        };
        // A classmate is in both lists, and so gains twice.
        let gains = [classmates, relatives].map(|places| {
            let ideal = running_gains(scorer, 1..=places.len());
            (places, running_gains(scorer, places.iter().copied()), ideal)
        });
        let ndcg_at = |rank: usize| {
            let found: f64 = gains.iter().map(|(places, found, _)| found[hits(places, rank)]).sum();
            found / gains.iter().map(|(places, _, best)| best[rank.min(places.len())]).sum::<f64>()
        };
        let count = relatives.len();
        Self {
            average_dynamic_recall: (1..=count).map(recall).sum::<f64>() / count as f64,
            ndcg: ndcg_at(scorer.results()),
            ndcg_curve: ranks(scorer.results()).map(|rank| (rank, ndcg_at(rank))).collect(),
            family: scorer.score(relatives),
        }
    }

    /// None if there are no parts.
    pub(crate) fn mean<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Option<Self> {
        let count = all.clone().count() as f64;
        let mean = |score: &dyn Fn(&Self) -> f64| all.clone().map(score).sum::<f64>() / count;
        let ranks = all.clone().next()?.ndcg_curve.iter().enumerate();
        Some(Self {
            average_dynamic_recall: mean(&|one| one.average_dynamic_recall),
            ndcg: mean(&|one| one.ndcg),
            ndcg_curve: ranks
                .map(|(step, &(rank, _))| (rank, mean(&|one| one.ndcg_curve[step].1)))
                .collect(),
            family: Scores::mean(all.map(|one| &one.family)),
        })
    }
}

/// Entry n is the gain of the first n of `places`.
fn running_gains(scorer: &Scorer, places: impl Iterator<Item = usize>) -> Vec<f64> {
    let totals = places.scan(0.0, |total, place| {
        *total += scorer.ndcg_discount(place);
        Some(*total)
    });
    std::iter::once(0.0).chain(totals).collect()
}

fn ranks(last: usize) -> impl Iterator<Item = usize> {
    let later = (0..).flat_map(|decade| STEPS.map(|step| step * 10_usize.pow(decade)));
    (1..10).chain(later).take_while(move |&rank| rank < last).chain([last])
}
