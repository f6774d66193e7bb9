//! An outline with its position, size, rotation, winding and first point taken out.

use nalgebra::{Matrix2, Vector2};

use crate::polygon::{self, Point};

const POINTS: usize = 512;
/// Enough to take the steps out of a traced curve, as a share of the perimeter.
const SMOOTHING: f64 = 1.5 / 1024.0;
/// The boundary weighs as much as a strip this many perimeters wide, so that the moments of a
/// polygon with next to no area are still sound.
const WIRE_WIDTH: f64 = 1e-4;

/// A dense closed curve. It runs anticlockwise from its farthest point, which lies on the positive
/// x axis. Its region has the origin as centroid, and a mean squared radius of 1.
pub(crate) struct Curve {
    pub points: Vec<Point>,
}

/// How a [`Curve`] lies on the polygon that it was made from.
pub(crate) struct Placement {
    /// The curve's points before they were moved.
    pub points: Vec<Point>,
    /// For each point of the polygon, the share of the curve that comes before it.
    pub shares: Vec<f64>,
}

impl Curve {
    pub fn new(polygon: &[Point]) -> Self {
        Self::placed(polygon).0
    }

    pub fn placed(polygon: &[Point]) -> (Self, Placement) {
        // Fourth powers of the coordinates are about to be taken.
        let (origin, unit) = (polygon[0], polygon::perimeter(polygon));
        let scaled = |point: &Point| polygon::minus(*point, origin).map(|x| x / unit);
        let scaled: Vec<_> = polygon.iter().map(scaled).collect();
        let order = canonical_order(&scaled);
        let ordered: Vec<_> = order.iter().map(|&point| scaled[point]).collect();
        let rough_shares = polygon::arc_shares(&ordered);
        let dense = smooth(&polygon::resample(&ordered, &rough_shares, 2 * POINTS), SMOOTHING);
        let dense_shares = polygon::arc_shares(&dense);
        let points = polygon::resample(&dense, &dense_shares, POINTS);

        let mut shares = vec![0.0; polygon.len()];
        for (&point, rough) in order.iter().zip(rough_shares) {
            let position = rough * dense.len() as f64;
            let edge = (position as usize).min(dense.len() - 1);
            let [from, to] = [dense_shares[edge], dense_shares[edge + 1]];
            shares[point] = from + (position - edge as f64) * (to - from);
        }
        let unmoved = points.iter().map(|point| [0, 1].map(|k| origin[k] + unit * point[k]));
        let placement = Placement { points: unmoved.collect(), shares };

        let moments = Moments::of(&points);
        let axis = polygon::minus(points[0], moments.centroid);
        let length = polygon::dot(axis, axis).sqrt() * moments.variances.sum().sqrt();
        let axis = axis.map(|x| x / length);
        let moved = |point: Point| polygon::in_frame(axis, polygon::minus(point, moments.centroid));
        (Self { points: points.into_iter().map(moved).collect() }, placement)
    }

    /// The point after this share of the curve.
    pub fn at(&self, share: f64) -> Point {
        polygon::at(&self.points, share * POINTS as f64)
    }

    /// The curve under a Gaussian whose deviation is this share of the perimeter.
    pub fn smoothed(&self, deviation: f64) -> Self {
        Self { points: smooth(&self.points, deviation) }
    }

    /// The unit tangent.
    pub fn tangent(&self, share: f64) -> Point {
        let step = 1.0 / POINTS as f64;
        let (behind, ahead) = (self.at(share - step), self.at(share + step));
        let length = polygon::distance(ahead, behind).max(f64::MIN_POSITIVE);
        polygon::minus(ahead, behind).map(|x| x / length)
    }

    /// The same curve with more of its points where it bends. `weight` is how much all its turning
    /// counts beside all its length.
    pub fn denser_at_bends(&self, weight: f64) -> Self {
        let smoothed = self.smoothed(4.0 / POINTS as f64);
        let tangent = |point: usize| smoothed.tangent(point as f64 / POINTS as f64);
        let turns =
            (0..POINTS).map(|edge| [polygon::angle(tangent(edge), tangent(edge + 1)).abs()]);
        let turns = smooth(&turns.collect::<Vec<_>>(), 6.0 / POINTS as f64);
        let mean = turns.as_flattened().iter().sum::<f64>() / POINTS as f64;
        let shares =
            polygon::shares(turns.iter().map(|[turn]| 1.0 + weight * turn / mean.max(1e-9)));
        Self { points: polygon::resample(&self.points, &shares, POINTS) }
    }

