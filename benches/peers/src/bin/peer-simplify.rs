//! Simplifies a mesh with shapeprint and with meshopt: `peer-simplify STEM TRIANGLES ROUNDS`.

use anyhow::{Result, bail};
use serde_json::json;
use shapeprint_mesh::{SimplifyOptions, simplify};
use shapeprint_peers::{best_time, read_mesh};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [stem, target, rounds] = &arguments[..] else {
        bail!("usage: peer-simplify STEM TRIANGLES ROUNDS");
    };
    let (mesh, target, rounds) = (read_mesh(stem)?, target.parse()?, rounds.parse()?);

    let (seconds, ours) =
        best_time(rounds, || simplify(&mesh, &SimplifyOptions::to_triangles(target)));
    let ours = ours?.mesh;
    let positions: Vec<[f64; 3]> = ours.positions().iter().map(|&p| p.into()).collect();

    let narrow: Vec<[f32; 3]> = mesh.positions().iter().map(|p| p.cast().into()).collect();
    let vertices = meshopt::VertexDataAdapter::new(meshopt::typed_to_bytes(&narrow), 12, 0)?;
    let (peer_seconds, indices) = best_time(rounds, || {
        let (indices, options) = (mesh.triangles().as_flattened(), meshopt::SimplifyOptions::None);
        meshopt::simplify(indices, &vertices, 3 * target, f32::MAX, options, None)
    });

    let report = json!({
        "shapeprint": { "seconds": seconds, "positions": positions, "triangles": ours.triangles() },
        "meshopt": { "seconds": peer_seconds, "triangles": indices.as_chunks::<3>().0 },
    });
    println!("{report}");
    Ok(())
}
