//! One complete mesh, and its pose in every frame, from partial scans of a deforming object.
//!
//! Each frame becomes a `Scan`. A `Sequence` takes the scans back to one rest pose, where they make
//! up a `Model`; a `Tracker` finds that model's pose in another scan, and `doubt` judges it. At the end
//! the scans are meshed in the rest pose, and the mesh is fitted to each.

mod ambiguity;
mod chart;
mod contacts;
mod doubt;
mod fit;
mod graph;
mod grid;
mod growth;
mod limbs;
mod model;
mod placement;
mod rematch;
mod scan;
mod scores;
mod sequence;
mod sight;
mod surface;
mod surfel;
mod template;
mod tracking;

use rayon::prelude::*;
use shapeprint_mesh::{KdTree, Mesh, Point};

pub use self::scores::{FrameTruth, ReconstructionScores};
use self::{
    model::Model,
    scan::{Points, Scan},
    sequence::Sequence,
    tracking::Tracker,
};
pub(crate) use self::{
    surfel::Surfel,
    template::{Hint, Landing, Located, locate},
};
use crate::{Error, PointMap, median::median};

/// The area that each sample stands for, in squared spacings.
const SAMPLE_AREA: f64 = 1.3;
/// A frame whose area, over the usual one, is outside this range shows something else.
const AREA_RANGE: [f64; 2] = [1.0 / 50.0, 8.0];
/// The most frames whose samples are meshed.
const MESHED_FRAMES: usize = 48;
/// A point that is more spacings than this from the mesh has no match.
const MATCH_REACH: f64 = 3.0;

/// Options of [`reconstruct`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReconstructOptions {
    /// About how many samples stand for a scan, from 200 to 5,000. Parts thinner than two samples
    /// are lost. Default: 1,000.
    pub samples: usize,
}

impl Default for ReconstructOptions {
    fn default() -> Self {
        Self { samples: 1000 }
    }
}

/// Why a frame was left out.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Omission {
    /// It has no surface to speak of.
    #[error("it is empty, or has too few points to show a surface")]
    Empty,
    /// It is this many times as long as the usual frame.
    #[error("it is {0:.3} times the size of the other frames; are its units the same?")]
    Size(f64),
    /// No pose of the object fits it, or it shows too little of what the others do.
    #[error("it does not fit the object in the other frames, or overlaps them too little")]
    Unrelated,
    /// A cut or a jump parts it from the frames that are kept, and the object is so symmetric that it
    /// fits across that in more than one way.
    #[error(
        "the motion jumps between it and the other frames, and the object is too symmetric to tell how it has turned"
    )]
    Ambiguous,
}

/// The object in one frame.
#[derive(Debug, Clone)]
pub struct PosedFrame {
    /// The whole mesh, in the coordinates of the frame's scan.
    pub mesh: Mesh,
    /// From the scan's vertices to the mesh's. Points far from the mesh have no match.
    pub map: PointMap,
    /// The share of the scan's surface that lies on the mesh.
    pub explained: f64,
}

/// What [`reconstruct`] found.
#[derive(Debug, Clone)]
pub struct Reconstruction {
    /// Closed and wound outward, in about the pose of one of the frames, and in the scans' units.
    /// Every pose has the same triangles, so equal vertex numbers correspond.
    pub mesh: Mesh,
    /// One for each frame given.
    pub frames: Vec<Result<PosedFrame, Omission>>,
}

