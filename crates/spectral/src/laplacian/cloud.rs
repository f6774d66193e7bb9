use rayon::prelude::*;
use shapeprint_mesh::{Bounds, Groups, Mesh, Point, Triangle, Vector, nearest_neighbours, repair};

use super::{
    Laplacian,
    fan::Fan,
    intrinsic::{Triangulation, check_scale},
    robust::{Elements, delaunay_cover},
};
use crate::Error;

/// Points per parallel task.
const RUN: usize = 1024;
/// What each of the three layers contributes.
pub(super) const LAYER_SHARE: f64 = 1.0 / 3.0;
/// The weight that ties a duplicate to its original. Ordinary edges weigh about one.
const DUPLICATE_WEIGHT: f64 = 1e6;

/// How a point cloud becomes a surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CloudOptions {
    /// How many neighbours give each point its tangent plane and its triangles: 3 to 1,000, and 30
    /// by default.
    pub neighbours: usize,
}

impl Default for CloudOptions {
    fn default() -> Self {
        Self { neighbours: 30 }
    }
}

/// The Laplacian of the surface that a mesh's vertices sample. Its triangles are ignored.
///
/// Sharp and Crane, "A Laplacian for nonmanifold triangle meshes", 2020: each point proposes its
/// Delaunay triangles in its tangent plane, so most triangles are proposed three times. The paper
/// glues the copies to each other, which on random samples lowers eigenvalues by about 5%. Here
/// they form three separate layers, whose robust Laplacians are averaged. Where the points agree,
/// that is the Laplacian of the mesh that they agree on.
///
/// Every point has a row and a positive mass. Duplicates share their mass and are tied together by
/// a heavy edge, and collinear points act as a thin ribbon.
pub fn point_cloud_laplacian(cloud: &Mesh, options: &CloudOptions) -> Result<Laplacian, Error> {
    let distinct = repair(&Mesh::point_cloud(cloud.positions().to_vec())?);
    let mut elements = fan_elements(distinct.mesh.positions(), &[], options)?;
    if elements.mass.len() < distinct.vertex_map.len() {
        let copies = Groups::new(elements.mass.len(), distinct.vertex_map.iter().copied().zip(0..));
        for (ends, _) in &mut elements.edges {
            *ends = ends.map(|end| copies.of(end as usize)[0]);
        }
        for group in (0..copies.count()).map(|point| copies.of(point)) {
            elements
                .edges
                .extend(group[1..].iter().map(|&copy| ([group[0], copy], DUPLICATE_WEIGHT)));
        }
        let share =
            |&point: &u32| elements.mass[point as usize] / copies.of(point as usize).len() as f64;
        elements.mass = distinct.vertex_map.iter().map(share).collect();
    }
    Ok(elements.into_laplacian())
}

/// [`point_cloud_laplacian`] for points that repair has already merged. `lift` is empty, or has
/// three more coordinates for each point.
pub(crate) fn distinct_points_laplacian(
    points: &[Point],
    lift: &[Vector],
    options: &CloudOptions,
) -> Result<Laplacian, Error> {
    Ok(fan_elements(points, lift, options)?.into_laplacian())
}

fn fan_elements(
    points: &[Point],
    lift: &[Vector],
    options: &CloudOptions,
) -> Result<Elements, Error> {
    let mut elements = Elements::new(points.len());
    for cover in layer_covers(points, lift, options)? {
        elements.add(cover, LAYER_SHARE);
    }
    Ok(elements)
}

/// The Delaunay triangulation of each layer that has triangles. The points must be distinct.
pub(super) fn layer_covers(
    points: &[Point],
    lift: &[Vector],
    options: &CloudOptions,
) -> Result<Vec<Triangulation>, Error> {
    if !(3..=1000).contains(&options.neighbours) {
        let value = options.neighbours as f64;
        return Err(Error::BadOption { name: "neighbours", value, expected: "from 3 to 1000" });
    }
    let bounds = Bounds::around(points.iter().copied()).filter(|_| points.len() >= 3);
    check_scale(bounds.ok_or(Error::TooFewPoints { distinct: points.len() })?.extent().amax())?;

    let layers = layers(points.len(), &fans(points, options.neighbours));
    let layers = layers.into_par_iter().filter(|layer| !layer.is_empty());
    let covers = layers.map(|layer| delaunay_cover(&Mesh::new(points.to_vec(), layer)?, lift));
    covers.collect::<Vec<_>>().into_iter().collect()
}

/// Every point's triangles, in runs of points.
fn fans(points: &[Point], neighbours: usize) -> Vec<Vec<Triangle>> {
    let neighbours = nearest_neighbours(points, neighbours);
    let run = |start: usize| {
        let (mut fan, mut triangles) = (Fan::default(), Vec::with_capacity(7 * RUN));
        for centre in start..points.len().min(start + RUN) {
            fan.triangulate(points, centre as u32, neighbours.of(centre), &mut triangles);
        }
        triangles
    };
    (0..points.len()).into_par_iter().step_by(RUN).map(run).collect()
}

/// The distinct triangles that at least one, at least two and all three corners proposed.
fn layers(points: usize, fans: &[Vec<Triangle>]) -> [Vec<Triangle>; 3] {
    let mut by_lowest_corner = Groups::new(
        points,
        fans.iter().flatten().map(|&[a, b, c]| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            (low, u64::from(a ^ b ^ c ^ low ^ high) << 32 | u64::from(high))
        }),
    );
    let mut layers = [(); 3].map(|()| Vec::with_capacity(2 * points));
    for low in 0..points {
        let others = by_lowest_corner.of_mut(low);
        others.sort_unstable();
        for copies in others.chunk_by(u64::eq) {
            let triangle = [low as u32, (copies[0] >> 32) as u32, copies[0] as u32];
            layers.iter_mut().take(copies.len()).for_each(|layer| layer.push(triangle));
        }
    }
    layers
}
