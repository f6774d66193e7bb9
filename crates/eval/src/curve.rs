use crate::scores::precision_at_hit;

const LEVELS: usize = 20;

/// Precision at recall 0.05, 0.10, … 1, sampled as the Princeton benchmark's `psbPlot` does.
///
/// Precision is interpolated linearly between hits, with no running maximum. A query says nothing
/// about recalls below that of its first hit, so a curve of small classes starts late.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    precisions: [Option<f64>; LEVELS],
}

impl Curve {
    /// Pairs of recall and precision, by ascending recall.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        let recalls = (1..).map(|level| f64::from(level) / LEVELS as f64);
        recalls.zip(self.precisions).filter_map(|(recall, precision)| Some((recall, precision?)))
    }

    /// Takes the ascending places, from 1, of all relevant results.
    pub(crate) fn of_ranking(places: &[usize]) -> Self {
        let precisions = std::array::from_fn(|level| {
            let scaled_hits = (level + 1) * places.len();
            let (hit, fraction) = (scaled_hits / LEVELS, scaled_hits % LEVELS);
            (hit > 0).then(|| {
                let [before, after] =
                    [hit, scaled_hits.div_ceil(LEVELS)].map(|hit| precision_at_hit(places, hit));
                before + (after - before) * fraction as f64 / LEVELS as f64
            })
        });
        Self { precisions }
    }

    /// At each recall, the mean of the curves that reach it.
    pub(crate) fn mean<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let precisions = std::array::from_fn(|level| {
            let known = all.clone().filter_map(|curve| curve.precisions[level]);
            let (sum, count) = known.fold((0.0, 0.0), |(sum, count), p| (sum + p, count + 1.0));
            (count > 0.0).then(|| sum / count)
        });
        Self { precisions }
    }
}