    /// The logarithm of the ratio of the region's longer axis to its shorter.
    pub fn elongation(&self) -> f64 {
        let variances = Moments::of(&self.points).variances;
        (variances.max() / variances.min()).ln() / 2.0
    }

    /// The curve stretched so that its elongation falls by this share.
    pub fn rounder(&self, share: f64) -> Self {
        let Moments { axes, variances, .. } = Moments::of(&self.points);
        let stretch = Matrix2::from_diagonal(&variances.map(|v| v.powf(-share / 2.0)));
        let map = axes * stretch * axes.transpose();
        let stretched = self.points.iter().map(|&point| (map * Vector2::from(point)).into());
        Self::new(&stretched.collect::<Vec<Point>>())
    }
}

/// The numbers of the points, anticlockwise from the one that is farthest from the centroid.
fn canonical_order(points: &[Point]) -> Vec<usize> {
    let centroid = Moments::of(points).centroid;
    let radius = |point: &usize| polygon::distance(points[*point], centroid);
    let count = points.len();
    let first = (0..count).max_by(|a, b| radius(a).total_cmp(&radius(b))).unwrap_or(0);
    let is_clockwise = polygon::signed_area(points) < 0.0;
    (0..count).map(|k| (first + if is_clockwise { count - k } else { k }) % count).collect()
}

/// A cyclic Gaussian filter, whose deviation is a share of the length.
fn smooth<const N: usize>(values: &[[f64; N]], deviation: f64) -> Vec<[f64; N]> {
    let count = values.len();
    let deviation = deviation * count as f64;
    let reach = (3.0 * deviation).ceil() as usize;
    let weight = |k: usize| (-0.5 * ((k as f64 - reach as f64) / deviation).powi(2)).exp();
    let total: f64 = (0..=2 * reach).map(weight).sum();
    let wrapped = [&values[count - reach..], values, &values[..reach]].concat();
    let mut result = vec![[0.0; N]; count];
    for k in 0..=2 * reach {
        let weight = weight(k) / total;
        let pairs = result.as_flattened_mut().iter_mut().zip(wrapped[k..].as_flattened());
        pairs.for_each(|(sum, value)| *sum += weight * value);
    }
    result
}

/// The centroid and the principal axes of the region inside a polygon.
struct Moments {
    centroid: Point,
    axes: Matrix2<f64>,
    variances: Vector2<f64>,
}

impl Moments {
    fn of(points: &[Point]) -> Self {
        let sign = polygon::signed_area(points).signum();
        let width = WIRE_WIDTH * polygon::perimeter(points);
        let (mut mass, mut first, mut second) = (0.0, Vector2::zeros(), Matrix2::zeros());
        for (a, b) in polygon::edges(points) {
            let (triangle, wire) =
                (sign * polygon::cross(a, b) / 2.0, width * polygon::distance(a, b));
            let (a, b) = (Vector2::from(a), Vector2::from(b));
            let squares = a * a.transpose() + b * b.transpose() + (a + b) * (a + b).transpose();
            mass += triangle + wire;
            first += (a + b) * (triangle / 3.0 + wire / 2.0);
            second += squares * (triangle / 12.0 + wire / 6.0);
        }
        let centroid = first / mass;
        let spread = second / mass - centroid * centroid.transpose();
        let (sin, cos) = ((2.0 * spread.m12).atan2(spread.m11 - spread.m22) / 2.0).sin_cos();
        let axes = Matrix2::new(cos, -sin, sin, cos);
        let variances = (axes.transpose() * spread * axes).diagonal().abs();
        let variances = variances.map(|variance| variance.max(1e-6 * variances.max()));
        Self { centroid: centroid.into(), axes, variances }
    }
}
