//! Forward search: each landmark is drawn given those before it.
//!
//! After Tevs, Bokeloh, Wand, Schilling and Seidel, *Isometric Registration of Ambiguous and Partial
//! Data* (2009), and Tevs, Berner, Wand, Ihrke and Seidel, *Intrinsic Shape Matching by Planned
//! Landmark Sampling* (2011). Keypoints here are farthest points, and directions count too.

use rand::Rng;
use shapeprint_mesh::{Handedness, with_simd};

use super::{
    SparseMatcher, SparseMethod,
    evidence::{Evidence, Landmark},
    posterior::Posterior,
};

/// Landmarks drawn in a trial.
const DRAWS: usize = 48;
/// How strongly planning prefers a low entropy, and the likeliest target. The first draw is looser,
/// and more so with each trial, since the most distinctive keypoint may mislead every time.
const FIRST_PLAN: [f32; 2] = [3.0, 2.0];
const LATER_PLAN: [f32; 2] = [30.0, 5.0];

impl SparseMatcher {
    /// One trial's landmarks, the given ones first.
    pub(super) fn search_forward(
        &self,
        number: usize,
        handedness: Handedness,
        random: &mut impl Rng,
    ) -> Vec<Landmark> {
        let first_plan = [FIRST_PLAN[0] / (1.0 + number as f32 / 4.0), FIRST_PLAN[1]];
        with_simd(
            #[inline(always)]
            || {
                let (mut landmarks, mut open) = (self.given.clone(), Vec::new());
                for key in 0..self.keypoints {
                    open.push((key, self.evidence(key, &landmarks, (&self.model, handedness))));
                }
                for step in 0..DRAWS.min(self.keypoints) {
                    let plan = if step == 0 { first_plan } else { LATER_PLAN };
                    let plan = (self.options.method == SparseMethod::Planned).then_some(plan);
                    let (place, target) = self.draw(&open, plan, random);
                    let source = open.swap_remove(place).0;
                    let fields = [&self.source.fields[source], &self.target.fields[target]];
                    for (key, evidence) in &mut open {
                        evidence.add((&self.model, handedness), *key, fields, 1.0);
                    }
                    landmarks.push(Landmark { source, target, weight: 1.0 });
                }
                landmarks
            },
        )
    }

    /// A place among the open keypoints, and a target sample for it.
    #[inline(always)]
    fn draw(
        &self,
        open: &[(usize, Evidence)],
        plan: Option<[f32; 2]>,
        random: &mut impl Rng,
    ) -> (usize, usize) {
        let mut appeals = Vec::with_capacity(open.len());
        for (key, evidence) in open {
            let posterior = Posterior::new(self.log_odds(*key, evidence));
            appeals.push(match plan {
                Some([preference, _]) => -preference * posterior.entropy,
                None => posterior.peak + posterior.total.ln(),
            });
        }
        let place = Posterior::new(appeals).draw(random);
        let sharpening = plan.map_or(1.0, |[_, sharpening]| sharpening);
        let odds = self.log_odds(open[place].0, &open[place].1);
        (place, Posterior::new(odds.iter().map(|log| log * sharpening).collect()).draw(random))
    }
}
