//! Points with normals. Lengths are in units of the spacing of a scan's samples.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use shapeprint_mesh::{Point, with_simd};

use crate::vec3::{Vec3, unit};

pub type Rigid = Isometry3<f32>;

/// The length that a unit of difference between normals counts as.
const NORMAL_LENGTH: f32 = 1.2;
/// What likeness loses by the squares of a height, of any offset, and of a difference of normals.
const HEIGHT_COST: f32 = 0.8;
const OFFSET_COST: f32 = 0.15;
const TILT_COST: f32 = 0.5;

/// A small piece of surface, with its outward unit normal.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Surfel {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Surfel {
    #[inline]
    pub fn moved(&self, motion: &Rigid) -> Self {
        Self { point: carry(motion, &self.point), normal: motion.rotation * self.normal }
    }

    pub fn position(&self) -> Point {
        self.point.cast().into()
    }

    /// The offset to `other` across the surface, which vanishes on a sphere as on a plane.
    #[inline]
    pub fn height(&self, other: &Self) -> f32 {
        0.5 * (other.point - self.point).dot(&(self.normal + other.normal))
    }

    /// 1 if the two lie on one surface, falling to 0. An offset along the surface counts little,
    /// since two samplings never coincide.
    #[inline]
    pub fn likeness(&self, other: &Self) -> f32 {
        let (offset, height) = (other.point - self.point, self.height(other));
        let tilt = (self.normal - other.normal).norm_squared();
        (1.0 - HEIGHT_COST * height * height
            - OFFSET_COST * offset.norm_squared()
            - TILT_COST * tilt)
            .max(0.0)
    }

    fn coordinates(&self) -> [f32; 6] {
        let (point, normal) = (self.point, self.normal * NORMAL_LENGTH);
        [point.x, point.y, point.z, normal.x, normal.y, normal.z]
    }
}

#[inline]
pub fn carry(motion: &Rigid, point: &Vec3) -> Vec3 {
    motion.rotation * point + motion.translation.vector
}

/// The motion with this rotation that takes `from` to `to`.
#[inline]
pub fn taking(from: &Vec3, to: &Vec3, rotation: UnitQuaternion<f32>) -> Rigid {
    Rigid::from_parts((to - rotation * from).into(), rotation)
}

/// The mean of motions, as they act near `point`. The weights must have a positive sum.
pub fn blend<'a>(point: &Vec3, motions: impl IntoIterator<Item = (&'a Rigid, f32)>) -> Rigid {
    let (mut turn, mut to, mut total) = (Quaternion::new(0.0, 0.0, 0.0, 0.0), Vec3::zeros(), 0.0);
    for (motion, weight) in motions {
        turn += *motion.rotation * weight.copysign(turn.dot(&motion.rotation));
        to += carry(motion, point) * weight;
        total += weight;
    }
    taking(point, &(to / total), UnitQuaternion::new_normalize(turn))
}

/// Finds the nearest of a few thousand surfels, by position and normal together, so that the two
/// sides of a thin limb stay apart. It scans them all, which at this size beats a tree.
#[derive(Default)]
pub struct Finder([Vec<f32>; 6]);

impl Finder {
    pub fn new<'a>(surfels: impl IntoIterator<Item = &'a Surfel>) -> Self {
        let mut finder = Self::default();
        surfels.into_iter().for_each(|surfel| finder.push(surfel));
        finder
    }

    fn push(&mut self, surfel: &Surfel) {
        self.0.iter_mut().zip(surfel.coordinates()).for_each(|(column, value)| column.push(value));
    }

    /// Its number and its distance, which is infinite if there are no surfels.
    pub fn nearest(&self, query: &Surfel) -> (usize, f32) {
        let (count, query) = (self.0[0].len(), query.coordinates());
        // The number replaces the lowest bits of the distance, so that one minimum finds both.
        let mask = count.next_power_of_two() as u32 - 1;
        let best = with_simd(
            #[inline(always)]
            || {
                let [a, b, c, d, e, f] = &self.0;
                let columns =
                    [&a[..count], &b[..count], &c[..count], &d[..count], &e[..count], &f[..count]];
                let mut best = f32::INFINITY.to_bits();
                for number in 0..count {
                    let mut square = 0.0_f32;
                    for (column, value) in columns.iter().zip(query) {
                        square += (column[number] - value) * (column[number] - value);
                    }
                    best = best.min(square.to_bits() & !mask | number as u32);
                }
                best
            },
        );
        ((best & mask) as usize, f32::from_bits(best & !mask).sqrt())
    }
}

/// Surfels about `radius` apart, each the mean of those that it replaces, and how many those are.
pub fn merge(surfels: impl IntoIterator<Item = Surfel>, radius: f32) -> (Vec<Surfel>, Vec<f32>) {
    let (mut seeds, mut sums) = (Finder::default(), Vec::<(Surfel, f32)>::new());
    for surfel in surfels {
        let (nearest, distance) = seeds.nearest(&surfel);
        if distance < radius {
            let (sum, count) = &mut sums[nearest];
            sum.point += surfel.point;
            sum.normal += surfel.normal;
            *count += 1.0;
        } else {
            seeds.push(&surfel);
            sums.push((surfel, 1.0));
        }
    }
    let mean = |(sum, count): (Surfel, f32)| {
        (Surfel { point: sum.point / count, normal: unit(sum.normal) }, count)
    };
    sums.into_iter().map(mean).unzip()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_finder_agrees_with_brute_force() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut draw = || Vec3::from_fn(|_, _| random.random_range(-3.0..3.0));
        let surfels: Vec<_> =
            (0..400).map(|_| Surfel { point: draw(), normal: unit(draw()) }).collect();
        let (queries, known) = surfels.split_at(67);
        let finder = Finder::new(known);
        for query in queries {
            let distance = |other: &Surfel| {
                (other.point - query.point)
                    .norm()
                    .hypot(NORMAL_LENGTH * (other.normal - query.normal).norm())
            };
            let (least, (number, found)) =
                (known.iter().map(distance).fold(f32::MAX, f32::min), finder.nearest(query));
            assert!(distance(&known[number]) < 1.001 * least && (found - least).abs() < 1e-3);
        }
    }
}
