//! The heat equation, solved without an eigenbasis.

mod chebyshev;

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use sprs::CsMat;

use crate::{
    Cholesky, Error, Laplacian,
    cholesky::check_rows,
    error::{check_time, check_vertex},
    pieces::Pieces,
};

/// Beyond this many matrix products, a factorisation and its solves are cheaper on a surface.
const MOST_PRODUCTS: usize = 400;
/// The error of the rational series falls by 1 + √2 with each solve.
const SOLVES: usize = 32;
/// The pole that gives that rate lies at −`POLE` / time.
const POLE: f64 = SOLVES as f64 * std::f64::consts::FRAC_1_SQRT_2;
/// Rows per parallel task.
const RUN: usize = 4096;

/// The operator exp(−t M⁻¹L) of a mesh, a point cloud or a graph, for one time t.
///
/// It is accurate at every time, however small, since no eigenbasis is truncated. In the norm of M,
/// the error relative to the input is about 10⁻¹², plus rounding of up to 10⁻¹⁵ t λₘₐₓ.
///
/// While t λₘₐₓ is below about 5,000 it is a Chebyshev series in M⁻¹L (Hammond, Vandergheynst and
/// Gribonval, "Wavelets on graphs via spectral graph theory", 2011). Beyond that it is a series in
/// (M + γL)⁻¹M, which takes one factorisation and 32 solves however stiff the matrix is (Andersson,
/// "Approximation of e⁻ˣ by rational functions with concentrated negative poles", 1981).
pub struct HeatFlow<'a> {
    laplacian: &'a Laplacian,
    pieces: Pieces,
    operator: Operator,
    series: Vec<f64>,
}

/// A function of M⁻¹L whose spectrum lies in [−1, 1].
enum Operator {
    /// 2 M⁻¹L / λₘₐₓ − 1, stored doubled.
    Product(CsMat<f64>),
    /// 2 (L + W)⁻¹W − 1, where W = M / γ.
    Solve { factor: Box<Cholesky>, weights: Vec<f64> },
}

impl<'a> HeatFlow<'a> {
    /// Prepares the flow. `time` is in the units of the mass: length squared on a surface.
    pub fn new(laplacian: &'a Laplacian, time: f64) -> Result<Self, Error> {
        check_time(time)?;
        laplacian.check_mass()?;
        let (stiffness, mass) = (laplacian.stiffness(), laplacian.mass());
        // Gershgorin's bound.
        let largest_eigenvalue = (stiffness.outer_iterator().zip(mass))
            .map(|(row, mass)| row.data().iter().map(|entry| entry.abs()).sum::<f64>() / mass)
            .fold(0.0, f64::max);
        // By then all that f64 can resolve has settled, and nothing below can overflow.
        let time = time.min(1e30 / largest_eigenvalue);
        let decay = if time > 0.0 { time * largest_eigenvalue / 2.0 } else { 0.0 };
        // The coefficient of degree d falls like exp(−d² / (2 · decay)).
        let products = (60.0 * decay).sqrt() as usize + 10;

        let mut matrix = stiffness.to_owned();
        let (operator, series) = if decay == 0.0 {
            (Operator::Product(matrix), vec![1.0])
        } else if products <= MOST_PRODUCTS {
            for (vertex, mut row) in matrix.outer_iterator_mut().enumerate() {
                let scale = 4.0 / (largest_eigenvalue * mass[vertex]);
                row.map_inplace(|entry| entry * scale);
                row[vertex] -= 2.0;
            }
            let series = chebyshev::series(products + 1, |x| (-decay * (1.0 + x)).exp());
            (Operator::Product(matrix), series)
        } else {
            let weights: Vec<f64> = mass.iter().map(|mass| mass * POLE / time).collect();
            for (vertex, mut row) in matrix.outer_iterator_mut().enumerate() {
                // At long times the weights vanish in rounding, and L alone is singular.
                row[vertex] += weights[vertex].max(8.0 * f64::EPSILON * row[vertex]);
            }
            let factor = Box::new(Cholesky::new(matrix.view())?);
            let series = chebyshev::series(SOLVES + 1, |x| (POLE * (x - 1.0) / (x + 1.0)).exp());
            (Operator::Solve { factor, weights }, series)
        };
        Ok(Self { laplacian, pieces: Pieces::new(laplacian), operator, series })
    }

