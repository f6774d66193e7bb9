//! Scans, neighbour graphs and re-ranking, at two sizes.

use criterion::{Criterion, criterion_main};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_vectors::{Metric, NeighbourGraph, Reach, Reranking, Scanner};

const COLUMNS: usize = 192;

/// Classes of about 20 rows.
fn clustered(rows: usize) -> Array2<f32> {
    let mut random = Pcg64::seed_from_u64(0);
    let centres = Array2::from_shape_simple_fn((rows / 20, COLUMNS), || random.random::<f32>());
    Array2::from_shape_fn((rows, COLUMNS), |(row, column)| {
        (centres[[row % centres.nrows(), column]] + random.random::<f32>()) / (1 + column) as f32
    })
}

fn benchmarks() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for size in [2_000, 20_000] {
        let rows = clustered(size);
        let queries = rows.slice(ndarray::s![..100, ..]);
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            let scanner = Scanner::new(rows.clone(), metric).expect("the rows are in range");
            criterion.bench_function(&format!("scan/{metric:?}/one/{size}"), |bencher| {
                bencher.iter(|| scanner.nearest(scanner.row(0), 10).unwrap());
            });
            criterion.bench_function(&format!("scan/{metric:?}/hundred/{size}"), |bencher| {
                bencher.iter(|| scanner.nearest_batch(queries, 10).unwrap());
            });
        }
        let scanner = Scanner::new(rows, Metric::Euclidean).expect("the rows are in range");
        let build = || NeighbourGraph::of_rows(&scanner, Reranking::NEIGHBOURS).unwrap();
        criterion.bench_function(&format!("graph/{size}"), |bencher| bencher.iter(build));
        let graph = build();
        let found = scanner.nearest(scanner.row(0), Reach::Near.shortlist()).expect("it is a row");
        for how in [Reranking::Diffusion, Reranking::Transduction] {
            criterion.bench_function(&format!("rerank/{how:?}/{size}"), |bencher| {
                bencher.iter(|| {
                    how.within(Reach::Near)
                        .apply(&mut found.clone(), None, |item| graph.neighbours(item))
                        .unwrap()
                });
            });
        }
    }
}

criterion_main!(benchmarks);
