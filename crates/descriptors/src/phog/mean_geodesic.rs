use ndarray::Array2;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::Mesh;

use crate::Error;

const SAMPLES: usize = 64;

/// Each vertex's mean distance to the rest of its connected piece, in the shape's units: Hilaga,
/// Shinagawa, Kohmura and Kunii, "Topology Matching for Fully Automatic Similarity Estimation of 3D
/// Shapes", 2001.
///
/// The mean is over 64 evenly spread vertices, weighted by the area around each. It is 0 on a
/// piece that gets none. Only shared vertex numbers join triangles, so repair a soup first.
pub fn mean_geodesic(shape: &Mesh) -> Result<Vec<f64>, Error> {
    let samples = Samples::new(shape)?;
    Ok(samples.means(&samples.paths.table(&samples.vertices)?, 1))
}

/// Evenly spread vertices that stand for a whole shape.
pub(super) struct Samples {
    pub paths: EdgePaths,
    pub vertices: Vec<u32>,
    areas: Vec<f64>,
}

impl Samples {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (paths, centre) = (EdgePaths::new(shape, Links::Unfolded)?, shape.centroid());
        // Starting from the outermost vertex makes the choice independent of the numbering.
        let reaches = shape.positions().iter().map(|point| (point - centre).norm()).zip(0..);
        let first = reaches.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, vertex)| vertex);
        let spread = paths.farthest_points(SAMPLES, first)?;
        let mut areas = vec![0.0; spread.vertices.len()];
        for (nearest, area) in spread.nearest.iter().zip(shape.vertex_areas()) {
            let area = if shape.is_point_cloud() { 1.0 } else { area };
            nearest.inspect(|&sample| areas[sample as usize] += area);
        }
        Ok(Self { paths, vertices: spread.vertices, areas })
    }

    /// The power mean of each column of a table with a row for each sample.
    #[inline(always)]
    pub fn means(&self, table: &Array2<f32>, power: i32) -> Vec<f64> {
        let mut sums = vec![(0.0, f64::MIN_POSITIVE); table.ncols()];
        for (row, &area) in table.outer_iter().zip(&self.areas) {
            for ((sum, total), &distance) in sums.iter_mut().zip(row).filter(|(_, d)| d.is_finite())
            {
                (*sum, *total) = (*sum + area * f64::from(distance).powi(power), *total + area);
            }
        }
        sums.into_iter().map(|(sum, total)| (sum / total).powf(1.0 / f64::from(power))).collect()
    }
}
