//! The as-rigid-as-possible fit of a model to a scan, by Gauss-Newton steps on the patches' motions.
//!
//! After Li, Sumner and Pauly, *Global Correspondence Optimization for Non-Rigid Registration of
//! Depth Scans* (2008). Bending is penalised robustly, so that it gathers at joints.

use nalgebra::{Matrix3, Matrix6, UnitQuaternion, Vector6};

use super::{
    model::{Model, Patch, Pose, Seam},
    scan::Scan,
    surfel::{Rigid, Surfel, blend, carry, taking},
};
use crate::{conjugate_gradients::conjugate_gradients, vec3::Vec3};

/// For each link across a seam: the cost of a gap, of a bend away from rest, and of a bend away from
/// the pose that the fit began with.
const GAP: f32 = 0.3;
const BEND: f32 = 4.0;
const CHANGE: f32 = 0.1;
/// The gap, and the bend in radians, at which a seam has half given way.
const YIELDING_GAP: f32 = 0.7;
const YIELDING_BEND: f32 = 0.12;
/// How much an offset along the surface counts.
const SLIDE: f32 = 0.03;
/// How hard a surfel in empty space is pulled to the scan.
const TRESPASS: f32 = 0.2;
const DAMPING: f32 = 0.02;
const SOLVER_STEPS: usize = 25;

/// Draws a surfel of the model to a piece of surface.
pub struct Pull {
    pub surfel: usize,
    pub target: Surfel,
    /// The weights of the offset across the target, and of the offset in any direction.
    pub across: f32,
    pub anywhere: f32,
}

/// The normal equations for a small turn and shift of one rigid body.
#[derive(Clone, Default)]
pub struct Equations {
    matrix: Matrix6<f32>,
    side: Vector6<f32>,
}

impl Equations {
    /// A point at `arm` from the centre of turning should move by `wanted`, along `direction`.
    #[inline]
    pub fn add_along(&mut self, arm: &Vec3, wanted: &Vec3, direction: &Vec3, weight: f32) {
        let row = stacked(&arm.cross(direction), direction);
        self.matrix += (row * weight) * row.transpose();
        self.side += row * (weight * wanted.dot(direction));
    }

    /// The same in all three directions.
    #[inline]
    pub fn add(&mut self, arm: &Vec3, wanted: &Vec3, weight: f32) {
        self.matrix += coupling(arm, arm) * weight;
        self.side += stacked(&arm.cross(wanted), wanted) * weight;
    }

    fn add_turn(&mut self, wanted: &Vec3, weight: f32) {
        (0..3).for_each(|axis| self.matrix[(axis, axis)] += weight);
        self.side += stacked(wanted, &Vec3::zeros()) * weight;
    }

    fn inverse(&self) -> Matrix6<f32> {
        let damped = self.matrix + Matrix6::identity() * DAMPING;
        damped.cholesky().map_or_else(Matrix6::zeros, |factor| factor.inverse())
    }

    /// The best motion, when arms start from `centre`.
    pub fn solve(&self, centre: &Vec3) -> Rigid {
        small_motion(&(self.inverse() * self.side), centre)
    }
}

#[inline]
fn stacked(turn: &Vec3, shift: &Vec3) -> Vector6<f32> {
    Vector6::new(turn.x, turn.y, turn.z, shift.x, shift.y, shift.z)
}

/// `JₐᵀJᵦ`, where `J` takes a turn and a shift to the movement of a point at that arm.
#[inline]
fn coupling(a: &Vec3, b: &Vec3) -> Matrix6<f32> {
    let mut block = Matrix6::identity();
    block
        .fixed_view_mut::<3, 3>(0, 0)
        .copy_from(&(Matrix3::identity() * a.dot(b) - b * a.transpose()));
    block.fixed_view_mut::<3, 3>(0, 3).copy_from(&a.cross_matrix());
    block.fixed_view_mut::<3, 3>(3, 0).copy_from(&-b.cross_matrix());
    block
}

