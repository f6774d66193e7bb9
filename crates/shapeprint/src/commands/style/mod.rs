//! The commands that learn and apply a measure of style.

mod compare;
mod search;
mod shapes;
mod tag;
mod train;

use std::path::Path;

use anyhow::{Context, Result};
use shapeprint_collection::StyleModel;

/// Learn a measure of style, then find shapes that go together or name their style
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint style train furniture/ --labels styles.csv -o furniture.style
  shapeprint style search furniture.style table.obj --type chair")]
pub struct Style {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(train::Train),
    Search(search::Search),
    Tag(tag::Tag),
    Compare(compare::Compare),
}

impl Style {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Train(command) => command.run(),
            Command::Search(command) => command.run(),
            Command::Tag(command) => command.run(),
            Command::Compare(command) => command.run(),
        }
    }
}

fn open(path: &Path) -> Result<StyleModel> {
    const MAX_BYTES: u64 = 1 << 30;
    let opened =
        || anyhow::Ok(StyleModel::from_bytes(&shapeprint_base::read_up_to(path, MAX_BYTES)?)?);
    opened().with_context(|| path.display().to_string())
}
