//! A triangulation known only by its connectivity and its edge lengths.

use rayon::prelude::*;
use shapeprint_mesh::{Mesh, Vector};

use super::PARALLEL_GRAIN;
use crate::Error;

/// The twin of a half-edge that has none.
pub(super) const BOUNDARY: u32 = u32::MAX;

/// After mollification, two sides exceed the third by this share of the mean edge length.
const MOLLIFICATION: f64 = 1e-5;

/// Refuses lengths at which areas or eigenvalues could overflow.
pub(super) fn check_scale(length: f64) -> Result<(), Error> {
    match length {
        1e-60..1e60 => Ok(()),
        0.0 => Err(Error::NoArea),
        _ => Err(Error::ExtremeScale { length }),
    }
}

/// Half-edge 3f + i runs from corner i of face f to the next corner. Edges may be loops, and two
/// faces may share several edges.
pub(super) struct Triangulation {
    /// The vertex at which each half-edge starts.
    pub tail: Vec<u32>,
    pub twin: Vec<u32>,
    pub length: Vec<f64>,
    /// The cotangent of the angle opposite each half-edge.
    pub cotangent: Vec<f64>,
    /// One for each face.
    pub area: Vec<f64>,
    /// How many times the faces cover the surface: 1 or 2.
    pub sheets: f64,
}

/// The half-edge that follows `half` in its face.
#[inline]
pub(super) fn next(half: usize) -> usize {
    if half % 3 == 2 { half - 2 } else { half + 1 }
}

/// A triangle's area and the cotangents opposite its sides.
#[inline]
pub(super) fn measure([a, b, c]: [f64; 3]) -> (f64, [f64; 3]) {
    let four_areas = ((a + b + c) * (b + c - a) * ((a + c - b) * (a + b - c))).sqrt();
    let (a, b, c, scale) = (a * a, b * b, c * c, four_areas.recip());
    (0.25 * four_areas, [(b + c - a) * scale, (a + c - b) * scale, (a + b - c) * scale])
}

impl Triangulation {
    /// Faces that are not yet glued, with every edge lengthened by the least amount that leaves no
    /// face degenerate. `lift` is empty, or has three more coordinates for each vertex.
    pub fn mollified(mesh: &Mesh, lift: &[Vector]) -> Result<Self, Error> {
        let triangles = mesh.triangles();
        let mut lengths = vec![[0.0; 3]; triangles.len()];
        let runs = lengths.par_chunks_mut(PARALLEL_GRAIN).zip(triangles.par_chunks(PARALLEL_GRAIN));
        runs.for_each(|(lengths, triangles)| {
            for (squares, triangle) in lengths.iter_mut().zip(triangles) {
                let [a, b, c] = mesh.corners(triangle);
                *squares = [(b - a).norm_squared(), (c - b).norm_squared(), (a - c).norm_squared()];
                if !lift.is_empty() {
                    let [a, b, c] = triangle.map(|vertex| lift[vertex as usize]);
                    let rises = squares.iter_mut().zip([b - a, c - b, a - c]);
                    rises.for_each(|(square, rise)| *square += rise.norm_squared());
                }
            }
            lengths.as_flattened_mut().iter_mut().for_each(|length| *length = length.sqrt());
        });

        let (mut total, mut least_slack) = (0.0, f64::INFINITY);
        for &[a, b, c] in &lengths {
            total += a + b + c;
            least_slack = least_slack.min(a + b + c - 2.0 * a.max(b).max(c));
        }
        let mean = total / (3 * lengths.len()) as f64;
        check_scale(mean)?;
        let extra = MOLLIFICATION * mean - least_slack;
        if extra > 0.0 {
            lengths.as_flattened_mut().iter_mut().for_each(|length| *length += extra);
        }

        let (mut area, mut cotangents) = (vec![0.0; lengths.len()], vec![[0.0; 3]; lengths.len()]);
        let runs =
            area.par_chunks_mut(PARALLEL_GRAIN).zip(cotangents.par_chunks_mut(PARALLEL_GRAIN));
        runs.zip(lengths.par_chunks(PARALLEL_GRAIN)).for_each(|((areas, cotangents), lengths)| {
            for ((area, cotangents), &sides) in areas.iter_mut().zip(cotangents).zip(lengths) {
                (*area, *cotangents) = measure(sides);
            }
        });
        Ok(Self {
            tail: triangles.as_flattened().to_vec(),
            twin: vec![BOUNDARY; 3 * triangles.len()],
            length: lengths.into_flattened(),
            cotangent: cotangents.into_flattened(),
            area,
            sheets: 1.0,
        })
    }

    /// The vertices at which a half-edge starts and ends.
    #[inline]
    pub fn ends(&self, half: usize) -> [u32; 2] {
        [self.tail[half], self.tail[next(half)]]
    }

    /// The cotangent opposite a half-edge in the neighbouring face, if there is one.
    #[inline]
    pub fn cotangent_across(&self, half: usize) -> Option<f64> {
        self.cotangent.get(self.twin[half] as usize).copied()
    }

    #[inline]
    pub fn glue(&mut self, half: u32, twin: u32) {
        self.twin[half as usize] = twin;
        self.twin[twin as usize] = half;
    }
}
