use std::path::PathBuf;

use anyhow::Result;

use crate::progress::fill;

/// Join indexes that were made with one fitted model
///
/// No shape file is read. The names are those that one run of index would give.
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint index models/ -o all.index --fit-only
  shapeprint index models/ -o 1.index --model-from all.index --shard 1/2
  shapeprint index models/ -o 2.index --model-from all.index --shard 2/2
  shapeprint merge 1.index 2.index -o all.index")]
pub struct Merge {
    /// The indexes to add, which stay as they are
    #[arg(required = true, value_name = "INDEX")]
    sources: Vec<PathBuf>,
    /// The index to create or add to
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        fill(&self.output, "comparing models", |index, progress| {
            index.merge(&self.sources, Some(progress))
        })
    }
}
