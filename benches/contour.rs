//! Describing, matching and searching 2D outlines.

use std::f64::consts::TAU;

use criterion::{Criterion, criterion_main};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_contour::{
    Contour, GroupMatching, GroupOptions, Matching, Options, Outline, distance, nearest, signature,
};

fn blob(random: &mut Pcg64) -> Outline {
    let waves: [[f64; 2]; 8] = std::array::from_fn(|_| random.random());
    let point = |angle: f64| {
        let wave =
            |(k, [size, phase]): (u8, [f64; 2])| size * (f64::from(k) * angle + TAU * phase).cos();
        let radius = (0.25 * (1..).zip(waves).map(wave).sum::<f64>()).exp();
        [radius * angle.cos(), radius * angle.sin()]
    };
    Outline::new((0..1000).map(|k| point(TAU * f64::from(k) / 1000.0)).collect()).expect("a star")
}

fn benchmarks() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut random = Pcg64::seed_from_u64(0);
    let outlines: Vec<_> = (0..1000).map(|_| blob(&mut random)).collect();
    let contours = |count: usize, samples: usize| -> Vec<_> {
        let options = Options { samples, ..Options::default() };
        outlines[..count].iter().map(|o| Contour::new(o, &options).expect("in range")).collect()
    };
    for samples in [100, 1000] {
        let pair = contours(2, samples);
        criterion.bench_function(&format!("contour/match/{samples}"), |bencher| {
            bencher.iter(|| Matching::unmirrored(&pair[0], &pair[1]).unwrap());
        });
    }
    let group = contours(20, 100);
    criterion.bench_function("contour/group/20", |bencher| {
        bencher.iter(|| GroupMatching::new(&group, &GroupOptions::default()).unwrap());
    });

    let signatures: Vec<_> = outlines.iter().map(signature).collect();
    let (query, others) = (&signatures[0], Vec::from_iter(&signatures[1..]));
    criterion.bench_function("contour/signature", |b| b.iter(|| signature(&outlines[0])));
    criterion.bench_function("contour/distance", |b| b.iter(|| distance(query, others[0])));
    criterion.bench_function("contour/nearest/1000", |b| b.iter(|| nearest(query, &others, 10)));
}

criterion_main!(benchmarks);
