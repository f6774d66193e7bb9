use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_distinction::{
    self as distinction, Basis, MatchOptions, Matcher, NeighbourLists, NeighbourSearch,
    RegionOptions, Regions, Signature,
};
use shapeprint_mesh::Mesh;
use shapeprint_vectors::Neighbour;

use crate::{
    Collection, EarlierSurvey, LabelUse, Member, Method, MethodError, Query, SharedSurvey, Survey,
};

/// Every update holds the lists in memory.
const MOST_SURVEY_BYTES: usize = 990_000_000;

/// The `parts` method: whole shapes, and the regions that set each shape's class apart.
///
/// See [`shapeprint_distinction`]. Labels choose the regions where there are any, but never the
/// query's own. Distances are not symmetric, and are not re-ranked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Parts {
    /// How shapes are cut into regions.
    pub regions: RegionOptions,
    /// The neighbours that give a region its distinction. Default: 64. The number is halved while
    /// the lists would pass a gigabyte, which they first do at about 7,400 shapes.
    pub neighbours: usize,
}

impl Default for Parts {
    fn default() -> Self {
        Self { regions: RegionOptions::default(), neighbours: NeighbourLists::DEFAULT }
    }
}

impl Parts {
    /// For a collection of `count` shapes like these.
    fn neighbours_among(&self, shapes: &[Signature], count: usize) -> usize {
        let Some(shape) = shapes.first() else { return self.neighbours };
        let mut neighbours = self.neighbours;
        while neighbours > 1 && NeighbourLists::bytes(shape, count, neighbours) > MOST_SURVEY_BYTES
        {
            neighbours /= 2;
        }
        neighbours
    }
}

/// An index's shapes, ready for [`Parts`] to search.
pub(crate) struct IndexedRegions {
    pub basis: Basis,
    pub collection: distinction::Collection,
}

impl Method for Parts {
    const NAME: &'static str = "parts";
    const VERSION: u32 = 2;
    const SUMMARY: &'static str = "Distinctive regions: says what matched, and searches by part";

    type Features = Regions;
    type Model = Basis;

    fn sample_size(&self) -> usize {
        512
    }

    fn features(&self, shape: &Mesh) -> Result<Regions, MethodError> {
        Ok(Regions::new(shape, &self.regions)?)
    }

    fn fit(&self, sample: &[&Regions]) -> Result<Basis, MethodError> {
        Ok(Basis::fit(sample)?)
    }

    fn label_use(&self) -> LabelUse {
        LabelUse::InSearch
    }

    fn describe(&self, basis: &Basis, regions: &Regions) -> Result<Vec<f32>, MethodError> {
        Ok(basis.signature(regions)?.to_numbers())
    }

    /// Outside a collection no region is distinctive, so this compares the whole shapes.
    fn distance(&self, _: &Basis, a: &[f32], b: &[f32]) -> f32 {
        Signature::whole_distance_of_numbers(a, b)
    }

    fn is_signature(&self, _: &Basis, numbers: &[f32]) -> bool {
        Signature::from_numbers(numbers).is_ok()
    }

    fn reranks(&self) -> bool {
        false
    }

    fn survey(
        &self,
        _: &Basis,
        signatures: &[&[f32]],
        earlier: Option<EarlierSurvey>,
    ) -> Result<Option<Survey>, MethodError> {
        let shapes = signatures.par_iter().map(|numbers| Signature::from_numbers(numbers));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let neighbours = self.neighbours_among(&shapes, shapes.len());
        // Lists of another length, or damaged ones, are made anew.
        let updated = earlier.and_then(|EarlierSurvey { rows, sources }| {
            let before = self.neighbours_among(&shapes, rows.len());
            let mut lists = NeighbourLists::from_words(before, rows).ok()?;
            (before == neighbours && lists.update(&shapes, &sources).is_ok()).then_some(lists)
        });
        let anew = || NeighbourLists::new(&shapes, neighbours, NeighbourSearch::Scan);
        Ok(Some(updated.map_or_else(anew, Ok)?.into_words()))
    }

    fn collection(
        &self,
        basis: &Basis,
        members: &[Member],
        survey: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError> {
        let shapes = members.par_iter().map(|member| Signature::from_numbers(&member.signature));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let mut names: Vec<_> = members.iter().map(|member| &member.class).collect();
        names.sort_unstable();
        let number = |class| names.partition_point(|name| *name < class);
        let classes = members.iter().map(|m| m.class.is_some().then(|| number(&m.class))).collect();
        let neighbours = self.neighbours_among(&shapes, shapes.len());
        let lists = NeighbourLists::from_shared(neighbours, survey.unwrap_or_default())?;
        let collection = distinction::Collection::with_lists(shapes, classes, lists)?;
        Ok(Some(Box::new(IndexedRegions { basis: basis.clone(), collection })))
    }
}

impl IndexedRegions {
    pub fn with_query<T>(
        &self,
        (shape, itself): (&Signature, Option<u32>),
        search: impl FnOnce(distinction::Query) -> Result<T, distinction::Error>,
    ) -> Result<T, distinction::Error> {
        let matcher = Matcher::new(&self.collection, &MatchOptions::default())?;
        search(matcher.query(shape, itself.map(|member| member as usize)))
    }
}

impl Collection for IndexedRegions {
    fn distances(&self, query: Query) -> Result<Vec<f32>, MethodError> {
        let shapes = (0..self.collection.shapes().len()).into_par_iter();
        let query = (&Signature::from_numbers(query.signature)?, query.itself);
        Ok(self
            .with_query(query, |query| shapes.map(|to| Ok(query.best_match(to)?.cost)).collect())?)
    }

    fn nearest(&self, query: Query, count: usize) -> Result<Vec<Neighbour>, MethodError> {
        let query = (&Signature::from_numbers(query.signature)?, query.itself);
        let found = self.with_query(query, |query| query.search(count))?.into_iter();
        let mut found: Vec<_> =
            found.map(|hit| Neighbour { index: hit.shape as u32, distance: hit.cost }).collect();
        found.sort_unstable();
        Ok(found)
    }
}
