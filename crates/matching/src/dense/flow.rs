//! Slides one surface within another, until relief lies on like relief and edges keep their lengths.
//!
//! This is the optical flow of Horn and Schunck, *Determining Optical Flow* (1981), with relief for
//! brightness and the stretch of the edges for smoothness. Unlike a pull to a contact, relief holds
//! a vertex only across a ridge, not along it. Bending costs nothing, so a limb can turn in its skin.

use nalgebra::{Matrix2, Matrix3x2, UnitQuaternion, Vector2};

use super::{Matchable, deformation::Pull, fit::Fit, level::Level, rings::Rings};
use crate::{conjugate_gradients::conjugate_gradients, vec3::Vec3};

/// In the tangent frame at a vertex of the fixed shape.
type Vec2 = Vector2<f32>;

/// The steps of conjugate gradients.
const SOLVER_STEPS: usize = 16;
/// The weights, against a unit squared strain, of a squared difference of relief, of the squared
/// distance from a trusted goal, and of a squared step.
const RELIEF: f32 = 4.0;
const GOAL: f32 = 300.0;
const DAMPING: f32 = 10.0;
/// The difference of relief and the strain that halve their own weights.
const RELIEF_RANGE: f32 = 0.12;
const STRAIN_RANGE: f32 = 0.4;
/// Relief is about linear only this far.
const LONGEST_STEP: f32 = 0.02;

/// The fine levels of two shapes, one ready to slide within the other.
pub struct Flow<'a> {
    moving: &'a Matchable,
    fixed: &'a Matchable,
    /// Of the fixed shape's fine level.
    rings: &'a Rings,
    /// Of the moving shape, with their lengths.
    edges: Vec<([u32; 2], f32)>,
    /// At each fixed vertex: two tangents, and how the relief changes along them.
    frames: Vec<Matrix3x2<f32>>,
    slopes: Vec<Matrix3x2<f32>>,
    spacing: f32,
}

/// The normal equations for a step of each moving vertex.
#[derive(Default)]
struct Equations {
    /// The terms of single vertices.
    blocks: Vec<Matrix2<f32>>,
    /// The ends of each edge, and how a step of each lengthens it, times the root of its weight.
    springs: Vec<([u32; 2], [Vec2; 2])>,
    sides: Vec<Vec2>,
}

impl<'a> Flow<'a> {
    pub fn new([moving, fixed]: [&'a Matchable; 2], rings: &'a Rings) -> Self {
        let onward = |from: u32| {
            let spokes = moving.fine.spokes.of(from as usize).iter();
            spokes.filter(move |s| s.to > from).map(move |s| ([from, s.to], s.span.norm()))
        };
        let (surface, relief) = (&fixed.fine, &fixed.fine_relief);
        let slope = |vertex: usize| {
            let term = |(to, by): (usize, [f32; 2])| {
                (relief[to] - relief[vertex]) * Vec2::from(by).transpose()
            };
            surface.gradient_stencil(vertex).into_iter().map(term).sum()
        };
        let frame = |vertex| Matrix3x2::from_columns(&surface.tangents(vertex));
        Self {
            moving,
            fixed,
            rings,
            edges: (0..moving.fine.len() as u32).flat_map(onward).collect(),
            frames: (0..surface.len()).map(frame).collect(),
            slopes: (0..surface.len()).map(slope).collect(),
            spacing: (surface.len() as f32).sqrt().recip(),
        }
    }

    /// Lays a fit on the fixed surface, and slides it by one Gauss-Newton step. `goals` draw it
    /// where they are trusted.
    pub fn slide(&self, fit: &mut Fit, goals: &[Pull]) {
        let (level, surface) = (&self.moving.fine, &self.fixed.fine);
        let (deformation, partners) = (&mut fit.deformation, &mut fit.contacts.forth);
        let bent: Vec<_> = (0..level.len()).map(|v| deformation.normal(level, v)).collect();
        let points = &mut deformation.points;
        for ((point, partner), &normal) in points.iter_mut().zip(&mut *partners).zip(&bent) {
            (*point, *partner) = self.land(surface, *point, normal, *partner);
        }
        let steps = self.equations(points, partners, goals).solve();
        for ((point, partner), step) in points.iter_mut().zip(&mut *partners).zip(steps) {
            let beside = *partner as usize;
            let moved = *point + self.frames[beside] * step.cap_magnitude(LONGEST_STEP);
            (*point, *partner) = self.land(surface, moved, surface.normals[beside], *partner);
        }
        for ((turn, normal), &partner) in deformation.rotations.iter_mut().zip(bent).zip(&*partners)
        {
            let tilt =
                UnitQuaternion::rotation_between(&normal, &surface.normals[partner as usize]);
            *turn = tilt.unwrap_or_default() * *turn;
        }
    }

    /// A point dropped on the tangent plane of the nearest vertex, and that vertex.
    fn land(&self, surface: &Level, point: Vec3, normal: Vec3, start: u32) -> (Vec3, u32) {
        let partner = self.rings.nearest(start, point, normal);
        let (origin, frame) = (surface.points[partner as usize], &self.frames[partner as usize]);
        (origin + frame * frame.tr_mul(&(point - origin)).cap_magnitude(self.spacing), partner)
    }

    fn equations(&self, points: &[Vec3], partners: &[u32], goals: &[Pull]) -> Equations {
        let mut equations = Equations::default();
        for (vertex, (point, goal)) in points.iter().zip(goals).enumerate() {
            let (partner, area) = (partners[vertex] as usize, self.moving.fine.areas[vertex]);
            let (frame, slope) = (&self.frames[partner], &self.slopes[partner]);
            let offset = frame.tr_mul(&(point - self.fixed.fine.points[partner]));
            let found = self.fixed.fine_relief[partner] + slope * offset;
            let misfit = self.moving.fine_relief[vertex] - found;
            let weight = RELIEF / (1.0 + misfit.norm_squared() / RELIEF_RANGE.powi(2));
            let hold = GOAL * goal.trust;
            let block = slope.tr_mul(slope) * weight + Matrix2::identity() * (hold + DAMPING);
            let side = slope.tr_mul(&misfit) * weight + frame.tr_mul(&(goal.point - point)) * hold;
            equations.blocks.push(block * area + Matrix2::identity() * 1e-6);
            equations.sides.push(side * area);
        }
        for &(ends, rest) in &self.edges {
            let [from, to] = ends.map(|end| end as usize);
            let span = points[to] - points[from];
            let length = span.norm().max(1e-9);
            // A short edge would seem strained by any noise.
            let strain = (length - rest) / rest.max(0.5 * self.spacing);
            let root = (1.0 + (strain / STRAIN_RANGE).powi(2)).sqrt().recip();
            let along =
                |end: usize| self.frames[partners[end] as usize].tr_mul(&span) * (root / length);
            let gains = [-along(from), along(to)];
            equations.sides[from] += gains[0] * ((rest - length) * root);
            equations.sides[to] += gains[1] * ((rest - length) * root);
            equations.springs.push((ends, gains));
        }
        equations
    }
}

impl Equations {
    fn product(&self, steps: &[Vec2]) -> Vec<Vec2> {
        let mut forces: Vec<_> =
            self.blocks.iter().zip(steps).map(|(by, step)| by * step).collect();
        for (ends, gains) in &self.springs {
            let [from, to] = ends.map(|end| end as usize);
            let stretch = gains[0].dot(&steps[from]) + gains[1].dot(&steps[to]);
            forces[from] += gains[0] * stretch;
            forces[to] += gains[1] * stretch;
        }
        forces
    }

