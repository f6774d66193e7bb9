//! The members that all furniture is built from, each shaped by the piece's manner.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Point, Vector};

use super::{FurnitureStyle, manner::Manner, solids::Solids};

pub(super) struct Workshop {
    pub solids: Solids,
    pub manner: Manner,
    pub rng: Pcg64,
}

/// Half the width and half the depth of something level.
pub(super) fn level([x, z]: [f64; 2]) -> [Vector; 2] {
    [Vector::x() * x, Vector::z() * -z]
}

/// The corners of a level rectangle, in order around it.
pub(super) fn rectangle([x, z]: [f64; 2], height: f64) -> [Point; 4] {
    [[x, z], [-x, z], [-x, -z], [x, -z]].map(|[x, z]| Point::new(x, height, z))
}

/// Points spaced evenly on a level circle, the first in front.
pub(super) fn circle(count: usize, radius: f64, height: f64) -> Vec<Point> {
    let angles = (0..count).map(|step| (TAU * step as f64 / count as f64).sin_cos());
    angles.map(|(sin, cos)| Point::new(radius * sin, height, radius * cos)).collect()
}

impl Workshop {
    pub fn new(style: FurnitureStyle, seed: u64) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        Self { solids: Solids::default(), manner: Manner::random(style, &mut rng), rng }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.rng.random_range(low..high)
    }

    /// A shaped member. A `weight` of 1 is that of a chair's leg.
    pub fn post(&mut self, root: Point, tip: Point, weight: f64) {
        let radius = self.manner.radius * weight;
        let outward = Vector::new(root.x, 0.0, root.z).try_normalize(1e-6).unwrap_or_default();
        let station = |[at, thickness, bow]: [f64; 3]| {
            (root.lerp(&tip, at) + outward * (bow * radius), thickness * radius)
        };
        let stations: Vec<_> = self.manner.profile().into_iter().map(station).collect();
        self.solids.tube(&stations, self.manner.sides());
    }

    /// A member of even thickness.
    pub fn rod(&mut self, path: &[Point], weight: f64) {
        let radius = self.manner.radius * weight;
        let stations: Vec<_> = path.iter().map(|&point| (point, radius)).collect();
        self.solids.tube(&stations, self.manner.sides());
    }

    /// A shaped plate. A `weight` of 1 is that of a seat.
    pub fn slab(&mut self, centre: Point, half: [Vector; 2], weight: f64) {
        let (corners, edge) = (self.manner.corners(), self.manner.edge());
        self.solids.plate(centre, half, self.manner.thickness * weight, &corners, edge);
    }

    /// A level, round plate.
    pub fn disc(&mut self, radius: f64, height: f64) {
        let corners: Vec<_> = circle(16, 1.0, 0.0).iter().map(|point| [point.z, point.x]).collect();
        let (centre, half) = (Point::new(0.0, height, 0.0), level([radius; 2]));
        self.solids.plate(centre, half, self.manner.thickness, &corners, self.manner.edge());
    }

    pub fn knob(&mut self, root: Point, direction: Vector, radius: f64) {
        let stations = [(0.0, 0.5), (0.9, 1.0), (1.7, 0.9), (2.4, 0.3)]
            .map(|(at, thickness)| (root + direction * (at * radius), thickness * radius));
        self.solids.tube(&stations, self.manner.sides());
    }

    /// A post that stands free, with a finial if the manner has them.
    pub fn upright(&mut self, root: Point, tip: Point, weight: f64) {
        self.post(root, tip, weight);
        if self.manner.has_finials {
            self.knob(tip, (tip - root).normalize(), self.manner.radius * weight);
        }
    }

    /// Legs from `roots` to the floor, with the manner's splay and stretchers. Returns their feet.
    pub fn legs(&mut self, roots: &[Point], weight: f64) -> Vec<Point> {
        let splay = self.manner.splay;
        let foot = |root: &Point| {
            let below = Vector::new(root.x, 0.0, root.z);
            Point::from(below + below.normalize() * (splay * root.y * 1.4))
        };
        let feet: Vec<_> = roots.iter().map(foot).collect();
        roots.iter().zip(&feet).for_each(|(&root, &foot)| self.post(root, foot, weight));
        if self.manner.has_stretchers && roots[0].y > 0.25 {
            let at = self.between(0.5, 0.75);
            self.rails(roots, &feet, at, 0.55 * weight);
        }
        feet
    }

    /// Rods between neighbouring legs, a share `at` of the way down.
    pub fn rails(&mut self, roots: &[Point], feet: &[Point], at: f64, weight: f64) {
        let joint = |leg: usize| roots[leg % roots.len()].lerp(&feet[leg % roots.len()], at);
        (0..roots.len()).for_each(|leg| self.rod(&[joint(leg), joint(leg + 1)], weight));
    }

    /// A column on a star of feet.
    pub fn pedestal(&mut self, height: f64, reach: f64, feet: usize, weight: f64) {
        let hub = Point::new(0.0, self.between(0.07, 0.16), 0.0);
        self.post(Point::new(0.0, height, 0.0), hub - Vector::y() * 0.02, 1.4 * weight);
        for foot in circle(feet, reach, 0.035) {
            self.post(hub, foot, 0.8 * weight);
            self.knob(foot, -Vector::y(), 0.016);
        }
    }

    /// Fills the parallelogram that rises by `rise` from the line between `left` and `right`.
    pub fn infill(&mut self, [left, right]: [Point; 2], rise: Vector) {
        let (span, radius) = (right - left, self.manner.radius);
        let at = |across: f64, up: f64| left + span * across + rise * up;
        let bars = (span.norm().sqrt() * self.between(4.5, 7.5)) as usize;
        let places = (1..=bars).map(|bar| bar as f64 / (bars + 1) as f64);
        let rail = |height: f64| [span / 2.0, rise.normalize() * height];
        match self.manner.infill {
            FurnitureStyle::Nordic => {
                let share = self.between(0.2, 0.42);
                self.slab(at(0.5, 1.0 - share), [span * 0.54, rise * share], 0.7);
            }
            FurnitureStyle::Baroque => {
                let splats = (span.norm() / 0.4).round().max(1.0);
                for splat in 0..splats as usize {
                    let half = [span * (self.between(0.17, 0.27) / splats), rise * 0.46];
                    self.slab(at((splat as f64 + 0.5) / splats, 0.46), half, 0.4);
                }
                self.slab(at(0.5, 0.93), rail(0.05), 0.6);
            }
            FurnitureStyle::Mission => {
                for across in places {
                    let half = [span.normalize() * 0.02, rise * 0.45];
                    self.solids.board(at(across, 0.45), half, 0.6 * radius);
                }
                self.solids.board(at(0.5, 0.9), rail(0.04), radius);
            }
            FurnitureStyle::Colonial => {
                places.for_each(|across| self.post(at(across, 0.0), at(across, 0.9), 0.45));
                self.slab(at(0.5, 0.9), rail(0.035), 0.6);
            }
            FurnitureStyle::Bamboo => {
                places.for_each(|across| self.rod(&[at(across, 0.3), at(across, 0.95)], 0.4));
                for (up, weight) in [(0.3, 0.6), (0.52, 0.4), (0.74, 0.4), (0.95, 0.8)] {
                    self.rod(&[at(0.0, up), at(1.0, up)], weight);
                }
            }
            FurnitureStyle::Industrial => {
                self.rod(&[at(0.0, 0.05), at(1.0, 0.8)], 0.6);
                self.rod(&[at(1.0, 0.05), at(0.0, 0.8)], 0.6);
                self.solids.board(at(0.5, 0.88), rail(0.045), radius);
            }
        }
    }

    /// An infill between two uprights.
    pub fn screen(&mut self, ends: [Point; 2], rise: Vector, weight: f64) {
        ends.iter().for_each(|&end| self.upright(end, end + rise, weight));
        self.infill(ends, rise);
    }
}
