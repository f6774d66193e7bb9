use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result};
use ndarray::aview1;
use serde_json::json;
use shapeprint_mesh_io::ReadOptions;

use crate::{console, inputs, numpy, output::Output};

/// Compute the lowest Laplace-Beltrami eigenpairs of a shape, in its own units
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint spectrum hand.off -k 100 -o hand.npz")]
pub struct Spectrum {
    /// A mesh or point cloud
    mesh: PathBuf,
    /// How many eigenpairs, the zeros included
    #[arg(short, default_value = "100")]
    k: NonZeroUsize,
    /// Write the arrays values (k), vectors (n × k) and mass (n), instead of printing the values
    #[arg(short, long, value_name = "F.npz")]
    output: Option<PathBuf>,
    /// Print the values and their residuals as JSON
    #[arg(long)]
    json: bool,
}

impl Spectrum {
    pub fn run(self) -> Result<()> {
        let output = self.output.as_deref().map(|path| Output::new(path, &["npz"], [&*self.mesh]));
        let output = output.transpose()?;
        let shape = inputs::shape(&self.mesh, &ReadOptions::WITHOUT_TEXTURES)?;
        let name = self.mesh.display();
        let spinner = console::spinner("solving");
        let spectrum = shapeprint_spectral::spectrum(&shape, self.k.get());
        let spectrum = spectrum.with_context(|| name.to_string())?;
        drop(spinner);

        let (values, components) = (&spectrum.values, spectrum.components);
        if values.len() < self.k.get() {
            console::warn(format_args!("{name}: has only {} eigenpairs", values.len()));
        }
        if components > 1 {
            console::warn(format_args!("{name}: {components} components, each with eigenvalue 0"));
        }
        if let Some(output) = &output {
            let arrays = [
                ("values", aview1(values).into_dyn()),
                ("vectors", spectrum.vectors.view().into_dyn()),
                ("mass", aview1(&spectrum.mass).into_dyn()),
            ];
            output.write(|out| numpy::write_npz(out, &arrays))?;
        }
        if self.json {
            let residuals = &spectrum.residuals;
            console::print_json(
                &json!({ "values": values, "residuals": residuals, "components": components }),
            )?;
        } else if output.is_none() {
            console::print(|out| values.iter().try_for_each(|value| writeln!(out, "{value:?}")))?;
        }
        Ok(())
    }
}
