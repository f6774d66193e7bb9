use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use shapeprint_eval::{Cell, TableWriter};
use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, Placement, furniture};

use crate::{
    choices::by_name,
    console,
    output::{Output, create_folder, require_unused, write_parts},
};

/// Write generated furniture with its sub-classes, parts and styles
///
/// Each piece goes to DIR/TYPE/NAME.ply, and its parts to NAME.seg beside it. DIR/labels.csv has
/// the sub-classes, and DIR/styles.csv the types and styles.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint furniture -o shop
  shapeprint furniture -o chairs --types chair --count 5850 --scatter")]
pub struct Generate {
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The types of object [default: all]
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',')]
    #[arg(value_parser = by_name(FurnitureKind::ALL.iter().copied(), FurnitureKind::name))]
    types: Vec<FurnitureKind>,
    /// Pieces of each type
    #[arg(long, value_name = "N", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,
    /// Turn, move and scale each piece at random [default: upright along y, in metres]
    #[arg(long)]
    scatter: bool,
    /// The same seed gives the same pieces
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        require_unused(&self.output)?;
        let kinds = if self.types.is_empty() { FurnitureKind::ALL } else { &self.types }.to_vec();
        for folder in kinds.iter().map(|kind| self.output.join(kind.name())) {
            create_folder(&folder)?;
        }
        let placement = if self.scatter { Placement::Arbitrary } else { Placement::Upright };
        let (count, seed) = (self.count.into(), self.seed);
        let pieces = furniture(&FurnitureOptions { kinds, count, placement, seed })?;
        pieces.par_iter().try_for_each(|piece| {
            let path = self.output.join(&piece.name);
            shapeprint_mesh_io::write(path.with_extension("ply"), &piece.mesh)?;
            write_parts(&path.with_extension("seg"), piece.parts.iter().map(|&part| part.into()))
        })?;
        self.write_table("labels.csv", &["class"], &pieces, |piece| {
            [piece.subclass].iter().chain(&piece.extras).map(|&class| vec![class]).collect()
        })?;
        self.write_table("styles.csv", &["style", "type"], &pieces, |piece| {
            vec![vec![piece.style.name(), piece.kind.name()]]
        })?;
        let (folder, shapes) = (self.output.display(), console::count(pieces.len(), "shape"));
        console::note(format_args!("{folder}: wrote {shapes}, labels.csv and styles.csv"));
        Ok(())
    }

    /// Each of a piece's `rows` starts with its name.
    fn write_table(
        &self,
        file: &str,
        header: &[&str],
        pieces: &[Furniture],
        rows: impl Fn(&Furniture) -> Vec<Vec<&str>>,
    ) -> Result<()> {
        Output::new(&self.output.join(file), &["csv"], [])?.write(|out| {
            let mut table = TableWriter::new(out, ["name"].iter().chain(header).copied())?;
            for piece in pieces {
                let name = format!("{}.ply", piece.name);
                for row in rows(piece) {
                    table.row([name.as_str()].into_iter().chain(row).map(Cell::Text))?;
                }
            }
            table.finish()
        })
    }
}
