//! Distinction for shapes whose class is not known.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use shapeprint_vectors::nearest_of;

use crate::{
    Collection, Distinction, Error, SCALES, Signature,
    basis::{Blocks, CODE, Codes, ORIGIN},
    priority::cheapest,
};

/// Bins of likelihood, each with as many regions.
const BINS: usize = 16;
/// Added to each variance, in squared steps of a code.
const RIDGE: f32 = 1.0;
/// The shapes that correct a prediction, and the sites on each that correct one site.
const PRECEDENTS: usize = 4;
const NEAR_SITES: usize = 2;

/// A table from the likelihood of a region to the distinction that such regions have: Shilane and
/// Funkhouser, *Selecting Distinctive 3D Shape Descriptors for Similarity Retrieval* (2006).
///
/// Likelihood alone selects no better than chance. So, unlike in the paper, the table is corrected by
/// how much it missed for the most similar regions of the most similar shapes.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictor {
    tables: Vec<Table>,
    /// The shapes that were learned from, and how much the tables miss for each of their regions.
    known: Vec<(Signature, Vec<f32>)>,
}

#[derive(Debug, Clone, PartialEq)]
struct Table {
    mean: DVector<f32>,
    /// Takes the regions' covariance to the identity.
    whitening: DMatrix<f32>,
    /// The mean log density and the mean distinction of each bin, ascending in the first.
    bins: Vec<(f32, f32)>,
}

impl Predictor {
    /// Fits a Gaussian to the regions of each scale, on the shapes that share a class with another.
    /// If none does, it learns the label-free distinction of all.
    pub fn fit(collection: &Collection) -> Result<Self, Error> {
        let all = 0..collection.shapes().len();
        let is_classed = |shape| collection.classmates(shape, None).is_ok_and(|count| count > 0);
        let has_classes = all.clone().any(is_classed);
        let shapes = all.into_par_iter().filter(|&shape| !has_classes || is_classed(shape));
        let score = |shape| Ok((collection.shape(shape)?, collection.distinction(shape, None)?));
        let scored = shapes.map(score).collect::<Result<Vec<_>, Error>>()?;
        let table = |scale| Table::fit(&scored, scale);
        let tables: Vec<_> = (0..SCALES).into_par_iter().map(table).collect::<Result<_, _>>()?;
        let known = scored.par_iter().map(|(shape, distinction)| {
            let guesses = by_likelihood(&tables, shape).into_iter().zip(distinction.regions());
            ((*shape).clone(), guesses.map(|(guess, value)| value - guess).collect())
        });
        Ok(Self { known: known.collect(), tables })
    }

    /// The distinction to expect of each region of a shape.
    pub fn predict(&self, shape: &Signature) -> Distinction {
        let mut values = by_likelihood(&self.tables, shape);
        let distances = self.known.iter().map(|(other, _)| shape.whole_distance(other));
        let precedents = nearest_of(distances, PRECEDENTS);
        let sites: Vec<usize> = (0..shape.sites.len()).collect();
        for (other, misses) in precedents.iter().map(|near| &self.known[near.index as usize]) {
            let width = other.sites.len();
            let mut costs = vec![0.0; sites.len() * width];
            for (own, theirs) in shape.codes.iter().zip(&other.codes) {
                let squares = Blocks::new(theirs).squares(own, &sites);
                costs.iter_mut().zip(squares).for_each(|(cost, square)| *cost += square as f32);
            }
            let share = 1.0 / (precedents.len() * NEAR_SITES.min(width)) as f32;
            for (site, costs) in costs.chunks(width).enumerate() {
                cheapest(costs, NEAR_SITES, |near| {
                    for scale in 0..SCALES {
                        values[scale * sites.len() + site] += share * misses[scale * width + near];
                    }
                });
            }
        }
        Distinction::new(values.into_iter().map(|value| value.clamp(0.0, 1.0)).collect())
    }

    /// For each site, the logarithm of its regions' density, up to a constant.
    pub fn log_likelihoods(&self, shape: &Signature) -> Vec<f32> {
        let mut sums = vec![0.0; shape.sites.len()];
        for (table, codes) in self.tables.iter().zip(&shape.codes) {
            sums.iter_mut().zip(table.log_densities(codes)).for_each(|(sum, term)| *sum += term);
        }
        sums
    }
}

fn by_likelihood(tables: &[Table], shape: &Signature) -> Vec<f32> {
    let values = tables.iter().zip(&shape.codes).flat_map(|(table, codes)| {
        table.log_densities(codes).into_iter().map(|density| table.look_up(density))
    });
    values.collect()
}

/// A column for each region.
fn columns(codes: &Codes) -> DMatrix<f32> {
    DMatrix::from_fn(CODE, codes.len(), |entry, site| f32::from(codes.row(site)[entry]) - ORIGIN)
}

impl Table {
    fn fit(scored: &[(&Signature, Distinction)], scale: usize) -> Result<Self, Error> {
        let (mut sum, mut scatter) = (DVector::zeros(CODE), DMatrix::zeros(CODE, CODE));
        let mut count = 0.0;
        for (shape, _) in scored {
            let regions = columns(&shape.codes[scale]);
            sum += regions.column_sum().cast::<f64>();
            scatter += (&regions * regions.transpose()).cast::<f64>();
            count += regions.ncols() as f64;
        }
        let (mean, mut whitening) = (sum / count, DMatrix::<f64>::identity(CODE, CODE));
        let covariance = scatter / count - &mean * mean.transpose() + &whitening * f64::from(RIDGE);
        let factor = covariance.cholesky().filter(|_| count > 0.0).ok_or(Error::NoShapes)?;
        factor.l_dirty().solve_lower_triangular_mut(&mut whitening);
        let mut table = Self { mean: mean.cast(), whitening: whitening.cast(), bins: Vec::new() };

        let mut regions = Vec::new();
        for (shape, distinction) in scored {
            let densities = table.log_densities(&shape.codes[scale]);
            regions.extend(densities.into_iter().zip(distinction.sites(Some(scale))?));
        }
        regions.sort_by(|a, b| a.0.total_cmp(&b.0));
        let means = |bin: &[(f32, f32)]| {
            let mean = |part: fn(&(f32, f32)) -> f32| {
                (bin.iter().map(part).map(f64::from).sum::<f64>() / bin.len() as f64) as f32
            };
            (mean(|region| region.0), mean(|region| region.1))
        };
        table.bins = regions.chunks(regions.len().div_ceil(BINS)).map(means).collect();
        Ok(table)
    }

    fn log_densities(&self, codes: &Codes) -> Vec<f32> {
        let mut regions = columns(codes);
        regions.column_iter_mut().for_each(|mut region| region -= &self.mean);
        (&self.whitening * regions).column_iter().map(|white| -0.5 * white.norm_squared()).collect()
    }

    /// Linear between the middles of the bins.
    fn look_up(&self, density: f32) -> f32 {
        let above = self.bins.partition_point(|bin| bin.0 < density);
        let [low, high] = [above.max(1) - 1, above.min(self.bins.len() - 1)].map(|b| self.bins[b]);
        let share = if high.0 > low.0 { (density - low.0) / (high.0 - low.0) } else { 0.0 };
        low.1 + share * (high.1 - low.1)
    }
}
