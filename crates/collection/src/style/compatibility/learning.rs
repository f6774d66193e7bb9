//! A linear map for each class into one space, fitted to triplets.
//!
//! A class's map is the sum of one that all classes share, on the features of the whole shape, and
//! one of its own. The paper has only the latter, and tens of thousands of judgements to fit it by.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{Triplet, minimise::minimise};

pub(super) const DIMENSIONS: usize = 8;
/// The log odds of a triplet for each unit by which its distances on the unit sphere differ.
pub(super) const GAIN: f64 = 3.0;
/// Images with about this squared length or less stay inside the sphere, as undecided.
const SOFTNESS: f64 = 0.1;
/// The weights of the two penalties, against the triplets of one shape.
const SPARSITY: f64 = 0.5;
const RIDGE: f64 = 20.0;
const STEPS: usize = 80;
/// Rounds off the corner of each norm, where the gradient would not exist.
const ROUNDING: f64 = 1e-3;

/// The standardised features of the shapes of one class, in rows.
pub(super) struct Table {
    /// The shapes' numbers in the triplets.
    pub shapes: Vec<usize>,
    pub features: Array2<f64>,
}

pub(super) struct Problem<'a> {
    pub tables: &'a [Table],
    /// How many of the first features all classes share.
    pub shared: usize,
    pub triplets: &'a [Triplet],
    /// The sum of the triplets' confidences, which is positive.
    pub confidence: f64,
}

/// Draws `image` towards the unit sphere, and returns what it was divided by.
pub(super) fn onto_sphere(image: &mut [f64]) -> f64 {
    let length = (image.iter().map(|x| x * x).sum::<f64>() + SOFTNESS).sqrt();
    image.iter_mut().for_each(|x| *x /= length);
    length
}

