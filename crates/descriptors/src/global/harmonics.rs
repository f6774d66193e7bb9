//! The spherical harmonic transform.

use std::{f64::consts::PI, ops::Range};

use ndarray::{Array2, ArrayView2, linalg::general_mat_mul, s};
use shapeprint_mesh::{Vector, with_simd};

use crate::{
    Error,
    error::{check_range, require},
};

pub(super) const MOST_DEGREES: usize = 32;
/// Directions whose harmonics are evaluated together.
const BATCH: usize = 64;

/// Directions with weights that integrate functions on the sphere: Fejér's first rule in latitude.
///
/// With `rings` rings it is exact for polynomials of a lower degree than that, so it transforms
/// functions with up to `rings / 2` degrees exactly. Mirroring an axis maps it onto itself.
#[derive(Debug, Clone, PartialEq)]
pub struct SphereGrid {
    rings: usize,
    directions: Vec<Vector>,
    solid_angles: Vec<f32>,
}

impl SphereGrid {
    /// Takes from 1 to 256 rings, each of twice as many directions.
    pub fn new(rings: usize) -> Result<Self, Error> {
        check_range("rings", rings, 1..=256)?;
        let step = PI / rings as f64;
        let angle = |index: usize| (index as f64 + 0.5) * step;
        let longitudes: Vec<_> = (0..2 * rings).map(|index| angle(index).sin_cos()).collect();
        let (mut directions, mut solid_angles) = (Vec::new(), Vec::new());
        for polar in (0..rings).map(angle) {
            let term = |k: usize| (2.0 * k as f64 * polar).cos() / (4 * k * k - 1) as f64;
            let weight = 2.0 / rings as f64 * (1.0 - 2.0 * (1..=rings / 2).map(term).sum::<f64>());
            let (width, z) = polar.sin_cos();
            directions.extend(longitudes.iter().map(|(y, x)| Vector::new(x * width, y * width, z)));
            solid_angles.resize(directions.len(), (weight * step) as f32);
        }
        Ok(Self { rings, directions, solid_angles })
    }

    /// Unit vectors.
    pub fn directions(&self) -> &[Vector] {
        &self.directions
    }

    /// The number of the direction whose cell of latitude and longitude holds `vector`.
    pub fn cell(&self, vector: &Vector) -> usize {
        let steps = |angle: f64| (angle / PI * self.rings as f64) as usize;
        let ring = steps(vector.xy().norm().atan2(vector.z)).min(self.rings - 1);
        ring * 2 * self.rings + steps(vector.y.atan2(vector.x) + 2.0 * PI) % (2 * self.rings)
    }

    /// The [`harmonic_coefficients`] of functions, each a row with a value for each direction.
    pub fn transform(
        &self,
        mut functions: Array2<f32>,
        degrees: usize,
    ) -> Result<Array2<f32>, Error> {
        check_columns(functions.view(), &self.directions)?;
        functions *= &ndarray::aview1(&self.solid_angles);
        harmonic_coefficients(&self.directions, functions.view(), degrees)
    }
}

fn check_columns(table: ArrayView2<f32>, directions: &[Vector]) -> Result<(), Error> {
    let columns = table.ncols();
    require(columns == directions.len(), "columns", columns as f64, "the number of directions")
}

/// Expands masses at unit `directions` in the real, orthonormal spherical harmonics.
///
/// Each row of `masses` has one for each direction, and gives a row of `degrees`² coefficients.
/// That of degree l and order m is in column l² + l + m, with sines at negative m and no
/// Condon-Shortley phase. `degrees` is at most 32.
pub fn harmonic_coefficients(
    directions: &[Vector],
    masses: ArrayView2<f32>,
    degrees: usize,
) -> Result<Array2<f32>, Error> {
    check_range("degrees", degrees, 1..=MOST_DEGREES)?;
    check_columns(masses, directions)?;
    let mut coefficients = Array2::zeros((masses.nrows(), degrees * degrees));
    Recurrence::new(degrees).for_each_batch(directions, |batch, basis| {
        general_mat_mul(1.0, &masses.slice(s![.., batch]), &basis, 1.0, &mut coefficients);
    });
    Ok(coefficients)
}

