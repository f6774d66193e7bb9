//! A few steps towards the solution of a system whose unknowns are small vectors.

use nalgebra::{SMatrix, SVector};

/// Solves `product(x) = sides` roughly, for a symmetric and positive definite `product`.
///
/// `inverses` are those of its diagonal blocks, which precondition it. It stops after `steps`, or
/// once the squared residual, weighted by those, is below `tolerance`.
#[inline]
pub fn conjugate_gradients<const N: usize>(
    product: impl Fn(&[SVector<f32, N>]) -> Vec<SVector<f32, N>>,
    inverses: &[SMatrix<f32, N, N>],
    sides: Vec<SVector<f32, N>>,
    steps: usize,
    tolerance: f32,
) -> Vec<SVector<f32, N>> {
    let dot = |a: &[SVector<f32, N>], b: &[SVector<f32, N>]| {
        a.iter().zip(b).map(|(a, b)| a.component_mul(b)).sum::<SVector<f32, N>>().sum()
    };
    let (mut solution, mut residuals) = (vec![SVector::zeros(); sides.len()], sides);
    let (mut direction, mut last_size) = (solution.clone(), 1.0);
    for _ in 0..steps {
        let eased: Vec<_> = inverses.iter().zip(&residuals).map(|(by, rest)| by * rest).collect();
        let size = dot(&eased, &residuals);
        let kept = size / std::mem::replace(&mut last_size, size);
        direction.iter_mut().zip(eased).for_each(|(old, new)| *old = new + *old * kept);
        let image = product(&direction);
        let length = size / dot(&direction, &image);
        if size < tolerance || !length.is_finite() {
            break;
        }
        solution.iter_mut().zip(&direction).for_each(|(sum, way)| *sum += way * length);
        residuals.iter_mut().zip(image).for_each(|(rest, change)| *rest -= change * length);
    }
    solution
}
