use std::path::PathBuf;

use anyhow::Result;
use shapeprint_retrieval::Index;

use crate::console;

/// Drop shapes from an index, leaving their files alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint remove models.index chairs/old.stl")]
pub struct Remove {
    /// The index file
    index: PathBuf,
    /// Names as list prints them. If one is unknown, nothing is dropped
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

impl Remove {
    pub fn run(mut self) -> Result<()> {
        self.names.sort();
        self.names.dedup();
        Index::open(&self.index)?.remove(&self.names)?;
        console::note(format_args!("removed {}", console::count(self.names.len(), "shape")));
        Ok(())
    }
}
