use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::ReadOptions;

use crate::{console, inputs, measurements::Measurements, sizes::significant};

/// Significant digits in the plain text: about what an `f32` coordinate holds.
const DIGITS: usize = 7;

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
        let model = inputs::model(&self.file, &ReadOptions::default())?;
        let found = Measurements::of(&model.mesh, model.unit);
        if self.json {
            return console::print_json(&found.into_json());
        }
        let Measurements { facts, defects } = found;
        let corner_digits = DIGITS + digits_of_offset(&model.mesh);
        console::print(|out| {
            let mut known = facts.iter().chain(&defects).filter(|(_, value)| !value.is_null());
            known.try_for_each(|(key, value)| {
                let digits = if ["min", "max"].contains(key) { corner_digits } else { DIGITS };
                writeln!(out, "{:20} {}", key.replace('_', " "), readable(value, digits))
            })
        })
    }
}

/// The leading digits that say only where a shape lies, as in a georeferenced scan.
fn digits_of_offset(shape: &Mesh) -> usize {
    shape.bounds().map_or(0, |bounds| {
        let offset = bounds.min.coords.amax() / (bounds.max - bounds.min).amax();
        offset.log10().min(10.0) as usize
    })
}

fn readable(value: &Value, digits: usize) -> String {
    match value {
        Value::Array(items) => {
            Vec::from_iter(items.iter().map(|item| readable(item, digits))).join("  ")
        }
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.into(),
        Value::String(text) => text.clone(),
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(number) => significant(number, digits),
            None => value.to_string(),
        },
    }
}
