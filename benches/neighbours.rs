//! Building and searching an atlas of clustered vectors.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_neighbours::{Atlas, Earlier, Rows};
use shapeprint_vectors::Metric;

const LENGTH: usize = 192;

fn clustered(count: u64) -> Rows<f32> {
    let row = |row: u64| {
        let [mut centre, mut own] = [row % 200, 200 + row].map(Pcg64::seed_from_u64);
        (0..LENGTH).map(move |_| centre.random::<f32>() + 0.5 * own.random::<f32>())
    };
    (0..count).map(row).collect()
}

fn atlas(criterion: &mut Criterion) {
    for count in [5_000, 50_000] {
        let (rows, metric) = (clustered(count), Metric::Euclidean);
        let build = || Atlas::new(&rows, &metric, Earlier::default(), &|_| {}).unwrap();
        let mut group = criterion.benchmark_group(format!("atlas of {count} vectors"));
        let atlas = build();
        for results in [10, 256] {
            group.bench_function(format!("nearest {results}"), |bencher| {
                let mut queries = (0..count as u32).cycle().map(|row| rows.row(row));
                bencher
                    .iter(|| atlas.nearest(&rows, &metric, queries.next().unwrap(), None, results));
            });
        }
        group.sample_size(10).throughput(Throughput::Elements(count));
        group.bench_function("build", |bencher| bencher.iter(build));
    }
}

criterion_group!(benches, atlas);
criterion_main!(benches);
