//! How well the surface around each sample of the part lies on the whole, rigidly, at each scale.

use nalgebra::UnitQuaternion;
use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use super::{
    charts::{PART_SAMPLES, bearing},
    field::{self, Block, LANES, PITCH, RINGS, Reading, SECTORS, Station, TIERS, TIERS_BELOW},
    sizes::{STEP, Sizes},
};
use crate::{
    Matchable,
    dense::{
        atlas::{self, SAMPLES},
        voting::Anchor,
    },
};

/// No probe costs more than this, so a limb that has moved only abstains.
const WORST: f32 = 100.0;
/// The most probes around a sample. Fewer are trusted less, as if some more had the usual cost.
const MOST_PROBES: usize = 32;
const PRIOR_PROBES: f32 = 6.0;
const PRIOR_COST: f32 = 0.6;
/// A vertex whose path from the sample is longer than this many chords may be on another limb.
const DETOUR: f32 = 2.0;
/// The share of the worst cost at which likeness has fallen to 1/e.
const FALL: f32 = 0.25;
/// Likeness is added to this before it multiplies the votes for a pair.
pub const UNLIKE: f32 = 0.02;
/// The seeds at each scale, and the most from one sample of the part.
const SEEDS: usize = 48;
const SEEDS_OF_SAMPLE: usize = 2;

/// A reading of the part, and its station.
#[derive(Clone, Copy)]
struct Probe {
    row: usize,
    sector: usize,
    reading: Reading,
}

/// One sample of the part at one scale, against each sample of the whole.
pub struct Row {
    /// From 0 to 1, at the best vertex of the sample's cell and the best turn.
    likeness: [f32; SAMPLES],
    /// What multiplies the votes for the pair.
    pub appeal: [f32; SAMPLES],
    /// That vertex, and the turn in sectors.
    best: [(u16, u8); SAMPLES],
}

/// For each scale, a row for each sample of the part.
pub struct Likeness(pub Vec<Vec<Row>>);

impl Likeness {
    pub fn new(part: &Matchable, whole: &Matchable, sizes: &Sizes) -> Self {
        let (field, stations) = (field::field(&whole.coarse, &whole.fine), field::stations());
        let around = |sample| rings(part, sample, sizes, &stations);
        let rings: Vec<_> = (0..PART_SAMPLES).into_par_iter().map(around).collect();
        let at_scale = |rung: usize| {
            let probes: Vec<_> = rings.iter().map(|rings| probes(&rings[rung..])).collect();
            compare(&probes, &field, &whole.atlas.cells)
        };
        Self((0..sizes.count()).into_par_iter().map(at_scale).collect())
    }

