//! Functions with several values at each vertex, in dimension 0.
//!
//! The sublevel sets met along a rising line through the space of values are those of one scalar
//! function. The matching distance is the largest bottleneck distance over all such lines:
//! Biasotti, Cerri, Frosini, Giorgi and Landi, "Multidimensional Size Functions for Shape
//! Comparison", 2008. For superlevel sets, negate the function.

mod matching;
mod slices;

pub use matching::{MatchingDistance, MatchingOptions, matching_distance};
use ndarray::ArrayView2;
use rayon::prelude::*;
pub use slices::{Slice, Slices};

use crate::{Complex, Diagram, Error, bottleneck};

/// The diagrams of a function's slices. Compute it once for a shape that is compared with many.
#[derive(Debug, Clone, PartialEq)]
pub struct Space {
    slices: Slices,
    diagrams: Vec<Diagram>,
}

impl Space {
    /// `values` has a row for each vertex, of finite numbers.
    pub fn new(complex: &Complex, values: ArrayView2<f64>, slices: &Slices) -> Result<Self, Error> {
        ranges(values)?;
        let diagrams = slices.all().par_iter().map(|slice| slice.diagram(complex, values));
        Ok(Self { slices: slices.clone(), diagrams: diagrams.collect::<Result<_, _>>()? })
    }

    /// A diagram for each slice.
    pub fn diagrams(&self) -> &[Diagram] {
        &self.diagrams
    }

    /// The largest bottleneck distance between slices. It is never above the matching distance,
    /// nor more than [`Slices::error`] below it.
    pub fn distance(&self, other: &Self) -> Result<f64, Error> {
        if self.slices != other.slices {
            return Err(Error::DifferentSlices);
        }
        let pairs = self.diagrams.par_iter().zip(&other.diagrams);
        pairs.map(|(a, b)| bottleneck(&a.points, &b.points)).try_reduce(|| 0.0, |a, b| Ok(a.max(b)))
    }
}

/// The least and greatest value in each column. Refuses values that are not finite.
fn ranges(values: ArrayView2<f64>) -> Result<Vec<[f64; 2]>, Error> {
    let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; values.ncols()];
    for ((vertex, column), &value) in values.indexed_iter() {
        if value.is_nan() || value.abs() > crate::error::LARGEST / 4.0 {
            return Err(Error::BadValue { vertex, value });
        }
        ranges[column] = [ranges[column][0].min(value), ranges[column][1].max(value)];
    }
    Ok(ranges)
}