    /// Lets each column of `values` diffuse. Row i belongs to vertex i.
    pub fn diffuse(&self, values: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let mass = self.laplacian.mass();
        check_rows("value", values, mass.len())?;
        if self.series.len() == 1 || values.is_empty() {
            return Ok(values.to_owned());
        }
        // Each piece's mean is set aside, so that heat is conserved exactly.
        let means = self.pieces.means(values, mass);
        let mut rest = values.as_standard_layout().into_owned();
        self.pieces.shift(&mut rest, &-&means);
        let flat = rest.as_slice().expect("the layout is standard");
        let add_twice = |x: &[f64], y: &mut [f64]| self.operator.add_twice(x, y, values.ncols());
        let diffused = chebyshev::apply(&self.series, flat, add_twice)?;
        let mut diffused = Array2::from_shape_vec(values.dim(), diffused).expect("sizes are equal");
        let drift = self.pieces.means(diffused.view(), mass);
        self.pieces.shift(&mut diffused, &(means - drift));
        Ok(diffused)
    }

    /// The heat kernel kₜ(source, ·): where a unit of heat at `source` has gone, per unit of mass.
    pub fn kernel(&self, source: usize) -> Result<Vec<f64>, Error> {
        let kernel = self.release(&[(source, 1.0)])?;
        // Far from the source, the error could otherwise leave values just below zero.
        let floor = -1e-9 * kernel[[source, 0]];
        Ok(kernel.iter().map(|&k| if (floor..0.0).contains(&k) { 0.0 } else { k }).collect())
    }

    /// The diffusion distance ‖kₜ(a, ·) − kₜ(b, ·)‖, in the norm of M.
    ///
    /// Coifman and Lafon, "Diffusion maps", 2006. For the distances from one vertex to all others,
    /// see [`Modes::diffusion_distances`](crate::Modes::diffusion_distances).
    pub fn distance(&self, a: usize, b: usize) -> Result<f64, Error> {
        let difference = self.release(&[(a, 1.0), (b, -1.0)])?;
        let squares = difference.iter().zip(self.laplacian.mass()).map(|(d, mass)| d * d * mass);
        Ok(squares.sum::<f64>().sqrt())
    }

    fn release(&self, sources: &[(usize, f64)]) -> Result<Array2<f64>, Error> {
        let mass = self.laplacian.mass();
        let mut density = Array2::zeros((mass.len(), 1));
        for &(vertex, heat) in sources {
            check_vertex(vertex, mass.len())?;
            density[[vertex, 0]] += heat / mass[vertex];
        }
        self.diffuse(density.view())
    }
}

impl Operator {
    /// Adds twice this operator times `x` to `y`. Both hold rows of `width` numbers.
    fn add_twice(&self, x: &[f64], y: &mut [f64], width: usize) -> Result<(), Error> {
        match self {
            Self::Product(matrix) if y.len() <= 2 * RUN => add_product(matrix, 0, x, y, width),
            Self::Product(matrix) => {
                let runs = y.par_chunks_mut(RUN * width).enumerate();
                runs.for_each(|(run, y)| add_product(matrix, run * RUN, x, y, width));
            }
            Self::Solve { factor, weights } => {
                let weighted = |(row, column)| 4.0 * weights[row] * x[row * width + column];
                let solved =
                    factor.solve(Array2::from_shape_fn((weights.len(), width), weighted).view())?;
                y.iter_mut()
                    .zip(x)
                    .zip(&solved)
                    .for_each(|((y, x), solved)| *y += solved - 2.0 * x);
            }
        }
        Ok(())
    }
}

/// Adds rows of `matrix · x`, from row `first` on, to `y`.
fn add_product(matrix: &CsMat<f64>, first: usize, x: &[f64], y: &mut [f64], width: usize) {
    let (starts, columns, entries) = (matrix.proper_indptr(), matrix.indices(), matrix.data());
    for (span, y) in starts[first..].windows(2).zip(y.chunks_exact_mut(width)) {
        let row = (&columns[span[0]..span[1]], &entries[span[0]..span[1]]);
        let (blocks, rest) = y.as_chunks_mut::<8>();
        for (block, y) in blocks.iter_mut().enumerate() {
            add_row(row, &x[8 * block..], width, y);
        }
        let (half, rest) = rest.as_chunks_mut::<4>();
        for y in half {
            add_row(row, &x[8 * blocks.len()..], width, y);
        }
        for (y, column) in rest.as_chunks_mut::<1>().0.iter_mut().zip(width / 4 * 4..) {
            add_row(row, &x[column..], width, y);
        }
    }
}

/// The width is fixed so that the sums stay in registers.
#[inline(always)]
fn add_row<const WIDTH: usize>(
    (columns, entries): (&[usize], &[f64]),
    x: &[f64],
    stride: usize,
    y: &mut [f64; WIDTH],
) {
    let mut sums = *y;
    for (&column, entry) in columns.iter().zip(entries) {
        let x = &x[column * stride..][..WIDTH];
        sums.iter_mut().zip(x).for_each(|(sum, x)| *sum += entry * x);
    }
    *y = sums;
}
