//! Choosing the few sites that stand for a shape.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{
    Collection, Error, Predictor, Signature,
    basis::Blocks,
    error::{check_count, check_range, require},
    signature::UNRELATED,
};

/// Regions nearer than this are alike, on the scale of [`Signature::region_distances`].
const ALIKE: f32 = 0.5;

/// What makes a site worth choosing.
///
/// Two more ways to choose need no score: [`Sites::Centroid`](crate::Sites::Centroid), and the
/// oracle of [`Distinction::best_region`](crate::Distinction::best_region).
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub enum Criterion<'a> {
    /// [`Collection::distinction`].
    #[default]
    Distinctive,
    /// [`Collection::label_free_distinction`].
    LabelFree,
    /// [`Predictor::predict`].
    Predicted(&'a Predictor),
    /// The lowest [`Predictor::log_likelihoods`].
    LeastLikely(&'a Predictor),
    /// The most regions like its own on the same shape.
    Stable,
    /// Chance, with this seed.
    Random(u64),
    /// A score for each site of each shape, such as its [`saliency`](crate::saliency()).
    Given(&'a [Vec<f64>]),
}

impl Criterion<'_> {
    /// A score for each site of a shape of the collection; higher is better.
    pub fn scores(
        &self,
        collection: &Collection,
        shape: usize,
        without: Option<usize>,
    ) -> Result<Vec<f32>, Error> {
        let own = collection.shape(shape)?;
        match *self {
            Self::Distinctive => collection.distinction(shape, without)?.sites(None),
            Self::LabelFree => collection.label_free_distinction(shape, without)?.sites(None),
            Self::Predicted(predictor) => predictor.predict(own).sites(None),
            Self::LeastLikely(predictor) => {
                Ok(predictor.log_likelihoods(own).into_iter().map(|density| -density).collect())
            }
            Self::Stable => Ok(stability(own)),
            Self::Random(seed) => {
                // Sites come in an order that puts the tips first, so no draw may serve all shapes.
                let mix = |seed: u64, &byte: &u8| seed.wrapping_mul(131).wrapping_add(byte.into());
                let mut random =
                    Pcg64Mcg::seed_from_u64(own.codes[0].row(0).iter().fold(seed, mix));
                Ok(own.sites.iter().map(|_| random.random()).collect())
            }
            Self::Given(scores) => {
                check_count("rows of scores", collection.shapes().len(), scores.len())?;
                Ok(scores[shape].iter().map(|&score| score as f32).collect())
            }
        }
    }

    /// Whether leaving a shape out can change the scores of another.
    pub(crate) fn depends_on_collection(&self) -> bool {
        matches!(self, Self::Distinctive | Self::LabelFree)
    }
}

fn stability(shape: &Signature) -> Vec<f32> {
    let sites: Vec<usize> = (0..shape.sites.len()).collect();
    let mut counts = vec![0.0; sites.len()];
    for codes in &shape.codes {
        let squares = Blocks::new(codes).squares(codes, &sites);
        for (count, row) in counts.iter_mut().zip(squares.chunks(sites.len())) {
            *count +=
                row.iter().filter(|&&s| (s as f32) < ALIKE * ALIKE * UNRELATED).count() as f32;
        }
    }
    counts
}

/// How many sites to choose, and how far apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SelectionOptions {
    /// The most to choose. Default: 8.
    pub count: usize,
    /// The least distance between two, in root mean square radii. Default: 0.4.
    pub spacing: f32,
}

impl Default for SelectionOptions {
    fn default() -> Self {
        Self { count: 8, spacing: 0.4 }
    }
}

/// Takes the site with the best score, drops those too near it, and repeats.
pub fn select(
    shape: &Signature,
    scores: &[f32],
    options: &SelectionOptions,
) -> Result<Vec<usize>, Error> {
    let SelectionOptions { count, spacing } = *options;
    check_range("count", count, 1..=usize::MAX)?;
    require(spacing >= 0.0, "spacing", spacing.into(), "0 or more")?;
    check_count("scores, one for each site", shape.sites.len(), scores.len())?;
    scores.iter().try_for_each(|&s| require(!s.is_nan(), "score", s.into(), "a number"))?;
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut chosen: Vec<usize> = Vec::new();
    for site in order {
        let gap = |other: usize| shape.sites[site].position() - shape.sites[other].position();
        if chosen.iter().all(|&other| gap(other).norm_squared() >= spacing * spacing) {
            chosen.push(site);
            if chosen.len() == count {
                break;
            }
        }
    }
    Ok(chosen)
}
