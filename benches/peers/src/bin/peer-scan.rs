//! `peer-scan ROWS.npy QUERIES.npy l1|l2 COUNT SINGLES` times exact searches: the first SINGLES
//! queries one by one, then all of them as a batch.

use anyhow::{Result, bail};
use shapeprint_base::reserve_large;
use shapeprint_peers::{best_time, read_table};
use shapeprint_vectors::{Metric, Scanner};

/// As in `scan.py`.
const START_ROUNDS: usize = 10;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, queries, metric, count, singles] = &arguments[..] else {
        bail!("expected ROWS.npy QUERIES.npy l1|l2 COUNT SINGLES")
    };
    let metric = if metric == "l1" { Metric::Manhattan } else { Metric::Euclidean };
    let (table, queries) = (read_table::<f32>(rows)?, read_table::<f32>(queries)?);
    // The peer's rows are NumPy's, which asks for huge pages.
    let mut entries = Vec::new();
    reserve_large(&mut entries, table.len())?;
    entries.extend(&table);
    let rows = ndarray::Array2::from_shape_vec(table.dim(), entries)?;
    let (count, singles) = (count.parse()?, singles.parse()?);
    let singles: Vec<_> = queries.outer_iter().take(singles).map(|query| query.to_vec()).collect();

    let start_with = |queries: &[Vec<f32>]| {
        let scanner = Scanner::borrowing(rows.view(), metric)?;
        queries.iter().try_for_each(|query| scanner.nearest(query, count).map(drop))?;
        anyhow::Ok(scanner)
    };
    let (set_up, _) = best_time(START_ROUNDS, || start_with(&singles[..1]));
    let (start, scanner) = best_time(START_ROUNDS, || start_with(&singles));
    let scanner = scanner?;
    let one_by_one =
        || singles.iter().try_for_each(|query| scanner.nearest(query, count).map(drop));
    let (single, outcome) = best_time(3, one_by_one);
    outcome?;
    let (batch, found) = best_time(2, || scanner.nearest_batch(queries.view(), count));
    let found: Vec<Vec<_>> =
        found?.iter().map(|list| list.iter().map(|row| row.index).collect()).collect();
    let result = serde_json::json!({ "set_up": set_up, "start": start, "single": single, "batch": batch, "found": found });
    println!("{result}");
    Ok(())
}
