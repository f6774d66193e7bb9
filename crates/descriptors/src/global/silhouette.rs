//! Features of a silhouette that ignore its position, size, rotation and mirroring.

use std::{
    f64::consts::{PI, TAU},
    sync::LazyLock,
};

use nalgebra::Complex;

const ORDER: usize = 10;
const ZERNIKE_MOMENTS: usize = 35;
const FOURIER_TERMS: usize = 10;
pub(super) const FEATURES: usize = ZERNIKE_MOMENTS + FOURIER_TERMS;
const RAYS: usize = 128;
/// The weight of a Fourier term against a Zernike moment.
const OUTLINE_WEIGHT: f32 = 1.5;

/// The integrals of xᵖ yᵠ, by p and q.
type Moments = [[f64; ORDER + 1]; ORDER + 1];
/// The powers of x and y in a term of a polynomial, and its factor.
type Term = (usize, usize, Complex<f64>);

static ZERNIKE: LazyLock<Vec<Vec<Term>>> = LazyLock::new(|| {
    let orders = (1..=ORDER).flat_map(|n| (n % 2..=n).step_by(2).map(move |m| (n, m)));
    orders.map(|(n, m)| zernike_polynomial(n, m)).collect()
});
static TURNS: LazyLock<[Complex<f64>; RAYS]> = LazyLock::new(|| {
    std::array::from_fn(|ray| {
        let (sin, cos) = (TAU * (ray as f64 + 0.5) / RAYS as f64).sin_cos();
        Complex::new(cos, sin)
    })
});

/// Covered pixels next to each other in a row, by the coordinates of their edges.
struct Run {
    y: f64,
    left: f64,
    right: f64,
}

/// The square roots of the magnitudes of the Zernike moments up to order 10, then of the lowest
/// Fourier terms of the outline's distance from the centroid. `None` if the square image is empty.
pub(super) fn features(pixels: &[bool], side: usize) -> Option<[f32; FEATURES]> {
    let mut runs = runs(pixels, side);
    let area: f64 = runs.iter().map(|run| run.right - run.left).sum();
    let mean = |of: fn(&Run) -> f64| {
        runs.iter().map(|run| of(run) * (run.right - run.left)).sum::<f64>() / area
    };
    let centre = Complex::new(mean(|run| (run.left + run.right) / 2.0), mean(|run| run.y));
    for Run { y, left, right } in &mut runs {
        (*y, *left, *right) = (*y - centre.im, *left - centre.re, *right - centre.re);
    }
    let squares = runs.iter().map(|run| run.right.max(-run.left).powi(2) + run.y * run.y);
    let radius = squares.reduce(f64::max)?.sqrt();

    let mut features = [0.0; FEATURES];
    let moments = moments(&runs, radius);
    for (feature, terms) in features.iter_mut().zip(&*ZERNIKE) {
        let moment: Complex<f64> = terms.iter().map(|&(p, q, factor)| factor * moments[p][q]).sum();
        *feature = (moment.norm_sqr() / moments[0][0]).sqrt().sqrt() as f32;
    }

    let is_covered = |point: Complex<f64>| {
        let inside = |coordinate: f64| (0.0..side as f64).contains(&coordinate);
        inside(point.re) && inside(point.im) && pixels[point.im as usize * side + point.re as usize]
    };
    let reaches = TURNS.map(|turn| {
        let mut inwards = (0..=radius as u32).rev().map(f64::from);
        inwards.find(|reach| is_covered(centre + turn * reach)).unwrap_or(0.0)
    });
    let total = reaches.iter().sum::<f64>().max(1.0);
    for (frequency, feature) in (1..).zip(&mut features[ZERNIKE_MOMENTS..]) {
        let wave = |ray: usize| TURNS[ray * frequency % RAYS] * reaches[ray];
        let term = (0..RAYS).map(wave).sum::<Complex<f64>>() / total;
        *feature = OUTLINE_WEIGHT * term.norm_sqr().sqrt().sqrt() as f32;
    }
    Some(features)
}

fn runs(pixels: &[bool], side: usize) -> Vec<Run> {
    let mut runs = Vec::new();
    for (row, pixels) in pixels.chunks(side).enumerate() {
        let mut left = 0;
        for stretch in pixels.chunk_by(|a, b| a == b) {
            let right = left + stretch.len();
            if stretch[0] {
                runs.push(Run { y: row as f64 + 0.5, left: left as f64, right: right as f64 });
            }
            left = right;
        }
    }
    runs
}

