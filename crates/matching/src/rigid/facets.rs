//! Two clouds that were sampled from one faceted surface.
//!
//! Their points are a few hundredths of the radius apart, which hides any smaller difference between
//! two poses. But five points in one plane give a facet exactly, and in the true pose the other
//! cloud's points lie in it too.

use rayon::prelude::*;
use shapeprint_mesh::{
    Alignable, Contact, KdTree, Motion, Neighbours, Point, Size, Vector, icp_step,
};

/// A facet is sought through a point and two of its nearest neighbours, and this many of the rest
/// must lie in it.
const NEIGHBOURS: usize = 14;
const NEAREST: usize = 7;
const WITNESSES: usize = 2;
/// How far rounding leaves a point from its plane, as a share of the radius.
const ROUNDING: f64 = 3e-6;
/// With a smaller share of its points on facets, a cloud is noisy or its surface is smooth.
const FACETED: f64 = 0.1;
const MOST_POINTS: usize = 12_000;
/// The normals of one facet in the two clouds have at least this cosine.
const PARALLEL: f64 = 0.995;
/// In each step of the refinement, the gap beyond which a point hardly pulls, as a share of the
/// radius. The first is also the widest gap that counts.
const REACHES: [f64; 7] = [3e-3, 1e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5];
const REFINING_POINTS: usize = 1_000;

pub(super) struct Facets<'a> {
    cloud: &'a Alignable,
    tree: KdTree,
    neighbours: Neighbours,
    /// For each point, that of its facet.
    normals: Vec<Option<Vector>>,
    /// Points on facets with their normals, spread over the cloud.
    probes: Vec<(Point, Vector)>,
}

impl<'a> Facets<'a> {
    /// None for a mesh, or a cloud that shows too few facets.
    pub fn new(cloud: &'a Alignable) -> Option<Self> {
        let points = cloud.mesh().is_point_cloud().then(|| cloud.mesh().positions())?;
        let tree = KdTree::new(points);
        let neighbours = tree.neighbours(NEIGHBOURS);
        let normal =
            |point| facet_at(points, point, neighbours.of(point), ROUNDING * cloud.radius());
        let normals: Vec<_> = (0..points.len()).into_par_iter().map(normal).collect();
        let on_facets =
            points.iter().zip(&normals).filter_map(|(&point, &own)| Some((point, own?)));
        let count = on_facets.clone().count();
        let probes = on_facets.step_by(count.div_ceil(MOST_POINTS).max(1)).collect();
        (count as f64 > FACETED * points.len() as f64).then_some(Self {
            cloud,
            tree,
            neighbours,
            normals,
            probes,
        })
    }

    /// Brings this cloud's points into the other's facets, from a motion that nearly does.
    pub fn refine(&self, fixed: &Self, start: &Motion, size: Size) -> Motion {
        let probes = self.probes.iter().step_by(self.probes.len().div_ceil(REFINING_POINTS));
        REACHES.into_iter().fold(*start, |motion, reach| {
            let contacts = probes.clone().filter_map(|probe| {
                let (contact, gap) = fixed.touch(probe, &motion)?;
                Some(Contact { weight: (gap * gap + reach * reach).powi(-2), ..contact })
            });
            icp_step(contacts, &motion, fixed.cloud, size).unwrap_or(motion)
        })
    }

    /// From 0, if the facets of each cloud all lie in the other's, to 1 if none comes near.
    pub fn misfit(&self, fixed: &Self, motion: &Motion) -> f64 {
        let [widest, .., finest] = REACHES;
        let one_way = |from: &Self, to: &Self, motion: &Motion| -> f64 {
            let gaps =
                from.probes.iter().map(|own| to.touch(own, motion).map_or(widest, |(_, gap)| gap));
            gaps.map(|gap| (gap.clamp(finest, widest) / finest).ln()).sum()
        };
        let sum = one_way(self, fixed, motion) + one_way(fixed, self, &motion.inverse());
        sum / (widest / finest).ln() / (self.probes.len() + fixed.probes.len()) as f64
    }

    /// The nearest of the parallel facets around a probe, and the gap as a share of the radius.
    fn touch(&self, (point, normal): &(Point, Vector), motion: &Motion) -> Option<(Contact, f64)> {
        let (on_moving, own) = (motion.apply(point), motion.rotation * normal);
        let nearest = self.tree.nearest(&on_moving)?;
        let around = self.neighbours.of(nearest as usize).iter().chain([&nearest]);
        let contacts = around.filter_map(|&other| {
            let normal =
                self.normals[other as usize].filter(|normal| normal.dot(&own).abs() > PARALLEL)?;
            let on_fixed = self.cloud.mesh().positions()[other as usize];
            let gap = normal.dot(&(on_moving - on_fixed)).abs() / self.cloud.radius();
            Some((Contact { on_moving, on_fixed, normal: Some(normal), weight: 1.0 }, gap))
        });
        contacts.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn facet_at(points: &[Point], point: usize, neighbours: &[u32], rounding: f64) -> Option<Vector> {
    let offsets =
        Vec::from_iter(neighbours.iter().map(|&other| points[other as usize] - points[point]));
    let pairs = (0..NEAREST.min(offsets.len())).flat_map(|i| (0..i).map(move |j| (i, j)));
    let mut normals = pairs.filter_map(|(i, j)| {
        // Rounding would tilt the plane of three points that are nearly in line.
        offsets[i].cross(&offsets[j]).try_normalize(0.2 * offsets[i].norm() * offsets[j].norm())
    });
    normals.find(|normal| {
        offsets.iter().filter(|offset| normal.dot(offset).abs() < rounding).count() >= 2 + WITNESSES
    })
}
