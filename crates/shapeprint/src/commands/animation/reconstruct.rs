use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use shapeprint_matching::{
    FrameTruth, PointMap, ReconstructOptions, Reconstruction, ReconstructionScores, guide_colours,
    reconstruct,
};
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_mesh_io::ReadOptions;

use super::{frames, numbered};
use crate::{
    console, inputs,
    output::{Output, create_folder, require_unused},
};

/// A frame with less of its scan on the mesh is worth a warning.
const POOR_FIT: f64 = 0.9;

/// Make one complete mesh, and its pose in every frame, from partial scans of a deforming object
///
/// Writes DIR/mesh.ply; for each frame, counted from 0, pose-000.ply in the scan's coordinates and
/// map-000.txt from the scan's vertices to the mesh's; and report.json. A frame that is unreadable,
/// empty or unrelated is reported and left out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint reconstruct scans/ -o animation
  shapeprint reconstruct take3/frame*.ply -o animation --samples 2000
  shapeprint reconstruct scans/ -o animation --truth scans/truth")]
pub struct Reconstruct {
    /// Meshes or point clouds in the order of time, or a folder of them
    #[arg(value_name = "FRAME", required = true)]
    frames: Vec<PathBuf>,
    /// A new or empty folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Samples of each scan; more give finer detail, and take longer
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(200..=5000))]
    #[arg(default_value_t = ReconstructOptions::default().samples as u16)]
    samples: u16,
    /// Score the result against the ground truth that `scan` wrote
    #[arg(long, value_name = "DIR")]
    truth: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    vertices: usize,
    triangles: usize,
    frames: Vec<FrameReport>,
    scores: Option<Scores>,
}

#[derive(Serialize)]
struct FrameReport {
    path: String,
    explained: Option<f64>,
    left_out: Option<String>,
}

#[derive(Serialize)]
struct Scores {
    recovered: f64,
    genuine: f64,
    error: Option<f64>,
}

impl Reconstruct {
    pub fn run(self) -> Result<()> {
        require_unused(&self.output)?;
        let files = frames::list(&self.frames)?;
        let read = |file: &PathBuf| match inputs::shape(file, &ReadOptions::WITHOUT_TEXTURES) {
            Ok(scan) => Ok((scan, None)),
            Err(fault) => {
                console::skip(&fault);
                Ok((Mesh::point_cloud(Vec::new())?, Some(format!("{fault:#}"))))
            }
        };
        let (scans, faults): (Vec<_>, Vec<_>) = files.iter().map(read).collect::<Result<_>>()?;
        let truths = self.truth.as_ref().map(|folder| {
            let read = |(file, scan): (&PathBuf, &Mesh)| read_truth(folder, file, scan);
            files.iter().zip(&scans).map(read).collect::<Result<Vec<_>>>()
        });
        let truths = truths.transpose()?;

        let spinner = console::spinner("reconstructing");
        let found = reconstruct(&scans, &ReconstructOptions { samples: self.samples.into() })?;
        drop(spinner);
        self.write_shapes(&found)?;
        let frames = files.iter().zip(&found.frames).zip(faults).map(|((file, frame), fault)| {
            let (path, explained) =
                (file.display().to_string(), frame.as_ref().ok().map(|f| f.explained));
            let omission = frame.as_ref().err().filter(|_| fault.is_none());
            omission.inspect(|cause| console::note(format_args!("skipped {path}: {cause}")));
            if let Some(share) = explained.filter(|&share| share < POOR_FIT) {
                console::warn(format_args!("{path}: only {:.0}% lies on the mesh", 100.0 * share));
            }
            FrameReport { path, explained, left_out: fault.or(omission.map(ToString::to_string)) }
        });
        let report = Report {
            vertices: found.mesh.positions().len(),
            triangles: found.mesh.triangles().len(),
            frames: frames.collect(),
            scores: truths.map(|truths| score(&found, &scans, &truths)).transpose()?,
        };
        let text = serde_json::to_string_pretty(&report)? + "\n";
        Output::new(&self.output.join("report.json"), &["json"], [])?.write_text(&text)?;
        if self.json { console::print_json(&report) } else { report.print() }
    }

    /// The mesh and its poses share their colours, which show what corresponds.
    fn write_shapes(&self, found: &Reconstruction) -> Result<()> {
        create_folder(&self.output)?;
        let colours = Colouring::Vertex(guide_colours(&found.mesh));
        let write = |file: PathBuf, mesh: &Mesh| -> Result<()> {
            Ok(shapeprint_mesh_io::write(file, &mesh.clone().with_colouring(colours.clone())?)?)
        };
        write(self.output.join("mesh.ply"), &found.mesh)?;
        found.frames.par_iter().enumerate().try_for_each(|(number, frame)| {
            let Ok(frame) = frame else { return Ok(()) };
            let place = [number, found.frames.len()];
            write(numbered(&self.output, "pose", place, "ply"), &frame.mesh)?;
            let map = numbered(&self.output, "map", place, "txt");
            Output::new(&map, &["txt"], [])?.write(|out| frame.map.write(out))
        })
    }
}

impl Report {
    fn print(&self) -> Result<()> {
        let posed = self.frames.iter().filter(|frame| frame.left_out.is_none()).count();
        console::print(|out| {
            writeln!(out, "mesh       {} vertices, {} triangles", self.vertices, self.triangles)?;
            writeln!(out, "posed      {posed} of {}", console::count(self.frames.len(), "frame"))?;
            let Some(Scores { recovered, genuine, error }) = self.scores else { return Ok(()) };
            writeln!(out, "recovered  {:.1}% of the true surface", 100.0 * recovered)?;
            writeln!(out, "genuine    {:.1}% of the mesh", 100.0 * genuine)?;
            error.map_or(Ok(()), |error| writeln!(out, "error      {:.2}", 100.0 * error))
        })
    }
}

/// The whole frame behind a scan, and the map to it.
fn read_truth(folder: &Path, file: &Path, scan: &Mesh) -> Result<(Mesh, Vec<u32>)> {
    let named =
        |extension| folder.join(file.file_name().unwrap_or_default()).with_extension(extension);
    let whole = inputs::shape(&named("ply"), &ReadOptions::WITHOUT_TEXTURES)?;
    if scan.positions().is_empty() {
        return Ok((whole, Vec::new()));
    }
    let map = PointMap::read(named("txt"), [scan, &whole].map(|shape| shape.positions().len()))?;
    let sources = map.targets().iter().copied().collect::<Option<_>>();
    Ok((
        whole,
        sources.with_context(|| format!("{}: a vertex has no match", named("txt").display()))?,
    ))
}

fn score(found: &Reconstruction, scans: &[Mesh], truths: &[(Mesh, Vec<u32>)]) -> Result<Scores> {
    let truths = scans.iter().zip(truths);
    let truths: Vec<_> =
        truths.map(|(scan, (whole, sources))| FrameTruth { scan, whole, sources }).collect();
    let scores = ReconstructionScores::new(found, &truths)?;
    let [recovered, genuine] = scores.mean_shares();
    Ok(Scores { recovered, genuine, error: scores.error })
}
