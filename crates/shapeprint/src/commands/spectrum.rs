use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use ndarray::aview1;
use serde_json::json;
use shapeprint_eval::{Cell, TableWriter};
use shapeprint_mesh_io::ReadOptions;
use shapeprint_spectral::{
    self as spectral, EigenvalueOptions, Eigenvalues, Reweighting, eigenvalues,
};

use crate::{
    Usage,
    batch::{self, Batch},
    choices::at_least_one,
    console, inputs, numpy,
    output::Output,
};

/// Compute the lowest Laplace-Beltrami eigenpairs of a shape, or a table of many shapes' values
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint spectrum hand.off -k 100 -o hand.npz
  shapeprint spectrum bones/ -k 50 --laplacian cotangent --normalise area --reweight -o table.csv")]
pub struct Spectrum {
    /// A mesh or point cloud; for a table, any number, or folders or archives of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many eigenpairs, the zeros included
    #[arg(short, default_value = "100", value_parser = at_least_one::<NonZeroUsize>)]
    k: NonZeroUsize,
    /// F.csv for a row of values for each shape, or F.npz for one shape's values (k), vectors
    /// (n × k) and mass (n) [default: print one shape's values]
    #[arg(short, long, value_name = "F")]
    output: Option<PathBuf>,
    /// The operator
    #[arg(long, value_enum, default_value_t = Laplacian::Robust)]
    laplacian: Laplacian,
    /// What holds at the border of an open surface
    #[arg(long, value_enum, default_value_t = Boundary::Neumann)]
    boundary: Boundary,
    /// Take size out of the values
    #[arg(long, alias = "normalize", value_enum, default_value_t = Normalise::None)]
    normalise: Normalise,
    /// Divide each value by its place in the list, counted from 1
    #[arg(long)]
    reweight: bool,
    /// Print the values as JSON, or for a table what was skipped
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Laplacian {
    /// Intrinsic Delaunay triangles and a lumped mass; for any mesh or point cloud
    Robust,
    /// Plain cotangent weights and the consistent mass matrix, as in LaPy and ShapeDNA
    Cotangent,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Boundary {
    /// Free
    Neumann,
    /// Held at zero
    Dirichlet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Normalise {
    /// Keep the units of the file
    None,
    /// Scale to an area of 1
    #[value(alias = "surface")]
    Area,
    /// Scale a closed surface to a volume of 1
    Volume,
}

impl Spectrum {
    pub fn run(self) -> Result<()> {
        let inputs = || self.paths.iter().map(PathBuf::as_path);
        let output = Output::optional(self.output.as_deref(), &["npz", "csv"], inputs())?;
        match (output, &self.paths[..]) {
            (Some(output), _) if output.extension == "csv" => self.tabulate(&output),
            (output, [path]) if !path.is_dir() => self.solve_one(path, output),
            _ => bail!(Usage("several shapes need -o F.csv".into())),
        }
    }

    fn options(&self) -> EigenvalueOptions {
        EigenvalueOptions {
            count: self.k.get(),
            discretisation: match self.laplacian {
                Laplacian::Robust => spectral::Discretisation::Robust,
                Laplacian::Cotangent => spectral::Discretisation::Cotangent,
            },
            boundary: match self.boundary {
                Boundary::Neumann => spectral::Boundary::Neumann,
                Boundary::Dirichlet => spectral::Boundary::Dirichlet,
            },
            normalisation: match self.normalise {
                Normalise::None => spectral::Normalisation::None,
                Normalise::Area => spectral::Normalisation::Area,
                Normalise::Volume => spectral::Normalisation::Volume,
            },
            reweighting: if self.reweight { Reweighting::Index } else { Reweighting::None },
        }
    }

    fn solve_one(&self, path: &Path, output: Option<Output>) -> Result<()> {
        let options = self.options();
        let is_usual = options == EigenvalueOptions { count: options.count, ..Default::default() };
        let refusal = "--laplacian, --boundary, --normalise and --reweight are not for -o F.npz";
        ensure!(is_usual || output.is_none(), Usage(refusal.into()));
        let shape = inputs::shape(path, &ReadOptions::WITHOUT_TEXTURES)?;
        let name = || path.display().to_string();
        let spinner = console::spinner("solving");
        if !is_usual {
            let found = eigenvalues(&shape, &options).with_context(name)?;
            drop(spinner);
            self.warn(path, &found);
            return self.print(&found.values, json!({ "components": found.components }));
        }
        let spectrum = spectral::spectrum(&shape, options.count).with_context(name)?;
        drop(spinner);
        self.warn_of_counts(path, spectrum.values.len(), spectrum.components);
        if let Some(output) = &output {
            let arrays = [
                ("values", aview1(&spectrum.values).into_dyn()),
                ("vectors", spectrum.vectors.view().into_dyn()),
                ("mass", aview1(&spectrum.mass).into_dyn()),
            ];
            output.write(|out| numpy::write_npz(out, &arrays))?;
        }
        let facts = json!({ "residuals": spectrum.residuals, "components": spectrum.components });
        self.print(&spectrum.values, facts)
    }

    fn tabulate(&self, output: &Output) -> Result<()> {
        let (files, options) = (batch::files(&self.paths)?, self.options());
        output.spare(files.iter().map(PathBuf::as_path))?;
        let batch = Batch::read(files, |shape| {
            let vertices = shape.positions().len();
            ensure!(vertices >= options.count, "has only {vertices} vertices; lower -k");
            let found = eigenvalues(shape, &options)?;
            let count = found.values.len();
            ensure!(count == options.count, "has only {count} eigenvalues; lower -k");
            Ok(found)
        });
        ensure!(!batch.prepared.is_empty(), "there is no usable shape, so no table is written");
        batch.paths.iter().zip(&batch.prepared).for_each(|(path, found)| self.warn(path, found));

        let columns: Vec<_> = (1..=options.count).map(|place| format!("lambda{place}")).collect();
        output.write(|out| {
            let header = ["name"].into_iter().chain(columns.iter().map(String::as_str));
            let mut table = TableWriter::new(out, header)?;
            for (name, found) in batch.names.iter().zip(&batch.prepared) {
                let values = found.values.iter().copied().map(Cell::Number);
                table.row([Cell::Text(name)].into_iter().chain(values))?;
            }
            table.finish()
        })?;
        let shapes = batch.prepared.len();
        if self.json {
            return console::print_json(&json!({ "shapes": shapes, "skipped": batch.skipped }));
        }
        let (rows, skipped) = (console::count(shapes, "row"), batch.skipped.len());
        console::print(|out| writeln!(out, "Wrote {rows}, and skipped {skipped}"))
    }

    fn warn(&self, path: &Path, found: &Eigenvalues) {
        self.warn_of_counts(path, found.values.len(), found.components);
        if matches!(self.boundary, Boundary::Dirichlet) && found.held_vertices == 0 {
            console::warn(format_args!("{}: is closed, so no boundary holds it", path.display()));
        }
    }

    fn warn_of_counts(&self, path: &Path, values: usize, components: usize) {
        let name = path.display();
        if values < self.k.get() {
            console::warn(format_args!("{name}: has only {values} eigenpairs"));
        }
        if components > 1 {
            console::warn(format_args!("{name}: {components} components, whose values are merged"));
        }
    }

    fn print(&self, values: &[f64], mut facts: serde_json::Value) -> Result<()> {
        if self.json {
            facts["values"] = json!(values);
            console::print_json(&facts)
        } else if self.output.is_none() {
            console::print(|out| values.iter().try_for_each(|value| writeln!(out, "{value:?}")))
        } else {
            Ok(())
        }
    }
}
