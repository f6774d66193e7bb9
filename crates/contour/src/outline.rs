use crate::{
    Error,
    polygon::{self, Point},
};

const LARGEST_COORDINATE: f64 = 1e100;
/// Below this ratio of area to squared perimeter, a polygon is flat but for rounding.
const LEAST_PLUMPNESS: f64 = 1e-6;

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
    pub fn new(points: Vec<[f64; 2]>) -> Result<Self, Error> {
        check(&points)?;
        Ok(Self { points, holes: Vec::new() })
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
