//! Closed solids, gathered into one mesh with a part for each triangle.

use std::f64::consts::{PI, TAU};

use shapeprint_mesh::{Error, Mesh, Point, Triangle, Vector};

#[derive(Default)]
pub(super) struct Solids {
    positions: Vec<Point>,
    triangles: Vec<Triangle>,
    parts: Vec<u8>,
    /// The part of whatever is added next.
    pub part: u8,
}

impl Solids {
    /// Joins rings of equal length, each anticlockwise as seen from the next, and caps both ends.
    pub fn loft(&mut self, rings: &[Vec<Point>]) {
        let (first, sides) = (self.positions.len() as u32, rings[0].len() as u32);
        let last = rings.len() as u32 - 1;
        let middle = |ring: &[Point]| {
            Point::from(ring.iter().map(|point| point.coords).sum::<Vector>() / ring.len() as f64)
        };
        self.positions.extend(rings.iter().flatten());
        let cap = self.positions.len() as u32;
        self.positions.extend([middle(&rings[0]), middle(&rings[last as usize])]);
        let at = |ring: u32, side: u32| first + ring * sides + side % sides;
        for side in 0..sides {
            self.triangles.push([cap, at(0, side + 1), at(0, side)]);
            self.triangles.push([cap + 1, at(last, side), at(last, side + 1)]);
            for ring in 0..last {
                let [a, b] = [side, side + 1].map(|side| at(ring, side));
                self.triangles.extend([[a, b, b + sides], [a, b + sides, a + sides]]);
            }
        }
        self.parts.resize(self.triangles.len(), self.part);
    }

    /// Sweeps a regular polygon through `stations`, each a centre and the distance to the sides.
    pub fn tube(&mut self, stations: &[(Point, f64)], sides: usize) {
        let tangent = |at: usize| {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(stations.len() - 1));
            (stations[after].0 - stations[before].0).normalize()
        };
        let mut across = if tangent(0).x.abs() < 0.6 { Vector::x() } else { Vector::z() };
        let ring = |(at, &(centre, radius)): (usize, &(Point, f64))| {
            let along = tangent(at);
            across = (across - along * along.dot(&across)).normalize();
            let reach = radius / (PI / sides as f64).cos();
            let corner = |side: usize| {
                let (sin, cos) = (TAU * (side as f64 + 0.5) / sides as f64).sin_cos();
                centre + (across * cos + along.cross(&across) * sin) * reach
            };
            (0..sides).map(corner).collect()
        };
        self.loft(&stations.iter().enumerate().map(ring).collect::<Vec<_>>());
    }

    /// A plate that reaches `half[0]` and `half[1]` from its centre. See `Manner` for its
    /// `corners` and `edge`.
    pub fn plate(
        &mut self,
        centre: Point,
        half: [Vector; 2],
        thickness: f64,
        corners: &[[f64; 2]],
        edge: &[[f64; 2]],
    ) {
        let normal = half[0].cross(&half[1]).normalize();
        let ring = |&[height, inset]: &[f64; 2]| {
            let [u, v] = half.map(|half| half * (1.0 - inset * thickness / half.norm()).max(0.5));
            let centre = centre + normal * (height * thickness / 2.0);
            corners.iter().map(|&[x, y]| centre + u * x + v * y).collect()
        };
        self.loft(&edge.iter().map(ring).collect::<Vec<_>>());
    }

    /// A plain box.
    pub fn board(&mut self, centre: Point, half: [Vector; 2], thickness: f64) {
        let square = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        self.plate(centre, half, thickness, &square, &[[-1.0, 0.0], [1.0, 0.0]]);
    }

    pub fn finish(self) -> Result<(Mesh, Vec<u8>), Error> {
        Ok((Mesh::new(self.positions, self.triangles)?, self.parts))
    }
}
