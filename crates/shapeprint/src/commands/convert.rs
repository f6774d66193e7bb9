use std::path::PathBuf;

use anyhow::Result;
use shapeprint_mesh_io::ReadOptions;

use crate::{
    console, inputs,
    output::{Output, WRITABLE},
};

/// Write a shape in another format, with its vertices in the same order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint convert scan.obj scan.ply")]
pub struct Convert {
    /// A mesh or point cloud
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write: .off, .obj, .ply, .stl, or .xyz for the vertices alone
    #[arg(value_name = "OUT", required_unless_present = "named_output")]
    output: Option<PathBuf>,
    /// The same, as the other commands take it
    #[arg(short = 'o', long = "output", value_name = "OUT", conflicts_with = "output")]
    named_output: Option<PathBuf>,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let path = self.output.or(self.named_output).expect("clap requires one of them");
        let output = Output::new(&path, &WRITABLE, [&*self.input])?;
        let (shape, unit) = inputs::original(&self.input, &ReadOptions::default())?;
        let _spinner = console::spinner("writing");
        output.write_copy(&shape, unit)
    }
}
