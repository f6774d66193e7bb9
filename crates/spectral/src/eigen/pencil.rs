//! One connected component of the problem, scaled to a unit mass diagonal and reordered.

use sprs::CsMatView;

use crate::{
    EigenError,
    block::{Row, padded},
    cholesky::{Entry, Ldlt, Pattern, check_symmetric},
};

/// The pencil `(S L S, S M S)` with `S = diag(M)^(-1/2)`, which has the eigenvalues of `(L, M)`.
pub(super) struct Pencil {
    pub pattern: Pattern,
    pub stiffness: Vec<f64>,
    /// `None` where the scaled mass is the identity, as it is for lumped masses.
    pub mass: Option<CoupledMass>,
    /// The caller's row for each row before reordering.
    pub rows: Vec<u32>,
    /// The diagonal of `S`, in the pattern's order.
    pub scales: Vec<f64>,
    /// The sum of each row's magnitudes, which sets the rounding error of a product.
    pub magnitudes: Vec<f64>,
    /// A guess at the distance between low eigenvalues.
    pub spacing: f64,
    /// The power of two that eigenvalues are counted in, so that their squares stay in range.
    pub unit: f64,
}

pub(super) struct CoupledMass {
    pub values: Vec<f64>,
    /// `None` where [`Matrices::least_mass`] is known.
    pub factors: Option<Ldlt>,
    /// No eigenvalue is below this.
    pub least: f64,
}

/// The caller's matrices, which are square and of one size.
#[derive(Clone, Copy)]
pub(super) struct Matrices<'a> {
    pub stiffness: CsMatView<'a, f64>,
    pub mass: CsMatView<'a, f64>,
    /// A positive bound under the eigenvalues of the mass at unit diagonal. It proves the mass
    /// definite and bounds the residuals, which saves factoring it. It comes only with matrices that
    /// this crate assembled, whose symmetry needs no check.
    pub least_mass: Option<f64>,
}

impl Matrices<'_> {
    pub fn check(&self) -> Result<(), EigenError> {
        if self.least_mass.is_some() {
            return Ok(());
        }
        check_symmetric("stiffness", self.stiffness)?;
        check_symmetric("mass", self.mass)
    }

    /// Visits the columns up to the diagonal where either matrix is not zero, in ascending order.
    pub fn for_lower(&self, row: usize, mut visit: impl FnMut(usize, [f64; 2])) {
        use sprs::vec::{NnzEither, SparseIterTools};
        let (Some(stiffness), Some(mass)) =
            (self.stiffness.outer_view(row), self.mass.outer_view(row))
        else {
            return;
        };
        for either in stiffness.iter().nnz_or_zip(mass.iter()) {
            let (column, values) = match either {
                NnzEither::Both((column, &stiffness, &mass)) => (column, [stiffness, mass]),
                NnzEither::Left((column, &stiffness)) => (column, [stiffness, 0.0]),
                NnzEither::Right((column, &mass)) => (column, [0.0, mass]),
            };
            if column > row {
                break;
            }
            if values != [0.0; 2] {
                visit(column, values);
            }
        }
    }
}

impl Pencil {
    /// Takes the ascending `rows` of one component; `local` gives each row's place among them.
    pub fn new(matrices: Matrices, rows: Vec<u32>, local: &[u32]) -> Result<Self, EigenError> {
        let size = rows.len();
        let indefinite =
            |row: u32| EigenError::NotPositiveDefinite { matrix: "mass", row: row as usize };
        let mut lower = Vec::with_capacity(4 * size);
        let (mut scales, mut diagonal) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let mut total_mass = 0.0;
        for (row, &original) in (0..).zip(&rows) {
            matrices.for_lower(original as usize, |column, values| {
                total_mass += values[1].abs() * if local[column] == row { 1.0 } else { 2.0 };
                lower.push(Entry { row, column: local[column], values });
            });
            let last = lower.last().filter(|last| last.column == row && last.values[1] > 0.0);
            let [stiffness, mass] = last.ok_or(indefinite(original))?.values;
            scales.push(mass.sqrt().recip());
            diagonal.push(stiffness.abs());
        }

        let spacing = weyl_spacing(diagonal, total_mass).unwrap_or_else(|| {
            lower.iter().map(|entry| entry.values[0].abs()).sum::<f64>() / total_mass
        });
        let unit = if spacing.is_normal() { spacing.log2().round().exp2() } else { 1.0 };
        let mut coupled = false;
        for Entry { row, column, values: [stiffness, mass] } in &mut lower {
            let (left, right) = (scales[*row as usize], scales[*column as usize]);
            coupled |= row != column && *mass != 0.0;
            *mass = if row == column { 1.0 } else { *mass * left * right };
            *stiffness = *stiffness * left / unit * right;
            if !stiffness.is_finite() {
                return Err(EigenError::Overflow { row: rows[*row as usize] as usize });
            }
        }

        let (pattern, [stiffness, mass]) = Pattern::ordered(size, &lower)?;
        let mass = coupled.then_some(mass).map(|values| {
            if let Some(least) = matrices.least_mass {
                return Ok(CoupledMass { values, factors: None, least });
            }
            let mut factors = Ldlt::analyse(&pattern)?;
            factors.factor_definite(&pattern, &values).map_err(|row| indefinite(rows[row]))?;
            Ok(CoupledMass { values, factors: Some(factors), least: 0.0 })
        });
        let mut placed_scales = vec![0.0; size];
        pattern
            .place
            .iter()
            .zip(scales)
            .for_each(|(&place, scale)| placed_scales[place as usize] = scale);
        let magnitude = |row| stiffness[pattern.span(row)].iter().map(|value| value.abs()).sum();
        Ok(Self {
            magnitudes: (0..size).map(magnitude).collect(),
            mass: mass.transpose()?,
            spacing: if spacing.is_normal() { spacing / unit } else { 1.0 },
            scales: placed_scales,
            pattern,
            stiffness,
            rows,
            unit,
        })
    }

    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// Rows in each block of vectors.
    pub fn length(&self) -> usize {
        padded(self.size())
    }

    /// The values of `L − shift · M`.
    pub fn shifted(&self, shift: f64) -> Vec<f64> {
        if let Some(mass) = &self.mass {
            return self.stiffness.iter().zip(&mass.values).map(|(l, m)| l - shift * m).collect();
        }
        let mut values = self.stiffness.clone();
        for row in 0..self.size() {
            for at in self.pattern.span(row) {
                values[at] -= if self.pattern.columns()[at] as usize == row { shift } else { 0.0 };
            }
        }
        values
    }

    /// `M block`, which is `block` itself or lies in `scratch`.
    pub fn weigh<'a>(&self, block: &'a [Row], scratch: &'a mut Vec<Row>) -> &'a [Row] {
        let Some(mass) = &self.mass else { return block };
        scratch.resize(block.len(), Row::ZERO);
        self.pattern.multiply(&mass.values, block, scratch);
        scratch
    }
}

/// By Weyl's law a surface has an eigenvalue every 4π / area. Its cotangent matrix has no unit and
/// a diagonal near 4; any other matrix is measured against that. The guess only saves time.
fn weyl_spacing(mut diagonal: Vec<f64>, total_mass: f64) -> Option<f64> {
    let middle = diagonal.len() / 2;
    let median = *diagonal.select_nth_unstable_by(middle, f64::total_cmp).1;
    let stiffness = if (3.0..7.0).contains(&median) { 1.0 } else { median / 4.0 };
    (median > 0.0).then_some(4.0 * std::f64::consts::PI * stiffness / total_mass)
}
