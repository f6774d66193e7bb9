//! Where curvature differs from its surroundings.

use rayon::prelude::*;
use shapeprint_mesh::{Frame, KdTree, Mesh, Point, curvatures, repair, sample_surface};

use crate::Error;

const SAMPLES: usize = 8192;
/// The samples that are averaged around a point.
const NEIGHBOURS: usize = 96;
/// The deviations of the finer Gaussians, in root mean square radii. The coarser are twice as wide.
const WIDTHS: [f64; 3] = [0.03, 0.045, 0.06];
/// Curvature is capped at this many over the radius, since slivers can have any.
const SHARPEST: f64 = 50.0;

/// The saliency of a shape at any of its points, such as its vertices. It has no unit.
///
/// It is the difference between a fine and a coarse Gaussian mean of the mean curvature, summed
/// over three widths: Lee, Varshney and Jacobs, *Mesh Saliency* (2005). The means are taken over
/// points drawn by area, so tessellation matters little, and no peaks are suppressed.
pub fn saliency(shape: &Mesh, points: &[Point]) -> Result<Vec<f64>, Error> {
    let frame = Frame::new(shape)?;
    let shape = repair(&frame.normalise(shape)?).mesh;
    let curvatures = curvatures(&shape)?;
    let mean = |vertex: usize| curvatures[vertex].mean().clamp(-SHARPEST, SHARPEST);
    let (positions, values): (Vec<Point>, Vec<f64>) = if shape.is_point_cloud() {
        let vertices = (0..curvatures.len()).step_by(curvatures.len().div_ceil(SAMPLES).max(1));
        vertices.map(|vertex| (shape.positions()[vertex], mean(vertex))).unzip()
    } else {
        let samples = sample_surface(&shape, SAMPLES, 0)?.into_iter().map(|sample| {
            let corners =
                shape.triangles()[sample.triangle as usize].into_iter().zip(sample.weights);
            (sample.position, corners.map(|(v, w)| mean(v as usize) * f64::from(w)).sum::<f64>())
        });
        samples.unzip()
    };
    let tree = KdTree::new(&positions);
    let at = |point: &Point| {
        let point = frame.coordinates(point).map(|x| x.clamp(-1e6, 1e6));
        let near = tree.k_nearest(&point, NEIGHBOURS).into_iter().map(|sample| sample as usize);
        let near: Vec<_> =
            near.map(|s| ((positions[s] - point).norm_squared(), values[s])).collect();
        let smoothed = |width: f64| {
            let (mut sum, mut total) = (0.0, 0.0);
            for (square, value) in &near {
                let weight = ((near[0].0 - square) / (2.0 * width * width)).exp();
                (sum, total) = (sum + weight * value, total + weight);
            }
            sum / total
        };
        WIDTHS.iter().map(|width| (smoothed(*width) - smoothed(2.0 * width)).abs()).sum()
    };
    Ok(points.par_iter().with_min_len(256).map(at).collect())
}
