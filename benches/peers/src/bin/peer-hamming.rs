//! `peer-hamming ROWS.npy QUERIES.npy COUNT SINGLES` times exact searches by Hamming distance: the
//! first SINGLES queries one by one, then all of them as a batch.

use anyhow::{Result, bail};
use shapeprint_peers::{best_time, read_table};
use shapeprint_vectors::HammingScanner;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, queries, count, singles] = &arguments[..] else {
        bail!("expected ROWS.npy QUERIES.npy COUNT SINGLES")
    };
    let scanner = HammingScanner::new(read_table(rows)?.view())?;
    let (queries, count) = (read_table::<u64>(queries)?, count.parse()?);
    let singles: Vec<_> = queries.outer_iter().take(singles.parse()?).map(|q| q.to_vec()).collect();

    let (single, outcome) =
        best_time(3, || singles.iter().try_for_each(|code| scanner.nearest(code, count).map(drop)));
    outcome?;
    let (batch, found) = best_time(2, || scanner.nearest_batch(queries.view(), count));
    let distances: Vec<Vec<_>> =
        found?.iter().map(|list| list.iter().map(|row| row.distance).collect()).collect();
    println!("{}", serde_json::json!({ "single": single, "batch": batch, "distances": distances }));
    Ok(())
}
