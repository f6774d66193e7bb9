//! What the `parts` method knows besides distances: distinction, matched regions and parts.

use std::any::Any;

use serde::Serialize;
use shapeprint_distinction::{Cut, Distinction, Part, Predictor, RADII, Signature};
use shapeprint_mesh::{Mesh, Motion};

use super::{Hit, Searcher, Signatures, Subject};
use crate::{
    Error, Index, Method,
    methods::{IndexedRegions, Parts},
};

/// Which distinction is wanted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct DistinctionOptions {
    /// One of the four scales, from 0 for the smallest. Default: the mean of all.
    pub scale: Option<usize>,
    /// Whether an indexed shape is scored as if no shape had a label. Default: no.
    pub label_free: bool,
}

/// The smallest region around a site, in its shape's coordinates.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Region {
    /// A point of the surface.
    pub centre: [f64; 3],
    /// The three larger regions there, which are matched with it, each double this.
    pub radius: f64,
}

/// Two regions that were matched.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RegionPair {
    /// On the query.
    pub query: Region,
    /// On the shape that was found.
    pub found: Region,
}

/// A shape that has a part like the query.
#[derive(Debug, Clone, PartialEq)]
pub struct PartHit {
    /// Its distance is the mean gap that `motion` leaves, in root mean square radii of the part.
    pub hit: Hit,
    /// Places the part on the shape.
    pub motion: Motion,
}

impl From<shapeprint_distinction::Error> for Error {
    fn from(cause: shapeprint_distinction::Error) -> Self {
        Self::Method { method: Parts::NAME, cause: cause.into() }
    }
}

impl Searcher {
    /// Whether one of the methods is `parts`, which the calls about regions need.
    pub fn has_regions(&self) -> bool {
        self.regions().is_ok()
    }

    /// The distinction, from 0 to 1, at each vertex of `mesh`: the subject's own mesh, its stored
    /// copy, or any other in its coordinates. That of a shape outside the index is predicted.
    pub fn distinction(
        &self,
        subject: Subject,
        mesh: &Mesh,
        options: &DistinctionOptions,
    ) -> Result<Vec<f64>, Error> {
        let (collection, (shape, item)) = (&self.regions()?.collection, self.regions_of(subject)?);
        let distinction: Distinction = match item.map(|item| item as usize) {
            Some(item) if options.label_free => collection.label_free_distinction(item, None)?,
            Some(item) => collection.distinction(item, None)?,
            None => Predictor::fit(collection)?.predict(&shape),
        };
        Ok(distinction.at(&shape, options.scale, mesh.positions())?)
    }

    /// For each of a query's hits, the regions that matched, the best pair first.
    pub fn matched_regions(
        &self,
        query: Subject,
        hits: &[Hit],
    ) -> Result<Vec<Vec<RegionPair>>, Error> {
        let (regions, (shape, itself)) = (self.regions()?, self.regions_of(query)?);
        let items = hits.iter().map(|hit| self.locate(&hit.name).map(|(_, item)| item));
        let items = items.collect::<Result<Vec<_>, _>>()?;
        let region = |shape: &Signature, site: usize| Region {
            centre: shape.sites()[site].into(),
            radius: f64::from(RADII[0]) * shape.size(),
        };
        Ok(regions.with_query((&shape, itself), |query| {
            let pairs_of = |&item: &u32| {
                let found = &regions.collection.shapes()[item as usize];
                let pair = |[a, b]: [usize; 2]| RegionPair {
                    query: region(&shape, a),
                    found: region(found, b),
                };
                Ok(query.best_match(item as usize)?.pairs.into_iter().map(pair).collect())
            };
            items.iter().map(pairs_of).collect()
        })?)
    }

    /// The `top` shapes on which a part lies best. The part is what `cut` holds of `shape`, or else
    /// all of `shape`, taken as a fragment. `index` supplies the stored copies that it is fitted to.
    pub fn search_part(
        &self,
        index: &Index,
        shape: &Mesh,
        cut: Option<&Cut>,
        top: usize,
    ) -> Result<Vec<PartHit>, Error> {
        let IndexedRegions { basis, collection } = self.regions()?;
        let part = match cut {
            Some(cut) => Part::of_shape(shape, cut, basis)?,
            None => Part::fragment(shape, basis)?,
        };
        let names = |item: usize| self.positions_of(item as u32).map(|at| &self.entries()[at].name);
        let copy = |item| index.stored_copy(names(item).next().expect("an item has a holder"));
        let placements = part.search(collection.shapes(), top, copy)?;
        let named = placements.iter().flat_map(|place| names(place.shape).map(move |n| (n, place)));
        let hits = named.take(top).zip(1..).map(|((name, place), rank)| PartHit {
            hit: Hit { rank, name: name.clone(), distance: place.distance },
            motion: place.motion,
        });
        Ok(hits.collect())
    }

    fn regions(&self) -> Result<&IndexedRegions, Error> {
        Ok(self.parts()?.1)
    }

    fn parts(&self) -> Result<(&Signatures, &IndexedRegions), Error> {
        let found = self.methods.iter().find_map(|method| {
            Some((method, (method.collection.as_deref()? as &dyn Any).downcast_ref()?))
        });
        found.ok_or_else(|| Error::NoRegions { method: self.name() })
    }

    fn regions_of(&self, subject: Subject) -> Result<(Signature, Option<u32>), Error> {
        let (method, regions) = self.parts()?;
        Ok(match subject {
            Subject::Name(name) => {
                let (_, item) = self.locate(name)?;
                (regions.collection.shapes()[item as usize].clone(), Some(item))
            }
            Subject::Shape(shape) => {
                let numbers =
                    method.fitted.describe(shape).map_err(|cause| method.failure(cause))?;
                (Signature::from_numbers(&numbers)?, None)
            }
        })
    }
}
