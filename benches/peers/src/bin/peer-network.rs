//! DINOv2 on the views of a mesh: `peer-network FOLDER MESH`.

use anyhow::{Result, bail};
use serde_json::json;
use shapeprint_embedding::{Network, Patches, Precision, draw_views};
use shapeprint_peers::best_time;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, mesh] = &arguments[..] else { bail!("usage: peer-network FOLDER MESH") };
    let views = draw_views(&shapeprint_mesh_io::read(mesh)?)?;
    let run = |precision, cut: fn(&_) -> Patches| -> Result<_> {
        let network = Network::load(folder, precision)?;
        let job = || network.tokens(&views.iter().map(cut).collect::<Vec<_>>());
        let (seconds, tokens) = best_time(2, job);
        let classes: Vec<_> = tokens?.iter().map(|tokens| tokens.row(0).to_vec()).collect();
        Ok(json!({ "seconds": seconds, "class_tokens": classes }))
    };
    let report = json!({
        "views": views.iter().map(|view| view.as_raw()).collect::<Vec<_>>(),
        "floats": run(Precision::Float32, Patches::new)?,
        "bytes": run(Precision::Int8, Patches::new)?,
        "merged": run(Precision::Int8, |view| Patches::merging(view, [255; 3]))?,
    });
    println!("{report}");
    Ok(())
}
