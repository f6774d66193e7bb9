//! The parts of one shape.

use nalgebra::Similarity3;
use ndarray::{Array1, Array2};
use rayon::prelude::*;
use shapeprint_mesh::{KdTree, Mesh, Point, Vector};

use crate::{align::Surfel, choice::highest};

/// How many surveyed points vote at a place.
const VOTERS: usize = 4;
/// A triangle larger than this, in square radii, is judged at several places.
const LARGE: f64 = 0.005;

/// Which part lies where on a shape, whatever its triangles.
pub struct Parts {
    pub(super) points: Vec<Surfel>,
    pub(super) tree: KdTree,
    pub(super) votes: Array2<f32>,
    pub(super) similarity: Similarity3<f64>,
    pub(super) numbers: Vec<u32>,
}

impl Parts {
    /// The part of each triangle of the shape, or of each point of a cloud.
    pub fn of(&self, shape: &Mesh) -> Vec<u32> {
        let part = |element: usize| {
            let corners = shape.corners(&shape.element(element as u32));
            let [a, b, c] = corners.map(|corner| self.similarity * corner);
            let (centre, across) = (a + (b - a + (c - a)) / 3.0, (b - a).cross(&(c - a)));
            let normal = across.try_normalize(0.0).unwrap_or_default();
            let mut votes = self.votes_at(&centre, &normal);
            if across.norm() > 2.0 * LARGE {
                [a, b, c]
                    .iter()
                    .for_each(|c| votes += &self.votes_at(&centre.lerp(c, 0.5), &normal));
            }
            self.numbers[highest(votes.view())]
        };
        (0..shape.elements()).into_par_iter().with_min_len(256).map(part).collect()
    }

    /// The part at a point of the surface that has this unit normal.
    pub(crate) fn at(&self, point: &Point, normal: &Vector) -> u32 {
        let normal = self.similarity.isometry.rotation * normal;
        self.numbers[highest(self.votes_at(&(self.similarity * point), &normal).view())]
    }

    /// In the common frame. A point that faces another way, as across a crease, counts less.
    fn votes_at(&self, place: &Point, normal: &Vector) -> Array1<f32> {
        let mut votes = Array1::zeros(self.votes.ncols());
        let (position, normal) = (place.coords.cast::<f32>(), normal.cast::<f32>());
        for voter in self.tree.k_nearest(place, VOTERS) {
            let point = &self.points[voter as usize];
            let nearness = 1.0 / ((point.position - position).norm_squared() + 2e-3);
            let agreement = 0.1 + point.normal.dot(&normal).powi(2);
            votes.scaled_add(nearness * agreement, &self.votes.row(voter as usize));
        }
        votes
    }
}
