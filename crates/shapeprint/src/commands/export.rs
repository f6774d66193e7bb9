use std::path::PathBuf;

use anyhow::Result;
use shapeprint_retrieval::Index;
use shapeprint_tables::Format;

use crate::{console, output::Output};

/// Write an index's names and signatures for data frames, NumPy or a vector database
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint export models.index -o signatures.parquet")]
pub struct Export {
    /// The index file
    index: PathBuf,
    /// A .parquet or .npz table, or a .npy matrix without names
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Which of the index's methods [default: the one last given to index]
    #[arg(long)]
    method: Option<String>,
}

impl Export {
    pub fn run(self) -> Result<()> {
        Output::new(&self.output, &Format::EXTENSIONS, [&*self.index])?;
        let index = Index::open(&self.index)?;
        let rows = index.export(&self.output, self.method.as_deref())?;
        let signatures = console::count(rows, "signature");
        console::note(format_args!("{}: {signatures}", self.output.display()));
        let lacking = (index.census()?.shapes as usize).saturating_sub(rows);
        if lacking > 0 {
            let shapes = console::count(lacking, "shape");
            console::warn(format_args!("left out {shapes} that this method has not described"));
        }
        Ok(())
    }
}
