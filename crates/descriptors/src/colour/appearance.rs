//! Which colours a surface has, at which scales they change, and where they lie.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, aview1, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::with_simd;
use shapeprint_spectral::PreparedShape;

use super::Lab;
use crate::{Error, HksOptions, Times, error::require, hks, smoother::Smoother};

/// Random waves in a sketch of a distribution. Each gives two numbers.
const WAVES: usize = 64;
/// The differences of tone that count as large: in lightness, and on each axis of hue.
const PALETTE_WIDTHS: [f64; 3] = [0.6, 0.3, 0.3];
/// Tones are blurred by two steps of each of these durations, on a shape of area 1.
const BLURS: [f64; 3] = [0.0003, 0.0012, 0.005];
/// The difference between two blurs that counts as large.
const GRAIN_WIDTH: f64 = 0.1;
/// Times of the heat kernel signatures that order the surface, at an area of 1.
const TIMES: [f64; 3] = [0.04, 0.1, 0.3];
/// Cosines kept along each such order.
const HARMONICS: usize = 12;
/// An order fades where the heat varies by less than this share of its mean, as on a ball.
const LEAST_RELIEF: f64 = 0.1;

/// Three views of a surface's colour, each compared by Euclidean distance. None depends on pose,
/// units, meshing or mirroring.
///
/// They are made of *tones*, (ln f, a\*/f, b\*/f) with f = L\* + 16. Brighter light only adds a
/// constant to the first, so it leaves grain and layout alone.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// A sketch of the distribution of tones over the area: 128 numbers.
    pub palette: Vec<f32>,
    /// The same for the differences between tones blurred to four scales, the last of them the
    /// mean. It tells stripes from spots on any shape: 128 numbers.
    pub grain: Vec<f32>,
    /// How tones change from the trunk to the tips of limbs: cosine transforms along the rank of the
    /// heat kernel signature at three times. 108 numbers.
    pub layout: Vec<f32>,
}

impl Appearance {
    /// One weighted vector. Unrelated surfaces are about 0.6 apart, and none much more than 2.
    pub fn joined(&self) -> Vec<f32> {
        let parts = [(&self.palette, 0.3), (&self.grain, 0.7), (&self.layout, 1.0)];
        parts.into_iter().flat_map(|(part, weight)| part.iter().map(move |x| weight * x)).collect()
    }
}

/// Describes `colours`, one for each original vertex of `shape`, such as those of a
/// [`ColouredSurface`](super::ColouredSurface) of 3,000 triangles. 20 eigenpairs are enough.
pub fn appearance(shape: &PreparedShape, colours: &[Lab]) -> Result<Appearance, Error> {
    let (count, vertices) = (colours.len(), shape.repaired().vertex_map.len());
    require(count == vertices, "number of colours", count as f64, "that of the vertices")?;
    let is_colour = |value: f64| value.abs() <= 200.0;
    for &[lightness, a, b] in colours {
        require((-0.5..=100.5).contains(&lightness), "L*", lightness, "from 0 to 100")?;
        [a, b].iter().try_for_each(|&x| require(is_colour(x), "a* or b*", x, "within ±200"))?;
    }
    let laplacian = shape.laplacian()?;
    let area: f64 = laplacian.mass().iter().sum();
    let shares = &aview1(laplacian.mass()) / area;
    let tones = shape.original_vertices().into_iter().map(|vertex| tone(colours[vertex]));
    let tones = Array2::from(Vec::from_iter(tones));
    let contrasts = &tones - &shares.dot(&tones);

    let mut bands = Array2::zeros((tones.nrows(), 3 * BLURS.len() + 3));
    bands.slice_mut(s![.., ..3]).assign(&contrasts);
    for (band, blur) in BLURS.into_iter().enumerate() {
        let blurred = Smoother::new(laplacian, blur * area)?.smooth(contrasts.clone(), 2)?;
        bands.slice_mut(s![.., 3 * band..3 * band + 3]).scaled_add(-1.0, &blurred);
        bands.slice_mut(s![.., 3 * band + 3..3 * band + 6]).assign(&blurred);
    }
    Ok(Appearance {
        palette: sketch(&(&tones / &aview1(&PALETTE_WIDTHS)), shares.view()),
        grain: sketch(&(bands / GRAIN_WIDTH), shares.view()),
        layout: layout(shape, contrasts.view(), shares.view())?,
    })
}

fn tone([lightness, a, b]: Lab) -> [f64; 3] {
    let level = lightness + 16.0;
    [level.ln(), a / level, b / level]
}

