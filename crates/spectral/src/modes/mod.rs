//! The low end of a Laplacian's spectrum, in the form that descriptors need.

mod filter;

use ndarray::{Array2, ArrayView2, s};

use crate::{
    EigenOptions, Eigenbasis, Error, Laplacian,
    eigen::lowest_with_shared_ground,
    error::{check_time, check_vertex},
    pieces::Pieces,
};

/// Modes fade over this share of the last eigenvalue.
const FADE: f64 = 0.05;
/// Eigenvalues this close to the last one, relatively, count as equal to it.
const EQUAL: f64 = 1e-4;

/// The lowest eigenpairs of a Laplacian with non-zero values, and its null space.
///
/// A shape in 500 pieces has 500 zero eigenvalues, which say nothing about it and would fill an
/// ordinary eigenbasis. Their vectors are known in closed form, so they are kept apart here.
#[derive(Debug, Clone)]
pub struct Modes {
    /// Column 0 is the sum of the null vectors: 1/√mass on each piece.
    basis: Eigenbasis,
    pieces: Pieces,
}

impl Modes {
    /// Finds as many non-zero pairs as a connected shape has among its lowest `options.count`: one
    /// fewer than that, or all there are.
    pub fn new(laplacian: &Laplacian, options: &EigenOptions) -> Result<Self, Error> {
        Self::of_pieces(laplacian, Pieces::new(laplacian), options)
    }

    pub(crate) fn of_pieces(
        laplacian: &Laplacian,
        pieces: Pieces,
        options: &EigenOptions,
    ) -> Result<Self, Error> {
        if options.count == 0 {
            return Err(Error::BadOption {
                name: "eigenpairs",
                value: 0.0,
                expected: "at least 1",
            });
        }
        laplacian.check_mass()?;
        let mass = laplacian.mass_matrix();
        let mut basis = lowest_with_shared_ground(laplacian.stiffness(), mass.view(), options)?;
        // Below this, a value is rounding error, but its logarithm must still exist.
        let floor = (f64::EPSILON * basis.values[basis.values.len() - 1]).max(f64::MIN_POSITIVE);
        basis.values[1..].iter_mut().for_each(|value| *value = value.max(floor));
        Ok(Self { basis, pieces })
    }

    /// The eigenvalues, ascending and positive.
    pub fn values(&self) -> &[f64] {
        &self.basis.values[1..]
    }

    /// One row for each vertex and one column for each value, orthonormal under the mass.
    pub fn vectors(&self) -> ArrayView2<'_, f64> {
        self.basis.vectors.slice(s![.., 1..])
    }

    /// The mass of each vertex.
    pub fn mass(&self) -> &[f64] {
        self.basis.mass.data()
    }

    /// The total mass.
    pub fn area(&self) -> f64 {
        self.pieces.mass.iter().sum()
    }

    /// The number of connected components, which is the number of zero eigenvalues.
    pub fn components(&self) -> usize {
        self.pieces.count()
    }

    /// What the heat kernel at a vertex tends to: one over the area of its component.
    ///
    /// # Panics
    /// If there is no such vertex.
    #[inline]
    pub fn equilibrium(&self, vertex: usize) -> f64 {
        self.pieces.mass_around(vertex).recip()
    }

    /// Whether these are all the modes that there are.
    pub fn is_complete(&self) -> bool {
        self.values().len() + self.components() == self.mass().len()
    }

    /// A weight for each mode that makes sums over modes independent of the solver's choices.
    ///
    /// The last eigenvalue may repeat beyond the end, and part of an eigenspace is arbitrary. So
    /// the weights are 1 up to 95% of the last value, and fall smoothly to 0 at it. If the modes are
    /// complete, all are 1.
    pub fn fade(&self) -> Vec<f64> {
        let last = self.basis.values[self.values().len()];
        let weight = |value: &f64| {
            let x = ((1.0 - EQUAL - value / last) / (FADE - EQUAL)).clamp(0.0, 1.0);
            if self.is_complete() { 1.0 } else { x * x * (3.0 - 2.0 * x) }
        };
        self.values().iter().map(weight).collect()
    }

    /// The diffusion distance ‖kₜ(source, ·) − kₜ(x, ·)‖ of every vertex x.
    ///
    /// The missing modes matter unless exp(−2 t λ) is small for the last value.
    /// [`HeatFlow::distance`](crate::HeatFlow::distance) is exact, for one pair.
    pub fn diffusion_distances(&self, source: usize, time: f64) -> Result<Vec<f64>, Error> {
        check_vertex(source, self.mass().len())?;
        check_time(time)?;
        let decay = |(value, fade): (&f64, f64)| fade * (-2.0 * time * value).exp();
        let weights: Vec<f64> = self.values().iter().zip(self.fade()).map(decay).collect();
        let vectors = self.vectors();
        let origin = vectors.row(source);
        let distance = |(vertex, row): (usize, ndarray::ArrayView1<f64>)| {
            let is_apart = self.pieces.of_vertex[vertex] != self.pieces.of_vertex[source];
            let gulf =
                if is_apart { self.equilibrium(vertex) + self.equilibrium(source) } else { 0.0 };
            let terms = ndarray::Zip::from(row).and(origin).and(&weights);
            terms.fold(gulf, |sum, a, b, weight| sum + weight * (a - b) * (a - b)).sqrt()
        };
        Ok(vectors.outer_iter().enumerate().map(distance).collect())
    }

    /// The lowest `count` pairs, zeros included, if they are held in that form.
    pub(crate) fn as_eigenbasis(&self) -> Option<&Eigenbasis> {
        (self.components() == 1).then_some(&self.basis)
    }

    /// The lowest `count` pairs, zeros included, the null vector of the largest piece first.
    pub(crate) fn to_eigenbasis(&self, count: usize) -> Eigenbasis {
        let zeros = count.min(self.components());
        let others = (count - zeros).min(self.values().len());
        let mut vectors = Array2::zeros((self.mass().len(), zeros + others));
        vectors.slice_mut(s![.., zeros..]).assign(&self.vectors().slice(s![.., ..others]));
        for (vertex, &piece) in self.pieces.of_vertex.iter().enumerate() {
            if (piece as usize) < zeros {
                vectors[[vertex, piece as usize]] = self.basis.vectors[[vertex, 0]];
            }
        }
        let padded = |numbers: &[f64]| [&vec![0.0; zeros], &numbers[1..=others]].concat();
        let (values, residuals) = (padded(&self.basis.values), padded(&self.basis.residuals));
        Eigenbasis { values, vectors, mass: self.basis.mass.clone(), residuals }
    }

    pub(crate) fn into_eigenbasis(self, count: usize) -> Eigenbasis {
        if self.components() == 1 { self.basis } else { self.to_eigenbasis(count) }
    }
}
