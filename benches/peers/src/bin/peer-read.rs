//! `peer-read READER ROUNDS FILE` times `shapeprint` or `tobj` on a mesh file.

use anyhow::{Result, bail};
use serde_json::json;
use shapeprint_peers::best_time;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [reader, rounds, path] = &arguments[..] else {
        bail!("usage: peer-read shapeprint|tobj ROUNDS FILE");
    };
    let report = if reader == "tobj" {
        let (seconds, loaded) =
            best_time(rounds.parse()?, || tobj::load_obj(path, &Default::default()));
        let corners: usize = loaded?.0.iter().map(|model| model.mesh.indices.len()).sum();
        json!({"seconds": seconds, "triangles": corners / 3})
    } else {
        let (seconds, mesh) = best_time(rounds.parse()?, || shapeprint_mesh_io::read(path));
        let mesh = mesh?;
        let (vertices, triangles) = (mesh.positions().len(), mesh.triangles().len());
        json!({"seconds": seconds, "vertices": vertices, "triangles": triangles, "area": mesh.area()})
    };
    println!("{report}");
    Ok(())
}
