//! Limited-memory BFGS with lower bounds.
//!
//! The two-loop recursion is that of Nocedal, *Updating Quasi-Newton Matrices with Limited
//! Storage* (1980). Variables that press against their bound sit out a step, and the line search
//! follows the projection on the bounds.

use std::collections::VecDeque;

use ndarray::{Array1, ArrayView1};

/// How many past steps shape the next.
const MEMORY: usize = 10;
/// The search ends when a step gains less than this share of the value.
const TOLERANCE: f64 = 1e-9;
/// The share of the predicted gain that a step must achieve.
const SUFFICIENT_GAIN: f64 = 1e-4;
const MAX_HALVINGS: usize = 40;

/// A past step, and the change of the gradient along it.
type Secant = (Array1<f64>, Array1<f64>);

/// Descends from `start` for at most `steps` steps, keeping variable `i` at or above `lower(i)`.
///
/// `objective(x, gradient)` returns the value at `x`, and adds the gradient to a slice of zeros.
pub(crate) fn minimise(
    start: Vec<f64>,
    lower: impl Fn(usize) -> f64,
    steps: usize,
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
) -> Vec<f64> {
    let lower: Vec<f64> = (0..start.len()).map(lower).collect();
    let mut evaluate = |x: ArrayView1<f64>| {
        let x: Vec<f64> = x.iter().zip(&lower).map(|(x, &bound)| x.max(bound)).collect();
        let mut gradient = vec![0.0; x.len()];
        let value = objective(&x, &mut gradient);
        (Array1::from(x), value, Array1::from(gradient))
    };
    let (mut x, mut value, mut gradient) = evaluate(ArrayView1::from(&start));
    let mut secants = VecDeque::<Secant>::new();
    for _ in 0..steps {
        let free = Array1::from_shape_fn(x.len(), |i| {
            f64::from(u8::from(x[i] > lower[i] || gradient[i] < 0.0))
        });
        let direction = descent(&gradient, &free, &secants);
        let accepted = (0..MAX_HALVINGS).find_map(|halvings| {
            let trial = evaluate((&x + &(&direction * 0.5_f64.powi(halvings as i32))).view());
            let predicted = gradient.dot(&(&trial.0 - &x));
            (predicted < 0.0 && trial.1 <= value + SUFFICIENT_GAIN * predicted).then_some(trial)
        });
        let Some((next, next_value, next_gradient)) = accepted else {
            if secants.is_empty() {
                break;
            }
            secants.clear();
            continue;
        };
        if secants.len() == MEMORY {
            secants.pop_back();
        }
        secants.push_front((&next - &x, &next_gradient - &gradient));
        let gain = value - next_value;
        (x, value, gradient) = (next, next_value, next_gradient);
        if gain <= TOLERANCE * value.abs() {
            break;
        }
    }
    x.to_vec()
}

/// The quasi-Newton step among the variables where `free` is 1. `secants` has the newest first.
fn descent(gradient: &Array1<f64>, free: &Array1<f64>, secants: &VecDeque<Secant>) -> Array1<f64> {
    let restricted = secants.iter().map(|(step, change)| (step * free, change * free));
    let convex: Vec<Secant> =
        restricted.filter(|(step, change)| step.dot(change) > 1e-10 * change.dot(change)).collect();
    let mut direction = -(gradient * free);
    let mut shares = Vec::new();
    for (step, change) in &convex {
        let share = step.dot(&direction) / step.dot(change);
        direction.scaled_add(-share, change);
        shares.push(share);
    }
    direction *= match convex.first() {
        Some((step, change)) => step.dot(change) / change.dot(change),
        None => direction.dot(&direction).sqrt().max(1.0).recip(),
    };
    for ((step, change), share) in convex.iter().zip(shares).rev() {
        let correction = share - change.dot(&direction) / step.dot(change);
        direction.scaled_add(correction, step);
    }
    direction
}

/// The largest difference between the gradient of `objective` at `x` and central differences, as a
/// share of the largest entry of the gradient.
#[cfg(test)]
pub(crate) fn gradient_error(
    x: &[f64],
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
) -> f64 {
    let mut gradient = vec![0.0; x.len()];
    objective(x, &mut gradient);
    let mut moved = |i: usize, by: f64| {
        let mut x = x.to_vec();
        x[i] += by;
        objective(&x, &mut vec![0.0; x.len()])
    };
    let errors = (0..x.len()).map(|i| (moved(i, 1e-5) - moved(i, -1e-5)) / 2e-5 - gradient[i]);
    let largest = |values: Vec<f64>| values.into_iter().map(f64::abs).max_by(f64::total_cmp);
    largest(errors.collect()).unwrap() / largest(gradient).unwrap()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::{gradient_error, minimise};

    fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
        let (off_valley, off_end) = (x[1] - x[0] * x[0], 1.0 - x[0]);
        gradient[0] += -400.0 * x[0] * off_valley - 2.0 * off_end;
        gradient[1] += 200.0 * off_valley;
        100.0 * off_valley * off_valley + off_end * off_end
    }

    #[test]
    fn follows_a_curved_valley_to_its_end() {
        assert!(gradient_error(&[-1.2, 1.0], rosenbrock) < 1e-8);
        let found = minimise(vec![-1.2, 1.0], |_| f64::NEG_INFINITY, 200, rosenbrock);
        assert_abs_diff_eq!(found[..], [1.0, 1.0], epsilon = 1e-4);
    }

    #[test]
    fn stops_exactly_at_a_bound() {
        let found = minimise(vec![0.0, 9.0], |i| [1.5, 0.0][i], 200, rosenbrock);
        assert_eq!(found[0], 1.5);
        assert_abs_diff_eq!(found[1], 2.25, epsilon = 1e-4);
    }

    #[test]
    fn a_linear_penalty_on_non_negative_variables_thresholds_them() {
        let targets: Vec<f64> = (0..40).map(|i| f64::from(i) / 10.0 - 1.05).collect();
        let found = minimise(
            vec![1.0; 40],
            |_| 0.0,
            300,
            |x, gradient| {
                let terms = (0..40).map(|i| {
                    let stiffness = 1.0 + i as f64;
                    gradient[i] = stiffness * (x[i] - targets[i] + 0.5);
                    stiffness * ((x[i] - targets[i]).powi(2) / 2.0 + 0.5 * x[i])
                });
                terms.sum()
            },
        );
        for (found, target) in found.iter().zip(targets) {
            assert_abs_diff_eq!(*found, (target - 0.5).max(0.0), epsilon = 2e-3);
        }
    }
}
