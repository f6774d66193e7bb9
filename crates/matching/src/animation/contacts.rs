//! Finds parts that touch in the rest pose without being joined, and draws them apart.
//!
//! The edge voting of Tevs, Berner, Wand, Ihrke, Bokeloh, Kerber and Seidel, *Animation Cartography*
//! (2012): a distance along the surface is the same in all frames, so an edge that some frames show
//! much longer is no edge. They only cut it. Here the rest pose opens too, or the mesh would fuse.

use rayon::prelude::*;
use shapeprint_mesh::nearest_neighbours;

use super::{
    doubt::Witness,
    fit::{Pull, relax},
    graph::{Graph, LONGEST_LINK},
    model::Model,
    surfel::{Rigid, Surfel, carry},
};
use crate::vec3::unit;

/// The neighbours of a surfel that may touch it.
const NEIGHBOURS: usize = 16;
/// A frame votes against an edge that it shows this much longer.
const PARTED: f32 = 2.5;
/// The votes that cut an edge, and their share of the frames that show both ends.
const LEAST_VOTES: usize = 2;
const LEAST_SHARE: f32 = 0.3;
/// Points this deep under two surfels, about the middle of a thin limb, are drawn this far apart.
const DEPTH: f32 = 1.5;
const CLEARANCE: f32 = 5.0;
const OPENING_STEPS: usize = 8;
const OPENING_PULL: f32 = 0.5;

/// The pairs of near surfels that the frames vote to be unconnected.
pub fn false_contacts(model: &Model, frames: &[Witness]) -> Vec<[usize; 2]> {
    let surfels = &model.surfels;
    let shown = |Witness { scan, pose }: &Witness| {
        // A blend of patches would smear a tear.
        let place = |s: usize| carry(&pose[model.bindings[s][0].0], &surfels[s].point);
        (0..surfels.len()).map(place).map(|point| scan.near(&point).and(Some(point))).collect()
    };
    let frames: Vec<Vec<_>> = frames.par_iter().map(shown).collect();
    let is_false = |&[a, b]: &[usize; 2]| {
        let at_rest = (surfels[a].point - surfels[b].point).norm();
        let lengths = || frames.iter().filter_map(|places| Some((places[a]? - places[b]?).norm()));
        let votes = lengths().filter(|&length| length > at_rest + PARTED).count();
        at_rest < LONGEST_LINK
            && votes >= LEAST_VOTES
            && votes as f32 >= LEAST_SHARE * lengths().count() as f32
    };
    let positions: Vec<_> = surfels.iter().map(Surfel::position).collect();
    let near = nearest_neighbours(&positions, NEIGHBOURS);
    let edges = |a: usize| near.of(a).iter().map(move |&b| [a.min(b as usize), a.max(b as usize)]);
    let mut contacts: Vec<_> = (0..surfels.len()).flat_map(edges).filter(is_false).collect();
    contacts.sort_unstable();
    contacts.dedup();
    contacts
}

/// For each surfel, a motion that opens the sorted `contacts` and bends the surface little.
pub fn opening(surfels: &[Surfel], contacts: &[[usize; 2]]) -> Vec<Rigid> {
    let graph = Graph::without(surfels, |link| contacts.binary_search(&link).is_ok());
    let model = Model::with_graph(surfels.to_vec(), graph);
    let rest = vec![Rigid::identity(); model.patches.len()];
    let mut pose = rest.clone();
    for _ in 0..OPENING_STEPS {
        let posed = model.posed(&pose);
        let core = |s: usize| posed[s].point - posed[s].normal * DEPTH;
        let push = |[surfel, other]: [usize; 2]| {
            let away = core(surfel) - core(other);
            let point = posed[surfel].point + unit(away) * (0.5 * (CLEARANCE - away.norm()));
            let target = Surfel { point, normal: unit(away) };
            (away.norm() < CLEARANCE).then_some(Pull {
                surfel,
                target,
                across: OPENING_PULL,
                anywhere: 0.0,
            })
        };
        let both_ends = contacts.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        relax(&model, &mut pose, &rest, &both_ends.filter_map(push).collect::<Vec<_>>(), 1.0);
    }
    (0..surfels.len()).map(|surfel| model.motion(&pose, surfel)).collect()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{PI, TAU};

    use nalgebra::UnitQuaternion;
    use shapeprint_mesh::Mesh;

    use super::*;
    use crate::{
        animation::{
            scan::{Points, Scan},
            surfel::{merge, taking},
        },
        vec3::Vec3,
    };

    /// A tube that is bent into a U at x = 0, with a gap of 0.6 between its arms.
    fn tongs() -> Vec<Surfel> {
        let surfel = |along: f32, around: f32| {
            let angle = (along / 2.3).clamp(-0.5 * PI, 0.5 * PI);
            let outward = Vec3::new(-angle.cos(), angle.sin(), 0.0);
            let normal = outward * around.cos() + Vec3::z() * around.sin();
            let axis = outward * 2.3 + Vec3::x() * (along - 2.3 * angle).abs();
            Surfel { point: axis + normal * 2.0, normal }
        };
        let ring =
            |n: i16| (0..36_u8).map(move |k| surfel(0.3 * f32::from(n), TAU * f32::from(k) / 36.0));
        (-100..=100).flat_map(ring).collect()
    }

    /// The contacts when two frames show the upper arm turned by `angle`.
    fn contacts(model: &Model, angle: f32) -> Vec<[usize; 2]> {
        let turn = taking(&Vec3::zeros(), &Vec3::zeros(), UnitQuaternion::new(Vec3::z() * angle));
        let motion = |point: &Vec3| if point.y > 0.0 { turn } else { Rigid::identity() };
        let points = tongs().iter().map(|s| s.moved(&motion(&s.point)).position()).collect();
        let points = Points::new(&Mesh::point_cloud(points).unwrap(), 1000).unwrap();
        let scan = &Scan::new(&points, 1.0).unwrap();
        let centred = Rigid::from(scan.local(&Default::default()));
        let pose = || model.patches.iter().map(|patch| centred * motion(&patch.centre)).collect();
        false_contacts(model, &[0, 1].map(|_| Witness { scan, pose: pose() }))
    }

    #[test]
    fn arms_are_parted_only_if_some_frames_show_them_apart() {
        let model = Model::new(merge(tongs(), 1.0).0);
        assert!(contacts(&model, 0.0).is_empty());

        let (contacts, surfels) = (contacts(&model, 0.5), &model.surfels);
        assert!(contacts.iter().all(|&[a, b]| surfels[a].point.y * surfels[b].point.y < 0.0));
        let motions = opening(surfels, &contacts);
        let arm = |side: f32| {
            let is_on = move |(s, _): &(&Surfel, _)| s.point.x > 10.0 && s.point.y * side > 0.0;
            surfels.iter().zip(&motions).filter(is_on).map(|(s, motion)| carry(motion, &s.point))
        };
        let gaps = arm(1.0).flat_map(|upper| arm(-1.0).map(move |lower| (upper - lower).norm()));
        let gap = gaps.fold(f32::MAX, f32::min);
        assert!((1.5..4.0).contains(&gap), "{gap}");
    }
}
