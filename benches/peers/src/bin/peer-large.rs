//! `peer-large INDEX QUERIES.npy exact|approximate` times searches for ten results, one at a time,
//! without and with re-ranking. The index's names are row numbers.

use anyhow::{Result, bail};
use serde_json::json;
use shapeprint_peers::{best_time, read_table};
use shapeprint_retrieval::{Index, Reranking};

/// Scans are slow, so re-ranking gets only this many queries.
const RERANKED: usize = 100;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [index, queries, how] = &arguments[..] else {
        bail!("expected INDEX QUERIES.npy exact|approximate")
    };
    let (searcher, exact) = (Index::open(index)?.searcher(None)?, how == "exact");
    let unpadded =
        |row: ndarray::ArrayView1<f32>| row.iter().copied().filter(|x| !x.is_nan()).collect();
    let queries: Vec<Vec<f32>> = read_table(queries)?.outer_iter().map(unpadded).collect();
    let method = searcher.name();
    let run = |reranking, queries: &[Vec<f32>]| -> Result<_> {
        let ranker = searcher.ranker(reranking).exact(exact);
        let search = |query: &Vec<f32>| ranker.search_signature(&method, query, 10);
        let all = || queries.iter().map(search).collect::<Result<Vec<_>, _>>();
        let (seconds, found) = best_time(if exact { 1 } else { 3 }, all);
        let rows = |hits: Vec<shapeprint_retrieval::Hit>| {
            hits.iter().map(|hit| hit.name.parse()).collect()
        };
        let found = found?.into_iter().map(rows).collect::<Result<Vec<Vec<u32>>, _>>()?;
        Ok(json!({ "seconds": seconds / queries.len() as f64, "found": found }))
    };
    let reranked = run(Some(Reranking::default()), &queries[..RERANKED.min(queries.len())])?;
    println!("{}", json!({ "plain": run(None, &queries)?, "re-ranked": reranked }));
    Ok(())
}
