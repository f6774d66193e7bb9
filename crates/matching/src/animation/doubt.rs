//! Judges whether a pose is the true one, by what contradicts it.
//!
//! The pose that explains most of a scan is often wrong, since it lays a side that is new on a like
//! side that is known. So new surface costs nothing here, unless another frame saw its place empty.

use super::{
    fit::strain,
    model::{Model, Pose},
    scan::Scan,
    surfel::carry,
    tracking::EXPLAINED,
};

/// Beside 1 for each surfel or sample in empty space: a unit of strain, and a sample that lies near
/// the model but not on it.
const STRAIN_DOUBT: f32 = 2.0;
const BLUR_DOUBT: f32 = 0.5;
/// The height over the model at which a sample has mostly ceased to lie on it: at least this, and
/// at least this many times the scan's roughness.
const SHARP_HEIGHT: f32 = 0.15;
const ROUGH_HEIGHTS: f32 = 1.8;
/// What an unexplained sample counts if no witness knows which space is empty.
const BLIND_DOUBT: f32 = 0.5;
/// For each sample, so that a small overlap is never sure.
const LEAST_DOUBT: f32 = 0.02;

/// Another frame, and the model's pose in it.
pub struct Witness<'a> {
    pub scan: &'a Scan,
    pub pose: Pose,
}

/// The evidence against a pose over the evidence for it. True poses score about 0.2, and false ones
/// about 1.
pub fn doubt(model: &Model, scan: &Scan, pose: &Pose, witnesses: &[Witness]) -> f32 {
    let posed = model.posed(pose);
    let partners = scan.partners(&posed);
    let pairs = || partners.iter().zip(&scan.samples).map(|(&(s, _), sample)| (&posed[s], sample));
    let likenesses: Vec<_> = pairs().map(|(surfel, sample)| surfel.likeness(sample)).collect();
    let (explained, open): (Vec<_>, Vec<_>) =
        (0..partners.len()).partition(|&sample| likenesses[sample] > EXPLAINED);

    // What is unexplained moves with the nearest surface that is explained.
    let anchors = scan.graph.paths(explained.iter().copied()).sources;
    let is_denied = |&&sample: &&usize| {
        let (patch, _) = model.bindings[partners[anchors[sample]].0][0];
        let at_rest = carry(&pose[patch].inverse(), &scan.samples[sample].point);
        witnesses.iter().any(|other| other.scan.is_empty_at(&carry(&other.pose[patch], &at_rest)))
    };
    let denied = if witnesses.iter().any(|other| other.scan.side().is_some()) {
        open.iter().filter(is_denied).count() as f32
    } else {
        BLIND_DOUBT * open.len() as f32
    };
    let trespass = posed.iter().filter(|surfel| scan.is_empty_at(&surfel.point)).count() as f32;
    let blurred = SHARP_HEIGHT.max(ROUGH_HEIGHTS * scan.roughness);
    let height = |s: usize| posed[partners[s].0].height(&scan.samples[s]) / blurred;
    let sharp = explained.iter().map(|&sample| (1.0 + height(sample).powi(2)).powi(-2));
    let agreement: f32 = likenesses.iter().sum();
    let against = denied
        + trespass
        + STRAIN_DOUBT * strain(model, pose)
        + BLUR_DOUBT * (agreement - sharp.sum::<f32>()).max(0.0)
        + LEAST_DOUBT * partners.len() as f32;
    against / agreement.max(1.0)
}
