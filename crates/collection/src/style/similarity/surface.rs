//! A shape as the measure sees it: visible points and feature curves, standing upright.

use nalgebra::Matrix3;
use rayon::prelude::*;
use shapeprint_descriptors::views::framed;
use shapeprint_mesh::{KdTree, Mesh, Neighbours, Point, RayCaster, Vector, repair, sample_surface};

use super::{
    creases::{Corner, Crease, creases},
    samples::{Sample, measure_bends},
    stance::standing_turn,
};
use crate::Error;

const SAMPLES: usize = 3000;
const NEIGHBOURS: usize = 12;
/// A crease this many sample spacings from the nearest visible sample is hidden.
const HIDDEN: f64 = 2.0;

/// Up is +y. The box around it is centred, and its longest side is 1.
pub(crate) struct Surface {
    pub mesh: Mesh,
    /// In random order, and never none.
    pub samples: Vec<Sample>,
    pub neighbours: Neighbours,
    /// Each with the sample nearest to it.
    pub creases: Vec<(Crease, usize)>,
    pub corners: Vec<Corner>,
    pub extent: Vector,
    /// The area that is seen.
    pub area: f64,
    /// The directions of x, y and z in the shape as it was given, as rows. They may be left-handed.
    pub axes: Matrix3<f64>,
    centre: Point,
    longest_side: f64,
    tree: KdTree,
}

impl Surface {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (mesh, frame, facing) = framed(shape)?;
        let mesh = repair(&mesh.map_positions(|p| facing.tr_mul(&p.coords).into())?).mesh;
        let bounds = mesh.bounds().ok_or(Error::NoSurface)?;
        let size = bounds.extent().max();
        let mesh = mesh.map_positions(|p| ((p - bounds.centre()) / size).into())?;

        let rays = RayCaster::new(&mesh);
        let normal = |triangle| mesh.area_vector(&mesh.element(triangle)).try_normalize(0.0);
        let points = sample_surface(&mesh, SAMPLES, 0).map_err(|_| Error::NoSurface)?;
        let mut samples: Vec<Sample> = (points.par_iter().with_min_len(256))
            .filter_map(|point| {
                Sample::probe(&rays, point.position.coords, normal(point.triangle)?)
            })
            .collect();
        if samples.is_empty() {
            return Err(Error::NoSurface);
        }
        let area = mesh.area() * samples.len() as f64 / SAMPLES as f64;

        let turn = standing_turn(mesh.positions(), &samples, &(bounds.extent() / size), area);
        for sample in &mut samples {
            sample.position = turn * sample.position;
            sample.normal = turn * sample.normal;
            sample.runs = turn.abs() * sample.runs;
        }
        let tree = KdTree::new(&samples.iter().map(|s| s.position.into()).collect::<Vec<_>>());
        let neighbours = tree.neighbours(NEIGHBOURS);
        measure_bends(&mut samples, &neighbours);

        let reach = HIDDEN * (area / samples.len() as f64).sqrt();
        let seen_near = |position: Vector| {
            let nearest = tree.nearest(&position.into())? as usize;
            ((samples[nearest].position - position).norm() < reach).then_some(nearest)
        };
        let mesh = mesh.map_positions(|p| turn * p)?;
        let (creases, mut corners) = creases(&mesh);
        corners.retain(|corner| seen_near(corner.position).is_some());
        let creases = creases.into_iter().filter_map(|c| Some((c, seen_near(c.middle)?))).collect();

        let squared = facing.tr_mul(&frame.axes);
        Ok(Self {
            mesh,
            samples,
            neighbours,
            creases,
            corners,
            extent: turn.abs() * bounds.extent() / size,
            area,
            axes: turn * squared,
            centre: frame.centre + squared.tr_mul(&bounds.centre().coords) * frame.scale,
            longest_side: size * frame.scale,
            tree,
        })
    }

    /// The sample nearest to a point of the shape as it was given.
    pub fn sample_at(&self, point: &Point) -> usize {
        let placed = self.axes * ((point - self.centre) / self.longest_side);
        self.tree.nearest(&placed.into()).unwrap_or_default() as usize
    }

    /// From 0 on the floor to 1 at the top.
    pub fn height(&self, position: &Vector) -> f64 {
        position.y / self.extent.y.max(1e-3) + 0.5
    }
}

/// A position and a direction as one point of six dimensions.
pub(super) fn joined(position: &Vector, direction: &Vector) -> [f32; 6] {
    [position.x, position.y, position.z, direction.x, direction.y, direction.z].map(|x| x as f32)
}
