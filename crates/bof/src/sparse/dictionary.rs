use ndarray::{Array2, ArrayView2};
use sprs::CsMat;

use super::{
    Penalty,
    basis::Basis,
    codes::Codes,
    solver::Problem,
    table::{Padded, Table},
};
use crate::{
    Error, Real,
    error::{check_count, check_not_negative},
    pooling::normalised,
    real::checked_magnitude,
};

/// The most atoms in a dictionary. Tables of their pairs then take 256 MiB.
pub const MAX_ATOMS: usize = 4096;
/// Below this, the square of a table's largest entry comes too close to vanishing.
const LEAST_MAGNITUDE: f64 = 1e-100;

/// When [`Dictionary::omp`] stops adding atoms to a code: at whichever limit comes first.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OmpOptions {
    /// The most atoms in a code.
    pub atoms: usize,
    /// The Euclidean length of a residual that is small enough. Default 0.
    pub residual: f64,
}

impl OmpOptions {
    /// Codes of at most `atoms` atoms.
    pub fn new(atoms: usize) -> Self {
        Self { atoms, residual: 0.0 }
    }
}

/// Atoms: vectors of which a few add up to nearly any row.
///
/// It is nothing more than the array that [`atoms`](Self::atoms) gives and [`new`](Self::new)
/// takes, so save it as you would any array. Codes are computed in `f64` whatever `T` is.
#[derive(Debug, Clone)]
pub struct Dictionary<T> {
    atoms: Array2<T>,
    pub(super) basis: Basis,
}

impl<T: Real> Dictionary<T> {
    /// A dictionary of one atom for each row of `atoms`, which must be finite and at most
    /// [`MAX_ATOMS`]. They may have any length, and may be zero, repeated or dependent.
    pub fn new(atoms: Array2<T>) -> Result<Self, Error> {
        check_table(atoms.view())?;
        check_atom_count(atoms.nrows())?;
        Ok(Self { basis: Basis::new(Table::from_view(atoms.view())), atoms })
    }

