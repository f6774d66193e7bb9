//! The figures for 2D outlines. Run with `--ignored --nocapture` to see them.

use std::fs;

use anyhow::Result;
use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_contour::{
    ClassMeans, Contour, GroupMatching, GroupOptions, Options, Outline, decode_image, distance,
    nearest, signature,
};
use shapeprint_eval::{GroundTruth, Labels, evaluate};
use shapeprint_vectors::{Reach, Reranking};

use crate::sets::data;

const CLASS_SIZE: usize = 20;

fn read(set: &str, names: &[String]) -> Result<Vec<Outline>> {
    let trace = |name| Ok(Outline::trace(&decode_image(&fs::read(data(set).join(name))?)?)?);
    names.par_iter().map(trace).collect()
}

/// The classes and outlines of MPEG-7, by class in any case and then by number.
fn mpeg7() -> Result<(Vec<String>, Vec<Outline>)> {
    let mut files = Vec::new();
    for file in fs::read_dir(data("mpeg7"))? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some((class, number)) = name.strip_suffix(".png").and_then(|n| n.rsplit_once('-')) {
            files.push(((class.to_lowercase(), number.parse::<u32>()?), name.clone()));
        }
    }
    files.sort();
    let (classes, names): (_, Vec<_>) = files.into_iter().map(|(key, name)| (key.0, name)).unzip();
    Ok((classes, read("mpeg7", &names)?))
}

/// Prints the scores under each re-ranking, and returns the bull's eye without and with diffusion.
fn bulls_eyes(set: &str, outlines: &[Outline], truth: &GroundTruth) -> Result<[f64; 2]> {
    let signatures: Vec<_> = outlines.par_iter().map(signature).collect();
    let row = |a: usize| signatures[..=a].iter().map(|b| distance(&signatures[a], b)).collect();
    let rows: Vec<Vec<_>> = (0..outlines.len()).into_par_iter().map(row).collect();
    let plain = Array2::from_shape_fn([rows.len(); 2], |(a, b)| rows[a.max(b)][a.min(b)]);
    let mut found = Vec::new();
    for how in [None, Some(Reranking::Diffusion), Some(Reranking::Transduction)] {
        let reranked =
            how.map(|how| how.within(Reach::Wide).apply_to_matrix(plain.view())).transpose()?;
        let evaluation = evaluate(reranked.as_ref().unwrap_or(&plain).view(), truth)?;
        let scores = evaluation.micro.scores;
        let cells = scores.named().map(|(name, score)| format!("{name} {:.2}", 100.0 * score));
        println!("{set}, {how:?}: {}", cells.join(", "));
        if set == "mpeg7" {
            let is_untuned = |class: &usize| (0..20).all(|k| 7 * k / 2 != *class);
            let untuned = (0..70).filter(is_untuned).map(|class| &evaluation.classes[class].1);
            let sum: f64 = untuned.map(|class| class.scores.bulls_eye).sum();
            println!("  BE of the 50 classes that were not tuned on: {:.2}", 100.0 * sum / 50.0);
        }
        found.push(scores.bulls_eye);
    }
    Ok([found[0], found[1]])
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn kimia_silhouettes_find_their_class() -> Result<()> {
    let labels = Labels::read(data("kimia99").join("labels.csv"))?;
    let names: Vec<_> = labels.entries().iter().map(|label| label.name.clone()).collect();
    let scores = bulls_eyes("kimia99", &read("kimia99", &names)?, &labels.ground_truth())?;
    assert!(scores[0] >= 0.98 && scores[1] >= 0.99);
    Ok(())
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn mpeg7_silhouettes_hit_the_bulls_eye() -> Result<()> {
    let (classes, outlines) = mpeg7()?;
    let truth = GroundTruth::new(classes.iter().map(|class| Some(class.as_str())));
    let [plain, reranked] = bulls_eyes("mpeg7", &outlines, &truth)?;
    assert!(plain >= 0.93 && reranked >= 0.98);
    Ok(())
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn mpeg7_class_means_classify_better_than_medoids() -> Result<()> {
    let outlines = mpeg7()?.1;
    let signatures: Vec<_> = outlines.par_iter().map(signature).collect();
    for trained in [0, 1] {
        let (examples, queries): (Vec<_>, Vec<_>) =
            (0..outlines.len()).partition(|shape| shape % 2 == trained);
        let labelled = examples.iter().map(|&shape| (shape / CLASS_SIZE, &outlines[shape]));
        let means = ClassMeans::fit(labelled, &GroupOptions::default())?;
        let medoids = examples.chunks(CLASS_SIZE / 2).filter_map(|class| {
            let members = || class.iter().map(|&shape| &signatures[shape]);
            let spread = |a| members().map(|b| distance(a, b).powi(2)).sum::<f32>();
            members().min_by_key(|&member| spread(member).to_bits())
        });
        let centres = [means.means().iter().map(|mean| &mean.1).collect(), Vec::from_iter(medoids)];
        let [by_means, by_medoids] = centres.map(|centres| {
            let is_right =
                |&&q: &&usize| nearest(&signatures[q], &centres, 1)[0].0 == q / CLASS_SIZE;
            queries.iter().filter(is_right).count()
        });
        println!("of {}, right by means: {by_means}, by medoids: {by_medoids}", queries.len());
        assert!(by_means > by_medoids);
    }
    Ok(())
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn mpeg7_classes_are_matched_consistently() -> Result<()> {
    let measure = |class: &[Outline]| {
        let contours = class.iter().map(|outline| Contour::new(outline, &Options::default()));
        let contours = contours.collect::<Result<Vec<_>, _>>()?;
        let together = GroupMatching::new(&contours, &GroupOptions::default())?;
        let options = GroupOptions { consistency: 0.0, mirror: false, ..GroupOptions::default() };
        let groups = [&GroupMatching::new(together.contours(), &options)?, &together];
        Ok([groups.map(GroupMatching::inconsistency), groups.map(GroupMatching::energy)])
    };
    let classes = mpeg7()?.1.par_chunks(CLASS_SIZE).map(measure).collect::<Result<Vec<_>>>()?;
    let mean = |what: usize| {
        [0, 1]
            .map(|k| classes.iter().map(|class| class[what][k]).sum::<f64>() / classes.len() as f64)
    };
    let mut ratios: Vec<_> =
        classes.iter().map(|[[alone, together], _]| together / alone).collect();
    ratios.sort_by(f64::total_cmp);
    println!("alone and together: inconsistency {:.5?}, energy {:.2?}", mean(0), mean(1));
    println!("ratios of the classes: {ratios:.3?}");
    assert!(mean(0)[1] <= mean(0)[0] / 5.0);
    Ok(())
}