    /// The matrix is new at every step and a rough answer serves, so factoring it would not pay.
    fn solve(&self) -> Vec<Vec2> {
        let mut inverses = self.blocks.clone();
        for (&end, gain) in self.springs.iter().flat_map(|(ends, gains)| ends.iter().zip(gains)) {
            inverses[end as usize] += gain * gain.transpose();
        }
        inverses.iter_mut().for_each(|block| *block = block.try_inverse().unwrap_or_default());
        let product = |steps: &[Vec2]| self.product(steps);
        conjugate_gradients(product, &inverses, self.sides.clone(), SOLVER_STEPS, 1e-20)
    }
}

#[cfg(test)]
mod tests {
    use shapeprint_samples::{Creature, Species};

    use super::*;
    use crate::dense::{deformation::Deformation, pairing::Pairing};

    #[test]
    fn the_solver_solves_a_ring_of_springs() {
        let wave = |number: u32| Vec2::new((number as f32).cos(), (1.7 * number as f32).sin());
        let spring = |from: u32| ([from, (from + 1) % 6], [-wave(from), wave(from + 9)]);
        let mut equations = Equations {
            blocks: vec![Matrix2::new(0.3, 0.1, 0.1, 0.2); 6],
            springs: (0..6).map(spring).collect(),
            sides: Vec::new(),
        };
        let answer: Vec<_> = (20..26).map(wave).collect();
        equations.sides = equations.product(&answer);
        for (found, expected) in equations.solve().iter().zip(&answer) {
            approx::assert_abs_diff_eq!(found, expected, epsilon = 1e-4);
        }
    }

    #[test]
    fn a_displaced_surface_flows_home_with_no_goals() {
        let cat = Creature::new(Species::Cat, &Default::default()).unwrap().pose(1);
        let shape = Matchable::new(&cat).unwrap();
        let (level, shift) = (&shape.fine, Vec3::new(0.01, -0.008, 0.006));
        let points = level.points.iter().map(|point| point + shift).collect();
        let same: Vec<_> = (0..level.len() as u32).collect();
        let mut fit = Fit {
            deformation: Deformation::through(level, points, &level.normals),
            contacts: Pairing { forth: same.clone(), back: same },
        };
        let rings = Rings::new(level);
        let (flow, goals) =
            (Flow::new([&shape, &shape], &rings), vec![Pull::default(); level.len()]);
        (0..4).for_each(|_| flow.slide(&mut fit, &goals));
        let gaps = fit.deformation.points.iter().zip(&level.points).map(|(a, b)| (a - b).norm());
        let home = gaps.filter(|&gap| gap < 0.1 * shift.norm()).count();
        assert!(10 * home > 9 * level.len(), "{home} of {}", level.len());
    }
}
