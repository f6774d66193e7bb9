//! Ranking a collection by the regions that match a query's.

use std::sync::OnceLock;

use shapeprint_mesh::with_simd;

use crate::{
    Collection, Criterion, Error, SCALES, SelectionOptions, Signature,
    basis::Blocks,
    error::{check_range, require},
    priority::{self, Links, MOST_PAIRS, Pair, cheapest},
    select,
    signature::UNRELATED,
    surface::Site,
};

/// A region's distances are measured against that to its neighbour at this place, so that a common
/// region must match closely, and no shape is near to everything.
const USUAL_PLACE: usize = 3;
/// Added to that squared distance, which is 0 among copies.
const NOISE: f32 = 0.1 * UNRELATED;

/// What each kind of difference costs. All are squared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weights {
    /// The distance between the descriptors of a pair at each scale, over the distance from the
    /// collection's region to its fourth neighbour.
    pub descriptors: [f32; SCALES],
    /// The difference in a pair's distances from their centroids.
    pub radius: f32,
    /// The difference in the cosines between their normals and the ways to their centroids.
    pub normal: f32,
    /// The relative difference in length between the chords that join two pairs.
    pub length: f32,
    /// The differences in the cosines among each chord and the normals at its ends.
    pub orientation: f32,
    /// [`Signature::whole_distance`]. At 0, only the regions count.
    pub whole: f32,
}

impl Default for Weights {
    fn default() -> Self {
        let descriptors = [0.045, 0.075, 0.09, 0.09];
        Self { descriptors, radius: 0.2, normal: 0.02, length: 3.0, orientation: 0.05, whole: 0.8 }
    }
}

/// How to match a query with the shapes of a collection.
#[derive(Debug, Clone, Copy)]
pub struct MatchOptions<'a> {
    /// The pairs of sites in a match, K, from 1 to 5. Default: 3.
    pub pairs: usize,
    /// Each chosen site of a shape may pair with this many of the query's: those that suit it best.
    /// Default: 4.
    pub candidates: usize,
    /// What the sites of the collection's shapes are chosen by. Default: their distinction.
    pub criterion: Criterion<'a>,
    /// How many are chosen.
    pub selection: SelectionOptions,
    /// The defaults were settled on the training split of the Princeton Shape Benchmark.
    pub weights: Weights,
}

impl Default for MatchOptions<'_> {
    fn default() -> Self {
        let (criterion, selection, weights) = Default::default();
        Self { pairs: 3, candidates: 4, criterion, selection, weights }
    }
}

/// A shape of the collection, and where it is like the query.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// Its number.
    pub shape: usize,
    /// The cost of the whole shapes, the mean cost of the pairs, and that of the links between them.
    pub cost: f32,
    /// Each is a site of the query and one of the shape, the best pair first.
    pub pairs: Vec<[usize; 2]>,
}

/// A collection with the sites chosen that queries are matched with.
pub struct Matcher<'a> {
    collection: &'a Collection,
    options: MatchOptions<'a>,
    chosen: Vec<OnceLock<Vec<usize>>>,
}

/// A query prepared for one [`Matcher`].
pub struct Query<'a> {
    matcher: &'a Matcher<'a>,
    shape: &'a Signature,
    without: Option<usize>,
    blocks: Vec<Blocks>,
    radii: Vec<f32>,
    slants: Vec<f32>,
}

impl<'a> Matcher<'a> {
    /// Sites are chosen on each shape when a search first reaches it.
    pub fn new(collection: &'a Collection, options: &MatchOptions<'a>) -> Result<Self, Error> {
        check_range("pairs", options.pairs, 1..=MOST_PAIRS)?;
        check_range("candidates", options.candidates, 1..=usize::MAX)?;
        let Weights { descriptors, radius, normal, length, orientation, whole } = options.weights;
        for weight in descriptors.into_iter().chain([radius, normal, length, orientation, whole]) {
            let is_valid = weight.is_sign_positive() && weight <= 1e6;
            require(is_valid, "weight", weight.into(), "from 0 to 1e6")?;
        }
        let chosen = vec![OnceLock::new(); collection.shapes().len()];
        Ok(Self { collection, options: *options, chosen })
    }

