//! Compares quantisation, an unsupervised dictionary and a supervised one on the same descriptors:
//! `cargo run --release --example supervised [FOLDER LABELS]`.
//!
//! Every other shape of each class trains, and the rest are scored among themselves. Without
//! arguments the shapes are generated people, and a class is one person in ten poses.

mod labelled;

use std::{collections::HashMap, env, time::Instant};

use anyhow::{Result, anyhow, bail, ensure};
use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_eval::{GroundTruth, evaluate};
use shapeprint_retrieval::{
    LabelUse, Method,
    methods::{Quantised, Sparse, SparseSupervised},
};
use shapeprint_samples::{FigureOptions, figures};

type Features = <Sparse as Method>::Features;

#[derive(Default)]
struct Half<'a> {
    features: Vec<&'a Features>,
    classes: Vec<usize>,
}

fn main() -> Result<()> {
    let shapes = match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [folder, labels] => labelled::read(folder, labels)?,
        [] => (figures(&FigureOptions::default())?.into_iter())
            .map(|figure| (figure.name, figure.individual.to_string(), figure.mesh))
            .collect(),
        _ => bail!("give a folder and a label file, or nothing"),
    };
    let features = shapes.par_iter().map(|(name, _, shape)| {
        Sparse::default().features(shape).map_err(|cause| anyhow!("{name}: {cause}"))
    });
    let features = features.collect::<Result<Vec<_>>>()?;

    let (mut halves, mut seen) = ([Half::default(), Half::default()], HashMap::new());
    for ((_, class, _), features) in shapes.iter().zip(&features) {
        let next = seen.len();
        let (number, members) = seen.entry(class).or_insert((next, 0));
        halves[*members % 2].features.push(features);
        halves[*members % 2].classes.push(*number);
        *members += 1;
    }
    let large = seen.values().filter(|(_, members)| *members >= 6).count();
    ensure!(large >= 2, "scoring takes two classes of at least six shapes");
    let [training, test] = &halves;
    println!(
        "{} classes; {} shapes train, {} are scored\n",
        seen.len(),
        training.classes.len(),
        test.classes.len()
    );

    println!("| Method | Fit, s | NN | mAP | Mean ratio | Worst-case ratio |");
    println!("|---|--:|--:|--:|--:|--:|");
    let baseline = report(&Quantised::default(), training, test)?;
    report(&Sparse::default(), training, test)?;
    let error = report(&SparseSupervised::default(), training, test)?;
    println!(
        "\nThe mAP error is {:.2}% with supervision, and {:.2}% with quantisation.",
        100.0 * error,
        100.0 * baseline
    );
    Ok(())
}

/// Prints a method's row, and returns 1 − mAP.
fn report<M: Method<Features = Features>>(method: &M, training: &Half, test: &Half) -> Result<f64> {
    let start = Instant::now();
    let model = match method.label_use() {
        LabelUse::Ignored => method.fit(&training.features),
        _ => method.fit_labelled(&training.features, &training.classes),
    };
    let (model, seconds) = (model.map_err(|cause| anyhow!(cause))?, start.elapsed().as_secs_f64());
    let signatures = test.features.par_iter().map(|shape| method.describe(&model, shape));
    let signatures = signatures.collect::<Result<Vec<_>, _>>().map_err(|cause| anyhow!(cause))?;
    let distances = Array2::from_shape_fn((signatures.len(), signatures.len()), |(a, b)| {
        method.distance(&model, &signatures[a], &signatures[b])
    });

    let names: Vec<_> = test.classes.iter().map(usize::to_string).collect();
    let truth = GroundTruth::new(names.iter().map(|name| Some(name.as_str())));
    let scores = evaluate(distances.view(), &truth)?.micro.scores;
    let [nearest, map] = [scores.nearest_neighbour, scores.average_precision].map(|x| 100.0 * x);
    let [mean, worst] = distance_ratios(&distances, &test.classes);
    println!("| `{}` | {seconds:.2} | {nearest:.1} | {map:.1} | {mean:.2} | {worst:.2} |", M::NAME);
    Ok(1.0 - scores.average_precision)
}

/// Distances to a query's own class over those to other classes: mean over mean, and farthest over
/// nearest. Each is the median over the queries. The second is below 1 if a ranking is perfect.
fn distance_ratios(distances: &Array2<f32>, classes: &[usize]) -> [f32; 2] {
    let mut ratios = [Vec::new(), Vec::new()];
    for (query, row) in distances.outer_iter().enumerate() {
        let [positives, negatives] = [true, false].map(|same| {
            let is_wanted = |&to: &usize| to != query && (classes[to] == classes[query]) == same;
            (0..row.len()).filter(is_wanted).map(|to| row[to]).collect::<Vec<_>>()
        });
        let mean = |distances: &[f32]| distances.iter().sum::<f32>() / distances.len() as f32;
        let farthest = positives.iter().copied().reduce(f32::max);
        if let Some((farthest, nearest)) = farthest.zip(negatives.iter().copied().reduce(f32::min))
        {
            ratios[0].push(mean(&positives) / mean(&negatives));
            ratios[1].push(farthest / nearest);
        }
    }
    ratios.map(|mut ratios| {
        ratios.sort_by(f32::total_cmp);
        ratios[ratios.len() / 2]
    })
}
