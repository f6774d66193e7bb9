//! The eigensolver as the mesh and the number of pairs grow, and the Cholesky solver.

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use shapeprint_mesh::primitives::torus;
use shapeprint_spectral::{Cholesky, EigenOptions, cotangent_laplacian, lowest_eigenpairs};

fn eigenpairs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("eigenpairs");
    group.sample_size(10);
    for (cells, count) in [(18, 30), (50, 100), (50, 1_000), (160, 100)] {
        let laplacian = cotangent_laplacian(&torus(cells)).unwrap();
        let (mass, options) =
            (laplacian.mass_matrix(), EigenOptions { count, ..Default::default() });
        group.bench_function(format!("{count} of {}", mass.rows()), |bencher| {
            bencher
                .iter(|| lowest_eigenpairs(laplacian.stiffness(), mass.view(), &options).unwrap());
        });
    }
}

fn cholesky(criterion: &mut Criterion) {
    let laplacian = cotangent_laplacian(&torus(50)).unwrap();
    let matrix = &laplacian.stiffness() + &laplacian.mass_matrix();
    let (factor, sides) =
        (Cholesky::new(matrix.view()).unwrap(), Array2::ones((matrix.rows(), 100)));
    criterion
        .bench_function("cholesky/factor", |b| b.iter(|| Cholesky::new(matrix.view()).unwrap()));
    criterion
        .bench_function("cholesky/100 solves", |b| b.iter(|| factor.solve(sides.view()).unwrap()));
}

criterion_group!(benches, eigenpairs, cholesky);
criterion_main!(benches);
