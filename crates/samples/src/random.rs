//! Random draws that several generators need.

use std::f64::consts::TAU;

use nalgebra::{Quaternion, Similarity3, UnitQuaternion};
use rand::Rng;
use shapeprint_mesh::Vector;

/// Box and Muller, *A Note on the Generation of Random Normal Deviates* (1958).
pub(crate) fn gaussian(random: &mut impl Rng) -> f64 {
    (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt() * (TAU * random.random::<f64>()).cos()
}

/// Shoemake, "Uniform random rotations", 1992.
pub(crate) fn random_rotation(rng: &mut impl Rng) -> UnitQuaternion<f64> {
    let share: f64 = rng.random();
    let [(a, b), (c, d)] = [share, 1.0 - share].map(|share| {
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        (share.sqrt() * sin, share.sqrt() * cos)
    });
    UnitQuaternion::new_normalize(Quaternion::new(a, b, c, d))
}

pub(crate) fn random_direction(random: &mut impl Rng) -> Vector {
    random_rotation(random) * Vector::x()
}

pub(crate) fn random_similarity(rng: &mut impl Rng) -> Similarity3<f64> {
    let rotation = random_rotation(rng);
    let scale = 10.0_f64.powf(rng.random_range(-1.0..1.0));
    let shift = Vector::from_fn(|_, _| scale * rng.random_range(-2.0..2.0));
    Similarity3::from_parts(shift.into(), rotation, scale)
}
