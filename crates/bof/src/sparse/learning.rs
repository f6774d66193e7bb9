//! Mairal, Bach, Ponce and Sapiro, "Online learning for matrix factorization and sparse coding", 2010.
//!
//! Each batch of rows is coded and added to two running sums, from which one round of block
//! coordinate descent moves the atoms. Old batches fade quickly at first, as in their section 3.4.1.

use std::collections::HashSet;

use ndarray::ArrayView2;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::{
    Dictionary, Penalty,
    basis::{Basis, project_into_ball},
    codes::Codes,
    dictionary::{check_atom_count, check_table},
    solver::Problem,
    table::{Padded, Table, add_multiple, dispatch},
};
use crate::{Error, Real, error::check_positive};

/// After batch t, the one before it counts (1 − 1/t) to this power times as much.
const FORGETTING: i32 = 16;
/// Rows of a batch that one thread codes at a time.
const SHARE: usize = 64;
/// An atom starts afresh once this many rows for each atom of the dictionary have not used it.
const PATIENCE: usize = 32;

/// Settings of [`learn_dictionary`].
#[derive(Debug, Clone, PartialEq)]
pub struct DictionaryOptions {
    /// The number of atoms, from 1 to [`MAX_ATOMS`](crate::MAX_ATOMS).
    pub atoms: usize,
    /// The cost of the codes.
    pub penalty: Penalty,
    /// How many times the atoms are moved. Default 500.
    pub batches: usize,
    /// Rows in a batch. Default: 4 for each atom, and at least 256.
    pub batch_size: usize,
    /// Seeds the order of the rows, and so the first atoms. Default 0.
    pub seed: u64,
}

impl DictionaryOptions {
    /// The defaults, for `atoms` atoms and codes under `penalty`.
    pub fn new(atoms: usize, penalty: Penalty) -> Self {
        Self { atoms, penalty, batches: 500, batch_size: atoms.saturating_mul(4).max(256), seed: 0 }
    }
}

/// Learns atoms of length at most 1 that make the mean [lasso](Dictionary::lasso) objective of
/// `rows` small. Time depends on the batches, and hardly on the number of rows.
///
/// # Errors
/// If an entry is not finite, there are fewer distinct non-zero rows than atoms, or the penalty is so
/// large that every code is zero.
pub fn learn_dictionary<T: Real>(
    rows: ArrayView2<T>,
    options: &DictionaryOptions,
) -> Result<Dictionary<T>, Error> {
    check_atom_count(options.atoms)?;
    check_positive("the batch size", options.batch_size as f64)?;
    check_table(rows)?;
    let Penalty { l1, .. } = options.penalty.checked()?;
    let mut order: Vec<usize> = (0..rows.nrows()).collect();
    let mut random = Pcg64::seed_from_u64(options.seed);
    order.shuffle(&mut random);
    let mut basis = Basis::new(first_atoms(rows, &order, options.atoms)?);
    let is_coded = |&row: &usize| length(rows, row) > l1;
    if !order.iter().any(is_coded) {
        let (name, requirement) = ("the penalty l1".into(), "below the length of the longest row");
        return Err(Error::Invalid { name, value: l1, requirement });
    }

    let mut sums = Sums::new(options.atoms, rows.ncols());
    let mut last_used = vec![0; options.atoms];
    let (size, mut stream) = (options.batch_size.min(rows.nrows()), order.iter().copied().cycle());
    for batch in 1..=options.batches {
        let numbers: Vec<usize> = stream.by_ref().take(size).collect();
        let code = |numbers: &[usize]| {
            let share = numbers.iter().map(|&number| (number, rows.row(number)));
            Codes::of(&basis, Problem::Lasso(options.penalty), share)
        };
        let shares: Vec<_> = numbers.par_chunks(SHARE).map(code).collect();
        sums.fade((1.0 - 1.0 / batch as f64).powi(FORGETTING));
        let mut row = Padded::zeros(rows.ncols());
        for (codes, numbers) in shares.into_iter().zip(numbers.chunks(SHARE)) {
            for ((atoms, values), &number) in codes?.iter().zip(numbers) {
                row.load(rows.row(number));
                sums.add(&row, atoms, values);
                atoms.iter().for_each(|&atom| last_used[atom] = batch);
            }
        }
        let mut atoms = basis.atoms;
        sums.descend(&mut atoms);

        let is_idle = |last: usize| (batch - last) * size > PATIENCE * options.atoms;
        let mut spare = numbers.into_iter().filter(is_coded);
        for (atom, last) in last_used.iter_mut().enumerate().filter(|(_, last)| is_idle(**last)) {
            let Some(number) = spare.next() else { break };
            set_direction(atoms.row_mut(atom), rows, number);
            sums.forget(atom);
            *last = batch;
        }
        basis = Basis::new(atoms);
    }
    Dictionary::new(basis.atoms.to_array())
}

