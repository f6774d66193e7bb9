//! Dense maps between whole surfaces in different poses.
//!
//! All lengths in this module are on surfaces scaled to unit area.

mod assembly;
pub(crate) mod atlas;
mod basis;
mod confidence;
pub(crate) mod contacts;
mod context;
pub(crate) mod deformation;
mod descriptor_fit;
mod elastic;
pub(crate) mod fit;
mod flow;
mod hypotheses;
pub(crate) mod images;
pub(crate) mod level;
pub(crate) mod matchable;
pub(crate) mod nearest;
mod one_to_one;
mod options;
pub(crate) mod pairing;
mod patches;
pub(crate) mod relief;
mod rings;
mod seams;
pub(crate) mod voting;
mod zoom_out;

use confidence::confidence;
use deformation::Deformation;
use fit::Fit;
use images::Images;
pub use matchable::Matchable;
pub use options::{DenseMethod, MatchOptions, Mirror, Sharing};
use pairing::Pairing;
use shapeprint_mesh::{Handedness, Mesh};

use crate::{Error, PointMap, Side, error::check_length};

/// A symmetric shape fits its mirror image as well, so that must be better by this factor.
pub(crate) const MIRROR_MARGIN: f32 = 1.03;

/// A dense map, with a confidence for each vertex.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// From the source to the target.
    pub map: PointMap,
    /// Whether the map takes left to right, which only [`Mirror::Allowed`] permits.
    pub handedness: Handedness,
}

/// A fit of the fine levels.
struct Solution {
    fit: Fit,
    moving: Side,
    /// A fit that bends the other shape, to be averaged with the first.
    opposite: Option<Fit>,
    /// Higher is better, among solutions for the same shapes by the same method.
    merit: f32,
}

/// Maps every vertex of `source` to a vertex of `target`.
///
/// Either may be a mesh or a point cloud. They need share no position, orientation, scale or
/// meshing, but both should be whole. Unrelated shapes get a map of low confidence.
pub fn match_shapes(source: &Mesh, target: &Mesh, options: &MatchOptions) -> Result<Match, Error> {
    options.check([source, target].map(|shape| shape.positions().len()))?;
    let [source, target] = Matchable::pair(source, target)?;
    source.match_to(&target, options)
}

impl Matchable {
    /// Prepares a source and a target at once. An error says which it is about.
    pub(crate) fn pair(source: &Mesh, target: &Mesh) -> Result<[Self; 2], Error> {
        let (source, target) = rayon::join(
            || Self::new(source).map_err(|error| error.on(Side::Source)),
            || Self::new(target).map_err(|error| error.on(Side::Target)),
        );
        Ok([source?, target?])
    }

    /// [`match_shapes`] for prepared shapes.
    pub fn match_to(&self, target: &Self, options: &MatchOptions) -> Result<Match, Error> {
        options.check([self.vertex_count(), target.vertex_count()])?;
        let solve = |source: &Self| match options.method {
            DenseMethod::Elastic => elastic::solve([source, target], &options.landmarks, None),
            DenseMethod::ZoomOut => spectral_solution([source, target], &options.landmarks),
        };
        let plain = solve(self)?;
        if options.mirror == Mirror::Allowed {
            let image = self.mirrored()?;
            let mirrored = solve(&image)?;
            if mirrored.merit > MIRROR_MARGIN * plain.merit {
                let map = mirrored.to_map([&image, target], options)?;
                return Ok(Match { map, handedness: Handedness::Mirrored });
            }
        }
        Ok(Match { map: plain.to_map([self, target], options)?, handedness: Handedness::Same })
    }

    /// Improves a rough or sparse map that keeps left on the left, by the last steps of
    /// [`DenseMethod::Elastic`]. Its matches should be spread over the whole of both shapes.
    pub fn refine(&self, target: &Self, rough: &PointMap) -> Result<PointMap, Error> {
        check_length("entries in the map", rough.source_count(), self.vertex_count())?;
        check_length("target vertices in the map", rough.target_count(), target.vertex_count())?;
        let coarse = |[from, to]: [u32; 2]| [self.coarse_vertex(from), target.coarse_vertex(to)];
        let pairs: Vec<_> = rough.pairs().map(coarse).collect();
        if pairs.is_empty() {
            return Err(Error::EmptyMap);
        }
        let start = Pairing::spread([&self.coarse, &target.coarse], &pairs, &pairs);
        let solution = elastic::solve([self, target], &[], Some(start))?;
        solution.to_map([self, target], &MatchOptions::default())
    }
}

fn spectral_solution(shapes: [&Matchable; 2], landmarks: &[[u32; 2]]) -> Result<Solution, Error> {
    let [source, target] = shapes;
    let fine = |pair: &[u32; 2]| [0, 1].map(|side| shapes[side].fine_vertex(pair[side]));
    let landmarks: Vec<_> = landmarks.iter().map(fine).collect();
    let contacts = descriptor_fit::fine_pairing(shapes, &landmarks)?;
    let partner = |&to: &u32| (target.fine.points[to as usize], target.fine.normals[to as usize]);
    let (points, normals): (Vec<_>, Vec<_>) = contacts.forth.iter().map(partner).unzip();
    let deformation = Deformation::through(&source.fine, points, &normals);
    let rigidities =
        deformation.strains(&source.fine).into_iter().map(|strain| 1.0 / (1.0 + strain));
    let merit = rigidities.zip(&source.fine.areas).map(|(rigidity, area)| rigidity * area).sum();
    Ok(Solution { fit: Fit { deformation, contacts }, moving: Side::Source, opposite: None, merit })
}

impl Solution {
    fn to_map(&self, shapes: [&Matchable; 2], options: &MatchOptions) -> Result<PointMap, Error> {
        let [source, target] = shapes;
        let mut images = Images::new(source.detail(), target, &self.fit, self.moving);
        if let Some(fit) = &self.opposite {
            let moving = if self.moving == Side::Source { Side::Target } else { Side::Source };
            images.average(&Images::new(source.detail(), target, fit, moving), target);
        }
        let repaired = || source.from_original.iter().map(|&vertex| vertex as usize);
        let mut targets = match options.sharing {
            Sharing::OneToOne => one_to_one::one_to_one(shapes, &images, &options.landmarks)?,
            Sharing::ManyToOne => {
                let nearest = images.nearest(target);
                repaired().map(|v| Some(target.to_original[nearest[v] as usize] as u32)).collect()
            }
        };
        options.landmarks.iter().for_each(|&[from, to]| targets[from as usize] = Some(to));

        let of_surface = confidence(shapes, &self.fit.pairing(self.moving));
        let trust = |(vertex, partner): (usize, &Option<u32>)| {
            let Some(partner) = partner else { return 0.0 };
            let partner = target.from_original[*partner as usize] as usize;
            let miss = images.cost(vertex, target, partner).sqrt();
            of_surface[vertex] * confidence::within_reach(miss)
        };
        let confidence = repaired().zip(&targets).map(trust).collect();
        PointMap::new(targets, target.vertex_count())?.with_confidence(confidence)
    }
}
