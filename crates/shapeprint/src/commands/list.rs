use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use shapeprint_retrieval::{Entry, Index};

use crate::console;

/// Print the names in an index, one on each line, in the index's order
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint list models.index")]
pub struct List {
    /// The index file
    index: PathBuf,
    /// Print each shape's name, path, label and tags, and whether its file is missing, as JSON
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn run(self) -> Result<()> {
        let index = Index::open(&self.index)?;
        let entries = index.entries()?;
        if !self.json {
            let mut names = entries.iter().map(|entry| console::printable(&entry.name));
            return console::print(|out| names.try_for_each(|name| writeln!(out, "{name}")));
        }
        let describe = |entry: &Entry| {
            Ok(json!({
                "name": entry.name,
                "path": entry.path.to_string_lossy(),
                "label": entry.label,
                "tags": index.tags(entry)?,
                "missing": entry.missing,
            }))
        };
        console::print_json(&entries.iter().map(describe).collect::<Result<Vec<_>>>()?)
    }
}
