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

/// A row of `W` numbers for each vertex.
pub(super) type Rows<const W: usize> = [[f64; W]];

/// One step of Clenshaw's recurrence: `next` becomes twice the operator times `current`, plus
/// `coefficient` times `values`, less what it was.
pub(super) struct Step<'a, const W: usize> {
    pub coefficient: f64,
    pub values: &'a Rows<W>,
    pub current: &'a Rows<W>,
}

impl<const W: usize> Step<'_, W> {
    /// The new row, without the operator's share.
    #[inline(always)]
    pub fn start(&self, row: usize, mut old: [f64; W]) -> [f64; W] {
        old.iter_mut()
            .zip(self.values[row])
            .for_each(|(y, value)| *y = self.coefficient * value - *y);
        old
    }
}

/// Applies a series to `values`. `advance` must carry out a step on the rows that it is given.
pub(super) fn apply<const W: usize>(
    series: &[f64],
    values: &Rows<W>,
    mut advance: impl FnMut(&Step<W>, &mut Rows<W>),
) -> Vec<[f64; W]> {
    let last = series[series.len() - 1];
    let mut current: Vec<_> = values.iter().map(|row| row.map(|x| last * x)).collect();
    let mut next = vec![[0.0; W]; values.len()];
    for (degree, &coefficient) in series.iter().enumerate().rev().skip(1) {
        if degree == 0 {
            current.as_flattened_mut().iter_mut().for_each(|x| *x *= 0.5);
        }
        advance(&Step { coefficient, values, current: &current }, &mut next);
        std::mem::swap(&mut current, &mut next);
    }
    current
}
