use ndarray::{Array2, ArrayView2};
use shapeprint_base::with_simd;

use crate::{
    Error, Feature, Outline,
    curve::Curve,
    error::require,
    polygon::{self, Point},
};

/// How an outline is sampled and described.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    /// How many samples, from 4 to 1,024. The default is 100.
    pub samples: usize,
    /// What describes each.
    pub feature: Feature,
}

impl Default for Options {
    fn default() -> Self {
        Self { samples: 100, feature: Feature::default() }
    }
}

/// An outline that is ready to be matched: samples at equal steps along its outer curve, each with
/// a row of features.
///
/// The curve is first smoothed over 0.15% of its length, which takes out the steps of pixels.
/// Samples run anticlockwise from the point farthest from the centroid.
#[derive(Debug, Clone)]
pub struct Contour {
    pub(crate) outline: Outline,
    /// For each point of the outline, the share of the contour that comes before it.
    pub(crate) shares: Vec<f64>,
    pub(crate) samples: Vec<Point>,
    pub(crate) feature: Feature,
    pub(crate) features: Array2<f32>,
}

impl Contour {
    /// Samples and describes an outline.
    pub fn new(outline: &Outline, &Options { samples, feature }: &Options) -> Result<Self, Error> {
        let is_in_range = (4..=1024).contains(&samples);
        require(is_in_range, "the number of samples", samples as f64, "from 4 to 1024")?;
        let (curve, placement) = Curve::placed(outline.points());
        let step = placement.points.len() as f64 / samples as f64;
        Ok(Self {
            outline: outline.clone(),
            shares: placement.shares,
            samples: (0..samples)
                .map(|k| polygon::at(&placement.points, k as f64 * step))
                .collect(),
            feature,
            features: feature.describe(&curve, samples),
        })
    }

    /// A contour whose outline is the polygon of its samples.
    pub(crate) fn from_samples(
        samples: Vec<Point>,
        feature: Feature,
        features: Array2<f32>,
    ) -> Self {
        let shares = polygon::sample_shares(samples.len()).collect();
        Self { outline: Outline::unchecked(samples.clone()), shares, samples, feature, features }
    }

    /// What it was made from.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The samples, in the outline's coordinates.
    pub fn samples(&self) -> &[[f64; 2]] {
        &self.samples
    }

    /// One row for each sample.
    pub fn features(&self) -> ArrayView2<'_, f32> {
        self.features.view()
    }

    /// The mirror image in the y axis. Of its N samples, sample k is the image of sample N − k.
    pub fn mirrored(&self) -> Self {
        let count = self.samples.len();
        let original = |sample: usize| (count - sample) % count;
        let columns = self.feature.mirror_columns();
        Self {
            outline: self.outline.mirrored(),
            shares: self.shares.iter().map(|share| 1.0 - share).collect(),
            samples: (0..count).map(|k| self.samples[original(k)]).map(|[x, y]| [-x, y]).collect(),
            feature: self.feature,
            features: Array2::from_shape_fn(self.features.dim(), |(sample, column)| {
                self.features[[original(sample), columns[column]]]
            }),
        }
    }

    /// One entry of [`Self::costs`].
    pub(crate) fn cost(&self, target: &Self, [own, other]: [usize; 2]) -> f32 {
        let values = self.features.row(own).into_iter().zip(target.features.row(other));
        values.map(|(value, other)| (value - other) * (value - other)).sum::<f32>().sqrt()
    }

    /// The distance between the features of each sample, by row, and those of each of `target`'s.
    pub fn costs(&self, target: &Self) -> Result<Array2<f32>, Error> {
        const LANES: usize = 64;
        if self.feature != target.feature {
            return Err(Error::Unlike("features"));
        }
        let (rows, columns) = (self.samples.len(), target.samples.len());
        let source = self.features.as_standard_layout();
        let source = source.as_slice().expect("the layout is standard");
        let mut costs = vec![0.0; rows * columns];
        let mut block = vec![[0.0; LANES]; self.features.ncols()];
        for first in (0..columns).step_by(LANES) {
            let width = LANES.min(columns - first);
            for (lanes, values) in block.iter_mut().zip(target.features.columns()) {
                (0..width).for_each(|lane| lanes[lane] = values[first + lane]);
            }
            with_simd(
                #[inline(always)]
                || {
                    for (row, sample) in costs.chunks_mut(columns).zip(source.chunks(block.len())) {
                        let mut sums = [0.0_f32; LANES];
                        for (value, lanes) in sample.iter().zip(&block) {
                            for (sum, other) in sums.iter_mut().zip(lanes) {
                                *sum += (value - other) * (value - other);
                            }
                        }
                        for sum in &mut sums {
                            *sum = sum.sqrt();
                        }
                        row[first..first + width].copy_from_slice(&sums[..width]);
                    }
                },
            );
        }
        Ok(Array2::from_shape_vec((rows, columns), costs).expect("the size was chosen so"))
    }
}
