//! Cycle-consistent maps among many whole shapes, through one template.
//!
//! Lengths are on surfaces of unit area, and vertices are those of the repaired shapes.

mod choice;
mod consensus;
mod link;
mod network;
mod pairs;
mod rounding;
mod smooth;
mod template;

use network::Network;
use rayon::prelude::*;
use shapeprint_mesh::{Handedness, Mesh, Point};

use crate::{
    Error, MatchOptions, Matchable, Mirror, PointMap, dense::matchable::mirror_image,
    error::check_length,
};

/// How the shapes of a collection are brought into correspondence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CollectionMethod {
    /// Matches pairs by their distances along the surface, and makes the maps consistent. It suits
    /// poses of bodies.
    Elastic,
    /// Warps the mean shape smoothly onto each. It suits teeth and bones, which differ by growth.
    Smooth,
}

/// Options of [`match_collection`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CollectionOptions {
    /// By default none, and the shapes decide: smooth, unless they bend at joints.
    pub method: Option<CollectionMethod>,
    /// Whether left and right may be mixed. By default, forbidden.
    pub mirror: Mirror,
    /// Where they may not, whether the smooth method leaves out mirror images. Turn it off for
    /// symmetric shapes, whose chance asymmetry can pass for a side. Default: on.
    pub check_sides: bool,
    /// Under the elastic method, each shape is matched with so many others, and about as many are
    /// matched with it. From 1 to 100. Default: 3.
    pub pairs_per_shape: usize,
}

impl Default for CollectionOptions {
    fn default() -> Self {
        Self { method: None, mirror: Mirror::Forbidden, check_sides: true, pairs_per_shape: 3 }
    }
}

impl CollectionOptions {
    fn check(&self) -> Result<(), Error> {
        if (1..=100).contains(&self.pairs_per_shape) {
            return Ok(());
        }
        let (name, value) = ("the number of pairs for each shape", self.pairs_per_shape as f64);
        Err(Error::BadOption { name, value, expected: "from 1 to 100" })
    }
}

/// A map between two shapes of a collection, which are given by their places in it.
#[derive(Debug, Clone, PartialEq)]
pub struct PairMap {
    /// The source, then the target.
    pub shapes: [usize; 2],
    /// It may be sparse.
    pub map: PointMap,
}

/// What became of the map of one pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It agrees with the others.
    Kept,
    /// It was wrong, and was fitted anew from what the others say.
    Repaired,
    /// One of its shapes is a stranger.
    Dropped,
}

/// A pair that was matched, or whose map was given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairReport {
    /// The source, then the target.
    pub shapes: [usize; 2],
    /// From 0 to 1, how well the map kept distances, angles and looks before any repair.
    pub quality: f32,
    /// What became of it.
    pub verdict: Verdict,
}

/// A shape that belongs to its collection.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// From the shape to the template.
    pub to_template: PointMap,
    /// From the template to the shape. Where the shape has vertices enough, `to_template` undoes it.
    pub from_template: PointMap,
    /// Where each vertex of the template lies, between the vertices and in the shape's coordinates.
    pub positions: Vec<Point>,
    /// Whether it is a mirror image of the template, which has the handedness of most members.
    pub handedness: Handedness,
    /// From 0 to 1, the share of the template on which the maps of its pairs agree, or that the
    /// smooth warp lays on its surface.
    pub agreement: f32,
}

/// Consistent maps among shapes, stored in memory linear in their number.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Collection {
    /// One for each shape, in order; none for a stranger.
    pub members: Vec<Option<Member>>,
    /// Centred and of unit area: a simplified copy of the most typical shape, which the smooth
    /// method moves to the mean of all.
    pub template: Mesh,
    /// The place of that shape.
    pub reference: usize,
    /// The first maps in order, then those of any further pairs that were matched to settle a doubt.
    /// The smooth method matches no pairs.
    pub pairs: Vec<PairReport>,
    /// The method that was used.
    pub method: CollectionMethod,
    /// The strangers that would have been members under [`Mirror::Allowed`]. Only the smooth method
    /// finds them.
    pub mirror_images: Vec<usize>,
}

impl Collection {
    /// The map between two shapes; none if either is a stranger, or is not in the collection.
    pub fn map(&self, source: usize, target: usize) -> Option<PointMap> {
        let [from, to] = [source, target].map(|shape| self.members.get(shape)?.as_ref());
        if source == target {
            let count = from?.to_template.source_count();
            return PointMap::new((0..count as u32).map(Some).collect(), count).ok();
        }
        from?.to_template.then(&to?.from_template).ok()
    }

    /// The shapes that resemble too few of the others, and were left out.
    pub fn strangers(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&shape| self.members[shape].is_none())
    }

    /// Reflects the template if most members are its mirror images.
    fn side_with_most(&mut self) -> Result<(), Error> {
        let is_mirrored = |member: &&Member| member.handedness == Handedness::Mirrored;
        let members = self.members.iter().flatten();
        if 2 * members.clone().filter(is_mirrored).count() > members.count() {
            self.template = mirror_image(&self.template)?;
            for member in self.members.iter_mut().flatten() {
                member.handedness = match member.handedness {
                    Handedness::Same => Handedness::Mirrored,
                    Handedness::Mirrored => Handedness::Same,
                };
            }
        }
        Ok(())
    }
}