fn small_motion(step: &Vector6<f32>, centre: &Vec3) -> Rigid {
    let turn = UnitQuaternion::new(step.xyz().cap_magnitude(0.7));
    taking(centre, &(centre + Vec3::new(step[3], step[4], step[5])), turn)
}

/// The rigid motion that takes most of one pose to another, whatever the limbs do.
pub fn common_motion(model: &Model, from: &Pose, to: &Pose) -> Rigid {
    let ends =
        |((patch, a), b): ((&Patch, &Rigid), &Rigid)| [a, b].map(|m| carry(m, &patch.centre));
    let pairs: Vec<_> = model.patches.iter().zip(from).zip(to).map(ends).collect();
    let each: Vec<_> = from.iter().zip(to).map(|(a, b)| b * a.inverse()).collect();
    let mut motion = blend(&Vec3::zeros(), each.iter().map(|motion| (motion, 1.0)));
    for _ in 0..8 {
        let mut equations = Equations::default();
        for [start, end] in &pairs {
            let point = carry(&motion, start);
            equations.add(&point, &(end - point), (1.0 + (end - point).norm_squared()).recip());
        }
        motion = equations.solve(&Vec3::zeros()) * motion;
    }
    motion
}

/// Iterates closest points, once for each of the shrinking `reaches` within which they count.
pub fn fit(model: &Model, scan: &Scan, pose: &mut Pose, reaches: &[f32], stiffness: f32) {
    let start = pose.clone();
    for &reach in reaches {
        let pulls = closest_points(&model.posed(pose), scan, reach);
        relax(model, pose, &start, &pulls, stiffness);
    }
}

fn closest_points(posed: &[Surfel], scan: &Scan, reach: f32) -> Vec<Pull> {
    let to_sample = |((surfel, distance), &target): ((usize, f32), &Surfel)| {
        let weight = (1.0 - (distance / reach).powi(2)).max(0.0).powi(2);
        // The mean of the two normals makes the offset vanish on a curved surface too.
        let normal = (target.normal + posed[surfel].normal) * 0.5;
        let target = Surfel { normal, ..target };
        (weight > 0.0).then_some(Pull { surfel, target, across: weight, anywhere: SLIDE * weight })
    };
    let out_of_empty_space = |(surfel, here): (usize, &Surfel)| {
        let target =
            scan.samples[scan.near(&here.point).filter(|_| scan.is_empty_at(&here.point))?];
        Some(Pull { surfel, target, across: 0.0, anywhere: TRESPASS })
    };
    let seen = scan.partners(posed).into_iter().zip(&scan.samples).filter_map(to_sample);
    seen.chain(posed.iter().enumerate().filter_map(out_of_empty_space)).collect()
}

impl Seam {
    /// Where each of the two patches puts the seam.
    fn ends(&self, pose: &Pose) -> [Vec3; 2] {
        self.patches.map(|patch| carry(&pose[patch], &self.point))
    }

    /// The turn from the first patch to the second, in the first one's rest frame.
    fn bend(&self, pose: &Pose) -> Vec3 {
        let [a, b] = self.patches.map(|patch| pose[patch].rotation);
        let turn = a.inverse() * b;
        turn.imag() * 2.0_f32.copysign(turn.w)
    }
}

/// How far the seams are torn and bent.
pub fn strain(model: &Model, pose: &Pose) -> f32 {
    let robust = |size: f32, scale: f32| scale * scale * (size / scale).powi(2).ln_1p();
    let of_seam = |seam: &Seam| {
        let [a, b] = seam.ends(pose);
        let bend = robust(seam.bend(pose).norm(), YIELDING_BEND);
        seam.strength * (GAP * robust((b - a).norm(), YIELDING_GAP) + BEND * bend)
    };
    model.seams.iter().map(of_seam).sum()
}

