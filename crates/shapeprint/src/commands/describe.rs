use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, ensure};
use ndarray::{Array1, Array2, ArrayD, Ix2};
use serde_json::{Value, json};
use shapeprint_descriptors::{hks, scale_invariant_hks, shape_dna, wks};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::{Usage, console, inputs, numpy, output::Output, paint};

/// Compute a descriptor of a shape scaled to unit area
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint describe hand.off --kind hks -o hand.npy
  shapeprint describe hand.off --kind wks --column 20 -o painted.ply")]
pub struct Describe {
    /// A mesh or point cloud
    shape: PathBuf,
    /// Which descriptor
    #[arg(long, value_enum, default_value_t = Kind::Hks)]
    kind: Kind,
    /// F.npy for the numbers, or F.ply for the shape painted with one column
    #[arg(short, long, value_name = "F")]
    output: PathBuf,
    /// How many eigenpairs to build it from
    #[arg(short, default_value = "100")]
    k: NonZeroUsize,
    /// The column to paint, counted from 0
    #[arg(long, default_value_t = 0, value_name = "N")]
    column: usize,
    /// Print the array's shape and the parameters chosen, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// Heat kernel signature: a row for each vertex
    Hks,
    /// Scale-invariant heat kernel signature: a row for each vertex
    Sihks,
    /// Wave kernel signature: a row for each vertex
    Wks,
    /// The lowest non-zero eigenvalues: one vector for the shape
    Shapedna,
}

impl Describe {
    pub fn run(self) -> Result<()> {
        let formats = if self.kind == Kind::Shapedna { &["npy"][..] } else { &["npy", "ply"] };
        let output = Output::new(&self.output, formats, [&*self.shape])?;
        let shape = inputs::shape(&self.shape, &ReadOptions::WITHOUT_TEXTURES)?;
        let (values, mut facts) =
            self.compute(&shape).with_context(|| self.shape.display().to_string())?;
        facts["shape"] = json!(values.shape());
        if output.extension == "ply" {
            let table = values.into_dimensionality::<Ix2>()?;
            let last = table.ncols() - 1;
            ensure!(self.column <= last, Usage(format!("--column must be from 0 to {last}")));
            let colours = paint::colours(table.column(self.column));
            output.write_shape(&shape.with_colouring(Colouring::Vertex(colours))?)?;
        } else {
            output.write(|out| numpy::write_npy(out, values.shape(), values.iter().copied()))?;
        }
        if self.json { console::print_json(&facts) } else { Ok(()) }
    }

    /// The descriptor, and the parameters that made it.
    fn compute(&self, shape: &Mesh) -> Result<(ArrayD<f64>, Value)> {
        let spinner = console::spinner("solving");
        let options = ShapeOptions { eigenpairs: self.k.get(), ..ShapeOptions::default() };
        let shape = PreparedShape::new(shape, &options)?;
        let modes = shape.modes()?;
        drop(spinner);
        if modes.components() > 1 {
            let (name, components) = (self.shape.display(), modes.components());
            console::warn(format_args!("{name}: {components} components; no heat crosses a gap"));
        }
        let by_vertex = |rows: Array2<f64>| shape.to_original(rows.view()).map(Array2::into_dyn);
        Ok(match self.kind {
            Kind::Hks => {
                let found = hks(modes, &Default::default())?;
                (by_vertex(found.values)?, json!({ "times": found.times }))
            }
            Kind::Sihks => {
                let found = scale_invariant_hks(modes, &Default::default())?;
                (
                    by_vertex(found.values)?,
                    json!({ "start": found.start, "octaves": found.octaves }),
                )
            }
            Kind::Wks => {
                let found = wks(modes, &Default::default())?;
                let facts = json!({ "energies": found.energies, "width": found.width });
                (by_vertex(found.values)?, facts)
            }
            Kind::Shapedna => {
                (Array1::from(shape_dna(modes, &Default::default())?.values).into_dyn(), json!({}))
            }
        })
    }
}
