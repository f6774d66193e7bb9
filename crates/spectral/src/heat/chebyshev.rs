//! Functions of an operator whose spectrum lies in [−1, 1], by Chebyshev series.

use std::f64::consts::PI;

/// The series that interpolates `function` at `terms` Chebyshev points.
pub(super) fn series(terms: usize, function: impl Fn(f64) -> f64) -> Vec<f64> {
    // The angles are multiples of one step, so a table gives every cosine to full precision.
    let cosines: Vec<f64> =
        (0..4 * terms).map(|i| (PI * i as f64 / (2 * terms) as f64).cos()).collect();
    let samples: Vec<f64> = (0..terms).map(|node| function(cosines[2 * node + 1])).collect();
    let coefficient = |degree: usize| {
        let (mut angle, mut sum) = (degree, 0.0);
        for sample in &samples {
            sum += sample * cosines[angle];
            angle += 2 * degree;
            angle -= if angle >= cosines.len() { cosines.len() } else { 0 };
        }
        sum * if degree == 0 { 1.0 } else { 2.0 } / terms as f64
    };
    (0..terms).map(coefficient).collect()
}

/// Applies a series to `values` by Clenshaw's recurrence. `add_twice(x, y)` must add twice the
/// operator times `x` to `y`.
pub(super) fn apply<E>(
    series: &[f64],
    values: &[f64],
    mut add_twice: impl FnMut(&[f64], &mut [f64]) -> Result<(), E>,
) -> Result<Vec<f64>, E> {
    let mut current: Vec<f64> = values.iter().map(|x| series[series.len() - 1] * x).collect();
    let mut previous = vec![0.0; values.len()];
    for (degree, coefficient) in series.iter().enumerate().rev().skip(1) {
        if degree == 0 {
            current.iter_mut().for_each(|x| *x *= 0.5);
        }
        previous.iter_mut().zip(values).for_each(|(y, x)| *y = coefficient * x - *y);
        add_twice(&current, &mut previous)?;
        std::mem::swap(&mut current, &mut previous);
    }
    Ok(current)
}
