//! `peer-persistence CASES.json` computes and times a list of diagrams and distances. Each case
//! names its `job` and its `.npy` files. Infinities are printed as `null`.

use anyhow::{Context, Result, bail};
use ndarray::Array2;
use serde_json::{Value, json};
use shapeprint_peers::{best_time, read_table};
use shapeprint_persistence::{Complex, Error, Sweep, WassersteinOptions, bottleneck, wasserstein};

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("expected CASES.json")?;
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path)?)?;
    println!("{}", json!(cases.iter().map(run).collect::<Result<Vec<_>>>()?));
    Ok(())
}

fn run(case: &Value) -> Result<Value> {
    let rounds = case["rounds"].as_u64().unwrap_or(1) as usize;
    let job = case["job"].as_str().context("no job")?;
    if let "bottleneck" | "wasserstein" = job {
        let (first, second) = (rows(case, "first")?, rows(case, "second")?);
        let order = case["order"].as_f64().unwrap_or(1.0);
        let options = WassersteinOptions { order, ..Default::default() };
        let (seconds, distance) = best_time(rounds, || match job {
            "bottleneck" => bottleneck(&first, &second),
            _ => wasserstein(&first, &second, &options),
        });
        return Ok(json!({ "seconds": seconds, "result": distance? }));
    }
    let table = table::<f64>(case, "values")?;
    let values = table.as_slice().context("values out of order")?;
    let build: Box<dyn Fn() -> Result<Complex, Error>> = match job {
        "graph" => {
            let edges = rows(case, "cells")?;
            Box::new(move || Complex::graph(values.len(), &edges))
        }
        "surface" => {
            let triangles = rows(case, "cells")?;
            Box::new(move || Complex::surface(values.len(), &triangles))
        }
        "grid" => Box::new(|| Complex::grid(table.shape())),
        _ => bail!("unknown job {job}"),
    };
    let (seconds, diagrams) = best_time(rounds, || match job {
        "graph" => Ok(vec![build()?.diagram(values, Sweep::Sublevel)?]),
        _ => build()?.diagrams(values, Sweep::Sublevel).map(Vec::from),
    });
    let points: Vec<_> = diagrams?.into_iter().map(|diagram| diagram.points).collect();
    Ok(json!({ "seconds": seconds, "result": points }))
}

fn table<T: npyz::Deserialize>(case: &Value, name: &str) -> Result<Array2<T>> {
    read_table(case[name].as_str().with_context(|| format!("no {name}"))?)
}

fn rows<T: npyz::Deserialize + Copy, const N: usize>(
    case: &Value,
    name: &str,
) -> Result<Vec<[T; N]>> {
    Ok(table::<T>(case, name)?.outer_iter().map(|row| std::array::from_fn(|i| row[i])).collect())
}
