//! Sparse coding, and learning a dictionary with and without labels.

use criterion::{Criterion, criterion_main};
use ndarray::{Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_bof::{
    Dictionary, DictionaryOptions, LabelledSet, OmpOptions, Penalty, SupervisionOptions,
    learn_dictionary, supervise_dictionary,
};

fn benchmarks() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut random = Pcg64::seed_from_u64(0);
    let mut rows = Array2::from_shape_simple_fn((100_000, 32), || random.random::<f32>() - 0.5);
    rows /= &rows.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1));
    let first = |count: usize| Dictionary::new(rows.slice(s![..count, ..]).to_owned());
    let penalty = Penalty::lasso(0.1);
    for (atoms, count) in [(64, 10_000), (64, 100_000), (640, 10_000)] {
        let (dictionary, rows) = (first(atoms).expect("finite"), rows.slice(s![-count.., ..]));
        criterion.bench_function(&format!("lasso/{atoms}/{count}"), |bencher| {
            bencher.iter(|| dictionary.lasso(rows, penalty).expect("finite"));
        });
        criterion.bench_function(&format!("omp/{atoms}/{count}"), |bencher| {
            bencher.iter(|| dictionary.omp(rows, OmpOptions::new(8)).expect("finite"));
        });
    }
    let options = DictionaryOptions { batches: 100, ..DictionaryOptions::new(64, penalty) };
    criterion.bench_function("learn", |bencher| {
        bencher.iter(|| learn_dictionary(rows.view(), &options).expect("distinct rows"));
    });

    let set = |(rows, number): (_, usize)| LabelledSet { rows, weights: None, class: number % 20 };
    let sets: Vec<_> = rows.axis_chunks_iter(Axis(0), 128).zip(0..).map(set).collect();
    let options = SupervisionOptions { batches: 10, ..SupervisionOptions::new(penalty) };
    let start = first(64).expect("finite");
    criterion.bench_function("supervise", |bencher| {
        bencher.iter(|| supervise_dictionary(&start, &sets, &options).expect("twenty classes"));
    });
}

criterion_main!(benchmarks);
