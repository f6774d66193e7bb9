//! Atoms in the forms that the solvers read.

use super::table::{Table, dispatch};

/// Atoms in double precision, with their inner products.
#[derive(Debug, Clone)]
pub(super) struct Basis {
    pub atoms: Table,
    pub transposed: Table,
    pub gram: Table,
    /// Row a has one over each atom's distance from the line of atom a. An extra row has ones.
    pub leverage: Table,
    pub lengths: Vec<f64>,
    pub longest: f64,
}

impl Basis {
    pub fn new(atoms: Table) -> Self {
        let mut transposed = Table::zeros(atoms.columns, atoms.rows);
        for atom in 0..atoms.rows {
            for column in 0..atoms.columns {
                transposed.row_mut(column)[atom] = atoms.row(atom)[column];
            }
        }
        let gram = Table::zeros(atoms.rows, atoms.rows);
        let leverage = Table::zeros(atoms.rows + 1, atoms.rows);
        let mut built =
            Self { atoms, transposed, gram, leverage, lengths: Vec::new(), longest: 0.0 };
        let basis = &mut built;
        dispatch!(|simd, basis: &'a mut Basis| -> () {
            for atom in 0..basis.atoms.rows {
                let terms = basis.atoms.row(atom)[..basis.atoms.columns].iter().copied();
                basis.transposed.combine(simd, None, terms.enumerate(), basis.gram.row_mut(atom));
                basis.lengths.push(basis.gram.row(atom)[atom].sqrt());
            }
            basis.fill_leverage();
        });
        built.longest = built.lengths.iter().copied().fold(0.0, f64::max);
        built
    }

    #[inline(always)]
    fn fill_leverage(&mut self) {
        /// Atoms closer to parallel than this squared sine count alike.
        const PARALLEL: f64 = 1e-8;
        for (anchor, length) in self.lengths.iter().enumerate().filter(|(_, length)| **length > 0.0)
        {
            let (scale, others) = (length.recip(), self.gram.row(anchor).iter().zip(&self.lengths));
            for (entry, (overlap, other)) in self.leverage.row_mut(anchor).iter_mut().zip(others) {
                let (square, along) = (other * other, overlap * scale);
                *entry = (square - along * along)
                    .max(PARALLEL * square + f64::MIN_POSITIVE)
                    .sqrt()
                    .recip();
            }
        }
        self.leverage.row_mut(self.atoms.rows).fill(1.0);
    }

    pub fn count(&self) -> usize {
        self.atoms.rows
    }
}

/// Shortens an atom to length 1 if it is longer.
#[inline(always)]
pub(super) fn project_into_ball(atom: &mut [f64]) {
    let factor = atom.iter().map(|entry| entry * entry).sum::<f64>().max(1.0).sqrt().recip();
    atom.iter_mut().for_each(|entry| *entry *= factor);
}
