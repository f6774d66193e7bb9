//! Corresponding landmarks on the members of a collection, for statistics.

mod files;
mod procrustes;

pub use files::LandmarkFile;
pub use procrustes::Procrustes;
pub(crate) use procrustes::{mean_of, nearest_turn, similarity};
use rayon::prelude::*;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{Handedness, Mesh, Point, Proximity, Triangle, Vector, sample_surface};

use crate::{Collection, Error, Matchable, Member, error::check_length};

/// The most landmarks that [`Landmarks::new`] places.
pub const MOST_LANDMARKS: usize = 10_000;
/// The landmarks are the most even of so many times as many random points.
const CHOICE: usize = 12;

/// Evenly spread points that correspond on all members of a collection, and their Procrustes fit.
///
/// All lists have an entry for each member, in order. Strangers have none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Landmarks {
    /// The place of each member among the collection's shapes.
    pub shapes: Vec<usize>,
    /// The landmarks of each, on its surface and in its own coordinates.
    pub points: Vec<Vec<Point>>,
    /// Whether each was reflected for the fit.
    pub handedness: Vec<Handedness>,
    /// The fit.
    pub procrustes: Procrustes,
    /// The template with each vertex at its mean place, in the coordinates of the fit.
    pub mean_surface: Mesh,
}

impl Landmarks {
    /// Places `count` landmarks, from 4 to [`MOST_LANDMARKS`], on the `shapes` that `collection`
    /// was made from.
    ///
    /// ```
    /// use shapeprint_matching::{CollectionOptions, Landmarks, Matchable, Mirror, match_collection};
    /// use shapeprint_samples::{Organ, SpecimenOptions, specimens};
    ///
    /// // Left and right molars.
    /// let options = SpecimenOptions { count: 3, ..Default::default() };
    /// let teeth = specimens(&Organ::Crown.ancestor(0)?, &options)?;
    /// let shapes = teeth.iter().map(|tooth| Matchable::new(&tooth.mesh));
    /// let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
    ///
    /// let options = CollectionOptions { mirror: Mirror::Allowed, ..Default::default() };
    /// let landmarks = Landmarks::new(&match_collection(&shapes, &options)?, &shapes, 200)?;
    /// assert!(landmarks.handedness.iter().eq(teeth.iter().map(|tooth| &tooth.handedness)));
    /// assert!(landmarks.procrustes.distance(0, 1) < 0.4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(collection: &Collection, shapes: &[Matchable], count: usize) -> Result<Self, Error> {
        if !(4..=MOST_LANDMARKS).contains(&count) {
            let (name, value) = ("the number of landmarks", count as f64);
            return Err(Error::BadOption { name, value, expected: "from 4 to 10000" });
        }
        check_length("shapes", shapes.len(), collection.members.len())?;
        let template = &collection.template;
        let member = |(shape, member): (usize, _)| Some((shape, Option::as_ref(member)?));
        let members: Vec<(usize, &Member)> =
            collection.members.iter().enumerate().filter_map(member).collect();
        for &(shape, member) in &members {
            check_length(
                "vertices",
                shapes[shape].vertex_count(),
                member.to_template.source_count(),
            )?;
            check_length("positions", member.positions.len(), template.positions().len())?;
        }
        let spots = spots(template, count)?;
        let place = |&(shape, member): &(usize, &Member)| placed(&spots, member, &shapes[shape]);
        let points: Vec<_> = members.par_iter().map(place).collect();
        let handedness: Vec<_> = members.iter().map(|(_, member)| member.handedness).collect();
        let specimens = points.iter().map(Vec::as_slice).zip(handedness.iter().copied());
        let procrustes = Procrustes::new(&specimens.collect::<Vec<_>>())?;

        let surfaces = members.iter().zip(&procrustes.motions).map(|((_, member), motion)| {
            member.positions.iter().map(|point| motion.apply(point)).collect()
        });
        let mean_surface =
            Mesh::new(mean_of(&surfaces.collect::<Vec<_>>()), template.triangles().to_vec())?;
        let shapes = members.iter().map(|member| member.0).collect();
        Ok(Self { shapes, points, handedness, procrustes, mean_surface })
    }
}

/// Three vertices of the template, and their barycentric weights.
type Spot = (Triangle, [f32; 3]);

/// Each is the farthest from those before it.
fn spots(template: &Mesh, count: usize) -> Result<Vec<Spot>, Error> {
    let (spots, points): (Vec<Spot>, Vec<Point>) = if template.is_point_cloud() {
        (0..)
            .zip(template.positions())
            .map(|(v, &point)| (([v; 3], [1.0, 0.0, 0.0]), point))
            .unzip()
    } else {
        let samples = sample_surface(template, template.positions().len().max(CHOICE * count), 0)?;
        samples.iter().map(|at| ((template.element(at.triangle), at.weights), at.position)).unzip()
    };
    let paths = EdgePaths::new(&Mesh::point_cloud(points)?, Links::Unfolded)?;
    let chosen = paths.farthest_points(count, 0)?.vertices;
    if chosen.len() < count {
        return Err(Error::TooManyLandmarks { wanted: count, points: chosen.len() });
    }
    Ok(chosen.into_iter().map(|spot| spots[spot as usize]).collect())
}

fn placed(spots: &[Spot], member: &Member, shape: &Matchable) -> Vec<Point> {
    let (surface, inward) = (Proximity::new(shape.surface.clone()), shape.placement.inverse());
    let place = |(corners, weights): &Spot| {
        let corners = corners.map(|vertex| inward.apply(&member.positions[vertex as usize]));
        let parts =
            corners.iter().zip(weights).map(|(corner, &weight)| corner.coords * f64::from(weight));
        let point = Point::from(parts.sum::<Vector>());
        shape.placement.apply(&surface.closest(&point).map_or(point, |closest| closest.position))
    };
    spots.iter().map(place).collect()
}