    /// One row for each atom.
    pub fn atoms(&self) -> ArrayView2<'_, T> {
        self.atoms.view()
    }

    /// For each row x, the code z that minimises ½‖x − zD‖² + `penalty`, where D holds the atoms.
    /// The result is compressed by rows and has a column for each atom.
    ///
    /// Before they are rounded to `T`, codes meet the optimality conditions to about 1e-11 of the
    /// row's length times the longest atom's. Of equal atoms the lasso uses one, and the elastic net
    /// all alike. A code of s atoms out of k takes time proportional to k × (columns + s²).
    pub fn lasso(&self, rows: ArrayView2<T>, penalty: Penalty) -> Result<CsMat<T>, Error> {
        self.encode(rows, Problem::Lasso(penalty.checked()?))
    }

    /// Orthogonal matching pursuit: each code takes, one by one, the atom at the smallest angle to
    /// its residual, and is the least-squares fit on those. It stops early if that atom adds nothing.
    pub fn omp(&self, rows: ArrayView2<T>, options: OmpOptions) -> Result<CsMat<T>, Error> {
        check_not_negative([options.residual], |_| "the residual".into())?;
        self.encode(rows, Problem::Omp(options))
    }

    /// The weighted mean of the rows' [`lasso`](Self::lasso) codes, with weights as in
    /// [`pool`](crate::pool). The table of codes is never formed.
    pub fn bag(
        &self,
        rows: ArrayView2<T>,
        weights: Option<&[f64]>,
        penalty: Penalty,
    ) -> Result<Vec<f64>, Error> {
        self.check(rows)?;
        let (weights, count) = (normalised(weights, rows.nrows())?, self.basis.count());
        let pool = |first, codes: Codes| Ok(codes.pool(&weights[first..], count));
        let mut bag = vec![0.0; count];
        for part in Codes::in_runs(&self.basis, Problem::Lasso(penalty.checked()?), rows, pool)? {
            bag.iter_mut().zip(part).for_each(|(sum, more)| *sum += more);
        }
        Ok(bag)
    }

    /// The mean over `rows` of the least value of what [`lasso`](Self::lasso) minimises.
    pub fn objective(&self, rows: ArrayView2<T>, penalty: Penalty) -> Result<f64, Error> {
        self.check(rows)?;
        let sum = |first: usize, codes: Codes| {
            let (mut sum, mut residual) = (0.0, Padded::zeros(rows.ncols()));
            for (row, (atoms, values)) in (first..).zip(codes.iter()) {
                residual.load(rows.row(row));
                for (&atom, value) in atoms.iter().zip(values) {
                    let entries = residual.iter_mut().zip(self.basis.atoms.row(atom));
                    entries.for_each(|(rest, entry)| *rest -= value * entry);
                    sum += penalty.l1 * value.abs() + penalty.l2 * value * value / 2.0;
                }
                sum += residual.iter().map(|rest| rest * rest).sum::<f64>() / 2.0;
            }
            Ok(sum)
        };
        let sums = Codes::in_runs(&self.basis, Problem::Lasso(penalty.checked()?), rows, sum)?;
        Ok(sums.iter().sum::<f64>() / rows.nrows() as f64)
    }

    pub(super) fn check(&self, rows: ArrayView2<T>) -> Result<(), Error> {
        check_count("columns", self.atoms.ncols(), rows.ncols())?;
        check_table(rows)
    }

    fn encode(&self, rows: ArrayView2<T>, problem: Problem) -> Result<CsMat<T>, Error> {
        self.check(rows)?;
        let count = self.basis.count();
        let runs = Codes::in_runs(&self.basis, problem, rows, |first, codes| {
            SortedCodes::<T>::new(&codes, count, first)
        })?;
        let total = runs.iter().map(|run| run.atoms.len()).sum();
        let (mut atoms, mut values) = (Vec::with_capacity(total), Vec::with_capacity(total));
        let mut starts = vec![0];
        for run in runs {
            starts.extend(run.ends.iter().map(|end| atoms.len() + end));
            atoms.extend(run.atoms.into_iter().map(usize::from));
            values.extend(run.values);
        }
        Ok(CsMat::new((rows.nrows(), count), starts, atoms, values))
    }
}

/// A run of codes with their atoms in ascending order.
struct SortedCodes<T> {
    atoms: Vec<u16>,
    values: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Real> SortedCodes<T> {
    fn new(codes: &Codes, count: usize, first_row: usize) -> Result<Self, Error> {
        let mut sorted = Self { atoms: Vec::new(), values: Vec::new(), ends: Vec::new() };
        // Reading a set of bits in order is much faster than sorting by comparison.
        let (mut dense, mut used) = (vec![T::zeroed(); count], vec![0_u64; count.div_ceil(64)]);
        for (row, (atoms, values)) in (first_row..).zip(codes.iter()) {
            for (&atom, &value) in atoms.iter().zip(values) {
                dense[atom] = T::narrow(value);
                used[atom / 64] |= 1 << (atom % 64);
                if dense[atom].into().is_infinite() {
                    return Err(Error::Unsolved { row });
                }
            }
            for (word, bits) in used.iter_mut().enumerate() {
                while *bits != 0 {
                    let atom = 64 * word + bits.trailing_zeros() as usize;
                    sorted.atoms.push(atom as u16);
                    sorted.values.push(dense[atom]);
                    *bits &= *bits - 1;
                }
            }
            sorted.ends.push(sorted.atoms.len());
        }
        Ok(sorted)
    }
}

pub(super) fn check_table<T: Real>(table: ArrayView2<T>) -> Result<(), Error> {
    let value = checked_magnitude(table)?;
    if value > 0.0 && value < LEAST_MAGNITUDE {
        let name = "the largest entry".into();
        return Err(Error::Invalid { name, value, requirement: "0 or at least 1e-100" });
    }
    Ok(())
}

pub(super) fn check_atom_count(count: usize) -> Result<(), Error> {
    if (1..=MAX_ATOMS).contains(&count) {
        return Ok(());
    }
    let name = "the number of atoms".into();
    Err(Error::Invalid { name, value: count as f64, requirement: "from 1 to 4096" })
}