/// Reconstructs a deforming object from partial scans, with no template.
///
/// The frames are meshes or point clouds, in the order of time and in the same units. Each may have
/// its own coordinates, and there may be cuts. A frame that cannot be placed on what the others show,
/// or not in only one way, is left out. Time and memory are about linear in the number of frames.
///
/// ```
/// use shapeprint_matching::reconstruct;
/// use shapeprint_samples::{Creature, ScanOptions, Species, scan_animation};
///
/// let motion = Creature::new(Species::Giraffe, &Default::default())?.motion(&[1, 2, 3], 4);
/// let scans = scan_animation(&motion, &ScanOptions::default())?;
/// let frames: Vec<_> = scans.into_iter().map(|scan| scan.mesh).collect();
///
/// let found = reconstruct(&frames, &Default::default())?;
/// // Each scan shows less than half of the surface.
/// assert!(found.mesh.area() > 2.0 * frames[0].area());
/// assert!(found.frames.iter().all(Result::is_ok));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reconstruct(frames: &[Mesh], options: &ReconstructOptions) -> Result<Reconstruction, Error> {
    if !(200..=5000).contains(&options.samples) {
        let (name, expected) = ("the number of samples", "from 200 to 5,000");
        return Err(Error::BadOption { name, value: options.samples as f64, expected });
    }
    let (spacing, prepared) = prepare(frames, options.samples)?;
    let (mut scans, mut numbers) = (Vec::new(), Vec::new());
    for scan in prepared {
        numbers.push(scan.map(|scan| {
            scans.push(scan);
            scans.len() - 1
        }));
    }
    if scans.is_empty() {
        return Err(Error::NoSurface);
    }
    let mut sequence = Sequence::register(&scans);
    if scans.len() > 1 && sequence.placed().count() < 2 {
        return Err(Error::NoOverlap { frames: scans.len() });
    }
    let ambiguous = ambiguity::ambiguous_frames(&sequence, &scans);
    ambiguous.iter().for_each(|&frame| sequence.placements[frame] = None);
    let omission = |frame: usize| match ambiguous.binary_search(&frame) {
        Ok(_) => Omission::Ambiguous,
        Err(_) => Omission::Unrelated,
    };
    let rest = surface::mesh(&sequence.samples(MESHED_FRAMES))?;
    let vertices = rest.positions().iter().zip(rest.vertex_normals());
    let model = Model::new(
        vertices.map(|(p, n)| Surfel { point: p.coords.cast(), normal: n.cast() }).collect(),
    );
    let pose = |(frame, number): (&Mesh, Result<usize, Omission>)| {
        let found = number.and_then(|n| Ok((n, sequence.pose(&model, n).ok_or(omission(n))?)));
        let (number, pose) = match found {
            Ok(found) => found,
            Err(omission) => return Ok(Err(omission)),
        };
        let (scan, expected) = (&scans[number], sequence.expected(&model, number, &pose));
        let fitted = Tracker { model: &model, scan }.revise(pose, &expected);
        let positions = model.posed(&fitted.pose).iter().map(|s| scan.restore(&s.point)).collect();
        let mesh = Mesh::new(positions, rest.triangles().to_vec())?;
        let map = nearest_vertices(frame, &mesh, MATCH_REACH * spacing)?;
        Ok(Ok(PosedFrame { mesh, map, explained: fitted.explained.into() }))
    };
    let frames = frames.par_iter().zip(numbers).map(pose).collect::<Result<_, Error>>()?;
    Ok(Reconstruction { mesh: rest.map_positions(|point| point * spacing)?, frames })
}

/// The distance between samples, in the frames' units, and each frame sampled at that distance.
fn prepare(frames: &[Mesh], samples: usize) -> Result<(f64, Vec<Result<Scan, Omission>>), Error> {
    let points: Vec<_> = frames.par_iter().map(|frame| Points::new(frame, samples)).collect();
    let usable = || points.iter().flatten();
    if usable().next().is_none() {
        return Err(Error::NoSurface);
    }
    let area = median(usable().map(|points| points.area));
    // A sparse cloud cannot give as many samples as were asked for.
    let samples = median(usable().map(|points| 0.5 * points.len() as f64)).min(samples as f64);
    let spacing = (area / (SAMPLE_AREA * samples)).sqrt();
    let scan = |points: Result<Points, Omission>| match points? {
        points if (AREA_RANGE[0]..AREA_RANGE[1]).contains(&(points.area / area)) => {
            Scan::new(&points, spacing)
        }
        points => Err(Omission::Size((points.area / area).sqrt())),
    };
    Ok((spacing, points.into_par_iter().map(scan).collect()))
}

fn nearest_vertices(scan: &Mesh, mesh: &Mesh, reach: f64) -> Result<PointMap, Error> {
    let tree = KdTree::new(mesh.positions());
    let nearest = |point: &Point| {
        tree.nearest(point)
            .filter(|&vertex| (mesh.positions()[vertex as usize] - point).norm() < reach)
    };
    PointMap::new(scan.positions().par_iter().map(nearest).collect(), mesh.positions().len())
}
