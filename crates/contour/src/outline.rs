use crate::{
    Error,
    polygon::{self, Point},
};

const LARGEST_COORDINATE: f64 = 1e100;
/// Below this ratio of area to squared perimeter, a polygon is flat but for rounding.
const LEAST_PLUMPNESS: f64 = 1e-6;
const MOST_TANGLED: f64 = 0.1;
const SCAN_LINES: usize = 32;

/// A 2D shape: a closed polygon, and the holes in it. The y axis points up.
///
/// The last point joins the first. Points are kept as given: they may run either way round, start
/// anywhere, repeat, and be spaced unevenly.
#[derive(Debug, Clone, PartialEq)]
pub struct Outline {
    points: Vec<Point>,
    holes: Vec<Vec<Point>>,
}

impl Outline {
    /// The polygon through `points`, which must be finite and enclose some area.
    ///
    /// It may cross itself, if no more than a tenth of its area is enclosed twice or backwards.
    pub fn new(points: Vec<[f64; 2]>) -> Result<Self, Error> {
        check(&points)?;
        if is_tangled(&points) { Err(Error::Tangled) } else { Ok(Self::unchecked(points)) }
    }

    pub(crate) fn unchecked(points: Vec<Point>) -> Self {
        Self { points, holes: Vec::new() }
    }

    /// The mirror image in the y axis, with the points in the same order.
    pub fn mirrored(&self) -> Self {
        let mirror = |points: &Vec<Point>| points.iter().map(|&[x, y]| [-x, y]).collect();
        Self { points: mirror(&self.points), holes: self.holes.iter().map(mirror).collect() }
    }

    /// The same outline with these polygons cut out of it.
    pub fn with_holes(self, holes: Vec<Vec<[f64; 2]>>) -> Result<Self, Error> {
        for (number, hole) in holes.iter().enumerate() {
            check(hole)?;
            // A few points, and any of them, so that rounding beside the outline does no harm.
            let mut probes = hole.iter().step_by(hole.len().div_ceil(8));
            if !probes.any(|&point| polygon::contains(&self.points, point)) {
                return Err(Error::StrayHole(number));
            }
        }
        Ok(Self { holes, ..self })
    }

    /// The outer curve.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// The curves around the holes.
    pub fn holes(&self) -> &[Vec<[f64; 2]>] {
        &self.holes
    }

    /// The area inside the outer curve, holes included.
    pub fn area(&self) -> f64 {
        polygon::signed_area(&self.points).abs()
    }

    /// The length of the outer curve.
    pub fn perimeter(&self) -> f64 {
        polygon::perimeter(&self.points)
    }

    /// `count` points at equal steps along the outer curve, from its first point on.
    pub fn resample(&self, count: usize) -> Vec<[f64; 2]> {
        polygon::resample(&self.points, &polygon::arc_shares(&self.points), count)
    }
}

fn check(points: &[Point]) -> Result<(), Error> {
    if points.len() < 3 {
        return Err(Error::TooFewPoints(points.len()));
    }
    let range = -LARGEST_COORDINATE..=LARGEST_COORDINATE;
    let mut coordinates = points.as_flattened().iter().enumerate();
    if let Some((place, &value)) = coordinates.find(|(_, value)| !range.contains(value)) {
        return Err(Error::OutOfRange { point: place / 2, value });
    }
    let least_area = LEAST_PLUMPNESS * polygon::perimeter(points).powi(2);
    if polygon::signed_area(points).abs() > least_area.max(f64::MIN_POSITIVE) {
        Ok(())
    } else {
        Err(Error::NoArea)
    }
}

/// Measures the winding number along a few horizontal lines.
fn is_tangled(points: &[Point]) -> bool {
    let [[_, bottom], [_, top]] = polygon::bounds(points);
    let inside = -polygon::signed_area(points).signum() as i32;
    let (mut plain, mut tangled) = (0.0, 0.0);
    for line in 0..SCAN_LINES {
        let y = bottom + (top - bottom) * (line as f64 + 0.5) / SCAN_LINES as f64;
        let mut crossings: Vec<_> = polygon::edges(points)
            .filter_map(|(a, b)| Some((polygon::crossing(a, b, y)?, if b[1] > y { 1 } else { -1 })))
            .collect();
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut winding = 0;
        for pair in crossings.windows(2) {
            winding += pair[0].1;
            if winding != 0 {
                *(if winding == inside { &mut plain } else { &mut tangled }) +=
                    pair[1].0 - pair[0].0;
            }
        }
    }
    tangled > MOST_TANGLED * (plain + tangled)
}

/// The places of at `most` this many outlines, at even steps from the most compact to the least.
pub(crate) fn representatives(outlines: &[&Outline], most: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..outlines.len()).collect();
    order.sort_by_cached_key(|&k| (outlines[k].perimeter().powi(2) / outlines[k].area()).to_bits());
    let count = order.len().min(most);
    (0..count).map(|k| order[(2 * k + 1) * order.len() / (2 * count)]).collect()
}
