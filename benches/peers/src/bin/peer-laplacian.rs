//! `peer-laplacian STEM ROUNDS`: times the robust Laplacian, or the point-cloud one if the mesh has
//! no triangles, and prints the matrices.

use anyhow::{Result, bail};
use shapeprint_peers::{best_time, read_mesh};
use shapeprint_spectral::{CloudOptions, point_cloud_laplacian, robust_laplacian};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stem, rounds] = arguments.as_slice() else { bail!("usage: peer-laplacian STEM ROUNDS") };
    let mesh = read_mesh(stem)?;
    let (seconds, laplacian) = best_time(rounds.parse()?, || match mesh.is_point_cloud() {
        true => point_cloud_laplacian(&mesh, &CloudOptions::default()),
        false => robust_laplacian(&mesh),
    });
    let laplacian = laplacian?;
    let stiffness = laplacian.stiffness();
    let report = serde_json::json!({
        "seconds": seconds,
        "rows": (stiffness.data(), stiffness.indices(), stiffness.proper_indptr()),
        "mass": laplacian.mass(),
    });
    println!("{report}");
    Ok(())
}
