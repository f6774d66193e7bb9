//! Prints the table of the Princeton Shape Benchmark, with every model randomly rotated:
//! `cargo run --release --example princeton [FOLDER LABELS.cla [METHOD...]]`.
//!
//! Without arguments, it scores generated creatures. Times are those of one thread; set
//! `RAYON_NUM_THREADS=1` to keep threads from slowing each other.

mod labelled;

use std::{env, time::Instant};

use anyhow::{Context, Result, anyhow, bail};
use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_eval::{GroundTruth, evaluate};
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::{AnyMethod, methods};
use shapeprint_samples::{CollectionOptions, Transformation, collection, transform};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let named = |name: &String| methods::named(name).with_context(|| format!("no method {name}"));
    let mut methods = arguments.iter().skip(2).map(named).collect::<Result<Vec<_>>>()?;
    if methods.is_empty() {
        methods = methods::princeton::all();
    }
    let models = match &arguments[..] {
        [folder, labels, ..] => labelled::read(folder, labels)?,
        [] => (collection(&CollectionOptions { poses: 4, ..Default::default() })?.into_iter())
            .map(|sample| (sample.name, sample.class.to_string(), sample.mesh))
            .collect(),
        _ => bail!("give a folder and a label file, or nothing"),
    };
    let truth = GroundTruth::new(models.iter().map(|(_, class, _)| Some(class.as_str())));
    let (mut names, mut shapes) = (Vec::new(), Vec::new());
    for (seed, (name, _, shape)) in (0..).zip(models) {
        shapes.push(transform(&shape, &[Transformation::Rigid], seed).context(name.clone())?.mesh);
        names.push(name);
    }

    println!("| Method | Bytes | Describe, ms | Compare, µs | NN | FT | ST | E | DCG |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for method in &methods {
        match row(method, &names, &shapes, &truth) {
            Ok(row) => println!("| `{}` | {row} |", method.name()),
            Err(error) => eprintln!("{}: {error:#}", method.name()),
        }
    }
    Ok(())
}

/// The results of `job` for each number below `count`, and the mean seconds that it took.
fn timed<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> (Vec<T>, f64) {
    let run = |number| {
        let start = Instant::now();
        (job(number), start.elapsed().as_secs_f64())
    };
    let (results, seconds): (Vec<_>, Vec<_>) = (0..count).into_par_iter().map(run).unzip();
    (results, seconds.iter().sum::<f64>() / count as f64)
}

fn row(
    method: &AnyMethod,
    names: &[String],
    shapes: &[Mesh],
    truth: &GroundTruth,
) -> Result<String> {
    let (fitted, count) = (method.fit(shapes).map_err(|cause| anyhow!(cause))?, shapes.len());
    let (signatures, describing) = timed(count, |shape| {
        fitted.describe(&shapes[shape]).map_err(|cause| anyhow!("{}: {cause}", names[shape]))
    });
    let signatures = signatures.into_iter().collect::<Result<Vec<_>>>()?;
    let (rows, comparing) = timed(count, |query| -> Vec<f32> {
        signatures.iter().map(|other| fitted.distance(&signatures[query], other)).collect()
    });
    let distances = Array2::from_shape_vec((count, count), rows.concat())?;
    let scores = evaluate(distances.view(), truth)?.micro.scores;

    let bytes =
        signatures.iter().map(|signature| size_of_val(&signature[..])).sum::<usize>() / count;
    let percents = [
        scores.nearest_neighbour,
        scores.first_tier,
        scores.second_tier,
        scores.e_measure,
        scores.dcg,
    ];
    let percents = percents.map(|score| format!("{:.1}", 100.0 * score)).join(" | ");
    let (milliseconds, microseconds) = (describing * 1e3, comparing * 1e6 / count as f64);
    Ok(format!("{bytes} | {milliseconds:.1} | {microseconds:.2} | {percents}"))
}