    /// The sites of a shape that a query is matched with, the best first.
    pub fn chosen(&self, shape: usize, without: Option<usize>) -> Result<Vec<usize>, Error> {
        let (own, MatchOptions { criterion, selection, .. }) =
            (self.collection.shape(shape)?, &self.options);
        let choose = || select(own, &criterion.scores(self.collection, shape, without)?, selection);
        if without.is_some() && criterion.depends_on_collection() {
            return choose();
        }
        let sites = self.chosen[shape].get().cloned().map_or_else(choose, Ok)?;
        Ok(self.chosen[shape].get_or_init(|| sites).clone())
    }

    /// Prepares a query. If it is in the collection, give its number as `without`: then neither it
    /// nor its class has any part in choosing the sites of the others.
    pub fn query(&'a self, shape: &'a Signature, without: Option<usize>) -> Query<'a> {
        let (radii, slants) = shape.sites.iter().map(bearing).unzip();
        let blocks = shape.codes.iter().map(Blocks::new).collect();
        Query { matcher: self, shape, without, blocks, radii, slants }
    }
}

/// The distance from the centroid, and the cosine between the normal and the way there.
fn bearing(site: &Site) -> (f32, f32) {
    let radius = site.position().norm();
    (radius, site.position().dot(&site.normal()).abs() / radius.max(1e-6))
}

impl Query<'_> {
    /// The `top` shapes with the cheapest matches, cheapest first.
    pub fn search(&self, top: usize) -> Result<Vec<Match>, Error> {
        self.search_among(0..self.matcher.collection.shapes().len(), top)
    }

    /// The cheapest match with one shape.
    pub fn best_match(&self, shape: usize) -> Result<Match, Error> {
        self.matcher.collection.shape(shape)?;
        self.search_among(shape..shape + 1, 1)?.pop().ok_or(Error::Damaged("regions of a shape"))
    }

    fn search_among(&self, among: std::ops::Range<usize>, top: usize) -> Result<Vec<Match>, Error> {
        let Matcher { collection, options, .. } = self.matcher;
        let Weights { length, orientation, whole, .. } = options.weights;
        let base = |shape: &Signature| match whole {
            0.0 => 0.0,
            _ => whole * self.shape.whole_distance(shape).powi(2),
        };
        let bases = collection.shapes()[among.clone()].iter().map(base);
        let links = Links { length, orientation };
        let open = |target| self.pairs(among.start + target);
        let found = priority::search(bases, open, (options.pairs, links), top)?;
        let as_match = |found: priority::Found| Match {
            shape: among.start + found.target,
            cost: found.cost,
            pairs: found.pairs.iter().map(|pair| pair.numbers).collect(),
        };
        Ok(found.into_iter().map(as_match).collect())
    }

    fn pairs(&self, shape: usize) -> Result<Vec<Pair>, Error> {
        let MatchOptions { weights, candidates, .. } = self.matcher.options;
        let chosen = self.matcher.chosen(shape, self.without)?;
        let (target, sites) = (&self.matcher.collection.shapes()[shape], self.shape.sites.len());
        let scales = self.blocks.iter().zip(&target.codes);
        let tables: Vec<_> = scales.map(|(own, other)| own.squares(other, &chosen)).collect();
        let mut pairs = Vec::with_capacity(chosen.len() * candidates.min(sites));
        let (mut costs, lists) = (vec![0.0; sites], self.matcher.collection.lists());
        with_simd(
            #[inline(always)]
            || {
                for (row, &site) in chosen.iter().enumerate() {
                    let (radius, slant) = bearing(&target.sites[site]);
                    for ((cost, a), b) in costs.iter_mut().zip(&self.radii).zip(&self.slants) {
                        *cost = weights.radius * (a - radius).powi(2)
                            + weights.normal * (b - slant).powi(2);
                    }
                    for (scale, table) in tables.iter().enumerate() {
                        let region = (shape, scale * target.sites.len() + site);
                        let usual = lists.square_at(region, USUAL_PLACE, self.without);
                        let unit = usual.unwrap_or(2.0 * NOISE) + NOISE;
                        let weight = weights.descriptors[scale] / unit;
                        for (cost, &square) in costs.iter_mut().zip(&table[row * sites..]) {
                            *cost += weight * square as f32;
                        }
                    }
                    cheapest(&costs, candidates, |own| {
                        let sites = [self.shape.sites[own], target.sites[site]];
                        pairs.push(Pair { cost: costs[own], numbers: [own, site], sites });
                    });
                }
            },
        );
        Ok(pairs)
    }
}