/// The mean of random waves over the rows. The distance between two sketches is near the maximum
/// mean discrepancy under a Gaussian kernel of width 1: Rahimi and Recht, "Random Features for
/// Large-Scale Kernel Machines", 2007.
fn sketch(rows: &Array2<f64>, shares: ArrayView1<f64>) -> Vec<f32> {
    let mut random = Pcg64::seed_from_u64(0);
    // Three uniform numbers add up to a bell of variance 1.
    let mut frequency = || (0..3).map(|_| 2.0 * random.random::<f64>() - 1.0).sum::<f64>() / TAU;
    let frequencies: Vec<[f32; WAVES]> =
        (0..rows.ncols()).map(|_| std::array::from_fn(|_| frequency() as f32)).collect();
    let mut sums = [[0.0; WAVES]; 2];
    with_simd(
        #[inline(always)]
        || {
            for (row, &share) in rows.outer_iter().zip(shares) {
                let mut turns = [0.0; WAVES];
                for (&value, frequencies) in row.iter().zip(&frequencies) {
                    for (turn, frequency) in turns.iter_mut().zip(frequencies) {
                        *turn += value as f32 * frequency;
                    }
                }
                for (sums, phase) in sums.iter_mut().zip([0.0, 0.25]) {
                    for (sum, turn) in sums.iter_mut().zip(turns) {
                        *sum += share as f32 * sine(turn + phase);
                    }
                }
            }
        },
    );
    sums.as_flattened().iter().map(|sum| sum / (WAVES as f32).sqrt()).collect()
}

/// sin 2πt to within 0.002, without branches.
#[inline(always)]
fn sine(turns: f32) -> f32 {
    const ROUNDER: f32 = 1.5 / f32::EPSILON;
    let part = turns - ((turns + ROUNDER) - ROUNDER);
    let parabola = 16.0 * part * (0.5 - part.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

fn layout(
    shape: &PreparedShape,
    contrasts: ArrayView2<f64>,
    shares: ArrayView1<f64>,
) -> Result<Vec<f32>, Error> {
    let options = HksOptions { times: Times::Explicit(TIMES.to_vec()), ..HksOptions::default() };
    let heat = match hks(shape.modes()?, &options) {
        // Many equal pieces have no trunk and no tips.
        Err(Error::OneCutEigenspace { .. }) => return Ok(vec![0.0; 3 * HARMONICS * TIMES.len()]),
        heat => heat?.values.mapv_into(f64::ln),
    };
    let mut layout = Vec::new();
    for heat in heat.axis_iter(Axis(1)) {
        let mean = heat.dot(&shares);
        let spread = (&heat - mean).pow2().dot(&shares).sqrt();
        let clarity = spread / spread.hypot(LEAST_RELIEF * mean).max(f64::MIN_POSITIVE);
        let mut sums = [[0.0; 3]; HARMONICS];
        let vertices = ranks(heat, shares).zip(shares).zip(contrasts.outer_iter());
        for ((rank, share), contrast) in vertices {
            let (first, mut before) = ((PI * rank).cos(), 1.0);
            let mut cosine = first;
            for sum in &mut sums {
                *sum = [0, 1, 2].map(|axis| sum[axis] + share * cosine * contrast[axis]);
                (before, cosine) = (cosine, 2.0 * first * cosine - before);
            }
        }
        layout.extend(sums.as_flattened().iter().map(|sum| (clarity * sum) as f32));
    }
    Ok(layout)
}

/// For each value, the share of the area that has a lower one. A histogram gives it, since a sort
/// would order near ties by chance.
fn ranks(values: ArrayView1<f64>, shares: ArrayView1<f64>) -> impl Iterator<Item = f64> {
    const BINS: usize = 256;
    let least = values.fold(f64::MAX, |least, &value| least.min(value));
    let range = values.fold(f64::MIN_POSITIVE, |range, &value| range.max(value - least));
    let bin_of = move |value: f64| {
        let place = (value - least) / range * BINS as f64;
        (place as usize, place.fract())
    };
    let mut bins = [0.0; BINS + 2];
    for (&value, share) in values.iter().zip(shares) {
        let (bin, beyond) = bin_of(value);
        bins[bin] += share * (1.0 - beyond);
        bins[bin + 1] += share * beyond;
    }
    let mut below = 0.0;
    let middles = bins.map(|share| {
        below += share;
        below - share / 2.0
    });
    values.into_iter().map(move |&value| {
        let (bin, beyond) = bin_of(value);
        middles[bin] * (1.0 - beyond) + middles[bin + 1] * beyond
    })
}
