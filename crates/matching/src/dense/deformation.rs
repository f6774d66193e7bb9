//! Bends one surface onto another, as rigidly as possible.
//!
//! Sorkine and Alexa, *As-Rigid-As-Possible Surface Modeling* (2007), with neighbouring rotations
//! tied together as in Levi and Gotsman, *Smooth Rotation Enhanced As-Rigid-As-Possible Mesh
//! Animation* (2015), and a scale at each vertex.

use nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion};
use ndarray::Array2;
use shapeprint_spectral::Cholesky;
use sprs::CsMat;

use super::level::Level;
use crate::{
    Error,
    vec3::{Vec3, unit},
};

/// How much a rotation follows those of its neighbours, and the normal that it is pulled to.
const ROTATION_TIE: f32 = 0.2;
const NORMAL_TIE: f32 = 0.3;
/// How much of its growth the whole shape keeps in each step, and each neighbourhood beyond that.
const GLOBAL_GROWTH: f32 = 0.9;
const LOCAL_GROWTH: f32 = 0.95;
/// An edge that is strained by the inverse root of this has half given way.
const YIELDING: f32 = 1.0;
/// A rough map is too noisy to give rotations until they are smoothed by this many steps.
const FIRST_SMOOTHING: usize = 3;

/// Where each vertex of a level has gone, and how its neighbourhood turned and grew.
#[derive(Debug, Clone)]
pub struct Deformation {
    pub points: Vec<Vec3>,
    pub rotations: Vec<UnitQuaternion<f32>>,
    pub scales: Vec<f32>,
}

/// Where a vertex is drawn to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pull {
    pub point: Vec3,
    /// The normal wanted there, or zero.
    pub normal: Vec3,
    /// From 0 to 1.
    pub trust: f32,
}

impl Pull {
    /// Hands `share` of the pull, from 0 to 1, to another goal.
    pub fn divert(&mut self, goal: &Vec3, share: f32) {
        self.point = self.point.lerp(goal, share);
        self.trust = self.trust.max(share);
    }
}

/// The factored system that balances rigidity against pulls.
pub struct Springs {
    factors: Cholesky,
    stiffness: f32,
}

impl Springs {
    /// A pull is felt over about `range`, in units of the square root of the area.
    pub fn new(level: &Level, range: f32) -> Result<Self, Error> {
        let stiffness = range.powi(-2);
        let (mut starts, mut columns, mut entries) = (vec![0], Vec::new(), Vec::new());
        for vertex in 0..level.len() {
            let spokes = level.spokes.of(vertex);
            let total: f64 = spokes.iter().map(|spoke| f64::from(spoke.weight)).sum();
            let diagonal = total + f64::from(stiffness * level.areas[vertex]) + 1e-9;
            let start = columns.len();
            columns.extend(spokes.iter().map(|spoke| spoke.to as usize));
            entries.extend(spokes.iter().map(|spoke| -f64::from(spoke.weight)));
            let place = start + spokes.partition_point(|spoke| (spoke.to as usize) < vertex);
            columns.insert(place, vertex);
            entries.insert(place, diagonal);
            starts.push(columns.len());
        }
        let matrix = CsMat::new((level.len(), level.len()), starts, columns, entries);
        Ok(Self { factors: Cholesky::new(matrix.view())?, stiffness })
    }
}

impl Deformation {
    /// Puts each vertex at one of `points`, and turns it to follow its neighbours and its normal.
    pub fn through(level: &Level, points: Vec<Vec3>, normals: &[Vec3]) -> Self {
        let motion = |vertex: usize| {
            let (moment, before, _) = moments(level, &points, vertex);
            moment / before + normals[vertex] * level.normals[vertex].transpose()
        };
        let motions = level.smooth((0..level.len()).map(motion).collect(), FIRST_SMOOTHING);
        let rotation = |(vertex, motion): (usize, &Matrix3<f32>)| {
            let [first, second] = level.tangents(vertex);
            let normal = unit(motion * level.normals[vertex]);
            let along = unit(normal.cross(&(motion * first)) + motion * second).cross(&normal);
            let along = unit(along);
            let to = Matrix3::from_columns(&[along, normal.cross(&along), normal]);
            let turn = Rotation3::from_matrix_unchecked(to * level.frame(vertex).transpose());
            UnitQuaternion::new_normalize(*UnitQuaternion::from_rotation_matrix(&turn))
        };
        let rotations = motions.iter().enumerate().map(rotation).collect();
        Self { points, rotations, scales: vec![1.0; level.len()] }
    }

    pub fn normal(&self, level: &Level, vertex: usize) -> Vec3 {
        self.rotations[vertex] * level.normals[vertex]
    }

    /// Where a point near `vertex` goes.
    fn carry(&self, level: &Level, vertex: usize, point: &Vec3) -> Vec3 {
        let offset = (point - level.points[vertex]) * self.scales[vertex];
        self.points[vertex] + self.rotations[vertex] * offset
    }

    /// The same deformation of a finer level, whose vertices were merged into this one's.
    pub fn refined(&self, level: &Level, finer: &Level, merged_into: &[u32]) -> Self {
        let parents = merged_into.iter().map(|&parent| parent as usize);
        let carried = |(parent, point)| self.carry(level, parent, point);
        Self {
            points: parents.clone().zip(&finer.points).map(carried).collect(),
            rotations: parents.clone().map(|parent| self.rotations[parent]).collect(),
            scales: parents.map(|parent| self.scales[parent]).collect(),
        }
    }

