use crate::{Mesh, Point, Vector};

/// A box aligned with the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest coordinates.
    pub min: Point,
    /// The highest coordinates.
    pub max: Point,
}

impl Bounds {
    /// The smallest box around the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        let mut points = points.into_iter();
        let first = points.next()?;
        // Plain comparisons compile to single instructions, where `f64::min` must handle NaN.
        Some(points.fold(Self { min: first, max: first }, |Self { min, max }, p| Self {
            min: min.coords.zip_map(&p.coords, |a, b| if a < b { a } else { b }).into(),
            max: max.coords.zip_map(&p.coords, |a, b| if a > b { a } else { b }).into(),
        }))
    }

    /// The middle of the box.
    pub fn centre(&self) -> Point {
        midpoint(&self.min, &self.max)
    }

    /// The length of the box along each axis.
    pub fn extent(&self) -> Vector {
        self.max - self.min
    }
}

/// Cannot overflow.
pub(crate) fn midpoint(a: &Point, b: &Point) -> Point {
    a * 0.5 + b.coords * 0.5
}

impl Mesh {
    /// The box around all vertices, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.positions().iter().copied())
    }

    /// The centre of the surface, weighted by area. Without area, the mean of the vertices.
    pub fn centroid(&self) -> Point {
        // Sums are taken from a point of the shape, which keeps them exact far from the origin.
        let anchor = self.triangles().first().map_or(0, |t| t[0] as usize);
        let Some(origin) = self.positions().get(anchor) else { return Point::origin() };
        let (mut moment, mut area) = (Vector::zeros(), 0.0);
        for triangle in self.triangles() {
            let weight = self.area_vector(triangle).norm();
            let [a, b, c] = self.corners(triangle).map(|p| p - origin);
            moment += (a + b + c) * weight;
            area += weight;
        }
        if area > 0.0 {
            return origin + moment / (3.0 * area);
        }
        let sum: Vector = self.positions().iter().map(|p| p - origin).sum();
        origin + sum / self.positions().len() as f64
    }

    /// The distance from the centroid to the farthest vertex: a size that rotation leaves alone.
    pub fn radius(&self) -> f64 {
        let centroid = self.centroid();
        self.positions().iter().map(|p| (p - centroid).norm_squared()).fold(0.0, f64::max).sqrt()
    }

    /// The volume inside a closed surface that is wound outward; negative if it is wound inward.
    ///
    /// For an open surface, the signed volume of the cone from the centroid.
    pub fn volume(&self) -> f64 {
        let centroid = self.centroid();
        let cone = |t| self.area_vector(t).dot(&(self.corners(t)[0] - centroid));
        self.triangles().iter().map(cone).fold(0.0, |sum, volume| sum + volume) / 3.0
    }

    /// For each vertex, a third of the area of its triangles.
    pub fn vertex_areas(&self) -> Vec<f64> {
        let mut areas = vec![0.0; self.positions().len()];
        for triangle in self.triangles() {
            let third = self.area_vector(triangle).norm() / 3.0;
            triangle.iter().for_each(|&v| areas[v as usize] += third);
        }
        areas
    }

    /// For each vertex, the unit mean of its triangles' normals weighted by area; zero if none.
    pub fn vertex_normals(&self) -> Vec<Vector> {
        let mut normals = vec![Vector::zeros(); self.positions().len()];
        for triangle in self.triangles() {
            let normal = self.area_vector(triangle);
            triangle.iter().for_each(|&v| normals[v as usize] += normal);
        }
        for normal in &mut normals {
            *normal = normal.try_normalize(0.0).unwrap_or_default();
        }
        normals
    }
}
