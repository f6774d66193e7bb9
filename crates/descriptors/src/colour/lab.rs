use std::sync::LazyLock;

use nalgebra::Matrix3;
use shapeprint_mesh::{Rgb, Vector};

/// CIE 1976 L\*a\*b\*: lightness from 0 to 100, green to red, and blue to yellow. A Euclidean
/// distance of about 2 is just noticeable.
pub type Lab = [f64; 3];

/// Intensities from 0 to 1. These mix as light does, and so are what to average.
#[inline]
pub(super) fn linear(colour: Rgb) -> Vector {
    static INTENSITIES: LazyLock<[f64; 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| match level as f64 / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        })
    });
    let intensities = &*INTENSITIES;
    Vector::from(colour.map(|level| intensities[usize::from(level)]))
}

/// White is `[100, 0, 0]`.
pub(super) fn of_linear(colour: Vector) -> Lab {
    const TO_XYZ: Matrix3<f64> =
        Matrix3::new(0.4124, 0.3576, 0.1805, 0.2126, 0.7152, 0.0722, 0.0193, 0.1192, 0.9505);
    const KNEE: f64 = 6.0 / 29.0;
    let compress = |share: f64| {
        if share > KNEE.powi(3) { share.cbrt() } else { share / (3.0 * KNEE * KNEE) + 4.0 / 29.0 }
    };
    let f = (TO_XYZ * colour).component_div(&TO_XYZ.column_sum()).map(compress);
    [116.0 * f.y - 16.0, 500.0 * (f.x - f.y), 200.0 * (f.y - f.z)]
}