/// In units of `radius`. Integrating along runs makes the cost that of the outline, not the area.
fn moments(runs: &[Run], radius: f64) -> Moments {
    let powers = |base: f64| {
        let mut powers = [1.0; ORDER + 2];
        (1..ORDER + 2).for_each(|p| powers[p] = powers[p - 1] * (base / radius));
        powers
    };
    let mut moments = Moments::default();
    for run in runs {
        let (left, right, y) = (powers(run.left), powers(run.right), powers(run.y));
        for (p, moments) in moments.iter_mut().enumerate() {
            moments.iter_mut().zip(y).for_each(|(sum, y)| *sum += (right[p + 1] - left[p + 1]) * y);
        }
    }
    for (p, moments) in moments.iter_mut().enumerate() {
        moments.iter_mut().for_each(|sum| *sum /= (p + 1) as f64 * radius);
    }
    moments
}

/// The orthonormal polynomial of order n and repetition m, in powers of x and y.
fn zernike_polynomial(n: usize, m: usize) -> Vec<Term> {
    let factorial = |k: usize| (1..=k).product::<usize>() as f64;
    let choose = |n: usize, k: usize| factorial(n) / (factorial(k) * factorial(n - k));
    let mut terms = Vec::new();
    for s in 0..=(n - m) / 2 {
        let k = (n - m) / 2 - s;
        let radial = (-1.0_f64).powi(s as i32) * factorial(n - s)
            / (factorial(s) * factorial(k) * factorial(k + m));
        // The binomial expansions of (x² + y²)ᵏ and (x + iy)ᵐ.
        for (a, b) in (0..=k).flat_map(|a| (0..=m).map(move |b| (a, b))) {
            let factor = ((n + 1) as f64 / PI).sqrt() * radial * choose(k, a) * choose(m, b);
            terms.push((2 * (k - a) + m - b, 2 * a + b, Complex::i().powu(b as u32) * factor));
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 400;

    fn draw(covers: impl Fn(f64, f64) -> bool) -> [f32; FEATURES] {
        let coordinate = |index: usize| (2 * index + 1) as f64 / SIDE as f64 - 1.0;
        let pixel = |index: usize| covers(coordinate(index % SIDE), coordinate(index / SIDE));
        features(&(0..SIDE * SIDE).map(pixel).collect::<Vec<_>>(), SIDE).unwrap()
    }

    #[test]
    fn zernike_polynomials_are_orthonormal_on_the_disc() {
        let value = |terms: &[Term], x: f64, y: f64| -> Complex<f64> {
            terms.iter().map(|&(p, q, f)| f * x.powi(p as i32) * y.powi(q as i32)).sum()
        };
        let radii = (0..300).map(|ring| (f64::from(ring) + 0.5) / 300.0);
        let places: Vec<_> =
            radii.flat_map(|r| (0..32).map(move |k| (r, TURNS[4 * k] * r))).collect();
        let table: Vec<Vec<_>> = (ZERNIKE.iter())
            .map(|terms| places.iter().map(|(r, z)| value(terms, z.re, z.im) * r.sqrt()).collect())
            .collect();
        assert_eq!(table.len(), ZERNIKE_MOMENTS);
        for (i, j) in (0..table.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let sum: Complex<f64> = table[i].iter().zip(&table[j]).map(|(a, b)| a * b.conj()).sum();
            let product = sum * TAU / places.len() as f64;
            assert!((product - f64::from(i == j)).norm_sqr() < 1e-5, "{i}, {j}: {product}");
        }
    }

    #[test]
    fn a_ring_has_its_analytic_defocus_and_a_round_outline() {
        // √(3/π) (2r² - 1) integrated over 1/2 < r < 1, and divided by the root of the area.
        // The corners of pixels widen the disc by 0.3%, which lowers the result by 0.01.
        let ring = draw(|x, y| (0.45..0.9).contains(&(x - 0.05).hypot(y)));
        assert!((ring[1].powi(2) - 0.375).abs() < 0.015, "{}", ring[1]);
        assert!(ring[ZERNIKE_MOMENTS..].iter().all(|&term| term < 0.06));
    }

    #[test]
    fn features_ignore_rotation_size_and_mirroring() {
        let hook = |x: f64, y: f64| x.abs() < 0.5 && y.abs() < 0.4 && (x < 0.1 || y < 0.15);
        let turned = draw(|x, y| hook(0.9 * x + 0.7 * y + 0.1, 0.7 * x - 0.9 * y));
        for (a, b) in draw(hook).into_iter().zip(turned) {
            assert!((a * a - b * b).abs() < 0.015, "{a} and {b}");
        }
    }
}
