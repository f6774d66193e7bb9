use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;

use crate::{Error, Mesh, Point};

/// A point on a triangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SurfacePoint {
    /// Where it is.
    pub position: Point,
    /// The number of its triangle.
    pub triangle: u32,
    /// Its barycentric weights, as [`Mesh::colour_at`] takes them.
    pub weights: [f32; 3],
}

/// `count` random points, uniform by area and in random order.
///
/// The draw is stratified: each triangle gets its share of the points to within two. Points in a
/// triangle follow Osada, Funkhouser, Chazelle and Dobkin, *Shape Distributions* (2002).
pub fn sample_surface(mesh: &Mesh, count: usize, seed: u64) -> Result<Vec<SurfacePoint>, Error> {
    if count > Mesh::MAX_VERTICES {
        return Err(Error::TooLarge { what: "samples", count, limit: Mesh::MAX_VERTICES });
    }
    let mut area = 0.0;
    let running_total = |triangle| {
        area += mesh.area_vector(triangle).norm();
        area
    };
    let totals: Vec<f64> = mesh.triangles().iter().map(running_total).collect();
    if !area.is_normal() {
        return Err(Error::NoArea { area });
    }
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let mut triangle = 0;
    let mut samples: Vec<SurfacePoint> = (0..count)
        .map(|stratum| {
            let share = (stratum as f64 + random.random::<f64>()) / count as f64;
            while totals[triangle] <= (share * area).min(area.next_down()) {
                triangle += 1;
            }
            let (reach, turn) = (random.random::<f64>().sqrt(), random.random::<f64>());
            let weights = [1.0 - reach, reach * (1.0 - turn), reach * turn];
            let [a, b, c] = mesh.corners(&mesh.triangles()[triangle]);
            SurfacePoint {
                position: a + ((b - a) * weights[1] + (c - a) * weights[2]),
                triangle: triangle as u32,
                weights: weights.map(|weight| weight as f32),
            }
        })
        .collect();
    samples.shuffle(&mut random);
    Ok(samples)
}
