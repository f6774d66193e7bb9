//! Known matches, which steer both the votes and the fits.

use super::{
    charts::{PART_SAMPLES, PartCharts},
    growth::tolerance,
    likeness::Likeness,
    resized::Layer,
    sizes::Sizes,
};
use crate::{
    Matchable,
    dense::{deformation::Pull, voting::Anchor},
    vec3::Vec3,
};

/// Each sample answers to so many of the nearest landmarks.
const NEAREST: usize = 4;
/// So many landmarks are seeds, each at every eighth of a turn.
const SEEDS: usize = 4;
/// A landmark drags along what lies this near.
const RANGE: f32 = 0.06;

/// At most one for each sample of the part, however many are given.
pub struct Landmarks(Vec<Landmark>);

struct Landmark {
    /// The nearest samples of the part and of the whole.
    samples: [u8; 2],
    /// On the part's fine level.
    vertex: u32,
    goal: Vec3,
}

/// A vertex of a layer, and where it belongs.
pub struct Pin {
    vertex: usize,
    goal: Vec3,
}

impl Landmarks {
    /// `pairs` are of original vertices.
    pub fn new(part: &Matchable, whole: &Matchable, pairs: &[[u32; 2]]) -> Self {
        let mut landmarks: Vec<Landmark> = Vec::new();
        for &[from, to] in pairs {
            let here = part.coarse_vertex(from) as usize;
            // No path may lead to a piece that is cut off.
            let remoteness = |&sample: &usize| {
                let point = part.coarse.points[part.atlas.samples[sample] as usize];
                let chord = (point - part.coarse.points[here]).norm();
                [part.atlas.distances[[sample, here]], chord].map(f32::to_bits)
            };
            let sample = (0..PART_SAMPLES).min_by_key(remoteness).unwrap_or(0) as u8;
            if landmarks.iter().all(|landmark| landmark.samples[0] != sample) {
                landmarks.push(Landmark {
                    samples: [sample, whole.atlas.cells[whole.coarse_vertex(to) as usize]],
                    vertex: part.fine_vertex(from),
                    goal: whole.fine.points[whole.fine_vertex(to) as usize],
                });
            }
        }
        Self(landmarks)
    }

    /// Lowers the appeal of pairs that do not keep their distances to the landmarks.
    pub fn steer(
        &self,
        likeness: &mut Likeness,
        charts: &PartCharts,
        whole: &Matchable,
        sizes: &Sizes,
    ) {
        for sample in 0..PART_SAMPLES {
            let seen = |&Landmark { samples: [from, to], .. }: &Landmark| {
                (charts.0[from as usize][sample].distance, to)
            };
            let mut nearest: Vec<_> = self.0.iter().map(seen).collect();
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (rung, rows) in likeness.0.iter_mut().enumerate() {
                let scale = sizes.scale(rung);
                for &(distance, to) in nearest.iter().take(NEAREST) {
                    for (target, appeal) in (0..=u8::MAX).zip(&mut rows[sample].appeal) {
                        let miss = whole.atlas.distance(to, target).min(1e3) - scale * distance;
                        *appeal /= 1.0 + (miss / tolerance(scale, distance)).powi(2);
                    }
                }
            }
        }
    }

    pub fn seeds(&self) -> impl Iterator<Item = Anchor> {
        self.0.iter().take(SEEDS).flat_map(|&Landmark { samples: [source, target], .. }| {
            (0..8).map(move |eighth| Anchor { source, target, turn: 32 * eighth, weight: 1.0 })
        })
    }

    /// On the last of `layers`, each of which was made from the one before.
    pub fn pins(&self, layers: &[&Layer]) -> Vec<Pin> {
        let pin = |&Landmark { vertex, goal, .. }: &Landmark| {
            let merged = |vertex: usize, layer: &&Layer| layer.merged_into[vertex] as usize;
            Pin { vertex: layers.iter().fold(vertex as usize, merged), goal }
        };
        self.0.iter().map(pin).collect()
    }
}

impl Pin {
    /// `points` are where the vertices of the layer are now.
    pub fn drag(&self, layer: &Layer, points: &[Vec3], pulls: &mut [Pull]) {
        let (shift, at_rest) = (self.goal - points[self.vertex], &layer.level.points);
        for ((pull, point), rest) in pulls.iter_mut().zip(points).zip(at_rest) {
            let share = 1.0 - (rest - at_rest[self.vertex]).norm_squared() / RANGE.powi(2);
            if share > 0.0 {
                pull.divert(&(point + shift), share);
            }
        }
    }
}
