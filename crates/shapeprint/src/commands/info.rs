use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use shapeprint_mesh::{Components, Defects};
use shapeprint_mesh_io::ReadOptions;

use crate::{console, inputs};

/// Count and measure a shape, and list its defects
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint info bunny.ply --json")]
pub struct Info {
    /// A mesh or point cloud
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let shape = inputs::shape(&self.file, &ReadOptions::default())?;
        let (defects, components) =
            rayon::join(|| Defects::new(&shape), || Components::new(&shape));
        let is_closed = !shape.is_point_cloud()
            && defects.boundary_edges + defects.non_manifold_edges + defects.inconsistent_edges
                == 0;
        let bounds = shape.bounds();
        let facts = [
            ("vertices", json!(shape.positions().len())),
            ("triangles", json!(shape.triangles().len())),
            ("components", json!(components.count)),
            ("area", json!(shape.area())),
            ("volume", json!(is_closed.then(|| shape.volume().abs()))),
            ("min", json!(bounds.map(|bounds| <[f64; 3]>::from(bounds.min)))),
            ("max", json!(bounds.map(|bounds| <[f64; 3]>::from(bounds.max)))),
            ("has_colour", json!(shape.colouring().is_some())),
        ];
        let defects = [
            ("boundary_edges", defects.boundary_edges),
            ("non_manifold_edges", defects.non_manifold_edges),
            ("inconsistent_edges", defects.inconsistent_edges),
            ("zero_area_triangles", defects.zero_area_triangles),
            ("duplicate_triangles", defects.duplicate_triangles),
            ("duplicate_positions", defects.duplicate_positions),
            ("loose_vertices", defects.loose_vertices),
        ]
        .map(|(key, count)| (key, json!(count)));

        if self.json {
            let mut all = Value::from_iter(facts);
            all["defects"] = Value::from_iter(defects);
            return console::print_json(&all);
        }
        console::print(|out| {
            let mut known = facts.iter().chain(&defects).filter(|(_, value)| !value.is_null());
            known.try_for_each(|(key, value)| writeln!(out, "{:20} {value}", key.replace('_', " ")))
        })
    }
}
