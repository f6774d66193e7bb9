//! Lays one patch on another by a rotation, a shift and three scales, and measures what is left.

use nalgebra::{Matrix3, Matrix3x4, Vector3};

use super::patch::{Cloud, LANES, Patch, STEPS};

type Lanes = [f32; LANES];
type Points = [Lanes; 3];

/// Another choice of signs for the axes must fit this much better than the natural one.
const FLIP_PENALTY: f32 = 1.3;
const ROUNDS: usize = 2;

pub(super) struct Alignment {
    /// From the first patch's shape to the second's; the last column is the shift.
    pub map: Matrix3x4<f32>,
    /// For the surface, the ridges and the valleys: the mean distance in radii of the patch, and
    /// the mean of 1 less the cosine between directions. Both are 1 if only one patch has a curve.
    pub residuals: [[f32; 2]; 3],
}

/// Starts with the patches' boxes on each other, and refines that by iterated closest points.
#[inline(always)]
pub(super) fn align(from: &Patch, to: &Patch) -> Alignment {
    let sizes = Vector3::from(to.sizes);
    let radius = sizes.norm();
    // The map from the units of `from`'s sizes to `to`'s axes, in units of its radius.
    let stretch = Matrix3::from_diagonal(&(sizes / radius));
    let (mut linear, mut shift, mut signs) = (stretch, Vector3::zeros(), Vector3::repeat(1.0));
    if let (Some(source), Some(target)) = (&from.clouds[0], &to.clouds[0]) {
        let target = moved(target, &stretch, &shift);
        let mut least = f32::INFINITY;
        for flip in 0..8 {
            let trial = Vector3::new(sign(flip, 1), sign(flip, 2), sign(flip, 4));
            let flipped = Matrix3::from_diagonal(&(sizes / radius).component_mul(&trial));
            let (squares, _) = closest(&moved(source, &flipped, &shift), &target);
            let cost = mean(squares) * if flip == 0 { 1.0 } else { FLIP_PENALTY };
            if cost < least {
                (least, linear, signs) = (cost, flipped, trial);
            }
        }
        for _ in 0..ROUNDS {
            let (step, offset) = icp_step(&moved(source, &linear, &shift), &target);
            (linear, shift) = (step * linear, step * shift + offset);
        }
    }
    let mut residuals = [[0.0; 2]; 3];
    for (kind, residual) in residuals.iter_mut().enumerate() {
        *residual = match (&from.clouds[kind], &to.clouds[kind]) {
            (Some(source), Some(target)) => {
                let at_rest = moved(target, &stretch, &Vector3::zeros());
                let (mut squares, partners) = closest(&moved(source, &linear, &shift), &at_rest);
                squares.iter_mut().for_each(|square| *square = square.sqrt());
                [mean(squares), misdirection(source, target, &partners, &signs, kind == 0)]
            }
            (None, None) => [0.0; 2],
            _ => [1.0; 2],
        };
    }
    let to_shape = Matrix3::from(to.axes) * radius;
    let from_shape = Matrix3::from_diagonal(&Vector3::from(from.sizes).map(f32::recip))
        * Matrix3::from(from.axes).transpose();
    let linear = to_shape * linear * from_shape;
    let shift = Vector3::from(to.centre) + to_shape * shift - linear * Vector3::from(from.centre);
    let mut map = linear.insert_column(3, 0.0);
    map.set_column(3, &shift);
    Alignment { map, residuals }
}

#[inline(always)]
fn sign(flips: u8, bit: u8) -> f32 {
    if flips & bit == 0 { 1.0 } else { -1.0 }
}

#[inline(always)]
fn mean(mut values: Lanes) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            values[lane] += values[lane + half];
        }
    }
    values[0] / LANES as f32
}

#[inline(always)]
fn moved(cloud: &Cloud, linear: &Matrix3<f32>, shift: &Vector3<f32>) -> Points {
    let mut points = [[0.0; LANES]; 3];
    for (row, coordinates) in points.iter_mut().enumerate() {
        *coordinates = [shift[row]; LANES];
        for (column, stored) in cloud.points.iter().enumerate() {
            let factor = linear[(row, column)] / STEPS;
            for lane in 0..LANES {
                coordinates[lane] += factor * f32::from(stored[lane]);
            }
        }
    }
    points
}

/// For each source point, the squared distance to the nearest target point, and its lane.
#[inline(always)]
fn closest(source: &Points, target: &Points) -> (Lanes, [usize; LANES]) {
    // The lane rides in the lowest bits of the square, so that one minimum finds both.
    const LOW: u32 = LANES as u32 - 1;
    let mut best = [u32::MAX; LANES];
    for (other, &x) in target[0].iter().enumerate() {
        let (y, z) = (target[1][other], target[2][other]);
        for (lane, best) in best.iter_mut().enumerate() {
            let (x, y, z) = (source[0][lane] - x, source[1][lane] - y, source[2][lane] - z);
            *best = (*best).min((x * x + y * y + z * z).to_bits() & !LOW | other as u32);
        }
    }
    let (mut squares, mut partners) = ([0.0; LANES], [0; LANES]);
    for lane in 0..LANES {
        squares[lane] = f32::from_bits(best[lane] & !LOW);
        partners[lane] = (best[lane] & LOW) as usize;
    }
    (squares, partners)
}

/// The small turn, scales and shift toward the closest points. On principal axes, least squares
/// finds each of the nine on its own.
#[inline(always)]
fn icp_step(source: &Points, target: &Points) -> (Matrix3<f32>, Vector3<f32>) {
    // Keeps a thin or badly fitting patch from collapsing.
    const DAMPING: f32 = 0.1;
    let (_, partners) = closest(source, target);
    let (mut shift, mut inertia) = (Vector3::zeros(), Vector3::repeat(DAMPING));
    let mut moments = Matrix3::zeros();
    for axis in 0..3 {
        let mut pulls = [0.0; LANES];
        for lane in 0..LANES {
            pulls[lane] = target[axis][partners[lane] % LANES] - source[axis][lane];
        }
        shift[axis] = mean(pulls);
        inertia[axis] += mean_product(&source[axis], &source[axis]);
        for other in 0..3 {
            moments[(axis, other)] = mean_product(&pulls, &source[other]);
        }
    }
    let step = Matrix3::from_fn(|i, j| match i == j {
        true => 1.0 + moments[(i, i)] / inertia[i],
        false => (moments[(i, j)] - moments[(j, i)]) / (inertia[i] + inertia[j]),
    });
    (step, shift)
}

#[inline(always)]
pub(super) fn mean_product(a: &Lanes, b: &Lanes) -> f32 {
    let mut products = *a;
    products.iter_mut().zip(b).for_each(|(product, b)| *product *= b);
    mean(products)
}

/// Normals have a sign, and tangents have none.
#[inline(always)]
fn misdirection(
    source: &Cloud,
    target: &Cloud,
    partners: &[usize; LANES],
    signs: &Vector3<f32>,
    is_signed: bool,
) -> f32 {
    let (mut alike, mut opposed) = ([0.0_f32; LANES], [0.0_f32; LANES]);
    for axis in 0..3 {
        for lane in 0..LANES {
            let own = signs[axis] * f32::from(source.directions[axis][lane]);
            let other = f32::from(target.directions[axis][partners[lane] % LANES]);
            alike[lane] += (own - other).powi(2);
            opposed[lane] += (own + other).powi(2);
        }
    }
    if !is_signed {
        alike.iter_mut().zip(opposed).for_each(|(alike, opposed)| *alike = alike.min(opposed));
    }
    mean(alike) / (2.0 * f32::from(i8::MAX).powi(2))
}
