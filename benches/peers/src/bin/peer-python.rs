//! `peer-python CALL STEM ROUNDS`: times in Rust one of the calls that the job `python` times in
//! Python, on the mesh at `STEM` and the table `STEM.table.npy`. Prints a sum of the result too.

use anyhow::{Result, bail};
use shapeprint_assignment::linear_assignment;
use shapeprint_bof::{Dictionary, KMeansOptions, Penalty, kmeans};
use shapeprint_descriptors::hks;
use shapeprint_geodesic::{Method, geodesic_distances};
use shapeprint_peers::{best_time, read_mesh, read_table};
use shapeprint_persistence::bottleneck;
use shapeprint_spectral::{PreparedShape, robust_laplacian, spectrum};

fn report<T>(rounds: usize, job: impl FnMut() -> Result<T>, sum: impl Fn(T) -> f64) -> Result<()> {
    let (seconds, result) = best_time(rounds, job);
    println!("{}", serde_json::json!({ "seconds": seconds, "sum": sum(result?) }));
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [call, stem, rounds] = arguments.as_slice() else {
        bail!("usage: peer-python CALL STEM ROUNDS")
    };
    // Without this, every parallel step would pay for waking a thread.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    let (mesh, table) = (read_mesh(stem)?, read_table::<f64>(format!("{stem}.table.npy"))?);
    let (rounds, few) = (rounds.parse()?, table.ncols());
    match call.as_str() {
        "read" => {
            let path = format!("{stem}.obj");
            report(rounds, || Ok(shapeprint_mesh_io::read(&path)?), |mesh| mesh.area())
        }
        "laplacian" => {
            report(rounds, || Ok(robust_laplacian(&mesh)?), |found| found.mass().iter().sum())
        }
        "spectrum" => {
            report(rounds, || Ok(spectrum(&mesh, 20)?), |found| found.values.iter().sum())
        }
        "hks" => {
            let job = || {
                let shape = PreparedShape::new(&mesh, &Default::default())?;
                Ok(shape.to_original(hks(shape.modes()?, &Default::default())?.values.view())?)
            };
            report(rounds, job, |rows| rows.sum())
        }
        "geodesic_distances" => {
            let job = || Ok(geodesic_distances(&mesh, &[0], Method::FastMarching)?);
            report(rounds, job, |distances| distances.iter().sum())
        }
        "kmeans" => {
            let job = || Ok(kmeans(table.view(), &KMeansOptions::new(few))?);
            report(rounds, job, |found| found.inertia)
        }
        "lasso" => {
            let atoms = Dictionary::new(table.slice(ndarray::s![..few, ..]).to_owned())?;
            let job = || Ok(atoms.lasso(table.view(), Penalty::lasso(1.0))?);
            report(rounds, job, |codes| codes.data().iter().sum())
        }
        "linear_assignment" => {
            report(rounds, || Ok(linear_assignment(table.view())?), |found| found.total)
        }
        "bottleneck" => {
            let points = Vec::from_iter(table.outer_iter().map(|row| [row[0], row[1]]));
            let (first, second) = points.split_at(points.len() / 2);
            report(rounds, || Ok(bottleneck(first, second)?), |distance| distance)
        }
        other => bail!("unknown call {other}"),
    }
}