/// Finds consistent maps among shapes in any position and at any scale.
///
/// The elastic method is [`match_pairs`], then [`synchronise`]. Time is linear in the number of shapes.
///
/// ```
/// use shapeprint_matching::{Matchable, match_collection};
/// use shapeprint_samples::{Creature, Species};
///
/// let cat = Creature::new(Species::Cat, &Default::default())?;
/// let poses = (0..3).map(|pose| Matchable::new(&cat.pose(pose)));
/// let collection = match_collection(&poses.collect::<Result<Vec<_>, _>>()?, &Default::default())?;
///
/// let [there, onward, direct] = [(0, 1), (1, 2), (0, 2)].map(|(a, b)| collection.map(a, b).unwrap());
/// let detour = there.then(&onward)?;
/// let same = detour.pairs().zip(direct.pairs()).filter(|(a, b)| a == b).count();
/// assert!(same as f64 > 0.9 * direct.source_count() as f64);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn match_collection(
    shapes: &[Matchable],
    options: &CollectionOptions,
) -> Result<Collection, Error> {
    options.check()?;
    check_count(shapes)?;
    let smooth = match options.method {
        Some(CollectionMethod::Elastic) => None,
        Some(CollectionMethod::Smooth) => smooth::register(shapes, options, |_| Ok(false))?,
        None => smooth::register(shapes, options, |trials| choice::bends(shapes, trials))?,
    };
    let mut collection = smooth.map_or_else(|| match_elastically(shapes, options), Ok)?;
    collection.side_with_most()?;
    Ok(collection)
}

fn match_elastically(
    shapes: &[Matchable],
    options: &CollectionOptions,
) -> Result<Collection, Error> {
    if options.mirror == Mirror::Forbidden {
        return synchronise(shapes, &match_pairs(shapes, options)?);
    }
    let typical = &shapes[pairs::by_typicality(shapes)[0]];
    let either = MatchOptions { mirror: Mirror::Allowed, ..Default::default() };
    let turned = |shape: &Matchable| match shape.match_to(typical, &either)?.handedness {
        Handedness::Same => Ok((shape.clone(), Handedness::Same)),
        Handedness::Mirrored => Ok((shape.mirrored()?, Handedness::Mirrored)),
    };
    let (alike, hands): (Vec<_>, Vec<_>) =
        shapes.par_iter().map(turned).collect::<Result<_, Error>>()?;
    let mut collection = synchronise(&alike, &match_pairs(&alike, options)?)?;
    for (member, hand) in collection.members.iter_mut().zip(hands) {
        member.iter_mut().for_each(|member| member.handedness = hand);
    }
    Ok(collection)
}

/// The maps of a sparse set of pairs that connects all the shapes: some alike, and some at random.
pub fn match_pairs(
    shapes: &[Matchable],
    options: &CollectionOptions,
) -> Result<Vec<PairMap>, Error> {
    options.check()?;
    let spectra: Vec<_> = shapes.iter().map(|shape| &shape.basis.frequencies[..]).collect();
    let pairs = pairs::choose(&spectra, options.pairs_per_shape);
    pairs.into_par_iter().map(|pair| match_pair(shapes, pair)).collect()
}

/// Makes maps from anywhere consistent, repairs the wrong ones, and leaves out strangers.
///
/// A shape that `maps` do not tie firmly to the rest is matched with a few typical ones. Maps that
/// take left to right count as wrong. It is an error if no two shapes resemble each other.
pub fn synchronise(shapes: &[Matchable], maps: &[PairMap]) -> Result<Collection, Error> {
    check_count(shapes)?;
    for PairMap { shapes: ends @ [source, target], map } in maps {
        if source == target || *source.max(target) >= shapes.len() {
            return Err(Error::NoSuchPair { pair: *ends, count: shapes.len() });
        }
        let (from, to) = (shapes[*source].vertex_count(), shapes[*target].vertex_count());
        check_length("entries in a map", map.source_count(), from)?;
        check_length("target vertices in a map", map.target_count(), to)?;
    }
    let mut network = Network::new(shapes, maps)?;
    network.reinforce()?;
    let (group, pairs) = network.repair()?;
    let (template, members) = template::build(&network, &group)?;
    let (reference, method) = (group.reference, CollectionMethod::Elastic);
    Ok(Collection { members, template, reference, pairs, method, mirror_images: Vec::new() })
}

fn check_count(shapes: &[Matchable]) -> Result<(), Error> {
    if shapes.len() < 2 { Err(Error::TooFewShapes { shapes: shapes.len() }) } else { Ok(()) }
}

fn match_pair(shapes: &[Matchable], [source, target]: [usize; 2]) -> Result<PairMap, Error> {
    let map = shapes[source].match_to(&shapes[target], &Default::default())?.map;
    Ok(PairMap { shapes: [source, target], map })
}
