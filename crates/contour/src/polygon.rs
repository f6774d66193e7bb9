//! Measures of closed polygons, whose last point joins the first.

pub(crate) type Point = [f64; 2];

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(crate) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    let [x, y] = minus(a, b);
    (x * x + y * y).sqrt()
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
