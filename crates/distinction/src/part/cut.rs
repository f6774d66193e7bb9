//! Cutting a part out of a shape.

use shapeprint_mesh::{Bounds, Mesh, Point, Vector};

use crate::{Error, error::require};

/// Triangles across a curved border are split until their sides are this share of its size.
const FINEST: f64 = 0.1;
/// Ends the splitting of a triangle that is vast beside the cut.
const MOST_HALVINGS: u32 = 60;

/// A piece of space, in a shape's own coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Cut {
    /// A ball.
    Sphere {
        /// Its middle.
        centre: Point,
        /// Its radius.
        radius: f64,
    },
    /// A box along the axes.
    Box(Bounds),
    /// One side of a plane.
    Beyond {
        /// A point of the plane.
        point: Point,
        /// The way into the side that is kept.
        normal: Vector,
    },
}

impl Cut {
    /// The surface or the points inside, without colour. Triangles share no vertices.
    pub fn apply(&self, shape: &Mesh) -> Result<Mesh, Error> {
        self.check()?;
        let part = if shape.is_point_cloud() {
            let inside = shape.positions().iter().filter(|point| self.holds(point));
            Mesh::point_cloud(inside.copied().collect())?
        } else {
            let mut kept = Vec::new();
            shape.triangles().iter().for_each(|t| self.clip(shape.corners(t), 0, &mut kept));
            let triangles = (0..kept.len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect();
            Mesh::new(kept.into_flattened(), triangles)?
        };
        let name = match self {
            Self::Sphere { .. } => "sphere",
            Self::Box(_) => "box",
            Self::Beyond { .. } => "half-space",
        };
        (!part.positions().is_empty()).then_some(part).ok_or(Error::EmptyPart(name))
    }

    fn check(&self) -> Result<(), Error> {
        let (point, name, size) = match *self {
            Self::Sphere { centre, radius } => (centre, "radius", radius),
            Self::Box(bounds) => (bounds.centre(), "side of the box", bounds.extent().min()),
            Self::Beyond { point, normal } => (point, "length of the normal", normal.norm()),
        };
        point.iter().try_for_each(|&x| require(x.is_finite(), "coordinate", x, "finite"))?;
        require(size > 0.0 && size.is_finite(), name, size, "positive and finite")
    }

    fn borders(&self) -> usize {
        if matches!(self, Self::Box(_)) { 6 } else { 1 }
    }

    /// Positive on the inner side of a border.
    fn depth(&self, border: usize, at: &Point) -> f64 {
        match self {
            Self::Sphere { centre, radius } => radius - (at - centre).norm(),
            Self::Box(bounds) if border < 3 => at[border] - bounds.min[border],
            Self::Box(bounds) => bounds.max[border - 3] - at[border - 3],
            Self::Beyond { point, normal } => (at - point).dot(normal),
        }
    }

    fn holds(&self, point: &Point) -> bool {
        (0..self.borders()).all(|border| self.depth(border, point) >= 0.0)
    }

    fn clip(&self, mut corners: [Point; 3], halvings: u32, kept: &mut Vec<[Point; 3]>) {
        if let Self::Sphere { centre, radius } = self
            && !corners.iter().all(|corner| self.holds(corner))
        {
            let side = |first: usize| (corners[first] - corners[(first + 1) % 3]).norm();
            let longest = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
            let length = side(longest);
            if (corners[0] - centre).norm() > radius + length {
                return;
            }
            if length > FINEST * radius && halvings < MOST_HALVINGS {
                corners.rotate_left(longest);
                let [a, b, c] = corners;
                let middle = a + (b - a) / 2.0;
                self.clip([a, middle, c], halvings + 1, kept);
                return self.clip([middle, b, c], halvings + 1, kept);
            }
        }
        // Sutherland and Hodgman, "Reentrant polygon clipping", 1974.
        let mut polygon = corners.to_vec();
        for border in 0..self.borders() {
            let before = std::mem::take(&mut polygon);
            for (a, b) in before.iter().zip(before.iter().cycle().skip(1)) {
                let (here, there) = (self.depth(border, a), self.depth(border, b));
                polygon.extend((here >= 0.0).then_some(a));
                let crosses = here.min(there) < 0.0 && here.max(there) > 0.0;
                polygon.extend(crosses.then(|| a + (b - a) * (here / (here - there))));
            }
        }
        kept.extend((2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]));
    }
}