    /// The pairs that stand out most from the other choices of their sample.
    pub fn seeds(&self, rung: usize, whole: &Matchable) -> Vec<Anchor> {
        let mut pairs = Vec::new();
        for (source, row) in self.0[rung].iter().enumerate() {
            let usual = row.likeness.iter().sum::<f32>().sqrt();
            let mut ranked: Vec<_> =
                (0..SAMPLES).map(|t| (row.likeness[t] / usual, source, t)).collect();
            ranked.select_nth_unstable_by(SEEDS_OF_SAMPLE, |a, b| b.0.total_cmp(&a.0));
            pairs.extend_from_slice(&ranked[..SEEDS_OF_SAMPLE]);
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let anchor = |&(_, source, target): &(f32, usize, usize)| {
            let (level, (vertex, sectors)) = (&whole.coarse, self.0[rung][source].best[target]);
            let (vertex, sample) = (vertex as usize, whole.atlas.samples[target] as usize);
            let (sin, cos) = (f32::from(sectors) * PITCH).sin_cos();
            let [first, second] = level.tangents(vertex);
            let tilt =
                UnitQuaternion::rotation_between(&level.normals[vertex], &level.normals[sample]);
            let along = tilt.unwrap_or_default() * (first * cos + second * sin);
            let turn = bearing(&level.tangents(sample), &along);
            let turn = atlas::angle(turn.re, turn.im);
            Anchor { source: source as u8, target: target as u8, turn, weight: 1.0 }
        };
        pairs.iter().take(SEEDS).map(anchor).collect()
    }
}

/// The part's readings around a sample, on rings that are one step of scale apart.
fn rings(part: &Matchable, sample: usize, sizes: &Sizes, stations: &[Station]) -> Vec<Vec<Probe>> {
    let (level, centre) = (&part.coarse, part.atlas.samples[sample] as usize);
    let (frame, innermost) = (level.frame(centre), field::INNERMOST / sizes.scale(0));
    let count = 2 * RINGS + sizes.count() - 2;
    let radii: Vec<_> = (0..count).map(|ring| innermost * STEP.powi(ring as i32)).collect();
    let mut nearest = vec![(f32::INFINITY, 0); count * stations.len()];
    let offset = |vertex: usize| frame.tr_mul(&(level.points[vertex] - level.points[centre]));
    for (vertex, &path) in part.atlas.distances.row(sample).iter().enumerate() {
        let offset = offset(vertex);
        let chord = offset.norm();
        let ring = (chord / innermost).log(STEP).round();
        let tier = ((offset.z / chord).asin() / PITCH).round().max(-(TIERS_BELOW as f32));
        let tier = (tier + TIERS_BELOW as f32) as usize;
        if path <= DETOUR * chord && (0.0..count as f32).contains(&ring) && tier < TIERS {
            let sector = (usize::from(atlas::angle(offset.x, offset.y)) * SECTORS + 128) / 256;
            let (ring, station) = (ring as usize, tier * SECTORS + sector % SECTORS);
            let miss = (stations[station].direction * radii[ring] - offset).norm_squared();
            let known = &mut nearest[ring * stations.len() + station];
            *known = if miss < known.0 { (miss, vertex) } else { *known };
        }
    }
    let ring = |(nearest, &radius): (&[(f32, usize)], &f32)| {
        let probe = |(number, &(_, vertex)): (usize, &(f32, usize))| {
            let (station, normal) = (&stations[number], frame.tr_mul(&level.normals[vertex]));
            let height = (station.direction - offset(vertex) / radius).dot(&normal);
            let reading = station.read(height, &normal);
            Probe { row: number / SECTORS, sector: number % SECTORS, reading }
        };
        nearest.iter().enumerate().filter(|(_, near)| near.0.is_finite()).map(probe).collect()
    };
    nearest.chunks(stations.len()).zip(&radii).map(ring).collect()
}

/// An even choice from every other ring.
fn probes(rings: &[Vec<Probe>]) -> Vec<Probe> {
    let mut all = Vec::new();
    for (number, ring) in rings.iter().step_by(2).take(RINGS).enumerate() {
        all.extend(ring.iter().map(|&probe| Probe { row: number * TIERS + probe.row, ..probe }));
    }
    let count = all.len().min(MOST_PROBES);
    (0..count).map(|number| all[number * all.len() / count]).collect()
}

/// `cells` holds the sample nearest to each vertex of the field.
fn compare(probes: &[Vec<Probe>], field: &[Block], cells: &[u8]) -> Vec<Row> {
    let mut best = vec![[(u32::MAX, 0); SAMPLES]; probes.len()];
    for ((block, cells), first) in field.iter().zip(cells.chunks(LANES)).zip((0..).step_by(LANES)) {
        for (probes, best) in probes.iter().zip(&mut best) {
            let keys = with_simd(
                #[inline(always)]
                || best_turns(probes, block),
            );
            for ((&cell, key), vertex) in cells.iter().zip(keys).zip(first..) {
                best[cell as usize] = best[cell as usize].min((key, vertex));
            }
        }
    }
    let row = |(probes, best): (&Vec<Probe>, [(u32, u16); SAMPLES])| {
        let count = probes.len() as f32 + PRIOR_PROBES;
        let cost = |key: u32| ((key >> 8) as f32 / WORST + PRIOR_PROBES * PRIOR_COST) / count;
        let likeness = best.map(|(key, _)| (-cost(key).min(1.0) / FALL).exp());
        Row {
            likeness,
            appeal: likeness.map(|likeness| UNLIKE + likeness),
            best: best.map(|(key, vertex)| (vertex, key as u8 % SECTORS as u8)),
        }
    };
    probes.iter().zip(best).map(row).collect()
}

/// For each lane, the least cost of any turn, with that turn in the last byte.
#[inline(always)]
fn best_turns(probes: &[Probe], block: &Block) -> [u32; LANES] {
    let (mut keys, worst) = ([u32::MAX; LANES], WORST as u8);
    for turn in 0..SECTORS {
        let mut totals = [0_u16; LANES];
        for probe in probes {
            let [heights, xs, ys, zs] = &block[probe.row][(probe.sector + turn) % SECTORS];
            let [height, x, y, z] = probe.reading;
            for lane in 0..LANES {
                let cost = (heights[lane].abs_diff(height))
                    .saturating_add(xs[lane].abs_diff(x))
                    .saturating_add(ys[lane].abs_diff(y))
                    .saturating_add(zs[lane].abs_diff(z));
                totals[lane] = totals[lane].wrapping_add(cost.min(worst).into());
            }
        }
        for lane in 0..LANES {
            keys[lane] = keys[lane].min(u32::from(totals[lane]) << 8 | turn as u32);
        }
    }
    keys
}
