use pulp::{Arch, Simd, WithSimd};
use shapeprint_mesh::{Bounds, Point, Vector};

use crate::{
    Error,
    error::{check_positive, require},
};

/// For each point, the radius of the largest ball that touches it from inside and holds no other.
///
/// `normals` are unit vectors that point outward. A point q at depth h below the tangent plane at p
/// allows the radius (|p − q|² + slack²) / 2h, so `slack` is the size of the bumps that do not
/// count. In a tube or ball of radius r the result is about r + slack² / 4r. It is infinite where
/// nothing lies below the tangent plane.
///
/// This is the ball of Ma, Bae and Choi, "3D medial axis point approximation using nearest neighbors
/// and the normal field", 2012, found by trying all pairs in single precision. Time is quadratic,
/// which suits up to some ten thousand points.
pub fn inner_radii(points: &[Point], normals: &[Vector], slack: f64) -> Result<Vec<f64>, Error> {
    let count = normals.len();
    require(count == points.len(), "number of normals", count as f64, "that of the points")?;
    check_positive("slack", slack)?;
    let entries = points.iter().zip(normals).flat_map(|(p, n)| p.iter().chain(n));
    entries.copied().try_for_each(|x| require(x.is_finite(), "coordinate", x, "finite"))?;
    let Some(bounds) = Bounds::around(points.iter().copied()) else { return Ok(Vec::new()) };
    // In units of the slack, any scale fits single precision.
    let centre = bounds.centre();
    let points: Vec<[f32; 3]> =
        points.iter().map(|p| ((p - centre) / slack).cast().into()).collect();
    let normals: Vec<[f32; 3]> = normals.iter().map(|normal| normal.cast().into()).collect();
    let bends = Arch::new().dispatch(Bends { points: &points, normals: &normals });
    Ok(bends.into_iter().map(|bend| slack / (2.0 * f64::from(bend).abs())).collect())
}

/// For each point, the largest h / (|p − q|² + 1).
struct Bends<'a> {
    points: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
}

impl WithSimd for Bends<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let mut bends = vec![0.0; self.points.len()];
        let blocks = self.points.chunks(S::F32_LANES).zip(self.normals.chunks(S::F32_LANES));
        for ((points, normals), bends) in blocks.zip(bends.chunks_mut(S::F32_LANES)) {
            let (points, normals) = (across_lanes(simd, points), across_lanes(simd, normals));
            let mut largest = simd.splat_f32s(0.0);
            for other in self.points {
                let (mut depth, mut square) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));
                for axis in 0..3 {
                    let offset = simd.sub_f32s(points[axis], simd.splat_f32s(other[axis]));
                    depth = simd.mul_add_e_f32s(offset, normals[axis], depth);
                    square = simd.mul_add_e_f32s(offset, offset, square);
                }
                largest = simd.max_f32s(largest, simd.div_f32s(depth, square));
            }
            simd.partial_store_f32s(bends, largest);
        }
        bends
    }
}

/// One vector for each axis, with a point in each lane.
#[inline(always)]
fn across_lanes<S: Simd>(simd: S, points: &[[f32; 3]]) -> [S::f32s; 3] {
    let mut vectors = [simd.splat_f32s(0.0); 3];
    for (axis, vector) in vectors.iter_mut().enumerate() {
        let coordinates: Vec<f32> = points.iter().map(|point| point[axis]).collect();
        *vector = simd.partial_load_f32s(&coordinates);
    }
    vectors
}
