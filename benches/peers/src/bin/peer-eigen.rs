//! `peer-eigen STEM PAIRS ROUNDS`: times the cotangent Laplacian and its lowest eigenpairs, and
//! writes the values and then the vectors, column by column, to `STEM.pairs`.

use anyhow::{Result, bail};
use shapeprint_peers::{best_time, read_mesh};
use shapeprint_spectral::{EigenOptions, cotangent_laplacian, lowest_eigenpairs};

/// The most memory that this process has held, where the system tells.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stem, pairs, rounds] = arguments.as_slice() else {
        bail!("usage: peer-eigen STEM PAIRS ROUNDS")
    };
    let mesh = read_mesh(stem)?;
    let options = EigenOptions { count: pairs.parse()?, ..Default::default() };
    let (seconds, basis) = best_time(rounds.parse()?, || {
        let laplacian = cotangent_laplacian(&mesh)?;
        anyhow::Ok(lowest_eigenpairs(
            laplacian.stiffness(),
            laplacian.mass_matrix().view(),
            &options,
        )?)
    });
    let (basis, peak) = (basis?, peak_bytes());
    let numbers = basis.values.iter().chain(basis.vectors.t());
    std::fs::write(
        format!("{stem}.pairs"),
        numbers.flat_map(|x| x.to_ne_bytes()).collect::<Vec<_>>(),
    )?;
    println!("{}", serde_json::json!({ "seconds": seconds, "peak_bytes": peak }));
    Ok(())
}
