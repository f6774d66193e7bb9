use nalgebra::Isometry3;
use shapeprint_mesh::{Point, Vector};

/// The convex hull of two balls.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RoundCone {
    pub start: Point,
    pub direction: Vector,
    pub length: f64,
    pub radii: [f64; 2],
    /// The tangent of the angle between the side and the axis.
    taper: f64,
}

impl RoundCone {
    pub fn new([start, end]: [Point; 2], radii: [f64; 2]) -> Self {
        let length = (end - start).norm();
        let sine = ((radii[1] - radii[0]) / length).clamp(-0.95, 0.95);
        let taper = sine / (1.0 - sine * sine).sqrt();
        Self { start, direction: (end - start) / length, length, radii, taper }
    }

    pub fn moved(&self, motion: &Isometry3<f64>) -> Self {
        Self { start: motion * self.start, direction: motion * self.direction, ..*self }
    }

    /// The centre and radius of the ball at `fraction` of the way along.
    pub fn ball(&self, fraction: f64) -> (Point, f64) {
        let radius = self.radii[0] + fraction * (self.radii[1] - self.radii[0]);
        (self.start + self.direction * (fraction * self.length), radius)
    }

    /// How far along lies the ball whose surface is nearest to `point`.
    pub fn nearest_fraction(&self, point: &Point) -> f64 {
        let offset = point - self.start;
        let along = offset.dot(&self.direction);
        let across = (offset.norm_squared() - along * along).max(0.0).sqrt();
        ((along + across * self.taper) / self.length).clamp(0.0, 1.0)
    }

    /// Negative inside.
    pub fn distance(&self, point: &Point) -> f64 {
        let (centre, radius) = self.ball(self.nearest_fraction(point));
        (point - centre).norm() - radius
    }

    /// A quick test that is true wherever the distance is below `margin`.
    pub fn may_be_within(&self, margin: f64, point: &Point) -> bool {
        let reach = 0.5 * self.length + self.radii[0].max(self.radii[1]) + margin;
        (point - self.ball(0.5).0).norm_squared() < reach * reach
    }

    pub fn normal(&self, point: &Point) -> Vector {
        let (centre, _) = self.ball(self.nearest_fraction(point));
        (point - centre).try_normalize(0.0).unwrap_or(self.direction)
    }

    /// The lowest and highest corner of a box that leaves `margin` around the cone.
    pub fn bounds(&self, margin: f64) -> [Point; 2] {
        let [(a, reach_a), (b, reach_b)] = [0.0, 1.0]
            .map(|end| self.ball(end))
            .map(|(centre, radius)| (centre, Vector::repeat(radius + margin)));
        [(a - reach_a).inf(&(b - reach_b)), (a + reach_a).sup(&(b + reach_b))]
    }
}
