use std::path::PathBuf;

use anyhow::Result;
use shapeprint_retrieval::{ImportOptions, Index};

use crate::progress::fill;

/// Add a table of names and signatures to an index, without their shapes
///
/// If one row is unsound, none is added.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint import chosen.parquet -o chosen.index --model-from models.index
  shapeprint import embeddings.npz -o embeddings.index --method vectors")]
pub struct Import {
    /// A .parquet or .npz table as export writes it, or a .npy matrix
    table: PathBuf,
    /// The index to create or add to
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    /// The index whose model made the signatures [default: the output]
    #[arg(long, value_name = "INDEX")]
    model_from: Option<PathBuf>,
    /// Which of that index's methods made them; or vectors, for any rows under Euclidean distance
    #[arg(long)]
    method: Option<String>,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let lender = self.model_from.as_ref().map(Index::open).transpose()?;
        let (method, model_from) = (self.method.as_deref(), lender.as_ref());
        fill(&self.output, "importing", |index, progress| {
            index.import(
                &self.table,
                &ImportOptions { method, model_from, progress: Some(progress) },
            )
        })
    }
}
