//! What lies at fixed stations around each vertex of the whole.
//!
//! Stations are set out in rings, tiers and sectors, so a turn shifts the sectors and a change of
//! scale shifts the rings. A part is compared only at the stations that it comes near, so what it
//! lacks costs nothing.

use std::f32::consts::TAU;

use nalgebra::{Matrix3, Rotation3};
use rayon::prelude::*;

use super::sizes::STEP;
use crate::{
    dense::level::Level,
    vec3::{Vec3, corners},
};

pub const SECTORS: usize = 16;
/// Tiers are a sector's angle apart. So many lie below the tangent plane.
pub const TIERS: usize = 6;
pub const TIERS_BELOW: usize = 3;
/// Rings are two steps of scale apart, from the innermost.
pub const RINGS: usize = 6;
pub const INNERMOST: f32 = 0.04;
/// The angle of a sector.
pub const PITCH: f32 = TAU / SECTORS as f32;
/// Vertices that are compared at once.
pub const LANES: usize = 64;

/// A reading counts this much for a unit of normal, and for a height of the ring's radius.
const NORMAL_UNITS: f32 = 45.0;
const HEIGHT_UNITS: f32 = 200.0;
/// The side of a voxel, unless there would be too many, and how many voxels a vertex reaches.
const VOXEL: f32 = 0.014;
const MOST_ACROSS: f32 = 160.0;
const SPLAT: usize = 4;

/// The station's height over the nearest surface, then that surface's normal; 128 stands for zero.
pub type Reading = [u8; 4];

/// The readings of [`LANES`] vertices, for each ring and tier, sector and channel.
pub type Block = Vec<[[[u8; LANES]; 4]; SECTORS]>;

/// A place at distance 1 from a vertex, in the vertex's frame.
pub struct Station {
    pub direction: Vec3,
    /// Turns its sector onto the first.
    unturn: Matrix3<f32>,
}

/// The stations of one ring, tier after tier.
pub fn stations() -> Vec<Station> {
    let station = |number: usize| {
        let (rise, run) = (((number / SECTORS) as f32 - TIERS_BELOW as f32) * PITCH).sin_cos();
        let turn = Rotation3::from_axis_angle(&Vec3::z_axis(), (number % SECTORS) as f32 * PITCH);
        Station { direction: turn * Vec3::new(run, 0.0, rise), unturn: turn.inverse().into() }
    };
    (0..TIERS * SECTORS).map(station).collect()
}

impl Station {
    /// `height` is in radii of the ring, and `normal` in the frame of the central vertex.
    pub fn read(&self, height: f32, normal: &Vec3) -> Reading {
        let normal = self.unturn * normal * NORMAL_UNITS;
        [height * HEIGHT_UNITS, normal.x, normal.y, normal.z].map(|value| (value + 128.5) as u8)
    }
}

/// The readings of `surface` around each vertex of `centres`.
pub fn field(centres: &Level, surface: &Level) -> Vec<Block> {
    let (grid, stations) = (NearestGrid::new(&surface.points), stations());
    let block = |block: usize| {
        let mut rows: Block = vec![[[[0; LANES]; 4]; SECTORS]; RINGS * TIERS];
        for (lane, centre) in (block * LANES..centres.len()).take(LANES).enumerate() {
            let frame = centres.frame(centre);
            for (ring, cells) in rows.as_flattened_mut().chunks_mut(stations.len()).enumerate() {
                let radius = INNERMOST * STEP.powi(2 * ring as i32);
                for (cell, station) in cells.iter_mut().zip(&stations) {
                    let place = centres.points[centre] + frame * station.direction * radius;
                    let Some(near) = grid.nearest(&place) else { continue };
                    let (gap, normal) = (place - surface.points[near], surface.normals[near]);
                    let reading = station.read(gap.dot(&normal) / radius, &frame.tr_mul(&normal));
                    cell.iter_mut().zip(reading).for_each(|(lanes, value)| lanes[lane] = value);
                }
            }
        }
        rows
    };
    (0..centres.len().div_ceil(LANES)).into_par_iter().map(block).collect()
}

/// The point nearest to each voxel that has one within [`SPLAT`] voxels.
struct NearestGrid {
    origin: Vec3,
    voxel: f32,
    counts: [usize; 3],
    /// The upper half of a squared distance's bits, then the point's number.
    keys: Vec<u32>,
}

impl NearestGrid {
    fn new(points: &[Vec3]) -> Self {
        let (low, high) = corners(points.iter().copied());
        let voxel = VOXEL.max((high - low).max() / MOST_ACROSS);
        let origin = low.add_scalar(-voxel * (SPLAT + 1) as f32);
        let counts: [usize; 3] =
            (high - origin).map(|side| (side / voxel) as usize + SPLAT + 2).into();
        let mut keys = vec![u32::MAX; counts.iter().product()];
        for (number, point) in (0..).zip(points) {
            let place = (point - origin) / voxel;
            let [(x0, xs), (y0, ys), (z0, zs)] = [place.x, place.y, place.z].map(|along| {
                let first = along as usize - SPLAT;
                let square = |step: usize| ((first + step) as f32 + 0.5 - along).powi(2);
                (first, std::array::from_fn::<_, { 2 * SPLAT + 1 }, _>(square))
            });
            for (z, dz) in (z0..).zip(zs) {
                for (y, dy) in (y0..).zip(ys) {
                    let row = &mut keys[(z * counts[1] + y) * counts[0] + x0..][..xs.len()];
                    for (key, dx) in row.iter_mut().zip(xs) {
                        *key = (*key).min((dx + dy + dz).to_bits() & !0xffff | number);
                    }
                }
            }
        }
        Self { origin, voxel, counts, keys }
    }

    fn nearest(&self, point: &Vec3) -> Option<usize> {
        // A negative coordinate becomes 0, which lies in the empty margin.
        let [x, y, z]: [usize; 3] =
            ((point - self.origin) / self.voxel).map(|a| a as u32 as usize).into();
        let [across, deep, high] = self.counts;
        let is_inside = x < across && y < deep && z < high;
        let key = if is_inside { self.keys[(z * deep + y) * across + x] } else { u32::MAX };
        (key != u32::MAX).then_some(key as usize & 0xffff)
    }
}
