//! Motions on which many pairs of regions agree.

use nalgebra::{Matrix3, Vector3};
use shapeprint_mesh::{Motion, Point, with_simd};

use super::{Part, votes::Candidate};
use crate::{
    Signature,
    priority::{Links, Pair, cheapest},
    surface::Site,
};

/// Each site of the shape pairs with this many of the part's, since parts have symmetries.
const PAIRS_PER_SITE: usize = 3;
/// The best pairs, which support motions, and the best of those, which propose them.
const SUPPORTERS: usize = 128;
const PROPOSERS: usize = 32;
/// Two pairs agree if their link costs less than 1.
const LINKS: Links = Links { length: 25.0, orientation: 2.0 };
/// In root mean square radii of the shape: how far a pair may be from meeting and still support.
const REACH: f32 = 0.2;
/// The motions kept for one shape, size and handedness.
const KEPT: usize = 2;

pub(super) struct Proposal {
    pub shape: usize,
    /// From the part's coordinates to the shape's.
    pub motion: Motion,
    pub support: f32,
}

/// A motion between the sites of a pair.
#[derive(Clone, Copy)]
struct Pose {
    turn: Matrix3<f32>,
    shift: Vector3<f32>,
}

/// The best motions that keep the part's handedness, and the best that do not.
pub(super) fn propose(part: &Part, shapes: &[Signature], candidate: &Candidate) -> Vec<Proposal> {
    let shape = &shapes[candidate.shape];
    let pairs = pairs(part, shape, candidate);
    let supporters = Supporters::new(&pairs);
    let proposers = &pairs[..pairs.len().min(PROPOSERS)];
    let mut poses = [Vec::new(), Vec::new()];
    for (number, a) in proposers.iter().enumerate() {
        for b in proposers[..number].iter().filter(|b| LINKS.cost(a, b) < 1.0) {
            let Some((from, to)) = frame(a, b, 0).zip(frame(a, b, 1)) else { continue };
            let middle = |side: usize| (a.sites[side].position() + b.sites[side].position()) / 2.0;
            // Normals have no sign, and either handedness may be meant.
            for [y, z] in [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]] {
                let turn = to * Matrix3::from_diagonal(&[1.0, y, z].into()) * from.transpose();
                let pose = Pose { turn, shift: middle(1) - turn * middle(0) };
                poses[usize::from(y != z)].push((supporters.weights(&pose).1, pose));
            }
        }
    }

    let mut proposals = Vec::new();
    for mut poses in poses {
        poses.sort_by(|a, b| b.0.total_cmp(&a.0));
        for _ in 0..KEPT {
            let Some(&(_, first)) = poses.first() else { break };
            poses.retain(|(_, other)| {
                (other.turn - first.turn).norm() + (other.shift - first.shift).norm() > 0.5
            });
            let (pose, support) = supporters.refined(&pairs, first);
            let scale = f64::from(pose.turn.norm()) / 3.0_f64.sqrt();
            let to = shape.extent.point(&Site { position: pose.shift.into(), normal: [0.0; 3] });
            let growth = shape.extent.size / (part.extent.size * f64::from(candidate.guess.size));
            let (from, rotation) = (Point::from(part.extent.centre), pose.turn.cast() / scale);
            let motion = Motion::taking(&from, &to, orthogonal(rotation), scale * growth);
            proposals.push(Proposal { shape: candidate.shape, motion, support });
        }
    }
    proposals
}

/// The best first, with the part's sites in the shape's units. A pair costs 1 less its merit.
fn pairs(part: &Part, shape: &Signature, candidate: &Candidate) -> Vec<Pair> {
    let (sites, all) = (part.sites.len(), (0..shape.sites.len()).collect::<Vec<_>>());
    let scales = candidate.guess.blocks.iter().zip(&shape.codes);
    let tables: Vec<_> = scales.map(|(own, other)| own.squares(other, &all)).collect();
    let (mut costs, mut best) = (vec![0.0; sites], Vec::new());
    with_simd(
        #[inline(always)]
        || {
            for site in all {
                costs.fill(1.0);
                for (table, usual) in tables.iter().zip(&*candidate.usual) {
                    for ((cost, usual), &square) in
                        costs.iter_mut().zip(usual).zip(&table[site * sites..])
                    {
                        *cost -= usual.merit(square) / tables.len() as f32;
                    }
                }
                cheapest(&costs, PAIRS_PER_SITE, |own| {
                    best.push((costs[own].to_bits(), own, site))
                });
            }
        },
    );
    best.retain(|pair| f32::from_bits(pair.0) < 1.0);
    best.sort_unstable();
    let pair = |&(cost, own, site): &(u32, usize, usize)| {
        let position = (part.sites[own].position() / candidate.guess.size).into();
        let sites = [Site { position, ..part.sites[own] }, shape.sites[site]];
        Pair { cost: f32::from_bits(cost), numbers: [own, site], sites }
    };
    best.iter().take(SUPPORTERS).map(pair).collect()
}

