//! The smallest rectangle around points of the plane.

use nalgebra::Vector2;

type Point = Vector2<f64>;

/// Added to each side of a box around a shape of unit size. Flat shapes then have a volume, and
/// of the equal rectangles around a right triangle, the one along its legs wins.
pub(super) const MARGIN: f64 = 0.03;

/// The unit direction of one side. The rectangle lies along an edge of the convex hull.
pub(super) fn tightest_side(points: Vec<Point>) -> Point {
    let hull = convex_hull(without_interior(points));
    let next = |corner: usize| if corner + 1 == hull.len() { 0 } else { corner + 1 };
    let (mut best, mut calipers) = ((f64::INFINITY, Point::x()), None);
    for edge in 0..hull.len() {
        // The direction of a shorter edge is rounding.
        let Some(along) = (hull[next(edge)] - hull[edge]).try_normalize(1e-5) else { continue };
        let ways = [along, Point::new(-along.y, along.x), -along];
        let mut corners = calipers.unwrap_or_else(|| ways.map(|way| farthest(&hull, &way)));
        for (corner, way) in corners.iter_mut().zip(&ways) {
            while way.dot(&hull[next(*corner)]) > way.dot(&hull[*corner]) {
                *corner = next(*corner);
            }
        }
        calipers = Some(corners);
        let [ahead, across, behind] = corners.map(|corner| hull[corner]);
        let [length, width] = [along.dot(&(ahead - behind)), ways[1].dot(&(across - hull[edge]))];
        let area = (length + MARGIN) * (width + MARGIN);
        if area < best.0 {
            best = (area, along);
        }
    }
    best.1
}

fn farthest(points: &[Point], way: &Point) -> usize {
    let heights = points.iter().map(|point| way.dot(point)).enumerate();
    heights
        .fold((0, f64::NEG_INFINITY), |best, other| if other.1 > best.1 { other } else { best })
        .0
}

/// Drops what lies inside the polygon of eight extreme points: Akl and Toussaint, *A fast convex
/// hull algorithm* (1978).
fn without_interior(mut points: Vec<Point>) -> Vec<Point> {
    if points.len() > 100 {
        let ways = [(1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Point::new(x, y));
        let extremes =
            ways.iter().flat_map(|way| [farthest(&points, way), farthest(&points, &-way)]);
        let polygon = convex_hull(extremes.map(|number| points[number]).collect());
        let ends = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let edges: Vec<_> = ends.map(|(from, to)| (from, to - from)).collect();
        points.retain(|point| edges.iter().any(|(from, edge)| edge.perp(&(point - *from)) < 0.0));
        points.extend(polygon);
    }
    points
}

/// Anticlockwise, by the monotone chain of Andrew, *Another efficient algorithm for convex hulls in
/// two dimensions* (1979).
fn convex_hull(points: Vec<Point>) -> Vec<Point> {
    // On a grid the turns are exact, so points that nearly coincide cannot dent the hull.
    const GRID: f64 = (1_u64 << 36) as f64;
    let cell = |point: &Point| [point.x, point.y].map(|x| (x.clamp(-1e7, 1e7) * GRID) as i64);
    let mut cells: Vec<[i64; 2]> = points.iter().map(cell).collect();
    cells.sort_unstable();
    cells.dedup();
    let turns_left = |a: [i64; 2], b: [i64; 2], c: [i64; 2]| {
        let product = |i: usize| i128::from(b[i] - a[i]) * i128::from(c[1 - i] - a[1 - i]);
        product(0) > product(1)
    };
    let mut hull: Vec<[i64; 2]> = Vec::with_capacity(cells.len() + 1);
    for _ in 0..2 {
        let start = hull.len();
        for &cell in &cells {
            while let [.., a, b] = hull[start..]
                && !turns_left(a, b, cell)
            {
                hull.pop();
            }
            hull.push(cell);
        }
        hull.truncate(hull.len() - usize::from(cells.len() > 1));
        cells.reverse();
    }
    // Corners closer than this would stall the calipers.
    let mut hull: Vec<Point> =
        hull.iter().map(|c| Point::from(c.map(|x| x as f64 / GRID))).collect();
    hull.dedup_by(|a, b| (*a - *b).amax() < 1e-7);
    let is_closed = hull.len() > 1 && (hull[0] - hull[hull.len() - 1]).amax() < 1e-7;
    hull.truncate(hull.len() - usize::from(is_closed));
    hull
}
