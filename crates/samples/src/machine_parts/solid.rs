//! Building a closed surface from rings of vertices, with walls between them and flat faces across.

use std::f64::consts::TAU;

use shapeprint_mesh::{Mesh, Point, Triangle, Vector, plane_across, repair};

use crate::Error;

pub(super) type Flat = [f64; 2];
pub(super) type Ring = Vec<u32>;

pub(super) struct Solid {
    /// The sides of a full circle.
    pub segments: u32,
    positions: Vec<Point>,
    triangles: Vec<Triangle>,
}

impl Solid {
    pub fn new(segments: u32) -> Self {
        Self { segments, positions: Vec::new(), triangles: Vec::new() }
    }

    /// From one angle to the other, both included, in turns.
    pub fn arc(&self, [x, y]: Flat, radius: f64, [from, to]: [f64; 2]) -> Vec<Flat> {
        let sides = ((to - from).abs() * f64::from(self.segments)).ceil();
        let angles = (0..=sides as u32).map(|i| TAU * (from + (to - from) * f64::from(i) / sides));
        angles.map(|angle| [x + radius * angle.cos(), y + radius * angle.sin()]).collect()
    }

    pub fn circle(&self, centre: Flat, diameter: f64) -> Vec<Flat> {
        self.arc(centre, diameter / 2.0, [0.0, 1.0]).split_off(1)
    }

    pub fn ring(&mut self, outline: &[Flat], place: impl Fn(Flat) -> [f64; 3]) -> Ring {
        let first = self.positions.len() as u32;
        self.positions.extend(outline.iter().map(|&point| Point::from(place(point))));
        (first..self.positions.len() as u32).collect()
    }

    /// Joins two rings of equal length.
    pub fn wall(&mut self, a: &[u32], b: &[u32]) {
        for (i, j) in (0..a.len()).map(|i| (i, (i + 1) % a.len())) {
            self.triangles.extend([[a[i], a[j], b[j]], [a[i], b[j], b[i]]]);
        }
    }

    /// A wall along z through outlines at given heights. Returns its first and last ring.
    pub fn loft(&mut self, levels: impl IntoIterator<Item = (Vec<Flat>, f64)>) -> [Ring; 2] {
        let ring = |(outline, z): (Vec<Flat>, f64)| self.ring(&outline, |[x, y]| [x, y, z]);
        let rings: Vec<Ring> = levels.into_iter().map(ring).collect();
        rings.windows(2).for_each(|pair| self.wall(&pair[0], &pair[1]));
        [rings[0].clone(), rings[rings.len() - 1].clone()]
    }

    pub fn prism(&mut self, outline: Vec<Flat>, [from, to]: [f64; 2]) -> [Ring; 2] {
        self.loft([(outline.clone(), from), (outline, to)])
    }

    /// A wall about the z axis through pairs of diameter and height.
    pub fn turned(&mut self, profile: &[Flat]) -> [Ring; 2] {
        self.loft(Vec::from_iter(profile.iter().map(|&[d, z]| (self.circle([0.0; 2], d), z))))
    }

    /// Fills the first ring, leaving the others as holes. All lie in one plane.
    pub fn face<'a>(&mut self, rings: impl IntoIterator<Item = &'a Ring>) {
        let (mut corners, mut starts) = (Vec::new(), Vec::new());
        for ring in rings {
            starts.push(corners.len() as u32);
            corners.extend(ring);
        }
        let at = |vertex: &u32| self.positions[*vertex as usize].coords;
        let outer = &corners[..starts.get(1).map_or(corners.len(), |&end| end as usize)];
        let sides = outer.iter().zip(outer.iter().cycle().skip(1));
        let normal: Vector = sides.map(|(a, b)| at(a).cross(&at(b))).sum();
        // Askew, since the triangulator drops corners that are exactly in line with others.
        let [u, v] = plane_across(normal.normalize());
        let flat = corners.iter().map(|corner| {
            let [x, y] = [u, v].map(|axis| axis.dot(&at(corner)));
            [x + 0.37 * y + 1e-7 * y * y, y + 1e-7 * x * x]
        });
        let mut ears: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat, &starts[1..], &mut ears);
        self.triangles
            .extend(ears.as_chunks().0.iter().map(|ear| ear.map(|i| corners[i as usize])));
    }

    /// Closes walls that all run between the same two planes, the first around the others.
    pub fn ends(&mut self, walls: &[[Ring; 2]]) {
        (0..2).for_each(|end| self.face(walls.iter().map(|wall| &wall[end])));
    }

    pub fn finish(self) -> Result<Mesh, Error> {
        Ok(repair(&Mesh::new(self.positions, self.triangles)?).mesh)
    }
}
