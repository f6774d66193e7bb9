//! Rotations to try, in the coordinates of a shape's principal axes.

use std::f64::consts::{PI, SQRT_2, TAU};

use nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion};
use shapeprint_mesh::Vector;

fn about(axis: usize, angle: f64) -> Matrix3<f64> {
    Rotation3::new(Vector::ith(axis % 3, angle)).into_inner()
}

/// The four that keep each axis on its line.
pub(super) fn half_turns() -> impl Iterator<Item = Matrix3<f64>> {
    std::iter::once(Matrix3::identity()).chain((0..3).map(|axis| about(axis, PI)))
}

/// The 24 that exchange axes, then `count` turns about each axis, upright and upside down.
pub(crate) fn turns(count: u32) -> Vec<Matrix3<f64>> {
    let quarters = (0..3).map(|axis| about(axis, PI / 2.0));
    let cycle = Matrix3::from_columns(&[Vector::y(), Vector::z(), Vector::x()]);
    let orders = quarters.chain([Matrix3::identity(), cycle, cycle * cycle]);
    let mut turns: Vec<_> = orders.flat_map(|order| half_turns().map(move |h| h * order)).collect();
    for (axis, step) in (0..3).flat_map(|axis| (1..count).map(move |step| (axis, step))) {
        let turn = about(axis, TAU * f64::from(step) / f64::from(count));
        turns.extend([turn, turn * about(axis + 1, PI)]);
    }
    turns
}

/// Evenly spread over all rotations: Alexa, *Super-Fibonacci Spirals* (2022).
pub(crate) fn spread(count: u32) -> impl Iterator<Item = Matrix3<f64>> {
    /// The root of ψ⁴ = ψ + 4.
    const PSI: f64 = 1.533_751_168_755_204;
    (0..count).map(move |number| {
        let place = f64::from(number) + 0.5;
        let share = place / f64::from(count);
        let (inner, outer) = (share.sqrt(), (1.0 - share).sqrt());
        let ((a, b), (c, d)) = ((TAU * place / SQRT_2).sin_cos(), (TAU * place / PSI).sin_cos());
        let quaternion = Quaternion::new(inner * a, inner * b, outer * c, outer * d);
        UnitQuaternion::new_unchecked(quaternion).to_rotation_matrix().into_inner()
    })
}
