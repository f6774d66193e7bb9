//! A few well-spread points of each shape, and where its neighbours would have them.

use nalgebra::Vector3;
use shapeprint_mesh::with_simd;

use super::{Sampled, Surfel};

/// A point's number fits the lowest byte of a distance, so one minimum finds both.
pub(super) const PROBES: usize = 256;
const CANDIDATES: usize = 1024;
/// The distance that a unit of difference between normals counts as.
const NORMAL_WEIGHT: f32 = 0.2;
/// A pair this far apart counts a quarter.
const REACH: f32 = 0.25;

/// Farthest-point samples. A shape with too few points has some of them twice.
pub(super) fn probes(shape: &Sampled) -> Vec<Surfel> {
    let candidates: Vec<_> = shape.surfels().cycle().take(CANDIDATES).collect();
    let columns = Columns::<CANDIDATES>::new(&candidates);
    let (mut gaps, mut next) = ([u32::MAX; CANDIDATES], 0);
    let mut chosen = Vec::with_capacity(PROBES);
    with_simd(
        #[inline(always)]
        || {
            for _ in 0..PROBES {
                chosen.push(candidates[next]);
                let (from, mut widest) = (columns.point(next), 0);
                for (candidate, gap) in gaps.iter_mut().enumerate() {
                    *gap = (*gap).min(columns.numbered_distance(&from, candidate));
                    widest = widest.max(*gap);
                }
                next = widest as usize % CANDIDATES;
            }
        },
    );
    chosen
}

/// `N` points, a power of two, as six columns: position and weighted normal.
pub(super) struct Columns<const N: usize = PROBES>([[f32; N]; 6]);

impl<const N: usize> Columns<N> {
    pub fn new(points: &[Surfel]) -> Self {
        let entry = |column: usize, Surfel { position, normal }: &Surfel| match column {
            0..3 => position[column],
            _ => normal[column - 3] * NORMAL_WEIGHT,
        };
        Self(std::array::from_fn(|column| std::array::from_fn(|row| entry(column, &points[row]))))
    }

    #[inline(always)]
    fn point(&self, row: usize) -> [f32; 6] {
        std::array::from_fn(|column| self.0[column][row])
    }

    /// The bits of a squared distance, with the row in place of the lowest.
    #[inline(always)]
    fn numbered_distance(&self, from: &[f32; 6], row: usize) -> u32 {
        // Spelled out, since a loop over the columns keeps the one over the rows from vectorising.
        let part = |column: usize| (self.0[column][row] - from[column]).powi(2);
        let square = part(0) + part(1) + part(2) + part(3) + part(4) + part(5);
        square.to_bits() & !(N as u32 - 1) | row as u32
    }
}

/// Where a probe is drawn to, and how strongly. A weight of 1 is a perfect match in every neighbour.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Pull {
    pub target: Vector3<f32>,
    pub weight: f32,
}

/// Pairs each probe with the closest of each neighbour's, and each of those with the closest of
/// ours. Pairs in one direction alone would shrink the shape into its neighbours.
pub(super) fn pulls(own: &Columns, neighbours: &[&Columns]) -> Vec<Pull> {
    let mut pulls = vec![Pull::default(); PROBES];
    for other in neighbours {
        let [ours, theirs] = closest(own, other);
        let mut add = |probe: usize, partner: usize, square: u32| {
            let weight = (1.0 + f32::from_bits(square) / (REACH * REACH)).powi(-2);
            pulls[probe].target += Vector3::from_fn(|axis, _| other.0[axis][partner]) * weight;
            pulls[probe].weight += weight;
        };
        for (row, (ours, theirs)) in ours.into_iter().zip(theirs).enumerate() {
            add(row, ours as usize % PROBES, ours);
            add(theirs as usize % PROBES, row, theirs);
        }
    }
    for pull in pulls.iter_mut().filter(|pull| pull.weight > 0.0) {
        pull.target /= pull.weight;
        pull.weight /= 2.0 * neighbours.len() as f32;
    }
    pulls
}

/// For each point of each set, its numbered distance to the closest of the other.
fn closest(first: &Columns, second: &Columns) -> [[u32; PROBES]; 2] {
    let [mut of_first, mut of_second] = [[u32::MAX; PROBES]; 2];
    with_simd(
        #[inline(always)]
        || {
            for (row, least) in of_first.iter_mut().enumerate() {
                let (from, mut nearest) = (first.point(row), u32::MAX);
                for (other, least) in of_second.iter_mut().enumerate() {
                    let distance = second.numbered_distance(&from, other);
                    nearest = nearest.min(distance);
                    *least = (*least).min(distance ^ other as u32 | row as u32);
                }
                *least = nearest;
            }
        },
    );
    [of_first, of_second]
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn closest_points_agree_with_brute_force() {
        let random = &mut Pcg64::seed_from_u64(0);
        let mut vector = || Vector3::from_fn(|_, _| random.random::<f32>());
        let sets = [(); 2]
            .map(|()| [(); PROBES].map(|()| Surfel { position: vector(), normal: vector() }));
        let found = closest(&Columns::new(&sets[0]), &Columns::new(&sets[1]));
        for (side, row) in (0..2).flat_map(|side| (0..PROBES).map(move |row| (side, row))) {
            let (from, others) = (sets[side][row], &sets[1 - side]);
            let square = |to: &Surfel| {
                let turn = (to.normal - from.normal) * NORMAL_WEIGHT;
                (to.position - from.position).norm_squared() + turn.norm_squared()
            };
            let least = others.iter().map(square).fold(f32::INFINITY, f32::min);
            assert!(square(&others[found[side][row] as usize % PROBES]) <= least * 1.0001);
        }
    }
}
