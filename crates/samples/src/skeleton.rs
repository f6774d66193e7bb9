use std::{f64::consts::TAU, ops::Range};

use nalgebra::{Matrix3, Rotation3};
use shapeprint_mesh::{Point, Vector};

use crate::{
    Proportions, Species,
    cone::RoundCone,
    species::{ChainPlan, Copies, Joint},
};

/// Bones at rest, parents before children. The body is the union of their cones.
#[derive(Debug, Clone)]
pub(crate) struct Skeleton {
    pub bones: Vec<Bone>,
    pub chains: Vec<Chain>,
}

#[derive(Debug, Clone)]
pub(crate) struct Bone {
    pub cone: RoundCone,
    pub parent: Option<usize>,
    pub joint: Joint,
}

#[derive(Debug, Clone)]
pub(crate) struct Chain {
    pub bones: Range<usize>,
    /// The width of the fillet that joins it to the body.
    pub blend: f64,
}

impl Skeleton {
    pub fn new(species: Species, proportions: &Proportions) -> Self {
        let mut skeleton = Self { bones: Vec::new(), chains: Vec::new() };
        // Chains find their parents at the usual proportions, and follow them to the actual ones.
        let mut usual: Vec<RoundCone> = Vec::new();
        for ChainPlan(part, copies, nodes) in species.plan() {
            let (length, girth) = proportions.length_and_girth(*part);
            let candidates = usual.len();
            for copy in copies.matrices() {
                let position = |node: usize| copy * Point::from(nodes[node].0);
                let root = position(0);
                let mut parent = (0..candidates)
                    .min_by(|&a, &b| usual[a].distance(&root).total_cmp(&usual[b].distance(&root)));
                let anchor =
                    parent.map_or(root, |p| carry(&root, &usual[p], &skeleton.bones[p].cone));
                let first = usual.len();
                for node in 0..nodes.len() - 1 {
                    let (ends, radii) =
                        ([node, node + 1].map(position), [nodes[node].1, nodes[node + 1].1]);
                    let cone = RoundCone::new(
                        ends.map(|end| anchor + (end - root) * length),
                        radii.map(|radius| radius * girth),
                    );
                    let joint = match nodes[node].2 {
                        Joint::Hinge(towards, low, high) => {
                            Joint::Hinge((copy * Vector::from(towards)).into(), low, high)
                        }
                        joint => joint,
                    };
                    skeleton.bones.push(Bone { cone, parent, joint });
                    parent = Some(usual.len());
                    usual.push(RoundCone::new(ends, radii));
                }
                let blend = (0.7 * nodes[0].1).min(0.05) * girth;
                skeleton.chains.push(Chain { bones: first..usual.len(), blend });
            }
        }
        skeleton
    }

    /// A point on the body's surface near `point`, which must be within `reach` of it.
    pub fn project(&self, point: &Point, reach: f64) -> Point {
        let (mut distance, mut gradient) = (f64::INFINITY, Vector::zeros());
        for chain in &self.chains {
            let cones = self.bones[chain.bones.clone()].iter().map(|bone| &bone.cone);
            let nearest = cones
                .filter(|cone| cone.may_be_within(reach + chain.blend, point))
                .map(|cone| (cone.distance(point), cone))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((to_chain, cone)) = nearest {
                let share;
                (distance, share) = smooth_minimum(distance, to_chain, chain.blend);
                gradient = gradient.lerp(&cone.normal(point), share);
            }
        }
        gradient.try_normalize(1e-9).map_or(*point, |normal| point - normal * distance)
    }

    /// About the area of the body.
    pub fn rough_area(&self) -> f64 {
        let side = |cone: &RoundCone| TAU * cone.ball(0.5).1 * cone.length;
        self.bones.iter().map(|bone| side(&bone.cone)).sum()
    }
}

/// The minimum, rounded where the two are within `blend`, and its derivative by `b`.
pub(crate) fn smooth_minimum(a: f64, b: f64, blend: f64) -> (f64, f64) {
    let overlap = (1.0 - (a - b).abs() / blend).max(0.0);
    let share = if b < a { 1.0 - 0.5 * overlap } else { 0.5 * overlap };
    (a.min(b) - 0.25 * blend * overlap * overlap, share)
}

/// The point that lies on `to` as `point` lies on `from`.
fn carry(point: &Point, from: &RoundCone, to: &RoundCone) -> Point {
    let fraction = from.nearest_fraction(point);
    let ((old_centre, old_radius), (centre, radius)) = (from.ball(fraction), to.ball(fraction));
    centre + (point - old_centre) * (radius / old_radius)
}

impl Copies {
    fn matrices(&self) -> Vec<Matrix3<f64>> {
        match *self {
            Self::One => vec![Matrix3::identity()],
            Self::Mirrored => {
                vec![Matrix3::identity(), Matrix3::from_diagonal(&Vector::new(-1.0, 1.0, 1.0))]
            }
            Self::AroundY(count) => (0..count)
                .map(|copy| TAU * f64::from(copy) / f64::from(count))
                .map(|angle| Rotation3::from_axis_angle(&Vector::y_axis(), angle).into_inner())
                .collect(),
        }
    }
}
