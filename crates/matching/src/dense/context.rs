//! What the surface looks like around each sample, and how alike two samples look.

use shapeprint_mesh::with_simd;

use super::{
    atlas::{Atlas, DIRECTIONS, SAMPLES},
    level::Level,
};

/// Rings on which bending is measured, in units of the square root of the area.
const NEAR_RINGS: [f32; 3] = [0.06, 0.12, 0.2];
/// Rings on which only the amount of surface is measured, which no pose changes.
const FAR_RINGS: [f32; 5] = [0.12, 0.25, 0.45, 0.7, 1.0];
const CHANNELS: usize = 3 * NEAR_RINGS.len() + FAR_RINGS.len();
/// The turns of one sample against the other that are tried.
const TURNS: usize = 16;
/// How much the far rings count, and their directions against their lengths.
const FAR_WEIGHT: f32 = 0.3;
const FAR_DIRECTION_WEIGHT: f32 = 0.4;

/// The circular harmonics of one quantity on one ring: the mean, then the real and imaginary parts
/// of the first and the second.
type Harmonics<T> = [T; 5];

/// For each channel, the harmonics of all the samples.
#[derive(Debug, Clone)]
pub struct Contexts(Vec<Harmonics<[f32; SAMPLES]>>);

/// How one source sample compares with each target sample.
#[derive(Debug, Clone)]
pub struct Likeness {
    /// The squared distance between the contexts, at the best turn.
    pub costs: [f32; SAMPLES],
    /// What that turn adds to an angle around the source sample.
    pub turns: [u8; SAMPLES],
}

impl Contexts {
    pub fn new(level: &Level, atlas: &Atlas) -> Self {
        let mut channels = vec![[[0.0; SAMPLES]; 5]; CHANNELS];
        for sample in 0..SAMPLES {
            let all = bending(level, atlas, sample).into_iter().chain(extent(atlas, sample));
            for (channel, harmonics) in channels.iter_mut().zip(all) {
                channel.iter_mut().zip(harmonics).for_each(|(row, value)| row[sample] = value);
            }
        }
        Self(channels)
    }

    /// One entry for each of this shape's samples.
    pub fn compare(&self, target: &Self) -> Vec<Likeness> {
        let compare = |sample| {
            with_simd(
                #[inline(always)]
                || self.compare_one(sample, target),
            )
        };
        (0..SAMPLES).map(compare).collect()
    }

    #[inline(always)]
    fn compare_one(&self, sample: usize, target: &Self) -> Likeness {
        // The cost at turn θ is `fixed` − Re(z₁ e^(−iθ) + z₂ e^(−2iθ)).
        let [mut fixed, mut re1, mut im1, mut re2, mut im2] = [[0.0; SAMPLES]; 5];
        for (ours, theirs) in self.0.iter().zip(&target.0) {
            let [mean, a, b, c, d]: Harmonics<f32> = std::array::from_fn(|part| ours[part][sample]);
            let energy = a * a + b * b + c * c + d * d;
            for t in 0..SAMPLES {
                let (gap, p, q) = (theirs[0][t] - mean, theirs[1][t], theirs[2][t]);
                let (r, s) = (theirs[3][t], theirs[4][t]);
                fixed[t] += gap * gap + energy + p * p + q * q + r * r + s * s;
                re1[t] += p * a + q * b;
                im1[t] += q * a - p * b;
                re2[t] += r * c + s * d;
                im2[t] += s * c - r * d;
            }
        }
        let (mut costs, mut turns) = ([f32::INFINITY; SAMPLES], [0_u32; SAMPLES]);
        for turn in (0..256).step_by(256 / TURNS) {
            let ([cos1, sin1], [cos2, sin2]) = (DIRECTIONS[turn], DIRECTIONS[2 * turn % 256]);
            for t in 0..SAMPLES {
                let gain = re1[t] * cos1 + im1[t] * sin1 + re2[t] * cos2 + im2[t] * sin2;
                let cost = fixed[t] - 2.0 * gain;
                turns[t] = if cost < costs[t] { turn as u32 } else { turns[t] };
                costs[t] = if cost < costs[t] { cost } else { costs[t] };
            }
        }
        Likeness { costs, turns: turns.map(|turn| turn as u8) }
    }
}

fn harmonics([cos, sin]: [f32; 2]) -> Harmonics<f32> {
    [1.0, cos, sin, cos * cos - sin * sin, 2.0 * cos * sin]
}

/// How much a point at `distance` counts on a ring.
fn share(distance: f32, ring: f32) -> f32 {
    (1.0 - (distance - ring).abs() / (0.6 * ring)).max(0.0)
}

/// On each near ring: height over the tangent plane, turn of the normal, and sideways reach.
fn bending(level: &Level, atlas: &Atlas, sample: usize) -> Vec<Harmonics<f32>> {
    let centre = atlas.samples[sample] as usize;
    let (normal, [first, second]) = (level.normals[centre], level.tangents(centre));
    let mut sums = [([[0.0; 5]; 3], 1e-12_f32); NEAR_RINGS.len()];
    let reach = 1.6 * NEAR_RINGS[NEAR_RINGS.len() - 1];
    let distances = atlas.distances.row(sample).into_iter().enumerate();
    for (vertex, &distance) in distances.filter(|&(_, &d)| d > 0.0 && d < reach) {
        let offset = (level.points[vertex] - level.points[centre]) / distance;
        let [x, y] = [offset.dot(&first), offset.dot(&second)];
        let sideways = (x * x + y * y).sqrt();
        let waves = harmonics([x, y].map(|part| part / (sideways + 0.05)));
        let values = [offset.dot(&normal), 0.5 * level.normals[vertex].dot(&normal), sideways];
        for ((channels, total), ring) in sums.iter_mut().zip(NEAR_RINGS) {
            let weight = level.areas[vertex] * share(distance, ring);
            *total += weight;
            for (channel, value) in channels.iter_mut().zip(values) {
                channel.iter_mut().zip(waves).for_each(|(sum, wave)| *sum += weight * value * wave);
            }
        }
    }
    let means = |(channels, total): ([Harmonics<f32>; 3], f32)| {
        channels.map(|channel| channel.map(|sum| sum / total))
    };
    sums.into_iter().flat_map(means).collect()
}

/// On each far ring: the root of its length, and the directions in which it lies.
fn extent(atlas: &Atlas, sample: usize) -> [Harmonics<f32>; FAR_RINGS.len()] {
    let mut sums = [[0.0; 5]; FAR_RINGS.len()];
    for (other, &angle) in atlas.charts[sample].angles.iter().enumerate() {
        let distance = atlas.distance(sample as u8, other as u8);
        let waves = harmonics(DIRECTIONS[angle as usize]);
        for (sums, ring) in sums.iter_mut().zip(FAR_RINGS) {
            let weight = atlas.areas[other] * share(distance, ring) / (0.6 * ring);
            sums.iter_mut().zip(waves).for_each(|(sum, wave)| *sum += weight * wave);
        }
    }
    sums.map(|sums| {
        let scale = FAR_WEIGHT / (sums[0] + 0.02).sqrt();
        let mut scaled = sums.map(|sum| sum * scale * FAR_DIRECTION_WEIGHT);
        scaled[0] = sums[0] * scale;
        scaled
    })
}
