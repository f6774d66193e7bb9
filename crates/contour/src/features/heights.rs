use ndarray::Array2;

use super::{REFERENCES, surroundings};
use crate::curve::Curve;

pub(super) const STRETCHES: usize = 14;
const TANGENT_SMOOTHING: f64 = 0.3 / 64.0;
const SCALE: f32 = 0.446;

pub(super) fn heights(curve: &Curve, count: usize) -> Array2<f32> {
    let around = surroundings(curve, count, TANGENT_SMOOTHING);
    let mut heights = Array2::zeros((count, STRETCHES));
    for (stretch, mut column) in heights.columns_mut().into_iter().enumerate() {
        let weights: [f64; REFERENCES - 1] = std::array::from_fn(|k| {
            let place = ((k + 1) * STRETCHES) as f64 / REFERENCES as f64;
            (1.0 - (place - stretch as f64 - 0.5).abs()).max(0.0)
        });
        for (height, points) in column.iter_mut().zip(&around) {
            *height = points.iter().zip(weights).map(|([_, y], w)| w * y).sum::<f64>() as f32;
        }
        let largest = column.fold(f32::MIN_POSITIVE, |largest, height| largest.max(height.abs()));
        column *= SCALE / largest;
    }
    heights
}
