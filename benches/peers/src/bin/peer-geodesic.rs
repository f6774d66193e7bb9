//! `peer-geodesic STEM METHOD ROUNDS SOURCE...`: times `heat` or `exact` distances from each
//! source, set-up included, and writes them to `STEM.distances` as little-endian doubles.

use anyhow::{Result, bail};
use shapeprint_geodesic::{Geodesics, Method};
use shapeprint_peers::{best_time, read_mesh};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stem, method, rounds, sources @ ..] = arguments.as_slice() else {
        bail!("usage: peer-geodesic STEM METHOD ROUNDS SOURCE...")
    };
    let method = match method.as_str() {
        "heat" => Method::Heat,
        "exact" => Method::Exact,
        other => bail!("unknown method {other}"),
    };
    let sources = sources.iter().map(|source| source.parse()).collect::<Result<Vec<u32>, _>>()?;
    let mesh = read_mesh(stem)?;
    let (seconds, table) =
        best_time(rounds.parse()?, || Geodesics::new(&mesh, method)?.table(&sources));
    let bytes: Vec<u8> = table?.iter().flat_map(|distance| distance.to_le_bytes()).collect();
    std::fs::write(format!("{stem}.distances"), bytes)?;
    println!("{}", serde_json::json!({ "seconds": seconds }));
    Ok(())
}
