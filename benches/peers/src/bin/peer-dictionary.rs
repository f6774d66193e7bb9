//! `peer-dictionary ROWS.npy ATOMS.npy PENALTY` times dictionary learning, run for about the fewest
//! batches that reach the objective of ATOMS.

use anyhow::{Result, bail};
use shapeprint_bof::{Dictionary, DictionaryOptions, Penalty, learn_dictionary};
use shapeprint_peers::{best_time, read_table};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, atoms, l1] = &arguments[..] else { bail!("expected ROWS.npy ATOMS.npy PENALTY") };
    let (rows, theirs) = (read_table::<f32>(rows)?, Dictionary::new(read_table(atoms)?)?);
    let penalty = Penalty::lasso(l1.parse()?);
    let target = theirs.objective(rows.view(), penalty)?;
    let mut options = DictionaryOptions::new(theirs.atoms().nrows(), penalty);
    let mut ratio = f64::INFINITY;
    for batches in [25, 35, 50, 70, 100, 140, 200, 280, 400, 560, 800] {
        options.batches = batches;
        ratio = learn_dictionary(rows.view(), &options)?.objective(rows.view(), penalty)? / target;
        if ratio <= 1.0 {
            break;
        }
    }
    let (seconds, _) = best_time(2, || learn_dictionary(rows.view(), &options));
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "ratio": ratio, "batches": options.batches })
    );
    Ok(())
}
