//! `peer-assignment SOURCE.npy TARGET.npy WIDTH` times each solver from the points to the matching.

use anyhow::{Result, bail};
use serde_json::{Map, json};
use shapeprint_assignment::{Method, Options, match_points};
use shapeprint_peers::{best_time, read_table};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [source, target, width] = &arguments[..] else {
        bail!("expected SOURCE.npy TARGET.npy WIDTH")
    };
    let (source, target, width) = (read_table(source)?, read_table(target)?, width.parse()?);
    let mut results = Map::new();
    for method in [Method::Spectral, Method::Rrwm, Method::Ipfp, Method::LocalSearch] {
        let options = Options { method, ..Options::default() };
        let (seconds, found) =
            best_time(1, || match_points(source.view(), target.view(), width, &options));
        let result = json!({ "seconds": seconds, "targets": found?.targets });
        results.insert(format!("{method:?}"), result);
    }
    println!("{}", serde_json::Value::Object(results));
    Ok(())
}
