//! Evenly spread vertices, with the distance and the direction from each to each.

use nalgebra::{Matrix2, Vector2};
use ndarray::{Array2, ArrayView1};
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, plane_across, surface_normals};

use super::piece::Piece;
use crate::Error;

/// Rows of distances to every vertex that are held at once, by each thread.
const BATCH: usize = 64;
/// Gradients are fitted within this distance, to no more vertices than this.
const STENCIL_RADIUS: f64 = 0.035;
const STENCIL_VERTICES: usize = 48;
const CIRCLES: usize = 16;
const CIRCLE_SPACING: f32 = 0.03;
/// The usual relative change in the length of a circle between two poses.
const CIRCLE_NOISE: f32 = 0.05;

/// What one sample looks like from every sample.
pub(super) struct Field {
    pub distances: Vec<f32>,
    /// The gradient of the distance, in a right-handed tangent frame at each sample. It is shorter
    /// than 1 where the direction is unclear: at tips, and where two ways are equally long.
    pub gradients: [Vec<f32>; 2],
    /// The logarithms of the lengths of geodesic circles around the sample, over flat ones.
    pub circles: [f32; CIRCLES],
}

impl Field {
    /// The distance at a sample, and its gradient there or in the mirror image.
    #[inline(always)]
    pub fn at(&self, sample: usize, handedness: Handedness) -> (f32, [f32; 2]) {
        let (x, y) = (self.gradients[0][sample], self.gradients[1][sample]);
        (self.distances[sample], [x, if handedness == Handedness::Same { y } else { -y }])
    }
}

pub(super) struct Samples {
    pub piece: Piece,
    /// By farthest-point sampling, so that any prefix is evenly spread; then the pinned ones.
    pub vertices: Vec<u32>,
    /// How many are not pinned.
    pub spread: usize,
    /// For each vertex, the nearest of those.
    pub cells: Vec<usize>,
    pub fields: Vec<Field>,
}

/// Weights that turn the values at some vertices into a gradient.
type Stencil = Vec<(usize, [f32; 2])>;

impl Samples {
    pub fn new(piece: Piece, count: usize, pinned: &[u32]) -> Result<Self, Error> {
        let farthest = piece.paths.farthest_points(count, piece.tip()?)?;
        let cells = farthest.nearest.iter().map(|cell| cell.unwrap_or(0) as usize).collect();
        let vertices = [&farthest.vertices, pinned].concat();
        let stencils = stencils(&piece, &vertices)?;
        let field = |row: ArrayView1<f32>| Field {
            distances: vertices.iter().map(|&vertex| row[vertex as usize]).collect(),
            gradients: [0, 1].map(|axis| {
                let slope =
                    |stencil: &Stencil| stencil.iter().map(|(v, w)| w[axis] * row[*v]).sum();
                stencils.iter().map(slope).collect()
            }),
            circles: circles(row, &piece.areas),
        };
        let batch = |sources| Ok(piece.paths.table(sources)?.outer_iter().map(field).collect());
        let batches: Result<Vec<Vec<Field>>, Error> =
            vertices.par_chunks(BATCH).map(batch).collect();
        let fields = batches?.into_iter().flatten().collect();
        Ok(Self { piece, spread: farthest.vertices.len(), vertices, cells, fields })
    }

    /// The vertex of the shape as given at which a sample lies.
    pub fn original(&self, sample: usize) -> u32 {
        self.piece.to_original[self.vertices[sample] as usize]
    }

    /// How alike the circles of each sample here (rows) and each of `other` are; 0 at most. The
    /// tails are heavy, since a contact changes all circles that reach it.
    pub fn log_likelihoods(&self, other: &Self) -> Array2<f32> {
        Array2::from_shape_fn((self.fields.len(), other.fields.len()), |(s, t)| {
            let circles = self.fields[s].circles.iter().zip(&other.fields[t].circles);
            let squares: f32 = circles.map(|(a, b)| (a - b).powi(2)).sum();
            -3.0 * (1.0 + squares / (CIRCLES as f32 * CIRCLE_NOISE.powi(2))).ln()
        })
    }
}

/// Least-squares planes through the vertices near each sample that face its way.
fn stencils(piece: &Piece, samples: &[u32]) -> Result<Vec<Stencil>, Error> {
    let (positions, normals) = (piece.mesh.positions(), surface_normals(&piece.mesh));
    let radius = STENCIL_RADIUS.max(2.0 / (positions.len() as f64).sqrt());
    let mut search = piece.paths.search();
    let stencil = |&sample: &u32| {
        let (ball, _) = search.ball(sample, radius)?;
        let (centre, normal) = (positions[sample as usize], normals[sample as usize]);
        let frame = plane_across(normal);
        let near = ball.iter().step_by(ball.len().div_ceil(STENCIL_VERTICES)).map(|&vertex| {
            let vertex = vertex as usize;
            let offset = Vector2::from(frame.map(|axis| axis.dot(&(positions[vertex] - centre))));
            (vertex, offset, piece.areas[vertex] * normals[vertex].dot(&normal).max(0.0))
        });
        let total = near.clone().map(|(.., weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let mean: Vector2<f64> = near.clone().map(|(_, at, weight)| at * (weight / total)).sum();
        let near = near.map(|(vertex, at, weight)| (vertex, at - mean, weight / total));
        let moments: Matrix2<f64> = near.clone().map(|(_, at, w)| at * at.transpose() * w).sum();
        let ridge = Matrix2::identity() * (0.05 * radius).powi(2);
        let inverse = (moments + ridge).try_inverse().unwrap_or_default();
        Ok(near
            .map(|(vertex, at, weight)| (vertex, (inverse * at * weight).cast().into()))
            .collect())
    };
    samples.iter().map(stencil).collect()
}

fn circles(distances: ArrayView1<f32>, areas: &[f64]) -> [f32; CIRCLES] {
    let mut rings = [0.0; CIRCLES + 2];
    for (&distance, &area) in distances.iter().zip(areas) {
        let place = distance / CIRCLE_SPACING;
        if let Some([inner, outer]) = rings.get_mut(place as usize..place as usize + 2) {
            let outward = place - (place as usize) as f32;
            *inner += area as f32 * (1.0 - outward);
            *outer += area as f32 * outward;
        }
    }
    let flat = |ring: usize| std::f32::consts::TAU * ring as f32 * CIRCLE_SPACING.powi(2);
    std::array::from_fn(|circle| (rings[circle + 1] / flat(circle + 1) + 0.02).ln())
}
