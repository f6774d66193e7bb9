use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use shapeprint_distinction::icon_side;
use shapeprint_mesh::Colouring;
use shapeprint_render::ThumbnailOptions;

use crate::{
    console,
    output::Output,
    paint,
    picture::Picture,
    regions::{self, Canvas, Given},
};

/// Draw a shape from the side that best shows its distinctive regions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint icon models.index tools/wrench.off -o wrench.png")]
pub struct Icon {
    /// An index with the method parts
    index: PathBuf,
    /// A name in the index, or a shape file
    name: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "F.png")]
    output: PathBuf,
    /// Pixels on a side, up to 1024
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=1024))]
    size: u16,
    /// Colour the shape by its distinction
    #[arg(long)]
    paint: bool,
    /// Print the direction from the shape to the camera, as JSON
    #[arg(long)]
    json: bool,
}

impl Icon {
    pub fn run(self) -> Result<()> {
        let output = Output::new(&self.output, &["png"], [&*self.index, &*self.name])?;
        let (index, searcher) = regions::open(&self.index)?;
        output.spare(searcher.entries().iter().map(|entry| &*entry.path))?;
        let given = Given::new(&self.name, &index, &searcher)?;
        let canvas = Canvas::new(&searcher, given.subject(), &given.mesh);
        let Canvas { mesh, distinction } = canvas.context(self.name.display().to_string())?;
        let side = icon_side(&mesh, &distinction)?;
        let shape = if self.paint {
            mesh.with_colouring(Colouring::Vertex(paint::colours(ndarray::aview1(&distinction))))?
        } else {
            given.mesh
        };
        let options =
            ThumbnailOptions { size: self.size.into(), side: Some(side), ..Default::default() };
        let picture = Picture::of_surface(&shape, &options)?;
        output.write(|out| out.write_all(&picture.bytes))?;
        if self.json { console::print_json(&json!({ "side": side.as_slice() })) } else { Ok(()) }
    }
}
