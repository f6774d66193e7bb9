//! One way in to all methods, in the vertex numbers of the shape as it was given.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_mesh::{Mesh, Repaired, repair};

use crate::{
    EdgePaths, Error, Links,
    error::{check_scale, check_sources, zeroed_table},
    exact::Polyhedron,
    fast_marching::FastMarching,
    heat_method::{HeatMethod, LANES},
};

/// How distances are found. The errors of the approximate methods shrink with the triangles,
/// except those of edge paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The shortest paths on the triangles, to rounding. Time grows as about n^1.5. Not for clouds.
    Exact,
    /// A front that passes from triangle to triangle, in O(n log n). Usually within 1%.
    FastMarching,
    /// Two sparse solves for each source, after factoring once. The fastest for many sources, and
    /// usually within a few percent; but smoothed, and poor on coarse meshes.
    Heat,
    /// Paths through vertices. On a mesh they are never too short.
    Edges(Links),
}

impl Method {
    /// The most accurate method that takes this shape.
    pub fn best_for(shape: &Mesh) -> Self {
        if shape.is_point_cloud() { Self::FastMarching } else { Self::Exact }
    }
}

/// For each vertex, the distance along the surface to the nearest of `sources`. See [`Geodesics`].
pub fn geodesic_distances(
    shape: &Mesh,
    sources: &[u32],
    method: Method,
) -> Result<Vec<f64>, Error> {
    check_sources(sources, shape.positions().len())?;
    Geodesics::new(shape, method)?.distances(sources)
}

/// A mesh or point cloud, prepared for any number of distance queries.
///
/// It works on a [repaired](repair()) copy, so coincident vertices are one, and a soup of triangles
/// is a surface. Paths pass through non-manifold edges and vertices. A vertex that lies on no
/// triangle is infinitely far from all others.
#[derive(Debug)]
pub struct Geodesics {
    mesh: Mesh,
    /// For each vertex as given, its vertex in `mesh`, or [`LOOSE`].
    places: Vec<u32>,
    solver: Solver,
}

const LOOSE: u32 = u32::MAX;

#[derive(Debug)]
enum Solver {
    Exact(Polyhedron),
    FastMarching(FastMarching),
    Heat(Box<HeatMethod>),
    Edges(EdgePaths),
}

impl Geodesics {
    /// Repairs a copy of the shape, and does the work that all sources share.
    pub fn new(shape: &Mesh, method: Method) -> Result<Self, Error> {
        check_scale(shape)?;
        let Repaired { mesh, vertex_map: mut places, loose_vertices, .. } = repair(shape);
        loose_vertices.iter().for_each(|&vertex| places[vertex as usize] = LOOSE);
        let solver = match method {
            Method::Exact => Solver::Exact(Polyhedron::new(&mesh)?),
            Method::FastMarching => Solver::FastMarching(FastMarching::new(&mesh)?),
            Method::Heat => Solver::Heat(Box::new(HeatMethod::new(&mesh)?)),
            Method::Edges(links) => Solver::Edges(EdgePaths::new(&mesh, links)?),
        };
        Ok(Self { mesh, places, solver })
    }

    /// For each vertex, the distance to the nearest of `sources`.
    pub fn distances(&self, sources: &[u32]) -> Result<Vec<f64>, Error> {
        check_sources(sources, self.places.len())?;
        let mut distances = vec![0.0; self.places.len()];
        self.fill(sources, &mut distances)?;
        Ok(distances)
    }

    /// The distances from each source (rows) to each vertex (columns), in parallel.
    pub fn table(&self, sources: &[u32]) -> Result<Array2<f64>, Error> {
        let vertices = self.places.len();
        check_sources(sources, vertices)?;
        let mut table = zeroed_table(sources.len(), vertices)?;
        let batch = if matches!(self.solver, Solver::Heat(_)) { LANES } else { 1 };
        let batches = table.par_chunks_mut(batch * vertices.max(1)).zip(sources.par_chunks(batch));
        batches.try_for_each(|(rows, sources)| {
            let Solver::Heat(heat) = &self.solver else { return self.fill(sources, rows) };
            let placed: Vec<_> = sources.iter().map(|&source| self.placed(&[source])).collect();
            let found = heat.separately(self.mesh.positions(), &placed)?;
            for (lane, (row, &source)) in rows.chunks_mut(vertices).zip(sources).enumerate() {
                self.restore(&[source], |vertex| found[vertex][lane], row);
            }
            Ok(())
        })?;
        Ok(Array2::from_shape_vec((sources.len(), vertices), table).expect("sized above"))
    }

    /// Up to `count` evenly spread vertices, starting with `first`, or with the first vertex on the
    /// surface if that one is loose.
    ///
    /// Whatever the method, they are the [`EdgePaths::farthest_points`] of the repaired shape.
    pub fn farthest_points(&self, count: usize, first: u32) -> Result<Vec<u32>, Error> {
        check_sources(&[first], self.places.len())?;
        let mut originals = vec![0; self.mesh.positions().len()];
        for vertex in (0..self.places.len()).rev().chain([first as usize]) {
            if let Some(original) = originals.get_mut(self.places[vertex] as usize) {
                *original = vertex as u32;
            }
        }
        let start = self.placed(&[first]).pop().unwrap_or(0);
        let samples = EdgePaths::new(&self.mesh, Links::Unfolded)?.farthest_points(count, start)?;
        Ok(samples.vertices.iter().map(|&sample| originals[sample as usize]).collect())
    }

    fn fill(&self, sources: &[u32], distances: &mut [f64]) -> Result<(), Error> {
        let placed = self.placed(sources);
        let found = match &self.solver {
            Solver::Exact(polyhedron) => polyhedron.distances(&placed),
            Solver::FastMarching(marching) => marching.distances(self.mesh.positions(), &placed),
            Solver::Heat(heat) => heat.distances(self.mesh.positions(), placed)?,
            Solver::Edges(paths) => paths.distances(&placed)?,
        };
        self.restore(sources, |vertex| found[vertex], distances);
        Ok(())
    }

    /// The distinct vertices of the repaired copy at which sources lie.
    fn placed(&self, sources: &[u32]) -> Vec<u32> {
        let mut placed: Vec<_> =
            sources.iter().map(|&source| self.places[source as usize]).collect();
        placed.retain(|&place| place != LOOSE);
        placed.sort_unstable();
        placed.dedup();
        placed
    }

    fn restore(&self, sources: &[u32], found: impl Fn(usize) -> f64, distances: &mut [f64]) {
        for (distance, &place) in distances.iter_mut().zip(&self.places) {
            *distance = if place == LOOSE { f64::INFINITY } else { found(place as usize) };
        }
        sources.iter().for_each(|&source| distances[source as usize] = 0.0);
    }
}
