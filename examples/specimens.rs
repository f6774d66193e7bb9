//! Places corresponding landmarks on left and right molars, and compares their shapes.
//!
//! `cargo run --release --example specimens` writes `specimens.png`: each tooth after the
//! Procrustes fit, with a colour for each landmark, and last their mean.

#[allow(dead_code, reason = "other examples use the rest")]
mod gallery;

use anyhow::Result;
use shapeprint_matching::{
    CollectionOptions, LandmarkFile, Landmarks, Matchable, Mirror, guide_colours, match_collection,
};
use shapeprint_mesh::{KdTree, Mesh, Point, Vector, repair, subdivide};
use shapeprint_render::ThumbnailOptions;
use shapeprint_samples::{Organ, SpecimenOptions, specimens};

/// The radius of a landmark's dot, at a centroid size of 1.
const DOT: f64 = 0.011;

fn main() -> Result<()> {
    let options = SpecimenOptions { count: 5, chipping: 0.08, ..Default::default() };
    let teeth = specimens(&Organ::Crown.ancestor(0)?, &options)?;
    let shapes = teeth.iter().map(|tooth| Matchable::new(&tooth.mesh));
    let shapes = shapes.collect::<Result<Vec<_>, _>>()?;

    let options = CollectionOptions { mirror: Mirror::Allowed, ..Default::default() };
    let landmarks = Landmarks::new(&match_collection(&shapes, &options)?, &shapes, 48)?;
    let names: Vec<_> =
        landmarks.shapes.iter().map(|&shape| ["a", "b", "c", "d", "e"][shape]).collect();
    landmarks.write(LandmarkFile::Specimens, &names, &mut std::io::stdout())?;

    let fit = &landmarks.procrustes;
    let colours = guide_colours(&Mesh::point_cloud(fit.mean.clone())?);
    let paint = |surface: &Mesh, points: &[Point]| -> Result<_> {
        let (fine, tree) = (subdivide(&subdivide(&repair(surface).mesh)?)?, KdTree::new(points));
        let colour = |vertex: &Point| match tree.nearest(vertex).map(|near| near as usize) {
            Some(near) if (points[near] - vertex).norm() < DOT => colours[near],
            _ => [235, 228, 210],
        };
        let painted = fine.positions().iter().map(colour).collect();
        Ok((fine, painted))
    };
    let mut painted = Vec::new();
    for ((&shape, motion), points) in
        landmarks.shapes.iter().zip(&fit.motions).zip(&fit.coordinates)
    {
        painted
            .push(paint(&teeth[shape].mesh.map_positions(|point| motion.apply(point))?, points)?);
    }
    painted.push(paint(&landmarks.mean_surface, &fit.mean)?);

    // The mean's last axis is its thinnest, and the cusps are on the side that it bulges to.
    let mean = &landmarks.mean_surface;
    let bulge = mean.triangles().iter().map(|t| mean.area_vector(t).z).sum::<f64>().signum();
    let (up, side) = (Some(Vector::z() * bulge), Some(Vector::new(0.0, 0.7, bulge)));
    gallery::save_with(
        "specimens.png",
        painted,
        &ThumbnailOptions { size: 220, up, side, ..Default::default() },
    )
}
