//! DINOv2 on a graphics card, one model's views at a time: `peer-card FOLDER MESH MODELS`.

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde_json::json;
use shapeprint_embedding::{Error, Network, Patches, Precision, ViewFeatures, draw_views};
use shapeprint_peers::best_time;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, mesh, models] = &arguments[..] else {
        bail!("usage: peer-card FOLDER MESH MODELS")
    };
    let (mesh, models): (_, usize) = (shapeprint_mesh_io::read(mesh)?, models.parse()?);
    let views = draw_views(&mesh)?;
    let (loading, network) = best_time(1, || Network::load(folder, Precision::Int8));
    let network = network?;
    let card = network.card().context("there is no card")?;
    let run = |cut: fn(&_) -> Patches| -> Result<_> {
        let classes = |_| {
            let tokens = network.tokens(&views.iter().map(cut).collect::<Vec<_>>())?;
            Ok(tokens.iter().map(|tokens| tokens.row(0).to_vec()).collect::<Vec<_>>())
        };
        let job = || (0..models).into_par_iter().map(classes).collect::<Result<Vec<_>, Error>>();
        let (seconds, classes) = best_time(3, job);
        Ok(json!({ "seconds": seconds, "class_tokens": classes?[0] }))
    };
    let describe = |_| ViewFeatures::of_shape(&network, &mesh).map(drop);
    let (whole, outcome) = best_time(2, || (0..models).into_par_iter().try_for_each(describe));
    outcome?;
    let report = json!({
        "card": card,
        "loading": loading,
        "with_drawing": whole,
        "views": views.iter().map(|view| view.as_raw()).collect::<Vec<_>>(),
        "halves": run(Patches::new)?,
        "merged": run(|view| Patches::merging(view, [255; 3]))?,
    });
    println!("{report}");
    Ok(())
}