    /// One global step for the positions, then one local step for the rotations and scales.
    pub fn relax(&mut self, level: &Level, springs: &Springs, pulls: &[Pull]) -> Result<(), Error> {
        let turns: Vec<Matrix3<f32>> =
            self.rotations.iter().map(|turn| turn.to_rotation_matrix().into_inner()).collect();
        let maps: Vec<_> = turns.iter().zip(&self.scales).map(|(turn, &by)| turn * by).collect();
        let mut sides = Vec::with_capacity(3 * level.len());
        for (vertex, (pull, point)) in pulls.iter().zip(&self.points).enumerate() {
            // A doubted pull is moved towards the vertex, so that the matrix never changes.
            let goal = point + (pull.point - point) * pull.trust;
            let mut side = goal * (springs.stiffness * level.areas[vertex]);
            for spoke in level.spokes.of(vertex) {
                let rigid = (maps[vertex] + maps[spoke.to as usize]) * spoke.span * 0.5;
                let excess = self.points[spoke.to as usize] - point - rigid;
                let strain = excess.norm_squared() * YIELDING;
                let given = strain / (strain + spoke.span.norm_squared() + 1e-12);
                side -= (rigid + excess * given) * spoke.weight;
            }
            sides.extend(side.iter().copied().map(f64::from));
        }
        let sides = Array2::from_shape_vec((level.len(), 3), sides).expect("three to a vertex");
        for (point, row) in self.points.iter_mut().zip(springs.factors.solve(sides.view())?.rows())
        {
            *point = Vec3::new(row[0] as f32, row[1] as f32, row[2] as f32);
        }
        self.fit_neighbourhoods(level, &turns, pulls);
        Ok(())
    }

    fn fit_neighbourhoods(&mut self, level: &Level, turns: &[Matrix3<f32>], pulls: &[Pull]) {
        let mut growths = Vec::with_capacity(level.len());
        for (vertex, pull) in pulls.iter().enumerate() {
            let spokes = level.spokes.of(vertex);
            let (moment, before, after) = moments(level, &self.points, vertex);
            let (mut turns_around, mut scales_around) = (turns[vertex], self.scales[vertex]);
            for spoke in spokes {
                turns_around += turns[spoke.to as usize];
                scales_around += self.scales[spoke.to as usize];
            }
            let count = spokes.len() as f32 + 1.0;
            let wanted = moment / before
                + turns_around * (ROTATION_TIE / count)
                + (pull.normal * (NORMAL_TIE * pull.trust)) * level.normals[vertex].transpose();
            self.rotations[vertex] =
                turned_towards(self.rotations[vertex], &turns[vertex], &wanted);
            growths.push(((after / before).sqrt().clamp(0.3, 3.0), scales_around / count));
        }
        let mean: f32 =
            growths.iter().zip(&level.areas).map(|(growth, area)| growth.0 * area).sum();
        let mean = 1.0 + GLOBAL_GROWTH * (mean - 1.0);
        for (scale, (own, around)) in self.scales.iter_mut().zip(growths) {
            *scale = mean + LOCAL_GROWTH * (0.5 * (own + around) - mean);
        }
    }

    /// How far the neighbourhood of each vertex is from a turned copy, as a squared relative error.
    pub fn strains(&self, level: &Level) -> Vec<f32> {
        let strain = |vertex: usize| {
            let turn = self.rotations[vertex].to_rotation_matrix();
            let (mut error, mut size) = (0.0, 1e-12);
            for spoke in level.spokes.of(vertex) {
                let span = self.points[spoke.to as usize] - self.points[vertex];
                error += spoke.weight * (span - turn * spoke.span).norm_squared();
                size += spoke.weight * spoke.span.norm_squared();
            }
            error / size
        };
        (0..level.len()).map(strain).collect()
    }
}

/// The covariance of a vertex's spokes at `points` with those at rest, and the squared size of the
/// spokes at rest and at `points`.
fn moments(level: &Level, points: &[Vec3], vertex: usize) -> (Matrix3<f32>, f32, f32) {
    let (mut moment, mut before, mut after) = (Matrix3::zeros(), 1e-12, 1e-12);
    for spoke in level.spokes.of(vertex) {
        let span = points[spoke.to as usize] - points[vertex];
        moment += (span * spoke.weight) * spoke.span.transpose();
        before += spoke.weight * spoke.span.norm_squared();
        after += spoke.weight * span.norm_squared();
    }
    (moment, before, after)
}

/// One step from `rotation`, whose matrix is `turn`, towards the rotation nearest to `wanted`.
///
/// Müller, Bender, Chentanez and Macklin, *A Robust Method to Extract the Rotational Part of
/// Deformations* (2016), with a longer step, which is exact for a small turn.
fn turned_towards(
    rotation: UnitQuaternion<f32>,
    turn: &Matrix3<f32>,
    wanted: &Matrix3<f32>,
) -> UnitQuaternion<f32> {
    let torque: Vec3 = (0..3).map(|axis| turn.column(axis).cross(&wanted.column(axis))).sum();
    let step = Quaternion::from_parts(turn.dot(wanted).abs() + 1e-9, torque * 0.75);
    UnitQuaternion::new_normalize(step * rotation.into_inner())
}
