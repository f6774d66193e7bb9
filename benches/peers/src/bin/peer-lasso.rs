//! `peer-lasso ROWS.npy ATOMS.npy PENALTY` times the lasso, with the preparation of the atoms.

use anyhow::{Result, bail};
use shapeprint_bof::{Dictionary, Penalty};
use shapeprint_peers::{best_time, read_table};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, atoms, l1] = &arguments[..] else { bail!("expected ROWS.npy ATOMS.npy PENALTY") };
    let (rows, atoms) = (read_table::<f32>(rows)?, read_table::<f32>(atoms)?);
    let penalty = Penalty::lasso(l1.parse()?);
    let (seconds, codes) =
        best_time(2, || Dictionary::new(atoms.clone())?.lasso(rows.view(), penalty));

    let codes = codes?.map(|&value| f64::from(value));
    let residuals = rows.mapv(f64::from) - &codes * &atoms.mapv(f64::from);
    let sizes: f64 = codes.data().iter().map(|value| value.abs()).sum();
    let objective = (residuals.pow2().sum() / 2.0 + penalty.l1 * sizes) / rows.nrows() as f64;
    println!("{}", serde_json::json!({ "seconds": seconds, "objective": objective }));
    Ok(())
}
