//! Each member's warmth, from 0 to 1, with the query held at 1.

use super::affinity::Affinities;

/// The weight through which each member loses warmth: about a twentieth of a usual degree.
const LEAK: f64 = 0.005;
/// The residual at which the steady state is reached, relative to the first.
const TOLERANCE: f64 = 1e-4;
/// Transduction must stop early, since its limit is 1 everywhere.
const ROUNDS: usize = 20;

/// Solves (degrees + leak − weights) · warmth = weights to the query, by conjugate gradients with
/// the diagonal as preconditioner. The leak bounds the condition number, so they always converge.
pub(super) fn diffuse(graph: &Affinities) -> Vec<f64> {
    let diagonal: Vec<_> = graph.degrees.iter().map(|degree| degree + LEAK).collect();
    let size = |residual: &[f64]| -> f64 {
        residual.iter().zip(&diagonal).map(|(value, diagonal)| value * value / diagonal).sum()
    };
    let mut residual = graph.to_query.clone();
    let [mut warmth, mut direction, mut image] = [(); 3].map(|()| vec![0.0; diagonal.len()]);
    let (mut current, mut previous) = (size(&residual), f64::INFINITY);
    let goal = TOLERANCE * TOLERANCE * current;
    while current > goal {
        let inertia = current / previous;
        for member in 0..diagonal.len() {
            direction[member] = residual[member] / diagonal[member] + inertia * direction[member];
            image[member] = -diagonal[member] * direction[member];
        }
        // This leaves the negative of the matrix times the direction.
        graph.add_product(&direction, &mut image);
        let step = -current / direction.iter().zip(&image).map(|(a, b)| a * b).sum::<f64>();
        for member in 0..diagonal.len() {
            warmth[member] += step * direction[member];
            residual[member] += step * image[member];
        }
        (current, previous) = (size(&residual), current);
    }
    warmth
}

pub(super) fn transduce(graph: &Affinities) -> Vec<f64> {
    let mut warmth = vec![0.0; graph.degrees.len()];
    for _ in 0..ROUNDS {
        let mut sums = graph.to_query.clone();
        graph.add_product(&warmth, &mut sums);
        for ((warmth, sum), degree) in warmth.iter_mut().zip(sums).zip(&graph.degrees) {
            *warmth = sum / degree.max(f64::MIN_POSITIVE);
        }
    }
    warmth
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::{super::affinity::Edge, *};

    /// The query, then `length` members in a line, all joined by one weight.
    fn chain(length: u16, weight: f32) -> Affinities {
        let edges = (1..length).map(|member| Edge { ends: [member - 1, member], weight });
        let mut to_query = vec![0.0; length.into()];
        let mut degrees = vec![2.0 * f64::from(weight); length.into()];
        (to_query[0], degrees[usize::from(length) - 1]) = (weight.into(), weight.into());
        Affinities { edges: edges.collect(), to_query, degrees }
    }

    #[test]
    fn diffusion_along_a_chain_is_a_hyperbolic_cosine() {
        let rate = (1.0 + LEAK / (2.0 * 0.0625)).acosh();
        for (place, warmth) in (1..).zip(diffuse(&chain(12, 0.0625))) {
            let expected = (rate * (12.5 - f64::from(place))).cosh() / (rate * 12.5).cosh();
            assert_abs_diff_eq!(warmth, expected, epsilon = 1e-4);
        }
    }

    #[test]
    fn transduction_along_a_chain_is_the_chance_that_a_walk_has_arrived() {
        let warmth = transduce(&chain(40, 0.0625));
        // By reflection, a walk from next door stays away for 20 steps with chance C(20, 10) / 2²⁰.
        assert_abs_diff_eq!(warmth[0], 1.0 - 184_756.0 / 1_048_576.0, epsilon = 1e-12);
        assert_eq!(warmth[19..21], [0.5_f64.powi(20), 0.0]);
    }
}
