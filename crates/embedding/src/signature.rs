//! The layout of signatures, and the distances between them.

use bytemuck::{cast_slice, pod_read_unaligned};
use pulp::{Arch, Simd, WithSimd};
use shapeprint_descriptors::views::{is_view_signature, view_distance};
use shapeprint_vectors::Metric;

use crate::VIEWS;

/// The length of a view's vector.
pub(crate) const AXES: usize = 192;
/// A row of views is read as a whole SIMD vector, of which the last lanes are ignored.
const LANES: usize = 16;
/// The network's exponent in the geometric mean with the depth histograms' distance.
const NETWORK_SHARE: f32 = 0.7;

enum Signature<'a> {
    Shape {
        /// A row of [`VIEWS`] for each axis: the whitened views, each of length 1. Then a row with
        /// the length that each had, and then the histograms.
        table: &'a [f32],
        histograms: &'a [f32],
    },
    Picture {
        look: &'a [f32],
        /// Its dot product with a whitened view is the picture's cosine with the plain one.
        dual: &'a [f32],
    },
}

impl<'a> Signature<'a> {
    /// None if no signature has this length.
    fn parse(numbers: &'a [f32]) -> Option<Self> {
        if numbers.len() == 2 * AXES {
            let (look, dual) = numbers.split_at(AXES);
            return Some(Self::Picture { look, dual });
        }
        Some(Self::Shape { table: numbers, histograms: numbers.get((AXES + 1) * VIEWS..)? })
    }
}

/// Whether numbers are laid out as the signature of a shape or of a picture.
pub fn is_signature(numbers: &[f32]) -> bool {
    Signature::parse(numbers).is_some_and(|signature| match signature {
        Signature::Shape { histograms, .. } => is_view_signature(histograms),
        Signature::Picture { .. } => true,
    })
}

/// From 0 to 2, between any two signatures of one [`ViewSpace`](crate::ViewSpace), in either order.
/// What is too short for one is infinitely far.
///
/// - Between shapes, each view is matched with the other's nearest, as in Su et al. (2015). The
///   result is fused with the [distance of the depth histograms](view_distance).
/// - A picture is matched with a shape's three nearest views, of which the first counts for two thirds.
/// - Between pictures it is Euclidean.
pub fn signature_distance(a: &[f32], b: &[f32]) -> f32 {
    use Signature::{Picture, Shape};
    match Signature::parse(a).zip(Signature::parse(b)) {
        Some((Shape { table: a, histograms: of_a }, Shape { table: b, histograms: of_b })) => {
            let (views, depths) = (chord(mutual_cosine(a, b)), view_distance(of_a, of_b));
            views.powf(NETWORK_SHARE) * depths.powf(1.0 - NETWORK_SHARE)
        }
        Some(
            (Shape { table, .. }, Picture { dual, .. })
            | (Picture { dual, .. }, Shape { table, .. }),
        ) => chord(picture_cosine(dual, table)),
        Some((Picture { look: a, .. }, Picture { look: b, .. })) => {
            Metric::Euclidean.distance(a, b)
        }
        None => f32::INFINITY,
    }
}

/// The direction of a shape's mean view; none for a picture.
pub(crate) fn pooled(signature: &[f32]) -> Option<[f32; AXES]> {
    let Signature::Shape { table, .. } = Signature::parse(signature)? else { return None };
    let sums: [f32; AXES] = std::array::from_fn(|axis| table[axis * VIEWS..][..VIEWS].iter().sum());
    let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt().max(1e-20);
    Some(sums.map(|sum| sum / length))
}

fn chord(cosine: f32) -> f32 {
    (2.0 - 2.0 * cosine).max(0.0).sqrt()
}

/// The mean over both shapes' views of the greatest cosine with a view of the other.
fn mutual_cosine(a: &[f32], b: &[f32]) -> f32 {
    let cosines = Arch::new().dispatch(Products::<VIEWS> { left: a.as_chunks().0, table: b });
    let (mut of_a, mut of_b) = ([-1.0_f32; VIEWS], [-1.0_f32; VIEWS]);
    for (best_of_a, row) in of_a.iter_mut().zip(&cosines) {
        for (best_of_b, &cosine) in of_b.iter_mut().zip(row) {
            (*best_of_a, *best_of_b) = (best_of_a.max(cosine), best_of_b.max(cosine));
        }
    }
    (of_a.iter().sum::<f32>() + of_b.iter().sum::<f32>()) / (2 * VIEWS) as f32
}

fn picture_cosine(dual: &[f32], table: &[f32]) -> f32 {
    let [products] = Arch::new().dispatch(Products::<1> { left: dual.as_chunks().0, table });
    let mut cosines: [f32; VIEWS] =
        std::array::from_fn(|at| products[at] * table[AXES * VIEWS + at]);
    cosines.sort_unstable_by(|a, b| b.total_cmp(a));
    (4.0 * cosines[0] + cosines[1] + cosines[2]) / 6.0
}

/// The dot product of each column of `left` with each view of `table`.
struct Products<'a, const N: usize> {
    left: &'a [[f32; N]],
    table: &'a [f32],
}

impl<const N: usize> WithSimd for Products<'_, N> {
    type Output = [[f32; LANES]; N];

    // Left to itself, the compiler vectorises along the axes with gathers, which is far slower.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (width, mut products) = (size_of::<S::f32s>() / 4, [[0.0; LANES]; N]);
        for first in (0..VIEWS).step_by(width) {
            let mut sums = [simd.splat_f32s(0.0); N];
            for (axis, left) in self.left[..AXES].iter().enumerate() {
                let right = &self.table[axis * VIEWS + first..][..width];
                let right = pod_read_unaligned(cast_slice(right));
                for (sum, &left) in sums.iter_mut().zip(left) {
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(left), right, *sum);
                }
            }
            for (row, sum) in products.iter_mut().zip(sums) {
                row[first..][..width].copy_from_slice(cast_slice(&[sum]));
            }
        }
        products
    }
}