impl Problem<'_> {
    /// For each class, a row for each feature. Those of the features that it drops are zero.
    pub fn solve(&self) -> Vec<Array2<f64>> {
        let rows = self.shared + self.tables.iter().map(|t| t.features.ncols()).sum::<usize>();
        // All distances have a corner at zero, so the start is random.
        let mut rng = Pcg64::seed_from_u64(0);
        let start = (0..rows * DIMENSIONS).map(|_| rng.random_range(-0.01..0.01)).collect();
        let objective = |weights: &[f64], gradient: &mut [f64]| self.objective(weights, gradient);
        let mut weights = minimise(start, |_| f64::NEG_INFINITY, STEPS, objective);
        // Rows that the corner would hold at zero end up within its rounding.
        for row in weights.chunks_mut(DIMENSIONS) {
            if row.iter().map(|x| x * x).sum::<f64>().sqrt() < 2.0 * ROUNDING {
                row.fill(0.0);
            }
        }
        self.maps(&weights)
    }

    /// The weights hold the rows of the shared map, and then those of each class's own.
    fn maps(&self, weights: &[f64]) -> Vec<Array2<f64>> {
        let weights = ArrayView2::from(weights.as_chunks::<DIMENSIONS>().0);
        let mut next = self.shared;
        let map = |table: &Table| {
            let mut map = weights.slice(s![next..next + table.features.ncols(), ..]).to_owned();
            next += map.nrows();
            map.slice_mut(s![..self.shared, ..])
                .scaled_add(1.0, &weights.slice(s![..self.shared, ..]));
            map
        };
        self.tables.iter().map(map).collect()
    }

    fn objective(&self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let count = self.tables.iter().map(|table| table.shapes.len()).sum();
        let (mut points, mut lengths) = (vec![[0.0; DIMENSIONS]; count], vec![0.0; count]);
        for (table, map) in self.tables.iter().zip(self.maps(weights)) {
            for (&shape, image) in table.shapes.iter().zip(table.features.dot(&map).outer_iter()) {
                points[shape] = std::array::from_fn(|axis| image[axis]);
                lengths[shape] = onto_sphere(&mut points[shape]);
            }
        }
        let (loss, mut pulls) = self.likelihood(&points);
        for ((pull, point), length) in pulls.iter_mut().zip(&points).zip(lengths) {
            let radial: f64 = pull.iter().zip(point).map(|(a, b)| a * b).sum();
            pull.iter_mut().zip(point).for_each(|(pull, x)| *pull = (*pull - radial * x) / length);
        }
        let slopes = ArrayViewMut2::from(gradient.as_chunks_mut::<DIMENSIONS>().0);
        let (mut shared, mut rest) = slopes.split_at(Axis(0), self.shared);
        for table in self.tables {
            let pulls = ArrayView2::from(&pulls[..]).select(Axis(0), &table.shapes);
            let slope = table.features.t().dot(&pulls);
            let (mut own, others) = rest.split_at(Axis(0), slope.nrows());
            shared += &slope.slice(s![..self.shared, ..]);
            own += &slope;
            rest = others;
        }
        loss + self.penalty(weights, gradient, count)
    }

    /// The mean negative log-likelihood, and its gradient by each point.
    fn likelihood(&self, points: &[[f64; DIMENSIONS]]) -> (f64, Vec<[f64; DIMENSIONS]>) {
        let (mut total, mut pulls) = (0.0, vec![[0.0; DIMENSIONS]; points.len()]);
        for triplet in self.triplets {
            let [near, far] = [triplet.closer, triplet.farther].map(|other| {
                let offset: [f64; DIMENSIONS] =
                    std::array::from_fn(|axis| points[triplet.anchor][axis] - points[other][axis]);
                (other, offset, (offset.iter().map(|x| x * x).sum::<f64>() + ROUNDING).sqrt())
            });
            let (loss, slope) = triplet.loss(GAIN * (far.2 - near.2));
            total += loss / self.confidence;
            for ((other, offset, distance), sign) in [(near, -1.0), (far, 1.0)] {
                let scale = sign * slope * GAIN / (distance * self.confidence);
                pulls[triplet.anchor].iter_mut().zip(offset).for_each(|(p, x)| *p += scale * x);
                pulls[other].iter_mut().zip(offset).for_each(|(p, x)| *p -= scale * x);
            }
        }
        (total, pulls)
    }

    /// The length of each feature's row, which drops whole features, and its square, which spreads
    /// the weight over features that say the same. Both weigh less as there are more shapes.
    fn penalty(&self, weights: &[f64], gradient: &mut [f64], shapes: usize) -> f64 {
        let rows = weights.chunks(DIMENSIONS).zip(gradient.chunks_mut(DIMENSIONS));
        let of_row = |(row, slopes): (&[f64], &mut [f64])| {
            let square: f64 = row.iter().map(|x| x * x).sum();
            let length = (square + ROUNDING * ROUNDING).sqrt();
            let scale = (SPARSITY / length + 2.0 * RIDGE) / shapes as f64;
            slopes.iter_mut().zip(row).for_each(|(slope, x)| *slope += scale * x);
            (SPARSITY * length + RIDGE * square) / shapes as f64
        };
        rows.map(of_row).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::minimise::gradient_error;

    /// Two classes of 30 shapes. Feature 0 tells two styles apart, and the others are noise.
    fn two_classes() -> (Vec<Table>, Vec<Triplet>) {
        let mut rng = Pcg64::seed_from_u64(3);
        let table = |class: usize| {
            let feature = |(row, column): (usize, usize)| match column {
                0 => [1.0, -1.0][row % 2],
                _ => rng.random_range(-0.5..0.5),
            };
            let features = Array2::from_shape_fn((30, 5 + class), feature);
            Table { shapes: (30 * class..30 * class + 30).collect(), features }
        };
        let tables = (0..2).map(table).collect();
        let pairs = (0..60).flat_map(|anchor| (1..15).map(move |step| (anchor, anchor + 4 * step)));
        (tables, pairs.map(|(a, b)| Triplet::new(a, b % 60, (b + 1) % 60)).collect())
    }

    fn problem<'a>(tables: &'a [Table], triplets: &'a [Triplet]) -> Problem<'a> {
        Problem { tables, shared: 3, triplets, confidence: triplets.len() as f64 }
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (tables, triplets) = two_classes();
        let mut rng = Pcg64::seed_from_u64(4);
        let weights: Vec<_> = (0..14 * DIMENSIONS).map(|_| rng.random_range(-0.1..0.1)).collect();
        let problem = problem(&tables, &triplets);
        assert!(gradient_error(&weights, |x, gradient| problem.objective(x, gradient)) < 1e-5);
    }

    #[test]
    fn features_that_are_noise_are_dropped_whole() {
        let (tables, triplets) = two_classes();
        for map in problem(&tables, &triplets).solve() {
            let is_kept = |row: ndarray::ArrayView1<f64>| row.iter().any(|&weight| weight != 0.0);
            let kept: Vec<_> = map.outer_iter().map(is_kept).collect();
            assert!(kept[0] && !kept[1..].contains(&true), "{map}");
        }
    }
}
