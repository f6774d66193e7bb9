//! Signatures that are compared on their principal axes, whichever way each axis points.
//!
//! Mirroring an axis leaves some numbers of a signature alone and negates the others. Sorted into
//! eight blocks by the axes that negate them, all eight mirrorings cost no more than one.

use ndarray::Array2;
use shapeprint_mesh::with_simd;

use super::{harmonics::degrees_and_orders, surface::unit_length};

const LANES: usize = 8;

/// A signature in the making.
#[derive(Default)]
pub(super) struct Aligned([Vec<f32>; 8]);

impl Aligned {
    /// Bit i of `negated_by` says that mirroring axis i negates the value.
    pub fn push(&mut self, negated_by: usize, value: f32) {
        self.0[negated_by].push(value);
    }

    /// Blocks of one length, and a total length of 1.
    pub fn finish(mut self) -> Vec<f32> {
        let longest = self.0.iter().map(Vec::len).max().unwrap_or(0);
        self.0.iter_mut().for_each(|block| block.resize(longest.next_multiple_of(LANES), 0.0));
        unit_length(self.0.concat())
    }
}

/// The signature of rows of harmonic coefficients. High degrees fade, which blurs each function
/// and spares it the ringing of a sharp cut.
pub(super) fn from_harmonics(coefficients: &Array2<f32>) -> Vec<f32> {
    let mut signature = Aligned::default();
    for (column, (degree, order)) in coefficients.columns().into_iter().zip(degrees_and_orders()) {
        let is_sine = i32::from(order < 0);
        let negated_by = (order + is_sine) & 1 | is_sine << 1 | ((degree + order) & 1) << 2;
        let weight = (-(degree * (degree + 1)) as f32 / coefficients.ncols() as f32).exp();
        column.iter().for_each(|value| signature.push(negated_by as usize, value * weight));
    }
    signature.finish()
}

/// The Euclidean distance between two signatures, at the best of the eight ways to mirror the
/// principal axes of one. Signatures of different lengths are infinitely far apart.
pub fn aligned_distance(a: &[f32], b: &[f32]) -> f32 {
    if a.len() != b.len() || !a.len().is_multiple_of(8 * LANES) {
        return f32::INFINITY;
    }
    let (a, b) = (a.as_chunks::<LANES>().0, b.as_chunks::<LANES>().0);
    let length = a.len() / 8;
    let mut squares = [[0.0; 2]; 8];
    with_simd(
        #[inline(always)]
        || {
            for (block, squares) in squares.iter_mut().enumerate() {
                let (mut same, mut negated) = ([0.0; LANES], [0.0; LANES]);
                for (a, b) in a[block * length..][..length].iter().zip(&b[block * length..]) {
                    (0..LANES).for_each(|i| same[i] += (a[i] - b[i]) * (a[i] - b[i]));
                    (0..LANES).for_each(|i| negated[i] += (a[i] + b[i]) * (a[i] + b[i]));
                }
                *squares = [same.iter().sum::<f32>(), negated.iter().sum()];
            }
        },
    );
    let mirrored = |axes: usize| {
        (0..8).map(|block| squares[block][(block & axes).count_ones() as usize % 2]).sum()
    };
    (0..8).map(mirrored).fold(f32::INFINITY, f32::min).sqrt()
}

#[cfg(test)]
pub(super) mod tests {
    use shapeprint_mesh::{Mesh, Point, Vector};

    use super::*;
    use crate::global::histograms::describe_points;

    /// The frame hides mirrorings from outside, so `describe` is given shapes as they are.
    pub fn assert_mirrorings_match(describe: impl Fn(&Mesh) -> Vec<f32>) {
        let corners = [[-1.0, -0.7, -0.2], [1.9, 0.3, 0.1], [0.4, 1.2, -0.6], [0.2, 0.1, 1.3]];
        let faces = vec![[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
        let shape = Mesh::new(corners.map(Point::from).to_vec(), faces).unwrap();
        let original = describe(&shape);
        for axes in 1..8 {
            let signs = Vector::from_fn(|axis, _| if axes >> axis & 1 == 1 { -1.0 } else { 1.0 });
            let mirrored = shape.map_positions(|p| p.coords.component_mul(&signs).into()).unwrap();
            let mirrored = describe(&mirrored);
            assert!(original.iter().zip(&mirrored).any(|(a, b)| (a - b).abs() > 0.005));
            assert!(aligned_distance(&original, &mirrored) < 0.002, "axes {axes}");
        }
    }

    #[test]
    fn harmonics_match_under_every_mirroring() {
        assert_mirrorings_match(|shape| describe_points(shape.positions(), 3, 7).unwrap());
    }
}
