use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use shapeprint_mesh::Colouring;
use shapeprint_retrieval::{DistinctionOptions, Subject};

use crate::{
    console, numpy,
    output::Output,
    paint,
    regions::{self, Given},
};

/// Paint how well each region of a shape tells its class from the rest of an index
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint index models/ -o models.index --method parts --labels classes.csv
  shapeprint distinction models.index planes/biplane.off -o painted.ply")]
pub struct Distinction {
    /// An index with the method parts
    index: PathBuf,
    /// A name in the index, or a shape file; the distinction of one that is not indexed is predicted
    name: PathBuf,
    /// F.ply for the shape painted from dark (low) to yellow (high), or F.npy for a value from 0
    /// to 1 for each vertex
    #[arg(short, long, value_name = "F")]
    output: PathBuf,
    /// Only the regions of one size, from 0 for the smallest [default: the mean of all four]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..4))]
    scale: Option<u8>,
    /// Ignore the labels, as is done for a shape that has none or is alone in its class
    #[arg(long)]
    label_free: bool,
}

impl Distinction {
    pub fn run(self) -> Result<()> {
        let output = Output::new(&self.output, &["ply", "npy"], [&*self.index, &*self.name])?;
        let (index, searcher) = regions::open(&self.index)?;
        output.spare(searcher.entries().iter().map(|entry| &*entry.path))?;
        let given = Given::new(&self.name, &index, &searcher)?;
        if let Subject::Shape(_) = given.subject() {
            let name = self.name.display();
            ensure!(!self.label_free, "{name}: is not in the index, which --label-free needs");
            console::note(format_args!("{name}: is not in the index, so this is a prediction"));
        }
        let options =
            DistinctionOptions { scale: self.scale.map(usize::from), label_free: self.label_free };
        let values = searcher.distinction(given.subject(), &given.mesh, &options);
        let values = values.with_context(|| self.name.display().to_string())?;
        if output.extension == "npy" {
            return output.write(|out| numpy::write_npy(out, &[values.len()], values));
        }
        let colours = Colouring::Vertex(paint::colours(ndarray::aview1(&values)));
        output.write_copy(&given.mesh.with_colouring(colours)?, given.unit)
    }
}
