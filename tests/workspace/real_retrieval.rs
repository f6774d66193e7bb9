//! Retrieval on real collections stays as accurate as the docs say, within a margin.

use anyhow::Result;
use shapeprint_eval::Labels;
use shapeprint_retrieval::{Index, UpdateOptions, methods};

use crate::sets::data;

fn first_tier(method: &str, set: &str, classes: &str) -> Result<f64> {
    let scratch = tempfile::tempdir()?;
    let mut index = Index::open_or_create(scratch.path().join("real.index"))?;
    let options = UpdateOptions { method: methods::named(method), ..Default::default() };
    assert!(index.update(&[data(set)], &options)?.skipped.is_empty());
    let searcher = index.searcher(None)?;
    let truth = searcher.match_labels(&Labels::read(data(set).join(classes))?).truth;
    Ok(searcher.evaluate(&truth, || ())?.micro.scores.first_tier)
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn posed_shapes_find_their_class() -> Result<()> {
    for method in ["nonrigid", "auto"] {
        for (set, classes, least) in
            [("shrec11", "test.cla", 0.98), ("mcgill", "articulated.cla", 0.85)]
        {
            let score = first_tier(method, set, classes)?;
            assert!(score >= least, "{method} on {set}: {score}");
        }
    }
    Ok(())
}