/// One step that balances `pulls` against the seams.
pub fn relax(model: &Model, pose: &mut Pose, start: &Pose, pulls: &[Pull], stiffness: f32) {
    let centres: Vec<_> =
        model.patches.iter().zip(&*pose).map(|(p, m)| carry(m, &p.centre)).collect();
    let mut bodies = vec![Equations::default(); pose.len()];
    for Pull { surfel, target, across, anywhere } in pulls {
        for &(patch, share) in model.bindings[*surfel].iter().filter(|binding| binding.1 > 0.05) {
            let point = carry(&pose[patch], &model.surfels[*surfel].point);
            let (arm, wanted) = (point - centres[patch], target.point - point);
            bodies[patch].add_along(&arm, &wanted, &target.normal, share * across);
            bodies[patch].add(&arm, &wanted, share * anywhere);
        }
    }
    let couple = |seam: &Seam| {
        let ([a, b], [end_a, end_b], bend) = (seam.patches, seam.ends(pose), seam.bend(pose));
        let (arm_a, arm_b, gap) = (end_a - centres[a], end_b - centres[b], end_b - end_a);
        let strength = stiffness * seam.strength;
        let closing = strength * GAP / (1.0 + gap.norm_squared() / YIELDING_GAP.powi(2));
        bodies[a].add(&arm_a, &gap, closing);
        bodies[b].add(&arm_b, &-gap, closing);
        let unbending = BEND / (1.0 + bend.norm_squared() / YIELDING_BEND.powi(2));
        let turning = strength * (unbending + CHANGE);
        let excess = pose[a].rotation * (bend - seam.bend(start) * (CHANGE / (unbending + CHANGE)));
        bodies[a].add_turn(&excess, turning);
        bodies[b].add_turn(&-excess, turning);
        let mut block = coupling(&arm_a, &arm_b) * -closing;
        (0..3).for_each(|axis| block[(axis, axis)] -= turning);
        (seam.patches, block, block.transpose())
    };
    let couplings: Vec<_> = model.seams.iter().map(couple).collect();
    for ((motion, step), centre) in pose.iter_mut().zip(solve(&bodies, &couplings)).zip(&centres) {
        *motion = small_motion(&step, centre) * *motion;
        motion.rotation.renormalize_fast();
    }
}

/// Two bodies, and the blocks of the matrix in the first one's row and in the second one's.
type Coupling = ([usize; 2], Matrix6<f32>, Matrix6<f32>);

/// A turn and a shift for each body.
fn solve(bodies: &[Equations], couplings: &[Coupling]) -> Vec<Vector6<f32>> {
    let product = |steps: &[Vector6<f32>]| {
        let mut image: Vec<_> = bodies
            .iter()
            .zip(steps)
            .map(|(body, step)| body.matrix * step + step * DAMPING)
            .collect();
        for &([a, b], ref forth, ref back) in couplings {
            image[a] += forth * steps[b];
            image[b] += back * steps[a];
        }
        image
    };
    let (inverses, sides): (Vec<_>, _) = bodies.iter().map(|own| (own.inverse(), own.side)).unzip();
    conjugate_gradients(product, &inverses, sides, SOLVER_STEPS, 1e-6)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::Matrix3x6;

    use super::*;

    #[test]
    fn couplings_agree_with_finite_differences() {
        let jacobian = |arm: Vec3| {
            let moved = |k, by| carry(&small_motion(&Vector6::ith(k, by), &Vec3::zeros()), &arm);
            Matrix3x6::from_fn(|axis, k| (moved(k, 0.01) - moved(k, -0.01))[axis] / 0.02)
        };
        let (a, b) = (Vec3::new(1.0, -2.0, 0.5), Vec3::new(0.3, 0.7, -1.5));
        assert_relative_eq!(
            coupling(&a, &b),
            jacobian(a).transpose() * jacobian(b),
            epsilon = 1e-2
        );
    }
}
