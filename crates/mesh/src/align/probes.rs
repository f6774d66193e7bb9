//! Points of either shape, and what is closest to them on the other.

use super::{Alignable, Motion};
use crate::{Closest, Point};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Moving,
    Fixed,
}

/// A point in the coordinates of its own shape.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probe {
    pub side: Side,
    pub point: Point,
    pub weight: f64,
}

impl Probe {
    /// Light, so that it steers only where the bulk of the surface leaves a motion free.
    pub fn on_feature(side: Side, point: Point) -> Self {
        Self { side, point, weight: 0.1 }
    }
}

/// A distance in the fixed shape's units, and where it occurs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    pub distance: f64,
    pub at: Probe,
}

/// Mixed so that the first few already cover both shapes.
pub(super) fn probes(moving: &Alignable, fixed: &Alignable) -> Vec<Probe> {
    let of = |side, shape: &Alignable| -> Vec<Probe> {
        let rounds = shape.vertex_samples.iter().zip(shape.area_samples.chunks(3));
        let round = |(&vertex, by_area): (&Point, &[Point])| {
            let [a, b, c] = [0, 1, 2].map(|i| Probe { side, point: by_area[i], weight: 1.0 });
            [Probe::on_feature(side, vertex), a, b, c]
        };
        rounds.flat_map(round).collect()
    };
    of(Side::Moving, moving)
        .into_iter()
        .zip(of(Side::Fixed, fixed))
        .flat_map(<[_; 2]>::from)
        .collect()
}

/// Two shapes under a motion, seen from one of them.
pub(super) struct View<'a> {
    pub from: &'a Alignable,
    pub to: &'a Alignable,
    pub motion: Motion,
    /// The length of the unit of `to` in the fixed shape's units.
    pub unit: f64,
}

impl<'a> View<'a> {
    /// In the order of [`Side`].
    pub fn both(moving: &'a Alignable, fixed: &'a Alignable, motion: &Motion) -> [Self; 2] {
        [
            Self { from: moving, to: fixed, motion: *motion, unit: 1.0 },
            Self { from: fixed, to: moving, motion: motion.inverse(), unit: motion.scale },
        ]
    }

    /// Takes and gives coordinates of `to`. It is faster if the answer is within `likely`.
    pub fn closest(&self, point: &Point, likely: f64) -> Option<Closest> {
        self.to.proximity.closest_within(point, likely).or_else(|| self.to.proximity.closest(point))
    }
}
