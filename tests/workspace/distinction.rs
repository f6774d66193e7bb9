//! The method `parts` stays as accurate as the docs say, through an index.

use anyhow::Result;
use shapeprint_eval::Labels;
use shapeprint_retrieval::{Index, UpdateOptions, methods};

use crate::sets::{data, files};

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn parts_reaches_the_published_scores_without_the_querys_label() -> Result<()> {
    let labels = Labels::read(data("psb").join("classification/v1/base/test.cla"))?;
    let files = files("psb/db", "off")?;
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    let split = labels.match_names(&names).truth;
    let files: Vec<_> = split.shapes().iter().map(|&shape| &files[shape]).collect();

    let scratch = tempfile::tempdir()?;
    let mut index = Index::open_or_create(scratch.path().join("psb.index"))?;
    let method = methods::named("parts");
    index.update(&files, &UpdateOptions { method, labels: Some(&labels), ..Default::default() })?;
    let searcher = index.searcher(None)?;
    let scores = searcher.evaluate(&searcher.match_labels(&labels).truth, || ())?.micro.scores;
    println!("{scores:?}");
    assert!(scores.nearest_neighbour >= 0.83 && scores.first_tier >= 0.52);
    Ok(())
}
