//! Scores a map with geodesic distances on its two shapes.

use rayon::prelude::*;
use shapeprint_eval::{GeodesicErrors, coverage, distortion, geodesic_errors};
use shapeprint_geodesic::{EdgePaths, Links, Search};
use shapeprint_mesh::{Mesh, Repaired, repair};
use shapeprint_spectral::point_cloud_laplacian;

use crate::{
    Error, PointMap, Side,
    error::{check_length, check_vertex},
};

/// A shape on which maps are scored, prepared once.
///
/// Distances are the shortest paths along edges and across pairs of unfolded triangles. They are
/// never shorter than the true geodesics, so no error is flattered.
#[derive(Debug, Clone)]
pub struct Ruler {
    repaired: Repaired,
    paths: EdgePaths,
    areas: Vec<f64>,
}

impl Ruler {
    /// Prepares a mesh or a point cloud.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let repaired = repair(shape);
        let areas = if repaired.mesh.is_point_cloud() {
            point_cloud_laplacian(&repaired.mesh, &Default::default())?.mass().to_vec()
        } else {
            repaired.mesh.vertex_areas()
        };
        Ok(Self { paths: EdgePaths::new(&repaired.mesh, Links::Unfolded)?, repaired, areas })
    }

    /// The errors of a map onto this shape, at true pairs of a source vertex and a target vertex.
    pub fn errors(&self, map: &PointMap, truth: &[[u32; 2]]) -> Result<GeodesicErrors, Error> {
        self.check_target(map)?;
        truth.iter().try_for_each(|&[_, to]| check_vertex(Side::Target, to, map.target_count()))?;
        Ok(geodesic_errors(map.targets(), truth, self.area(), |pairs| self.measure(pairs))?)
    }

    /// The share of this shape's area that a map onto it reaches.
    pub fn coverage(&self, map: &PointMap) -> Result<f64, Error> {
        self.check_target(map)?;
        let welded = map.targets().iter().map(|to| Some(self.repaired.vertex_map[(*to)? as usize]));
        Ok(coverage(&welded.collect::<Vec<_>>(), &self.areas)?)
    }

    /// The [`distortion`] of a map from `source` onto this shape.
    pub fn distortion(&self, map: &PointMap, source: &Self) -> Result<Option<f64>, Error> {
        self.check_target(map)?;
        check_length("entries in the map", map.source_count(), source.repaired.vertex_map.len())?;
        let areas = [source.area(), self.area()];
        Ok(distortion(map.targets(), areas, |p| source.measure(p), |p| self.measure(p))?)
    }

    fn check_target(&self, map: &PointMap) -> Result<(), Error> {
        check_length(
            "target vertices in the map",
            map.target_count(),
            self.repaired.vertex_map.len(),
        )
    }

    fn area(&self) -> f64 {
        self.areas.iter().sum()
    }

    /// Neighbouring pairs that start at one vertex share a search.
    fn measure(&self, pairs: &[[u32; 2]]) -> Vec<f64> {
        let welded = |pair: &[u32; 2]| pair.map(|vertex| self.repaired.vertex_map[vertex as usize]);
        let pairs: Vec<_> = pairs.iter().map(welded).collect();
        let runs = pairs.par_chunk_by(|a, b| a[0] == b[0]);
        let measure_run = |search: &mut Search, run: &[[u32; 2]]| {
            let ends: Vec<_> = run.iter().map(|pair| pair[1]).collect();
            search.distances_to(run[0][0], &ends).expect("the vertices were checked")
        };
        runs.map_init(|| self.paths.search(), measure_run).flatten_iter().collect()
    }
}
