//! Which vertices of a bent surface touch which of a fixed one, and how they pull.

use ndarray::Array2;
use shapeprint_mesh::Groups;

use super::{
    deformation::{Deformation, Pull},
    level::Level,
    nearest::nearest_both_ways,
    pairing::Pairing,
};
use crate::vec3::Vec3;

/// The weight of a vertex's own choice, and of the choices of the fixed vertices.
const FORTH: f32 = 0.5;
const BACK: f32 = 1.5;
/// An uncovered part of the fixed surface pulls from this many times farther away.
const BACK_RANGE: f32 = 3.0;
/// How much unlike normals and relief weaken a contact.
const TURN_DOUBT: f32 = 4.0;
const RELIEF_DOUBT: f32 = 10.0;
/// Sideways gaps of this share of the spacing of the vertices do not pull.
const SLACK: f32 = 0.2;
/// The most steps that a contact takes at once on its way downhill.
const MOST_STEPS: usize = 3;

/// A vertex as the search for contacts sees it.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    pub point: Vec3,
    pub normal: Vec3,
    pub relief: Vec3,
}

/// The distances that count as much as a unit difference of normal and of relief.
#[derive(Debug, Clone, Copy)]
pub struct Costs {
    pub normal: f32,
    pub relief: f32,
}

impl Site {
    pub fn at_rest(level: &Level, relief: &[Vec3]) -> Vec<Self> {
        let site = |v| Self { point: level.points[v], normal: level.normals[v], relief: relief[v] };
        (0..level.len()).map(site).collect()
    }

    pub fn deformed(level: &Level, relief: &[Vec3], deformation: &Deformation) -> Vec<Self> {
        let site = |v: usize| Self {
            point: deformation.points[v],
            normal: deformation.normal(level, v),
            relief: relief[v],
        };
        (0..level.len()).map(site).collect()
    }

    /// From 0 to 1; at most a half when the points are `range` apart.
    pub fn closeness(&self, other: &Self, range: f32) -> f32 {
        let gap = (self.point - other.point).norm_squared() / (range * range);
        let turn = 1.0 - self.normal.dot(&other.normal);
        let relief = (self.relief - other.relief).norm_squared();
        1.0 / (1.0 + gap + TURN_DOUBT * turn * turn + RELIEF_DOUBT * relief)
    }

    pub fn row(&self, costs: Costs) -> [f32; 9] {
        let (p, n, r) = (self.point, self.normal * costs.normal, self.relief * costs.relief);
        [p.x, p.y, p.z, n.x, n.y, n.z, r.x, r.y, r.z]
    }
}

/// The nearest sites of all, with the rows of `embeddings` as further coordinates.
pub fn nearest(sites: [&[Site]; 2], costs: Costs, embeddings: &[Array2<f32>; 2]) -> Pairing {
    let width = 9 + embeddings[0].ncols();
    let [ours, theirs] = [0, 1].map(|side| {
        let mut table = Vec::with_capacity(width * sites[side].len());
        for (site, more) in sites[side].iter().zip(embeddings[side].outer_iter()) {
            table.extend(site.row(costs));
            table.extend_from_slice(more.to_slice().expect("embeddings are stored by rows"));
        }
        table
    });
    nearest_both_ways(&ours, &theirs, width)
}

/// For each vertex, the others within two edges.
pub fn surroundings(level: &Level) -> Groups<u32> {
    let (mut pairs, mut seen_from) = (Vec::new(), vec![u32::MAX; level.len()]);
    for vertex in 0..level.len() as u32 {
        seen_from[vertex as usize] = vertex;
        let near = level.spokes.of(vertex as usize);
        let far = near.iter().flat_map(|spoke| level.spokes.of(spoke.to as usize));
        // The centre of a fan would otherwise make each of its many neighbours visit them all.
        for spoke in near.iter().chain(far.take(128)) {
            if std::mem::replace(&mut seen_from[spoke.to as usize], vertex) != vertex {
                pairs.push((vertex, spoke.to));
            }
        }
    }
    Groups::new(level.len(), pairs.iter().copied())
}

/// Moves each contact to the nearest site around it, so that none jumps to a limb that lies close.
pub fn walk(pairing: &mut Pairing, sites: [&[Site]; 2], costs: Costs, around: &[Groups<u32>; 2]) {
    let rows = sites.map(|sites| sites.iter().map(|site| site.row(costs)).collect::<Vec<_>>());
    for (partners, ours, theirs) in [(&mut pairing.forth, 0, 1), (&mut pairing.back, 1, 0)] {
        for (partner, row) in partners.iter_mut().zip(&rows[ours]) {
            let key = |vertex: u32| {
                let other = &rows[theirs][vertex as usize];
                let gaps: [f32; 9] = std::array::from_fn(|i| (row[i] - other[i]).powi(2));
                let halves: [f32; 4] = std::array::from_fn(|i| gaps[i] + gaps[i + 4]);
                let sum = (halves[0] + halves[2]) + (halves[1] + halves[3]) + gaps[8];
                u64::from(sum.to_bits()) << 32 | u64::from(vertex)
            };
            for _ in 0..MOST_STEPS {
                let candidates = around[theirs].of(*partner as usize).iter();
                let best = candidates.fold(key(*partner), |best, &v| best.min(key(v))) as u32;
                if std::mem::replace(partner, best) == best {
                    break;
                }
            }
        }
    }
}

/// Draws each moving vertex to its contact, and to the fixed vertices that have nothing nearer.
///
/// Contacts much farther than `range` hardly pull.
pub fn pulls(
    [moving, fixed]: [&[Site]; 2],
    areas: [&[f32]; 2],
    pairing: &Pairing,
    range: f32,
) -> Vec<Pull> {
    let mut sums = vec![Pull::default(); moving.len()];
    let slack = SLACK / (fixed.len() as f32).sqrt();
    for (number, (v, f, area)) in pairing.weighted(areas).enumerate() {
        let (share, range) =
            if number < moving.len() { (FORTH, range) } else { (BACK, range * BACK_RANGE) };
        let closeness = moving[v].closeness(&fixed[f], range);
        let weight = share * closeness * closeness * area / areas[0][v].max(1e-9);
        let (gap, normal) = (fixed[f].point - moving[v].point, fixed[f].normal);
        let sideways = gap - normal * gap.dot(&normal);
        sums[v].point += (gap - sideways * (slack / sideways.norm()).min(1.0)) * weight;
        sums[v].normal += normal * weight;
        sums[v].trust += weight;
    }
    let mean = |(sum, site): (&Pull, &Site)| {
        let total = sum.trust.max(1e-20);
        let (point, normal) = (site.point + sum.point / total, sum.normal / total);
        Pull { point, normal, trust: total.min(1.0) }
    };
    sums.iter().zip(moving).map(mean).collect()
}
