//! Compressing descriptors to a few bytes.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::views::ViewBasis;
use shapeprint_vectors::{ByteBlocks, ByteRows};

use crate::{Descriptor, Error, Regions, SCALES, Signature, error::check_count};

/// The bytes of a region's code.
pub(crate) const CODE: usize = 48;
pub(crate) type Codes = ByteRows<{ CODE / 4 }>;
pub(crate) type Blocks = ByteBlocks<{ CODE / 4 }>;
/// A code is a vector of this length from [`ORIGIN`], so squared distances fit in 16 bits.
pub(crate) const LENGTH: f32 = 110.0;
pub(crate) const ORIGIN: f32 = 63.0;
/// About this many regions of each scale are learned from.
const SAMPLE: usize = 8192;
/// Each axis is divided by its variance to this power.
const WHITENING: f64 = 0.45;
/// Added to every variance, so that small or uniform samples do not magnify noise.
const LEAST_VARIANCE: f64 = 1e-4;

/// The directions in which the regions of a collection differ most, learned without labels.
///
/// They are the principal components at each scale, scaled to nearly equal variance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub(crate) descriptor: Descriptor,
    projections: Vec<Projection>,
    views: ViewBasis,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Projection {
    mean: Vec<f32>,
    /// In row-major order, with [`CODE`] columns.
    axes: Vec<f32>,
}

impl Basis {
    /// Learns from one shape or more; more than a few hundred add little.
    pub fn fit(sample: &[&Regions]) -> Result<Self, Error> {
        let first = sample.first().ok_or(Error::NoShapes)?;
        let each = SAMPLE.div_ceil(sample.len());
        let projection = |scale| {
            let mut table = Array2::zeros((0, first.descriptors(scale).ncols()));
            for regions in sample {
                let rows = regions.descriptors(scale);
                check_count("numbers in a descriptor", table.ncols(), rows.ncols())?;
                let spread = rows.slice(s![..;rows.nrows().div_ceil(each).max(1), ..]);
                table.append(Axis(0), spread).expect("the widths were checked");
            }
            Ok(Projection::fit(table))
        };
        let views: Vec<_> = sample.iter().map(|regions| &regions.views).collect();
        Ok(Self {
            descriptor: first.descriptor,
            projections: (0..SCALES)
                .into_par_iter()
                .map(projection)
                .collect::<Result<_, Error>>()?,
            views: ViewBasis::fit(&views),
        })
    }

    /// Fails if the regions have another [`Descriptor`] than those that were learned from.
    pub fn signature(&self, regions: &Regions) -> Result<Signature, Error> {
        let codes = |scale| self.codes(scale, regions.descriptors(scale).view());
        Ok(Signature {
            extent: regions.extent,
            sites: regions.sites.clone(),
            codes: (0..SCALES).map(codes).collect::<Result<_, _>>()?,
            views: self.views.signature(&regions.views)?,
        })
    }

    pub(crate) fn codes(&self, scale: usize, descriptors: ArrayView2<f32>) -> Result<Codes, Error> {
        let damaged = || Error::Damaged("axes of the regions");
        let Projection { mean, axes } = self.projections.get(scale).ok_or_else(damaged)?;
        check_count("numbers in a descriptor", mean.len(), descriptors.ncols())?;
        let axes = ArrayView2::from_shape((mean.len(), CODE), axes).map_err(|_| damaged())?;
        let rows = (&descriptors - &aview1(mean)).dot(&axes);
        Ok(Codes::new(rows.rows().into_iter().map(|row| {
            let gain = LENGTH / row.dot(&row).sqrt().max(1e-9);
            row.into_iter().map(move |entry| (entry * gain + ORIGIN + 0.5) as u8)
        })))
    }
}

impl Projection {
    fn fit(mut table: Array2<f32>) -> Self {
        // Counting a blank region too keeps a lone one apart from the mean.
        let (count, size) = (table.nrows() as f32 + 1.0, table.ncols());
        let mean: Array1<f32> = table.sum_axis(Axis(0)) / count;
        table -= &mean;
        let scatter = table.t().dot(&table) / count;
        let principal =
            DMatrix::from_fn(size, size, |i, j| f64::from(scatter[[i, j]])).symmetric_eigen();
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&i, &j| principal.eigenvalues[j].total_cmp(&principal.eigenvalues[i]));
        let entry = |at: usize| {
            order.get(at % CODE).map_or(0.0, |&axis| {
                let variance = principal.eigenvalues[axis].max(0.0) + LEAST_VARIANCE;
                (principal.eigenvectors[(at / CODE, axis)] * variance.powf(-WHITENING)) as f32
            })
        };
        Self { mean: mean.to_vec(), axes: (0..size * CODE).map(entry).collect() }
    }
}
