//! Where one scan lies in the rest pose.

use super::{
    model::{Model, Pose},
    scan::Scan,
    surfel::{Finder, Rigid, Surfel, blend},
    tracking::{EXPLAINED, Judged},
};

/// A frame's pose, in a form that outlasts the model: surfels at rest, and the motion of each.
pub struct Placement {
    rest: Vec<Surfel>,
    motions: Vec<Rigid>,
    /// How many of the first surfels are the scan's own.
    seen: usize,
    /// The model's surfels that the pose left in empty space.
    refuted: Vec<Surfel>,
    /// Of the fit.
    pub cost: f32,
    /// None for the frame that defines the rest pose.
    pub doubt: Option<f32>,
}

impl Placement {
    /// Takes the scan back to the rest pose, up to `growth` from where it lies on the model.
    pub fn new(model: &Model, scan: &Scan, found: &Judged, growth: f32) -> Self {
        let Judged { fitted, doubt, .. } = found;
        let posed = model.posed(&fitted.pose);
        let partners = scan.partners(&posed);
        let is_explained = |&s: &usize| posed[partners[s].0].likeness(&scan.samples[s]) > EXPLAINED;
        let paths = scan.graph.paths((0..partners.len()).filter(is_explained));
        let of_model: Vec<_> = (0..posed.len()).map(|s| model.motion(&fitted.pose, s)).collect();
        let mut back: Vec<_> =
            paths.sources.iter().map(|&s| of_model[partners[s].0].inverse()).collect();
        // New surface follows the nearest known surface, without steps where that changes.
        for _ in 0..4 {
            for sample in (0..back.len()).filter(|&sample| paths.distances[sample] > 0.0) {
                let around = scan.graph.neighbours(sample).chain([sample]).map(|s| (&back[s], 1.0));
                back[sample] = blend(&scan.samples[sample].point, around);
            }
        }
        let believed = (0..back.len()).filter(|&sample| paths.distances[sample] < growth);
        let (mut rest, mut motions): (Vec<_>, Vec<_>) =
            believed.map(|s| (scan.samples[s].moved(&back[s]), back[s].inverse())).unzip();
        let seen = rest.len();
        rest.extend(&model.surfels);
        motions.extend(of_model);
        let is_refuted = |&surfel: &usize| scan.is_empty_at(&posed[surfel].point);
        let refuted =
            (0..posed.len()).filter(is_refuted).map(|surfel| model.surfels[surfel]).collect();
        Self { rest, motions, seen, refuted, cost: fitted.cost, doubt: Some(*doubt) }
    }

    /// Of the frame that defines the rest pose.
    pub fn at_rest(scan: &Scan) -> Self {
        let seen = scan.samples.len();
        Self {
            rest: scan.samples.clone(),
            motions: vec![Rigid::identity(); seen],
            seen,
            refuted: Vec::new(),
            cost: 0.0,
            doubt: None,
        }
    }

    /// The scan's samples, in the rest pose.
    pub fn seen(&self) -> &[Surfel] {
        &self.rest[..self.seen]
    }

    /// Finds the pieces of surface that the scan showed not to exist.
    pub fn refuted(&self) -> Finder {
        Finder::new(&self.refuted)
    }

    /// Follows a change of the rest pose, which `motion` gives for any surfel.
    pub fn rebase(&mut self, motion: impl Fn(&Surfel) -> Rigid) {
        for (surfel, into_scan) in self.rest.iter_mut().zip(&mut self.motions) {
            let change = motion(surfel);
            (*surfel, *into_scan) = (surfel.moved(&change), *into_scan * change.inverse());
        }
        self.refuted.iter_mut().for_each(|surfel| *surfel = surfel.moved(&motion(surfel)));
    }

    pub fn pose(&self, model: &Model) -> Pose {
        model.adopt(&self.rest, &self.motions)
    }
}
