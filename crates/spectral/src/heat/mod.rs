//! The heat equation, solved without an eigenbasis.

mod chebyshev;
mod product;
mod resolvent;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

use self::{
    product::{Product, largest_eigenvalue},
    resolvent::Resolvent,
};
use crate::{
    Error, Laplacian,
    block::{WIDTH, in_pool},
    cholesky::check_rows,
    error::{check_time, check_vertex},
    pieces::Pieces,
};

/// Beyond this many matrix products, a factorisation and its solves are cheaper on a surface.
const MOST_PRODUCTS: usize = 500;
/// The error of the rational series falls by 1 + √2 with each solve.
const SOLVES: usize = 32;
/// The pole that gives that rate lies at −`POLE` / time.
const POLE: f64 = SOLVES as f64 * std::f64::consts::FRAC_1_SQRT_2;

/// The operator exp(−t M⁻¹L) of a mesh, a point cloud or a graph, for one time t.
///
/// It is accurate at every time, however small, since no eigenbasis is truncated. In the norm of M,
/// the error relative to the input is about 10⁻¹², plus rounding of up to 10⁻¹⁵ t λₘₐₓ.
///
/// While t λₘₐₓ is below about 8,000 it is a Chebyshev series in M⁻¹L (Hammond, Vandergheynst and
/// Gribonval, "Wavelets on graphs via spectral graph theory", 2011). Beyond that it is a series in
/// (M + γL)⁻¹M, which takes one factorisation and 32 solves however stiff the matrix is (Andersson,
/// "Approximation of e⁻ˣ by rational functions with concentrated negative poles", 1981).
pub struct HeatFlow<'a> {
    laplacian: &'a Laplacian,
    pieces: Pieces,
    /// `None` where nothing flows.
    operator: Option<Operator>,
    series: Vec<f64>,
}

/// A function of M⁻¹L whose spectrum lies in [−1, 1].
enum Operator {
    Product(Product),
    Resolvent(Box<Resolvent>),
}

impl<'a> HeatFlow<'a> {
    /// Prepares the flow. `time` is in the units of the mass: length squared on a surface.
    pub fn new(laplacian: &'a Laplacian, time: f64) -> Result<Self, Error> {
        check_time(time)?;
        laplacian.check_mass()?;
        let largest_eigenvalue = largest_eigenvalue(laplacian);
        // By then all that f64 can resolve has settled, and nothing below can overflow.
        let time = time.min(1e30 / largest_eigenvalue);
        let decay = if time > 0.0 { time * largest_eigenvalue / 2.0 } else { 0.0 };
        // The coefficient of degree d falls like exp(−d² / (2 · decay)).
        let products = (60.0 * decay).sqrt() as usize + 10;

        let (operator, series) = if decay == 0.0 {
            (None, Vec::new())
        } else if products <= MOST_PRODUCTS {
            let series = chebyshev::series(products + 1, |x| (-decay * (1.0 + x)).exp());
            (Some(Operator::Product(Product::new(laplacian, largest_eigenvalue))), series)
        } else {
            let series = chebyshev::series(SOLVES + 1, |x| (POLE * (x - 1.0) / (x + 1.0)).exp());
            (Some(Operator::Resolvent(Box::new(Resolvent::new(laplacian, POLE, time)?))), series)
        };
        Ok(Self { laplacian, pieces: Pieces::new(laplacian), operator, series })
    }

    /// Lets each column of `values` diffuse. Row i belongs to vertex i.
    pub fn diffuse(&self, values: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let mass = self.laplacian.mass();
        check_rows("value", values, mass.len())?;
        let Some(operator) = &self.operator else { return Ok(values.to_owned()) };
        // Each piece's mean is set aside, so that heat is conserved exactly.
        let means = self.pieces.means(values, mass);
        let mut diffused = values.as_standard_layout().into_owned();
        self.pieces.shift(&mut diffused, &-&means);
        in_pool(mass.len(), || {
            for columns in diffused.axis_chunks_iter_mut(Axis(1), WIDTH) {
                match columns.ncols() {
                    1 => operator.apply::<1>(&self.series, columns),
                    2..=4 => operator.apply::<4>(&self.series, columns),
                    _ => operator.apply::<WIDTH>(&self.series, columns),
                }
            }
        });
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
    /// Applies a Chebyshev series in this operator to at most `W` columns.
    fn apply<const W: usize>(&self, series: &[f64], mut columns: ArrayViewMut2<f64>) {
        let place = match self {
            Self::Product(product) => &product.place,
            Self::Resolvent(resolvent) => &resolvent.factor.place,
        };
        let (mut rows, mut scratch) = (vec![[0.0; W]; place.len()], Default::default());
        for (row, &place) in columns.outer_iter().zip(place) {
            rows[place as usize].iter_mut().zip(row).for_each(|(to, &from)| *to = from);
        }
        let rows = chebyshev::apply(series, &rows, |step, next| match self {
            Self::Product(product) => product.advance(step, next),
            Self::Resolvent(resolvent) => resolvent.advance(step, next, &mut scratch),
        });
        for (row, &place) in columns.outer_iter_mut().zip(place) {
            row.into_iter().zip(rows[place as usize]).for_each(|(to, from)| *to = from);
        }
    }
}
