//! Scores a reconstruction against the animation that was scanned.

use rayon::prelude::*;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{Bounds, Frame, KdTree, Mesh, Proximity, sample_surface};

use super::{PosedFrame, Reconstruction};
use crate::{
    Error, Side,
    error::{check_length, check_vertex},
};

/// The points drawn on each surface, and the points of each scan that are followed.
const SURFACE_POINTS: usize = 2000;
const FOLLOWED_POINTS: usize = 64;
const TOLERANCE: f64 = 0.02;

/// One scan and the truth behind it.
#[derive(Debug, Clone, Copy)]
pub struct FrameTruth<'a> {
    /// The scan, as it was given to [`reconstruct`](super::reconstruct).
    pub scan: &'a Mesh,
    /// The whole object in the scan's coordinates, with the same vertex numbers in every frame.
    pub whole: &'a Mesh,
    /// For each vertex of the scan, its vertex on the whole object.
    pub sources: &'a [u32],
}

/// How near a reconstruction comes to the truth. Hidden parts count like any others.
#[derive(Debug, Clone, PartialEq)]
pub struct ReconstructionScores {
    /// For each frame, the share of the true surface that is within the tolerance of the posed mesh;
    /// 0 if the frame was left out.
    pub recovered: Vec<f64>,
    /// For each frame, the share of the posed mesh that is within the tolerance of the true surface.
    pub genuine: Vec<f64>,
    /// The mean geodesic error, over the square root of the area, when a scan's point is carried by
    /// its nearest vertex into another frame, and from there to the nearest true vertex. All ordered
    /// pairs of posed frames count; there is none if fewer than two are posed.
    pub error: Option<f64>,
}

impl ReconstructionScores {
    /// The tolerance is 2% of the diagonal of the box around the true frame, along its principal axes.
    pub fn new(found: &Reconstruction, truths: &[FrameTruth]) -> Result<Self, Error> {
        check_length("true frames", truths.len(), found.frames.len())?;
        for truth in truths {
            let count = truths[0].whole.positions().len();
            check_length("vertices in a true frame", truth.whole.positions().len(), count)?;
            check_length("sources of a scan", truth.sources.len(), truth.scan.positions().len())?;
            truth
                .sources
                .iter()
                .try_for_each(|&vertex| check_vertex(Side::Target, vertex, count))?;
        }
        let shares = |(frame, truth): (&Result<PosedFrame, _>, &FrameTruth)| {
            let Ok(PosedFrame { mesh, .. }) = frame else { return Ok((0.0, 0.0)) };
            let tolerance = TOLERANCE * diagonal(truth.whole)?;
            Ok((
                share_near(truth.whole, mesh, tolerance)?,
                share_near(mesh, truth.whole, tolerance)?,
            ))
        };
        let shares = found.frames.par_iter().zip(truths).map(shares);
        let (recovered, genuine) = shares.collect::<Result<_, Error>>()?;
        Ok(Self { recovered, genuine, error: mean_error(found, truths)? })
    }

    /// The means of [`recovered`](Self::recovered) and [`genuine`](Self::genuine) over all frames.
    pub fn mean_shares(&self) -> [f64; 2] {
        [&self.recovered, &self.genuine]
            .map(|shares| shares.iter().sum::<f64>() / shares.len() as f64)
    }
}

fn diagonal(shape: &Mesh) -> Result<f64, Error> {
    let frame = Frame::new(shape)?;
    let bounds = Bounds::around(shape.positions().iter().map(|point| frame.coordinates(point)));
    Ok(frame.scale * bounds.map_or(0.0, |bounds| bounds.extent().norm()))
}

fn share_near(surface: &Mesh, other: &Mesh, tolerance: f64) -> Result<f64, Error> {
    let (points, other) =
        (sample_surface(surface, SURFACE_POINTS, 0)?, Proximity::new(other.clone()));
    let near =
        points.iter().filter(|point| other.closest_within(&point.position, tolerance).is_some());
    Ok(near.count() as f64 / points.len() as f64)
}

fn mean_error(found: &Reconstruction, truths: &[FrameTruth]) -> Result<Option<f64>, Error> {
    let posed = found.frames.iter().zip(truths).filter_map(|(frame, truth)| {
        Some((&frame.as_ref().ok()?.mesh, truth, KdTree::new(truth.whole.positions())))
    });
    let posed: Vec<_> = posed.collect();
    let [(_, FrameTruth { whole, .. }, _), _, ..] = posed[..] else { return Ok(None) };
    let paths = EdgePaths::new(whole, Links::Unfolded)?;
    let mut errors = Vec::new();
    for (from, (mesh, truth, _)) in posed.iter().enumerate() {
        let (tree, count) = (KdTree::new(mesh.positions()), truth.sources.len());
        let points: Vec<_> = (0..FOLLOWED_POINTS.min(count))
            .map(|n| n * count / FOLLOWED_POINTS.min(count))
            .collect();
        let table =
            paths.table(&points.iter().map(|&point| truth.sources[point]).collect::<Vec<_>>())?;
        for (&point, distances) in points.iter().zip(table.rows()) {
            let vertex = tree.nearest(&truth.scan.positions()[point]).ok_or(Error::NoSurface)?;
            let others = posed.iter().enumerate().filter(|&(to, _)| to != from);
            let landed = others.filter_map(|(_, (mesh, _, tree))| {
                tree.nearest(&mesh.positions()[vertex as usize])
            });
            errors.extend(landed.map(|vertex| f64::from(distances[vertex as usize])));
        }
    }
    Ok(Some(errors.iter().sum::<f64>() / errors.len() as f64 / whole.area().sqrt()))
}
