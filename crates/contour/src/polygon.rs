//! Measures of closed polygons, whose last point joins the first.

pub(crate) type Point = [f64; 2];

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub(crate) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    let [x, y] = minus(a, b);
    (x * x + y * y).sqrt()
}

/// The angle from the direction `a` to the direction `b`, anticlockwise.
pub(crate) fn angle(a: Point, b: Point) -> f64 {
    cross(a, b).atan2(dot(a, b))
}

/// `point` in the frame whose x axis is `axis`, magnified by the length of that.
pub(crate) fn in_frame(axis: Point, point: Point) -> Point {
    [dot(axis, point), cross(axis, point)]
}

/// The point at a fractional index, which wraps around.
pub(crate) fn at(points: &[Point], position: f64) -> Point {
    let index = (position.floor() as isize).rem_euclid(points.len() as isize) as usize;
    let (a, b) = (points[index], *points.get(index + 1).unwrap_or(&points[0]));
    [0, 1].map(|axis| a[axis] + (position - position.floor()) * (b[axis] - a[axis]))
}

/// The share of the total that lies before each edge, and then 1.
pub(crate) fn shares(lengths: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0];
    lengths.for_each(|length| sums.push(sums[sums.len() - 1] + length));
    sums.iter().map(|sum| sum / sums[sums.len() - 1]).collect()
}

/// The share of a curve before each of `count` samples at equal steps.
pub(crate) fn sample_shares(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |sample| sample as f64 / count as f64)
}

/// [`shares`] of the perimeter.
pub(crate) fn arc_shares(points: &[Point]) -> Vec<f64> {
    shares(edges(points).map(|(a, b)| distance(a, b)))
}

/// The fractional index at which ascending [`shares`] reach `share`.
pub(crate) fn position_of(shares: &[f64], share: f64) -> f64 {
    let edge = shares.partition_point(|&before| before <= share).clamp(1, shares.len() - 1) - 1;
    edge as f64 + (share - shares[edge]) / (shares[edge + 1] - shares[edge]).max(f64::MIN_POSITIVE)
}

/// `count` points at equal steps of `shares`, from the first point on.
pub(crate) fn resample(points: &[Point], shares: &[f64], count: usize) -> Vec<Point> {
    sample_shares(count).map(|share| at(points, position_of(shares, share))).collect()
}

/// The least and the greatest x and y.
pub(crate) fn bounds<'a>(points: impl IntoIterator<Item = &'a Point>) -> [Point; 2] {
    points.into_iter().fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], point| {
        [[0, 1].map(|k| low[k].min(point[k])), [0, 1].map(|k| high[k].max(point[k]))]
    })
}

pub(crate) fn edges(points: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    points.iter().copied().zip(points.iter().skip(1).chain(points.first()).copied())
}

pub(crate) fn perimeter(points: &[Point]) -> f64 {
    edges(points).map(|(a, b)| distance(a, b)).sum()
}

/// Positive if the polygon runs anticlockwise.
pub(crate) fn signed_area(points: &[Point]) -> f64 {
    edges(points).map(|(a, b)| cross(minus(a, points[0]), minus(b, points[0]))).sum::<f64>() / 2.0
}

/// The x at which the edge from `a` to `b` crosses the height `y`, if it does.
pub(crate) fn crossing(a: Point, b: Point, y: f64) -> Option<f64> {
    ((a[1] > y) != (b[1] > y)).then(|| a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]))
}

pub(crate) fn contains(points: &[Point], [x, y]: Point) -> bool {
    edges(points).filter(|&(a, b)| crossing(a, b, y).is_some_and(|at| at > x)).count() % 2 == 1
}
