use std::path::PathBuf;

use anyhow::Result;
use shapeprint_mesh_io::ReadOptions;

use crate::{console, inputs, measurements::Measurements};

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
        console::print(|out| {
            let mut known = facts.iter().chain(&defects).filter(|(_, value)| !value.is_null());
            known.try_for_each(|(key, value)| writeln!(out, "{:20} {value}", key.replace('_', " ")))
        })
    }
}
