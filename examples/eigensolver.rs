//! The eigensolver on matrices of your own: the vibrations of a clamped square membrane, by
//! bilinear finite elements with a consistent mass matrix.
//!
//! `cargo run --release --example eigensolver`

use std::f64::consts::PI;

use shapeprint_spectral::{EigenOptions, lowest_eigenpairs};
use sprs::{CsMat, TriMat, kronecker_product};

const NODES: usize = 150;

fn tridiagonal(diagonal: f64, beside: f64) -> CsMat<f64> {
    let mut matrix = TriMat::new((NODES, NODES));
    for i in 0..NODES {
        matrix.add_triplet(i, i, diagonal);
        if i > 0 {
            matrix.add_triplet(i, i - 1, beside);
            matrix.add_triplet(i - 1, i, beside);
        }
    }
    matrix.to_csr()
}

fn main() -> anyhow::Result<()> {
    let step = 1.0 / (NODES + 1) as f64;
    let (slope, overlap) =
        (tridiagonal(2.0 / step, -1.0 / step), tridiagonal(4.0 * step / 6.0, step / 6.0));
    let stiffness = &kronecker_product(slope.view(), overlap.view())
        + &kronecker_product(overlap.view(), slope.view());
    let mass = kronecker_product(overlap.view(), overlap.view());

    let options = EigenOptions { count: 13, ..Default::default() };
    let basis = lowest_eigenpairs(stiffness.view(), mass.view(), &options)?;

    println!("{} unknowns. The exact values of λ / π² are the sums of two squares.", mass.rows());
    println!("  λ / π²  residual");
    for (value, residual) in basis.values.iter().zip(&basis.residuals) {
        println!("{:8.3}  {residual:.1e}", value / (PI * PI));
    }
    Ok(())
}
