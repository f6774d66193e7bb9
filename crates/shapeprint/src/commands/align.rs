use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use shapeprint_matching::{RigidAlignment, RigidOptions};
use shapeprint_mesh::{Alignable, Mesh, Motion, Size};
use shapeprint_mesh_io::{ReadOptions, Unit};

use crate::{
    console, inputs,
    json::matrix,
    output::{Output, WRITABLE},
};

/// A root mean square deviation above this share of the radius is worth a warning.
const POOR_FIT: f64 = 0.05;

/// Lay one shape on another from any position, and say how far they differ
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint align scan.ply model.stl -o scan-aligned.ply
  shapeprint align left.obj right.obj --allow-mirror --scale --json")]
pub struct Align {
    /// The mesh or point cloud to move
    moving: PathBuf,
    /// The one that stays; deviations are in its units
    fixed: PathBuf,
    /// Write the moved shape: .off, .obj, .ply, .stl or .xyz
    #[arg(short, long, value_name = "F")]
    output: Option<PathBuf>,
    /// Also fit one scale factor, as between inches and millimetres
    #[arg(long)]
    scale: bool,
    /// Reflect the shape if that fits clearly better
    #[arg(long)]
    allow_mirror: bool,
    /// Print the matrix and the deviation as JSON
    #[arg(long)]
    json: bool,
}

impl Align {
    pub fn run(self) -> Result<()> {
        let output =
            Output::optional(self.output.as_deref(), &WRITABLE, [&*self.moving, &*self.fixed])?;
        let reading =
            if output.is_some() { ReadOptions::default() } else { ReadOptions::WITHOUT_TEXTURES };
        let (shape, own_unit, moving) = prepare(&self.moving, &reading)?;
        let (_, fixed_unit, fixed) = prepare(&self.fixed, &ReadOptions::WITHOUT_TEXTURES)?;
        let size = if self.scale { Size::Fit } else { Size::Keep };
        let spinner = console::spinner("aligning");
        let options = RigidOptions { size, allow_mirror: self.allow_mirror };
        let RigidAlignment { motion, deviation, .. } =
            RigidAlignment::new(&moving, &fixed, &options);
        drop(spinner);

        let ratio = moving.frame().scale * motion.scale / fixed.frame().scale;
        if !self.scale && !(0.8..1.25).contains(&ratio) {
            let name = self.moving.display();
            console::warn(format_args!("{name}: {ratio:.3} times as large; --scale fits the size"));
        } else if deviation.rms > POOR_FIT * fixed.radius() {
            console::warn("the shapes fit poorly, and may not be the same object");
        }
        if let Some(output) = output {
            let unit = if self.scale { fixed_unit } else { own_unit };
            output.write_copy(&moved(&shape, &motion)?, unit)?;
        }
        let matrix = matrix(&motion);
        let is_mirrored = motion.rotation.determinant() < 0.0;
        let (mean, rms, largest) = (deviation.mean, deviation.rms, deviation.largest);
        if self.json {
            return console::print_json(&json!({
                "matrix": matrix,
                "scale": motion.scale,
                "mirrored": is_mirrored,
                "deviation": { "mean": mean, "rms": rms, "largest": largest },
            }));
        }
        console::print(|out| {
            writeln!(out, "deviation  mean {mean:.3e}, rms {rms:.3e}, largest {largest:.3e}")?;
            writeln!(
                out,
                "scale      {:.6e}{}",
                motion.scale,
                if is_mirrored { ", mirrored" } else { "" }
            )?;
            writeln!(out, "matrix")?;
            matrix
                .iter()
                .try_for_each(|[a, b, c, d]| writeln!(out, "{a:17.9e}{b:17.9e}{c:17.9e}{d:17.9e}"))
        })
    }
}

/// A reflected shape is rewound, so that it still faces outward.
fn moved(shape: &Mesh, motion: &Motion) -> Result<Mesh> {
    let moved = shape.map_positions(|point| motion.apply(point))?;
    Ok(if motion.rotation.determinant() > 0.0 { moved } else { moved.rewound() })
}

fn prepare(path: &Path, options: &ReadOptions) -> Result<(Mesh, Option<Unit>, Alignable)> {
    let (shape, unit) = inputs::original(path, options)?;
    let prepared = Alignable::new(&shape).with_context(|| path.display().to_string())?;
    Ok((shape, unit, prepared))
}
