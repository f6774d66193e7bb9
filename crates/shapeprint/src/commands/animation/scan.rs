use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use shapeprint_matching::PointMap;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::ReadOptions;
use shapeprint_samples::{Creature, Error, ScanOptions, Species, scan_animation};

use super::{frames, numbered};
use crate::{
    Usage, console, inputs,
    output::{Output, create_folder, require_unused},
};

/// Make partial range scans of an animation, with ground truth
///
/// A camera circles the y axis and scans each frame once, to DIR/scan-000.ply and so on. DIR/truth/
/// gets each whole frame in its scan's coordinates, and the map from the scan to it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint scan -o scans
  shapeprint scan gallop/ -o scans --points --noise 0.002")]
pub struct Scan {
    /// Meshes in the order of time, or a folder of them [default: a generated giraffe]
    #[arg(value_name = "FRAME")]
    frames: Vec<PathBuf>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Pixels across the image, from 16 to 4096
    #[arg(long, value_name = "N", default_value_t = ScanOptions::default().resolution)]
    resolution: usize,
    /// Circles of the camera during the animation
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    #[arg(default_value_t = ScanOptions::default().turns)]
    turns: f64,
    /// Where the camera starts, from +z towards +x
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    #[arg(default_value_t = ScanOptions::default().azimuth)]
    azimuth: f64,
    /// How far above level the camera is
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    #[arg(default_value_t = ScanOptions::default().elevation)]
    elevation: f64,
    /// The standard deviation of depth, as a share of the animation's diagonal
    #[arg(long, value_name = "SHARE", default_value_t = ScanOptions::default().noise)]
    noise: f64,
    /// The coordinates of the scans
    #[arg(long, value_enum, default_value = "camera")]
    coordinates: Coordinates,
    /// Write point clouds, without triangles
    #[arg(long)]
    points: bool,
    /// The same seed gives the same scans
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Coordinates {
    /// The camera's own, as a scanner gives them
    Camera,
    /// The animation's
    World,
    /// Each scan turned and shifted at random
    Random,
}

impl Scan {
    pub fn run(self) -> Result<()> {
        require_unused(&self.output)?;
        let files = frames::list(&self.frames)?;
        let animation = if files.is_empty() {
            Creature::new(Species::Giraffe, &Default::default())?.motion(&[1, 2, 3], 4)
        } else {
            let read = |file: &PathBuf| inputs::shape(file, &ReadOptions::WITHOUT_TEXTURES);
            files.iter().map(read).collect::<Result<_>>()?
        };
        let scans = scan_animation(&animation, &self.options()).map_err(|error| match error {
            Error::NothingToScan { frame } => anyhow!("{}: {error}", files[frame].display()),
            Error::OutOfRange { .. } => Usage(format!("--{error}")).into(),
            error => error.into(),
        })?;

        let (truth, count) = (self.output.join("truth"), scans.len());
        create_folder(&truth)?;
        scans.into_par_iter().enumerate().try_for_each(|(number, scan)| {
            let file = |folder, extension| numbered(folder, "scan", [number, count], extension);
            let seen = if self.points {
                Mesh::point_cloud(scan.mesh.positions().into())?
            } else {
                scan.mesh
            };
            shapeprint_mesh_io::write(file(&self.output, "ply"), &seen)?;
            shapeprint_mesh_io::write(file(&truth, "ply"), &scan.whole)?;
            let sources = scan.sources.into_iter().map(Some).collect();
            let map = PointMap::new(sources, scan.whole.positions().len())?;
            Output::new(&file(&truth, "txt"), &["txt"], [])?.write(|out| map.write(out))
        })?;
        let scans = console::count(count, "scan");
        console::note(format_args!("{}: wrote {scans} and truth/", self.output.display()));
        Ok(())
    }

    fn options(&self) -> ScanOptions {
        let &Self { resolution, turns, azimuth, elevation, noise, seed, .. } = self;
        let coordinates = match self.coordinates {
            Coordinates::Camera => shapeprint_samples::Coordinates::Camera,
            Coordinates::World => shapeprint_samples::Coordinates::World,
            Coordinates::Random => shapeprint_samples::Coordinates::Random,
        };
        ScanOptions { resolution, turns, azimuth, elevation, noise, coordinates, seed }
    }
}
