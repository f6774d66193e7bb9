//! Vectors in single precision, which is ample on a shape that is centred and scaled.

pub type Vec3 = nalgebra::Vector3<f32>;

/// `vector` at length 1, or any direction if it has none.
pub fn unit(vector: Vec3) -> Vec3 {
    vector.try_normalize(1e-15).unwrap_or_else(Vec3::z)
}

/// Zero if there are none.
pub fn mean(vectors: impl IntoIterator<Item = Vec3>) -> Vec3 {
    let add = |(sum, count): (Vec3, f32), vector| (sum + vector, count + 1.0);
    let (sum, count) = vectors.into_iter().fold((Vec3::zeros(), 0.0), add);
    sum / count.max(1.0)
}

/// The lowest and the highest corner of the box around some points.
pub fn corners(points: impl IntoIterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::repeat(f32::INFINITY), Vec3::repeat(f32::NEG_INFINITY));
    points.into_iter().fold(empty, |(low, high), point| (low.inf(&point), high.sup(&point)))
}
