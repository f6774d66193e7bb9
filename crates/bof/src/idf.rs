use ndarray::ArrayView2;

use crate::{
    Error, Real,
    error::{check_count, check_not_negative},
    real::checked_magnitude,
};

/// Inverse document frequencies, for tf-idf weighting of bags.
///
/// A word held by `n` of `N` bags weighs 1 + ln((1 + N) / (1 + n)). The ones keep the weight finite
/// for a word that no bag holds, and above zero for a word that all do. The use of tf-idf follows
/// Sivic and Zisserman, "Video Google: A Text Retrieval Approach to Object Matching in Videos", 2003.
#[derive(Debug, Clone, PartialEq)]
pub struct Idf {
    weights: Vec<f64>,
}

impl Idf {
    /// Counts the bags (one row each) in which each word's frequency exceeds `threshold`.
    ///
    /// Zero suits hard bags. A soft bag holds a little of every word, so it needs a threshold such
    /// as a tenth of the mean frequency.
    pub fn fit<T: Real>(bags: ArrayView2<T>, threshold: f64) -> Result<Self, Error> {
        checked_magnitude(bags)?;
        check_not_negative([threshold], |_| "the threshold".into())?;
        check_not_negative(bags.iter().map(|&frequency| frequency.into()), |place| {
            format!("word {} of bag {}", place % bags.ncols(), place / bags.ncols())
        })?;
        let weights = bags.columns().into_iter().map(|word| {
            let holders = word.iter().filter(|&&frequency| frequency.into() > threshold).count();
            1.0 + ((1 + bags.nrows()) as f64 / (1 + holders) as f64).ln()
        });
        Ok(Self { weights: weights.collect() })
    }

    /// One weight for each word.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Each word's frequency in `bag` times its weight.
    pub fn apply(&self, bag: &[f64]) -> Result<Vec<f64>, Error> {
        check_count("words", self.weights.len(), bag.len())?;
        check_not_negative(bag.iter().copied(), |word| format!("word {word} of the bag"))?;
        Ok(bag.iter().zip(&self.weights).map(|(frequency, weight)| frequency * weight).collect())
    }
}
