//! Points of one shape against the surface of the other.

use nalgebra::Matrix3;
use rand::{SeedableRng, seq::IndexedRandom, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use shapeprint_mesh::{
    Alignable, Contact, Motion, Point, Size, Vector, icp_step, nearest_neighbours, plane_normals,
};

use super::deviation::spread_points;

const AREA_PROBES: usize = 6_000;
/// Vertices crowd on small features, which samples by area miss.
const VERTEX_PROBES: usize = 2_000;
const MOST_PROBES: usize = 12_000;
/// Neighbours that give a cloud's point its plane.
const NEIGHBOURS: usize = 10;
/// Against a cloud, how much a gap within the plane counts. Most of it is just the points' spacing.
const SIDEWAYS: f64 = 0.2;
/// A mean gap below this share of the radius is the rounding of files.
const EXACT: f64 = 1e-7;

/// A motion, and the mean gap that it leaves among some probes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pose {
    pub motion: Motion,
    pub cost: f64,
}

pub(super) struct Fit<'a> {
    pub probed: &'a Alignable,
    pub surface: &'a Alignable,
    /// In random order, so that any prefix covers the shape.
    pub probes: Vec<Point>,
    /// One for each point if the surface is a cloud.
    normals: Vec<Vector>,
    pub size: Size,
    /// The scale to start from.
    scale: f64,
}

impl<'a> Fit<'a> {
    pub fn new(probed: &'a Alignable, surface: &'a Alignable, size: Size) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(0);
        let mut probes = spread_points(probed, AREA_PROBES);
        if !probed.mesh().is_point_cloud() {
            probes.extend(probed.mesh().positions().choose_multiple(&mut random, VERTEX_PROBES));
        }
        let probes = probes.partial_shuffle(&mut random, MOST_PROBES).0.to_vec();
        let points = surface.mesh().positions();
        let normals = match surface.mesh().is_point_cloud() {
            true => plane_normals(points, &nearest_neighbours(points, NEIGHBOURS)),
            false => Vec::new(),
        };
        let ratio = surface.frame().scale / probed.frame().scale;
        let scale = if size == Size::Fit { ratio } else { 1.0 };
        Self { probed, surface, probes, normals, size, scale }
    }

    pub fn first_probes(&self, count: usize) -> &[Point] {
        &self.probes[..count.min(self.probes.len())]
    }

    /// The motion with this rotation that brings the centres together.
    pub fn centred(&self, rotation: Matrix3<f64>) -> Motion {
        let centres = [self.probed, self.surface].map(|shape| shape.frame().centre);
        Motion::taking(&centres[0], &centres[1], rotation, self.scale)
    }

    /// Whether nothing could fit better.
    pub fn is_exact(&self, pose: &Pose) -> bool {
        pose.cost < EXACT * self.surface.radius()
    }

    pub fn gap(&self, motion: &Motion, probe: &Point) -> f64 {
        self.touch(motion, probe).map_or(f64::INFINITY, |(_, gap)| gap)
    }

    /// Gaps are measured at the starting scale, so that shrinking to a point gains nothing.
    fn touch(&self, motion: &Motion, probe: &Point) -> Option<(Contact, f64)> {
        let (point, mesh) = (motion.apply(probe), self.surface.mesh());
        let closest = self.surface.proximity().closest(&point)?;
        let (way, element) = (point - closest.position, closest.element as usize);
        let (normal, gap) = match self.normals.get(element) {
            Some(normal) => {
                let squared = normal.dot(&way).powi(2) + (SIDEWAYS * closest.distance).powi(2);
                (Some(*normal), squared.sqrt())
            }
            None => {
                let face = || mesh.area_vector(&mesh.triangles()[element]).try_normalize(0.0);
                (way.try_normalize(1e-9 * self.surface.radius()).or_else(face), closest.distance)
            }
        };
        let contact = Contact { on_moving: point, on_fixed: closest.position, normal, weight: 1.0 };
        Some((contact, gap * self.scale / motion.scale))
    }

    /// Iterates closest points while that gains, lowering the sum of the gaps and not of their
    /// squares, so that a local difference is not spread over the rest.
    pub fn refine(&self, start: &Motion, probes: &[Point], steps: usize) -> Pose {
        let mut best = Pose { motion: *start, cost: f64::INFINITY };
        let (mut motion, mut stalls) = (*start, 0);
        for _ in 0..steps {
            let touches = probes.iter().map(|probe| self.touch(&motion, probe));
            let Some(touches) = touches.collect::<Option<Vec<_>>>() else { break };
            let cost = touches.iter().map(|(_, gap)| gap).sum::<f64>() / probes.len() as f64;
            stalls += usize::from(cost > 0.99 * best.cost);
            if cost < best.cost {
                best = Pose { motion, cost };
            }
            if stalls == 3 || cost < 0.01 * EXACT * self.surface.radius() {
                break;
            }
            let contacts = touches.iter().flat_map(|&(contact, gap)| {
                let weight = 1.0 / (cost + gap);
                // Planes alone would let a flat cloud slide.
                let sideways =
                    Contact { normal: None, weight: weight * SIDEWAYS.powi(2), ..contact };
                let sideways = (!self.normals.is_empty()).then_some(sideways);
                sideways.into_iter().chain([Contact { weight, ..contact }])
            });
            let Some(next) = icp_step(contacts, &motion, self.surface, self.size) else { break };
            motion = next;
        }
        best
    }
}