fn length<T: Real>(rows: ArrayView2<T>, row: usize) -> f64 {
    rows.row(row).fold(0.0, |sum, &entry| sum + entry.into().powi(2)).sqrt()
}

fn set_direction<T: Real>(atom: &mut [f64], rows: ArrayView2<T>, row: usize) {
    let length = length(rows, row);
    atom.iter_mut().zip(rows.row(row)).for_each(|(to, &from)| *to = from.into() / length);
}

/// The directions of the first distinct non-zero rows in `order`.
fn first_atoms<T: Real>(
    rows: ArrayView2<T>,
    order: &[usize],
    count: usize,
) -> Result<Table, Error> {
    let (mut atoms, mut seen) = (Table::zeros(count, rows.ncols()), HashSet::new());
    for &row in order {
        // Adding zero turns -0 into 0.
        let bits = rows.row(row).mapv(|entry| (entry.into() + 0.0).to_bits());
        if length(rows, row) > 0.0 && seen.insert(bits) {
            set_direction(atoms.row_mut(seen.len() - 1), rows, row);
            if seen.len() == count {
                return Ok(atoms);
            }
        }
    }
    Err(Error::TooFewRows { words: count, distinct: seen.len() })
}

/// Σ zᵀz and Σ zᵀx over rows x with codes z: all that the squared error needs of them.
struct Sums {
    code_code: Table,
    code_row: Table,
}

impl Sums {
    fn new(atoms: usize, columns: usize) -> Self {
        Self { code_code: Table::zeros(atoms, atoms), code_row: Table::zeros(atoms, columns) }
    }

    fn fade(&mut self, factor: f64) {
        for table in [&mut self.code_code, &mut self.code_row] {
            table.entries_mut().iter_mut().for_each(|entry| *entry *= factor);
        }
    }

    fn add(&mut self, row: &[f64], atoms: &[usize], values: &[f64]) {
        let sums = self;
        dispatch!(|simd,
                   sums: &'a mut Sums,
                   row: &'a [f64],
                   atoms: &'a [usize],
                   values: &'a [f64]|
         -> () {
            for (&atom, &value) in atoms.iter().zip(values) {
                add_multiple(simd, sums.code_row.row_mut(atom), value, row);
                let products = sums.code_code.row_mut(atom);
                atoms.iter().zip(values).for_each(|(&with, other)| products[with] += value * other);
            }
        });
    }

    fn forget(&mut self, atom: usize) {
        self.code_row.row_mut(atom).fill(0.0);
        self.code_code.row_mut(atom).fill(0.0);
        (0..self.code_code.rows).for_each(|other| self.code_code.row_mut(other)[atom] = 0.0);
    }

    /// Moves each atom in turn to its best place in the unit ball.
    fn descend(&self, atoms: &mut Table) {
        let sums = self;
        dispatch!(|simd, sums: &'a Sums, atoms: &'a mut Table| -> () {
            let mut slope = Padded::zeros(atoms.columns);
            for atom in 0..atoms.rows {
                let products = &sums.code_code.row(atom)[..atoms.rows];
                if products[atom].is_normal() {
                    let terms = products.iter().map(|product| -product).enumerate();
                    atoms.combine(simd, Some(sums.code_row.row(atom)), terms, &mut slope);
                    add_multiple(simd, atoms.row_mut(atom), products[atom].recip(), &slope);
                    project_into_ball(atoms.row_mut(atom));
                }
            }
        });
    }
}
