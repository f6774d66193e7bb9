/// The E-measure judges a first page of this many results.
const E_MEASURE_DEPTH: usize = 32;

/// The quality of one ranking, or the mean over several. Each lies in 0..=1; higher is better.
///
/// The first five follow Shilane, Min, Kazhdan and Funkhouser, "The Princeton Shape Benchmark",
/// 2004, as its `psbTable` computes them. Below, R is the number of other shapes in the query's
/// class, and hits(k) is how many of them are among the first k results.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// hits(1).
    pub nearest_neighbour: f64,
    /// hits(R) / R.
    pub first_tier: f64,
    /// hits(2R) / R.
    pub second_tier: f64,
    /// The harmonic mean of precision and recall in the first 32 results, or in all if fewer.
    pub e_measure: f64,
    /// Gain 1 for a hit at place 1 and 1 / log₂ i at place i ≥ 2, over the best possible gain.
    pub dcg: f64,
    /// The mean of the precisions at the R hits; averaged over queries, mAP.
    pub average_precision: f64,
    /// Gain 1 / log₂(i + 1) for a hit at place i, over the best possible gain.
    pub ndcg: f64,
    /// (1 + hits(2R + 1)) / (R + 1): the share of the class among twice as many results, where the
    /// query is its own first result. With classes of 20 that is MPEG-7's count among the first 40.
    pub bulls_eye: f64,
}

impl Scores {
    /// The scores under their usual short names: NN, FT, ST, E, DCG, mAP, NDCG and BE.
    pub fn named(&self) -> [(&'static str, f64); 8] {
        [
            ("NN", self.nearest_neighbour),
            ("FT", self.first_tier),
            ("ST", self.second_tier),
            ("E", self.e_measure),
            ("DCG", self.dcg),
            ("mAP", self.average_precision),
            ("NDCG", self.ndcg),
            ("BE", self.bulls_eye),
        ]
    }

    pub(crate) fn mean<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let count = all.clone().count() as f64;
        let mean = |score: fn(&Self) -> f64| all.clone().map(score).sum::<f64>() / count;
        Self {
            nearest_neighbour: mean(|s| s.nearest_neighbour),
            first_tier: mean(|s| s.first_tier),
            second_tier: mean(|s| s.second_tier),
            e_measure: mean(|s| s.e_measure),
            dcg: mean(|s| s.dcg),
            average_precision: mean(|s| s.average_precision),
            ndcg: mean(|s| s.ndcg),
            bulls_eye: mean(|s| s.bulls_eye),
        }
    }
}

/// Scores rankings of one length.
pub(crate) struct Scorer {
    results: usize,
    /// The DCG weight of each place, up to one past the last.
    discounts: Vec<f64>,
}

impl Scorer {
    pub fn new(results: usize) -> Self {
        let discounts = (0..results + 2).map(|place| 1.0 / (place.max(2) as f64).log2()).collect();
        Self { results, discounts }
    }

    pub fn results(&self) -> usize {
        self.results
    }

    pub fn ndcg_discount(&self, place: usize) -> f64 {
        self.discounts[place + 1]
    }

    /// Takes the ascending places, from 1, of all relevant results.
    pub fn score(&self, places: &[usize]) -> Scores {
        let relevant = places.len();
        let hits = |depth: usize| places.partition_point(|&place| place <= depth) as f64;
        let gain = |shift: usize| {
            let found: f64 = places.iter().map(|place| self.discounts[place + shift]).sum();
            found / self.discounts[1 + shift..][..relevant].iter().sum::<f64>()
        };
        let page = E_MEASURE_DEPTH.min(self.results);
        Scores {
            nearest_neighbour: hits(1),
            first_tier: hits(relevant) / relevant as f64,
            second_tier: hits(2 * relevant) / relevant as f64,
            e_measure: 2.0 * hits(page) / (page + relevant) as f64,
            dcg: gain(0),
            average_precision: mean_precision(places),
            ndcg: gain(1),
            bulls_eye: (1.0 + hits(2 * relevant + 1)) / (relevant + 1) as f64,
        }
    }
}

/// The average precision of one query, given each result's distance and whether it is right.
///
/// Among equal distances the wrong results come first, so ties never help. `None` if none is right.
///
/// ```
/// let results = [(0.5, true), (0.1, true), (0.5, false), (0.9, false)];
/// assert_eq!(shapeprint_eval::average_precision(results), Some((1.0 + 2.0 / 3.0) / 2.0));
/// ```
pub fn average_precision(results: impl IntoIterator<Item = (f32, bool)>) -> Option<f64> {
    // Adding zero makes the two zeros tie.
    let mut results: Vec<_> =
        results.into_iter().map(|(gap, is_right)| (gap + 0.0, is_right)).collect();
    results.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let places: Vec<_> = (1..=results.len()).filter(|&place| results[place - 1].1).collect();
    (!places.is_empty()).then(|| mean_precision(&places))
}

fn mean_precision(places: &[usize]) -> f64 {
    (1..=places.len()).map(|hit| precision_at_hit(places, hit)).sum::<f64>() / places.len() as f64
}

/// `hit` counts from 1.
pub(crate) fn precision_at_hit(places: &[usize], hit: usize) -> f64 {
    hit as f64 / places[hit - 1] as f64
}
