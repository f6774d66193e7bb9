//! The D2 shape distribution of each mesh: `peer-d2 POINTS ROUNDS STEM...`.

use anyhow::{Result, bail};
use serde_json::json;
use shapeprint_descriptors::global::{DistributionOptions, d2};
use shapeprint_peers::{best_time, read_mesh};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [points, rounds, stems @ ..] = &arguments[..] else {
        bail!("usage: peer-d2 POINTS ROUNDS STEM...");
    };
    let (points, rounds) = (points.parse()?, rounds.parse()?);
    let options = DistributionOptions { points, rounds, ..Default::default() };
    let meshes = stems.iter().map(|stem| read_mesh(stem)).collect::<Result<Vec<_>>>()?;

    let describe_all =
        || meshes.iter().map(|mesh| d2(mesh, &options)).collect::<Result<Vec<_>, _>>();
    let (seconds, signatures) = best_time(5, describe_all);
    println!("{}", json!({ "seconds": seconds, "signatures": signatures? }));
    Ok(())
}