/// The harmonics themselves at unit `directions`: a row for each, with the columns of
/// [`harmonic_coefficients`].
pub fn harmonics(directions: &[Vector], degrees: usize) -> Result<Array2<f32>, Error> {
    check_range("degrees", degrees, 1..=MOST_DEGREES)?;
    let mut values = Array2::zeros((directions.len(), degrees * degrees));
    Recurrence::new(degrees).for_each_batch(directions, |batch, basis| {
        values.slice_mut(s![batch, ..]).assign(&basis);
    });
    Ok(values)
}

/// The degree and order of each column of coefficients.
pub(super) fn degrees_and_orders() -> impl Iterator<Item = (i32, i32)> {
    (0..).flat_map(|degree: i32| (-degree..=degree).map(move |order| (degree, order)))
}

/// The normalised Legendre functions of each order, divided by that power of sin θ, which leaves
/// polynomials in z. The powers of x + iy supply the rest, so no angle is ever computed.
struct Recurrence {
    /// For each order: the first polynomial, a constant, and the factors that lead to each next one.
    orders: Vec<(f32, Vec<[f32; 2]>)>,
}

impl Recurrence {
    fn new(degrees: usize) -> Self {
        let mut square = 0.25 / PI;
        let of_order = |order: usize| {
            let m = order as f64;
            square *= match order {
                0 => 1.0,
                1 => 3.0,
                _ => 1.0 + 0.5 / m,
            };
            let rise = |l: f64| ((4.0 * l * l - 1.0) / (l * l - m * m)).sqrt();
            let factors = (order..degrees).map(|degree| {
                let l = degree as f64;
                [
                    rise(l + 1.0) as f32,
                    if degree == order { 0.0 } else { (rise(l + 1.0) / rise(l)) as f32 },
                ]
            });
            (square.sqrt() as f32, factors.collect())
        };
        Self { orders: (0..degrees).map(of_order).collect() }
    }

    /// Hands over the harmonics of a few directions at a time, a row for each.
    fn for_each_batch(
        &self,
        directions: &[Vector],
        mut take: impl FnMut(Range<usize>, ArrayView2<f32>),
    ) {
        let mut basis = vec![[0.0; BATCH]; self.orders.len().pow(2)];
        for (number, batch) in directions.chunks(BATCH).enumerate() {
            with_simd(
                #[inline(always)]
                || self.evaluate(batch, &mut basis),
            );
            let basis = ndarray::aview2(&basis).slice_move(s![.., ..batch.len()]);
            take(number * BATCH..number * BATCH + batch.len(), basis.t());
        }
    }

    #[inline(always)]
    fn evaluate(&self, directions: &[Vector], basis: &mut [[f32; BATCH]]) {
        let [mut x, mut y, mut z, mut sin] = [[0.0; BATCH]; 4];
        for (lane, direction) in directions.iter().enumerate() {
            [x[lane], y[lane], z[lane]] = direction.cast::<f32>().into();
        }
        let mut cos = [1.0; BATCH];
        for (order, (first, factors)) in self.orders.iter().enumerate() {
            let (mut before, mut legendre) = ([0.0; BATCH], [*first; BATCH]);
            for (degree, [up, back]) in (order..).zip(factors) {
                // At order 0 the cosine overwrites the sine.
                let middle = degree * (degree + 1);
                for (row, wave) in [(middle - order, &sin), (middle + order, &cos)] {
                    let row = &mut basis[row];
                    (0..BATCH).for_each(|i| row[i] = legendre[i] * wave[i]);
                }
                for i in 0..BATCH {
                    (before[i], legendre[i]) =
                        (legendre[i], up * z[i] * legendre[i] - back * before[i]);
                }
            }
            for i in 0..BATCH {
                (cos[i], sin[i]) = (cos[i] * x[i] - sin[i] * y[i], cos[i] * y[i] + sin[i] * x[i]);
            }
        }
    }
}
