//! From a fit of simplified copies to a map between the shapes as they were given.

use rayon::prelude::*;
use shapeprint_mesh::{KdTree, Mesh, Point};

use super::{Matchable, fit::Fit, level::Level};
use crate::{
    Side,
    vec3::{Vec3, unit},
};

/// How many of the nearest vertices are tried, in case the nearest lies on a facing surface.
const CANDIDATES: usize = 4;
/// The distance that counts as much as a unit difference of normal.
const NORMAL_COST: f32 = 0.01;
/// Points this far apart along the surface are different places, however near they are in space.
const APART: f32 = 0.3;

/// A repaired shape with its fine level, at one scale.
#[derive(Clone, Copy)]
pub struct Detail<'a> {
    pub surface: &'a Mesh,
    pub normals: &'a [Vec3],
    pub to_fine: &'a [u32],
    pub fine: &'a Level,
}

impl Matchable {
    pub(crate) fn detail(&self) -> Detail<'_> {
        let Self { surface, normals, to_fine, fine, .. } = self;
        Detail { surface, normals, to_fine, fine }
    }
}

/// Where each vertex of the repaired source lands on the target, between its vertices.
pub struct Images {
    pub points: Vec<Point>,
    normals: Vec<Vec3>,
    /// The vertex of the target's fine level that each lands beside.
    beside: Vec<u32>,
}

impl Images {
    /// `fit` is of the fine levels, and bends the shape on the side `moving`.
    pub fn new(source: Detail, target: &Matchable, fit: &Fit, moving: Side) -> Self {
        let Fit { deformation, contacts } = fit;
        let spacing = (target.fine.len() as f32).sqrt().recip();
        // For each fine vertex of the source: its image, and how the surface around it is turned.
        let land = |vertex: usize| {
            let (partner, offset, turn) = match moving {
                Side::Source => {
                    let partner = contacts.forth[vertex] as usize;
                    let offset = deformation.points[vertex] - target.fine.points[partner];
                    (partner, offset, deformation.rotations[vertex])
                }
                Side::Target => {
                    let partner = contacts.back[vertex] as usize;
                    let turn = deformation.rotations[partner].inverse();
                    (
                        partner,
                        turn * (source.fine.points[vertex] - deformation.points[partner]),
                        turn,
                    )
                }
            };
            let normal = target.fine.normals[partner];
            let sideways = (offset - normal * offset.dot(&normal)).cap_magnitude(spacing);
            (target.fine.points[partner] + sideways, turn, partner as u32)
        };
        let landings: Vec<_> = (0..source.fine.len()).map(land).collect();
        let image = |((point, normal), &parent): ((&Point, &Vec3), &u32)| {
            let (landing, turn, _) = landings[parent as usize];
            let offset = point.coords.cast() - source.fine.points[parent as usize];
            (Point::from((landing + turn * offset).cast::<f64>()), turn * normal)
        };
        let vertices = source.surface.positions().iter().zip(source.normals).zip(source.to_fine);
        let (points, normals) = vertices.map(image).unzip();
        let beside = source.to_fine.iter().map(|&parent| landings[parent as usize].2).collect();
        Self { points, normals, beside }
    }

    /// Moves each image halfway to its place in `other`, unless the two disagree altogether.
    pub fn average(&mut self, other: &Self, target: &Matchable) {
        for vertex in 0..self.points.len() {
            if !apart(target, self.beside[vertex], other.beside[vertex]) {
                self.points[vertex] = self.points[vertex].lerp(&other.points[vertex], 0.5);
                self.normals[vertex] = unit(self.normals[vertex] + other.normals[vertex]);
            }
        }
    }

    /// Puts one image elsewhere, `beside` a vertex of the target's fine level.
    pub fn redirect(&mut self, vertex: usize, point: Point, normal: Vec3, beside: u32) {
        (self.points[vertex], self.normals[vertex], self.beside[vertex]) = (point, normal, beside);
    }

    /// How badly a vertex of the repaired target suits an image, as a squared distance.
    pub fn cost(&self, vertex: usize, target: &Matchable, partner: usize) -> f32 {
        let gap = (self.points[vertex] - target.surface.positions()[partner]).norm_squared() as f32;
        gap + ((self.normals[vertex] - target.normals[partner]) * NORMAL_COST).norm_squared()
    }

    /// For each image, the vertex of the repaired target that suits it best.
    pub fn nearest(&self, target: &Matchable) -> Vec<u32> {
        let tree = KdTree::new(target.surface.positions());
        let partner = |vertex: usize| {
            let cost = |&partner: &u32| {
                let is_apart = apart(target, self.beside[vertex], target.to_fine[partner as usize]);
                (is_apart, self.cost(vertex, target, partner as usize).to_bits())
            };
            tree.k_nearest(&self.points[vertex], CANDIDATES)
                .into_iter()
                .min_by_key(cost)
                .unwrap_or(0)
        };
        (0..self.points.len()).into_par_iter().with_min_len(1024).map(partner).collect()
    }
}

/// Whether two vertices of the fine level are [`APART`], as seen from the sample nearest the first.
fn apart(shape: &Matchable, one: u32, other: u32) -> bool {
    let [one, other] = [one, other].map(|vertex| shape.to_coarse[vertex as usize] as usize);
    let distances = shape.atlas.distances.row(shape.atlas.cells[one] as usize);
    distances[other] > distances[one] + APART
}
