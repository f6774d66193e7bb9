//! The rotations from which a search starts.

use std::f64::consts::TAU;

use nalgebra::Matrix3;

use super::{Alignable, Handedness};
use crate::Vector;

/// Axes whose spreads differ by less than this share of the shape's size may turn into each other.
pub(super) const AMBIGUOUS: f64 = 0.05;
/// Turns about a distinct axis that are tried whatever the vertices, for round parts whose
/// vertices do not correspond.
const EVEN_TURNS: u32 = 120;
/// How many partners an anchor vertex gets, and how many turns about each.
const PARTNERS: usize = 32;
const TURNS: usize = 12;

pub(super) struct Starts {
    pub rotations: Vec<Matrix3<f64>>,
    /// The least difference between two of the moving shape's spreads.
    pub gap: f64,
}

/// Matches principal axes in every direction. Where those are ambiguous, it also matches extreme
/// vertices that lie equally far out, to within `slack` in the units of the frames.
pub(super) fn starts(
    moving: &Alignable,
    fixed: &Alignable,
    handedness: Handedness,
    slack: f64,
) -> Starts {
    let spreads = moving.frame.variances.map(f64::sqrt);
    let gaps = [spreads.x - spreads.y, spreads.y - spreads.z];
    let gap = gaps[0].min(gaps[1]);
    let principal = Basis::new(Vector::x(), Vector::y());
    let signs = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    let mut matches =
        signs.map(|(x, y)| (principal, Basis::new(Vector::x() * x, Vector::y() * y))).to_vec();

    if gap < AMBIGUOUS {
        let [from, to] = [moving, fixed].map(|shape| -> Vec<Vector> {
            shape.mesh().positions().iter().map(|p| shape.frame.coordinates(p).coords).collect()
        });
        let axis = if gaps[0] > gaps[1] { Vector::x() } else { Vector::z() };
        for pole in [axis, -axis] {
            matches.extend(turns(&from, axis, &to, &[pole], slack, usize::MAX));
            matches.extend((1..EVEN_TURNS).map(|turn| {
                let (sin, cos) = (TAU * f64::from(turn) / f64::from(EVEN_TURNS)).sin_cos();
                let side = Vector::y() * cos + axis.cross(&Vector::y()) * sin;
                (Basis::new(axis, Vector::y()), Basis::new(pole, side))
            }));
        }
        if gaps[0].max(gaps[1]) < AMBIGUOUS {
            let off_centre = || from.iter().filter(|vertex| vertex.norm() > AMBIGUOUS);
            let by_length =
                |a: &&Vector, b: &&Vector| a.norm_squared().total_cmp(&b.norm_squared());
            let anchors = [off_centre().max_by(by_length), off_centre().min_by(by_length)];
            for anchor in anchors.into_iter().flatten() {
                let poles = partners(anchor.norm(), &to, slack);
                matches.extend(turns(&from, anchor.normalize(), &to, &poles, slack, TURNS));
            }
        }
    }

    let (from, to) = (&moving.frame.axes, &fixed.frame.axes);
    let frames_differ = from.determinant() * to.determinant() < 0.0;
    let flip = if frames_differ == (handedness == Handedness::Mirrored) { 1.0 } else { -1.0 };
    let flip = Matrix3::from_diagonal(&Vector::new(1.0, 1.0, flip));
    let rotation = |(a, b): &(Basis, Basis)| to.transpose() * b.0 * flip * a.0.transpose() * from;
    Starts { rotations: matches.iter().map(rotation).collect(), gap }
}

/// Right-handed orthonormal columns.
#[derive(Clone, Copy)]
struct Basis(Matrix3<f64>);

impl Basis {
    /// From a unit vector and any vector that is not parallel to it.
    fn new(pole: Vector, side: Vector) -> Self {
        let third = pole.cross(&side).normalize();
        Self(Matrix3::from_columns(&[pole, third.cross(&pole), third]))
    }
}

/// Distinct directions to the vertices that are about `length` from the centre, best first.
fn partners(length: f64, vertices: &[Vector], slack: f64) -> Vec<Vector> {
    let mut near: Vec<_> = vertices.iter().map(|v| ((v.norm() - length).abs(), v)).collect();
    near.retain(|&(mismatch, _)| mismatch <= slack);
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut poles: Vec<Vector> = Vec::new();
    for pole in near.iter().filter_map(|(_, vertex)| vertex.try_normalize(0.0)) {
        if poles.len() < PARTNERS && poles.iter().all(|other| (other - pole).norm() > 0.02) {
            poles.push(pole);
        }
    }
    poles
}

/// With `pole` laid on each of `partners`, up to `count` turns, at most one in each degree, that
/// bring the vertex farthest from the pole's line to a like vertex.
fn turns(
    from: &[Vector],
    pole: Vector,
    to: &[Vector],
    partners: &[Vector],
    slack: f64,
    count: usize,
) -> Vec<(Basis, Basis)> {
    let reaches = from.iter().map(|vertex| (pole.cross(vertex).norm(), vertex));
    let farthest = reaches.max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((reach, anchor)) = farthest.filter(|&(reach, _)| reach > 1e-6) else { return vec![] };
    let about = |partner: &Vector| {
        let level = Basis::new(*partner, Vector::ith(partner.iamin(), 1.0)).0.transpose();
        let mut best = [(f64::INFINITY, Vector::zeros()); 361];
        for vertex in to {
            let [height, x, y] = (level * vertex).into();
            let shortfall = ((x * x + y * y).sqrt() - reach).abs();
            if shortfall <= slack.min(reach / 2.0) {
                let mismatch = shortfall + (height - pole.dot(anchor)).abs();
                let slot = &mut best[(y.atan2(x).to_degrees() + 180.0) as usize];
                if mismatch < slot.0 {
                    *slot = (mismatch, *vertex);
                }
            }
        }
        best.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (start, partner) = (Basis::new(pole, *anchor), *partner);
        let found = best.into_iter().take_while(|(mismatch, _)| mismatch.is_finite()).take(count);
        found.map(move |(_, vertex)| (start, Basis::new(partner, vertex)))
    };
    partners.iter().flat_map(about).collect()
}
