//! Matches what a fit left unexplained, by its distances along the surface to landmarks.
//!
//! Tevs, Berner, Wand, Ihrke, Bokeloh, Kerber and Seidel, *Animation Cartography* (2012). The
//! landmarks are samples that the fit did explain. Each distance has a heavy-tailed likelihood, so a
//! hole or a false contact spoils only those that pass through it.

use rayon::prelude::*;

use super::{
    fit::Pull, graph::cheapest, model::Model, scan::Scan, surfel::Surfel, tracking::EXPLAINED,
};

const LANDMARKS: usize = 24;
/// The most samples that are matched.
const QUERIES: usize = 150;
/// The usual error of a distance: a fixed part, and a share of its length.
const DISTANCE_NOISE: [f32; 2] = [1.0, 0.06];
/// The distance at which a landmark counts half.
const LANDMARK_REACH: f32 = 20.0;
/// The share of the landmarks' weight that a match needs.
const LEAST_SUPPORT: f32 = 0.6;
/// What a unit of travel takes from that share, which decides between like limbs.
const TRAVEL_COST: f32 = 0.002;

/// Pulls that hold the explained samples where they are, and bring the model to the others.
pub fn pulls(model: &Model, posed: &[Surfel], scan: &Scan) -> Vec<Pull> {
    let partners = scan.partners(posed);
    let likeness = |sample: usize| posed[partners[sample].0].likeness(&scan.samples[sample]);
    let (explained, open): (Vec<_>, Vec<_>) =
        (0..partners.len()).partition(|&sample| likeness(sample) > EXPLAINED);
    let mut covered = scan.graph.paths([]);
    let mut landmarks = Vec::new();
    let sure: Vec<_> =
        explained.iter().copied().filter(|&sample| likeness(sample) > 0.75).collect();
    for _ in 0..LANDMARKS.min(sure.len()) {
        let farthest = cheapest(sure.iter().copied(), |&sample| -covered.distances[sample]);
        scan.graph.extend(&mut covered, farthest.map(|sample| (sample, 0.0)), f32::INFINITY);
        landmarks.extend(farthest);
    }
    let axis = |&sample: &usize| {
        [scan.graph.paths([sample]).distances, model.graph.paths([partners[sample].0]).distances]
    };
    let chart: Vec<_> = landmarks.par_iter().map(axis).collect();

    let step = open.len().div_ceil(QUERIES).max(1);
    let locate = |&sample: &usize| {
        let (target, mut total) = (scan.samples[sample], 0.0);
        let mut supports = vec![0.0; posed.len()];
        for [on_scan, on_model] in chart.iter().filter(|axis| axis[0][sample].is_finite()) {
            let distance = on_scan[sample];
            let weight = (1.0 + (distance / LANDMARK_REACH).powi(2)).recip();
            let sharpness = (DISTANCE_NOISE[0] + DISTANCE_NOISE[1] * distance).powi(-2);
            for (support, other) in supports.iter_mut().zip(on_model) {
                *support += weight / (1.0 + 0.5 * sharpness * (other - distance).powi(2));
            }
            total += weight;
        }
        let cost = |&s: &usize| {
            TRAVEL_COST * (posed[s].point - target.point).norm()
                - supports[s] / total
                - 0.05 * posed[s].normal.dot(&target.normal)
        };
        let surfel = cheapest(0..posed.len(), cost)?;
        let pull = Pull { surfel, target, across: 0.0, anywhere: 0.3 * step as f32 };
        (supports[surfel] > LEAST_SUPPORT * total).then_some(pull)
    };
    let mut pulls: Vec<_> = open.par_iter().step_by(step).filter_map(locate).collect();
    pulls.extend(explained.iter().map(|&sample| Pull {
        surfel: partners[sample].0,
        target: scan.samples[sample],
        across: 0.5,
        anywhere: 0.05,
    }));
    pulls
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Mesh, Point};

    use super::*;
    use crate::{animation::scan::Points, vec3::Vec3};

    #[test]
    fn the_folded_half_of_a_strip_is_matched_by_its_distance_from_the_fold() {
        let grid =
            || (-60..60).flat_map(|x| (-12..12).map(move |y| [x, y].map(|n| 0.4 * f64::from(n))));
        let fold = |[x, y]: [f64; 2]| Point::new(x.min(0.0), y, -x.max(0.0));
        let folded = Mesh::point_cloud(grid().map(fold).collect()).unwrap();
        let scan = Scan::new(&Points::new(&folded, 1000).unwrap(), 1.0).unwrap();
        let origin: Vec3 = scan.restore(&Vec3::zeros()).coords.cast();
        let flat = |[x, y]: [f64; 2]| Surfel {
            point: Vec3::new(x as f32, y as f32, 0.0) - origin,
            normal: Vec3::z(),
        };
        let model = Model::new(crate::animation::surfel::merge(grid().map(flat), 1.0).0);

        let ends =
            |pull: &Pull| [model.surfels[pull.surfel].point + origin, pull.target.point + origin];
        let pulls = pulls(&model, &model.surfels, &scan);
        let far: Vec<_> = pulls.iter().map(ends).filter(|[_, to]| to.z < -8.0).collect();
        let right = far.iter().filter(|[from, to]| (from.x + to.z).abs() < 2.5).count();
        assert!(far.len() > 30 && 10 * right > 9 * far.len(), "{right} of {}", far.len());
    }
}