/// Columns along the chord of two pairs on one side, and along the normal that stands most across it.
fn frame(a: &Pair, b: &Pair, side: usize) -> Option<Matrix3<f32>> {
    let chord =
        |side: usize| (b.sites[side].position() - a.sites[side].position()).try_normalize(1e-3);
    let lean = |pair: &Pair| chord(0).map(|chord| pair.sites[0].normal().dot(&chord).abs());
    let (along, normal) =
        (chord(side)?, if lean(a) < lean(b) { a } else { b }.sites[side].normal());
    let across = along.cross(&normal).try_normalize(1e-3)?;
    Some(Matrix3::from_columns(&[along, across, along.cross(&across)]))
}

/// Single precision leaves a rotation slightly skewed.
fn orthogonal(matrix: Matrix3<f64>) -> Matrix3<f64> {
    matrix * (Matrix3::identity() * 1.5 - matrix.tr_mul(&matrix) * 0.5)
}

/// The pairs by side and axis, so that a motion is tried on many at once.
struct Supporters {
    positions: [[[f32; SUPPORTERS]; 3]; 2],
    merits: [f32; SUPPORTERS],
}

impl Supporters {
    fn new(pairs: &[Pair]) -> Self {
        let mut all = Self { positions: [[[0.0; SUPPORTERS]; 3]; 2], merits: [0.0; SUPPORTERS] };
        for (number, pair) in pairs.iter().enumerate() {
            for (axes, site) in all.positions.iter_mut().zip(&pair.sites) {
                axes.iter_mut().zip(site.position).for_each(|(axis, x)| axis[number] = x);
            }
            all.merits[number] = 1.0 - pair.cost;
        }
        all
    }

    /// Each pair's support for a motion, and their sum.
    fn weights(&self, pose: &Pose) -> ([f32; SUPPORTERS], f32) {
        let ([from, to], turn) = (&self.positions, pose.turn.data.0);
        with_simd(
            #[inline(always)]
            || {
                let (mut weights, mut sums) = ([1.0; SUPPORTERS], [0.0; 16]);
                for axis in 0..3 {
                    let (x, y, z, shift) =
                        (turn[0][axis], turn[1][axis], turn[2][axis], pose.shift[axis]);
                    for i in 0..SUPPORTERS {
                        let gap =
                            x * from[0][i] + y * from[1][i] + z * from[2][i] + shift - to[axis][i];
                        weights[i] -= gap * gap * (1.0 / (REACH * REACH));
                    }
                }
                for (weight, merit) in weights.iter_mut().zip(&self.merits) {
                    *weight = weight.max(0.0) * merit;
                }
                for weights in weights.as_chunks::<16>().0 {
                    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
                }
                (weights, sums.iter().sum())
            },
        )
    }

    /// Fits the motion and its scale to the pairs that support it, for as long as more do. The
    /// normals hold what nearly collinear sites leave free.
    fn refined(&self, pairs: &[Pair], mut pose: Pose) -> (Pose, f32) {
        let (mut weights, mut support) = self.weights(&pose);
        for _ in 0..3 {
            let weighted = || pairs.iter().zip(weights).filter(|(_, weight)| *weight > 0.0);
            let [from, to] = [0, 1].map(|side| {
                weighted().map(|(p, w)| p.sites[side].position() * w).sum::<Vector3<f32>>()
                    / support
            });
            let (mut moments, mut spreads) = (pose.turn * (1e-3 * support), [1e-2 * support; 2]);
            for (Pair { sites: [own, other], .. }, weight) in weighted() {
                let (a, b) = (own.position() - from, other.position() - to);
                let agreement = other.normal().dot(&(pose.turn * own.normal()));
                let normals = other.normal() * own.normal().transpose() * (0.02 * agreement);
                moments += (b * a.transpose() + normals) * weight;
                spreads = [
                    spreads[0] + a.norm_squared() * weight,
                    spreads[1] + b.norm_squared() * weight,
                ];
            }
            let Some(svd) = moments.try_svd(true, true, 1e-6, 50).filter(|_| support > 0.0) else {
                break;
            };
            let Some(rotation) = svd.u.zip(svd.v_t).map(|(u, v)| u * v) else { break };
            let turn = rotation * (spreads[1] / spreads[0]).sqrt();
            let next = Pose { turn, shift: to - turn * from };
            let (new_weights, new_support) = self.weights(&next);
            if new_support <= support || turn.determinant() * pose.turn.determinant() <= 0.0 {
                break;
            }
            (pose, weights, support) = (next, new_weights, new_support);
        }
        (pose, support)
    }
}
