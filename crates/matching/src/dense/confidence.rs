//! How far each part of a map can be trusted.

use super::{Matchable, pairing::Pairing};

/// Distances to this many samples of the target are compared.
const WITNESSES: usize = 128;
/// A distance d may change by `SLACK` + `STRETCH` · d before its witness half objects.
const SLACK: f32 = 0.04;
const STRETCH: f32 = 0.1;
/// The distance at which a witness counts half.
const REACH: f32 = 0.5;
/// How far a round trip may end from its start before confidence halves.
const ASTRAY: f32 = 0.08;

/// From 0 to 1 for each vertex of the repaired source, from a pairing of the fine levels.
///
/// It is high where geodesic distances are kept and the map back returns to the start.
pub fn confidence([source, target]: [&Matchable; 2], pairing: &Pairing) -> Vec<f32> {
    let mut partners = vec![0; source.coarse.len()];
    for (&parent, &partner) in source.to_coarse.iter().zip(&pairing.forth) {
        partners[parent as usize] = target.to_coarse[partner as usize] as usize;
    }
    let mut origins = vec![0; target.coarse.len()];
    for (&parent, &origin) in target.to_coarse.iter().zip(&pairing.back) {
        origins[parent as usize] = source.to_coarse[origin as usize] as usize;
    }
    let mut sums = vec![(0.0, 1e-9); source.coarse.len()];
    for (witness, &vertex) in target.atlas.samples[..WITNESSES].iter().enumerate() {
        let counterpart = source.atlas.cells[origins[vertex as usize]];
        let ours = source.atlas.distances.row(counterpart as usize);
        let theirs = target.atlas.distances.row(witness);
        for ((sum, before), &partner) in sums.iter_mut().zip(ours).zip(&partners) {
            let (near, far) = (before.min(theirs[partner]), before.max(theirs[partner]));
            if near.is_finite() {
                let weight = falloff(near / REACH);
                sum.0 += weight * falloff((far - near) / (SLACK + STRETCH * near));
                sum.1 += weight;
            }
        }
    }
    let kept = source.coarse.smooth(sums.iter().map(|(kept, all)| kept / all).collect(), 2);
    let of_vertex = |&parent: &u32| {
        let parent = parent as usize;
        let returned = pairing.back[pairing.forth[parent] as usize] as usize;
        let astray = (source.fine.points[returned] - source.fine.points[parent]).norm();
        (kept[source.to_coarse[parent] as usize] * within_reach(astray)).clamp(0.0, 1.0)
    };
    source.to_fine.iter().map(of_vertex).collect()
}

/// From 0 to 1, what is left of confidence when a point is `distance` from where it should be.
pub fn within_reach(distance: f32) -> f32 {
    falloff(distance / ASTRAY)
}

fn falloff(ratio: f32) -> f32 {
    1.0 / (1.0 + ratio * ratio)
}
