//! One method's signatures, in memory or mapped, with the graph of their nearest neighbours.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_neighbours::{Array, Atlas, Earlier};
use shapeprint_vectors::{
    HammingScanner, Neighbour, NeighbourGraph, Reranking, Scanner, nearest_of,
};

use crate::{
    Collection, EarlierSurvey, Error, FittedMethod, Index, LabelUse, Member, MethodError, Query,
    SharedSurvey, Stamp, bits,
    error::At,
    index::{
        cache::Cache, entry::ContentHash, mapped::Mapped, model::StoredModel,
        stored_graph::StoredGraph, stored_survey::StoredSurvey,
    },
};

/// The fewest comparisons worth handing to another thread.
const SCAN_CHUNK: usize = 256;
/// A scan compares about this many rows in the time of one call of a method's distance.
const SCAN_ADVANTAGE: usize = 8;
/// With more items than this to link by a method's own distance, descent takes fewer calls.
const MOST_LINKED_EXACTLY: usize = 5000;

/// Items are distinct contents, numbered in order of hash. Names and copies of a file therefore
/// have no effect on the graph.
pub(crate) struct Signatures {
    pub stamp: Stamp,
    pub identity: String,
    pub fitted: FittedMethod,
    rows: Rows,
    pub hashes: Array<ContentHash>,
    /// Held only until the collection is made from it.
    survey: Option<StoredSurvey>,
    /// In its place, if the cache has a current one.
    mapped_survey: Option<SharedSurvey>,
    /// The method's own search structure, if it has one.
    pub collection: Option<Box<dyn Collection>>,
    /// The same signatures packed, if they are bit strings.
    codes: Option<HammingScanner>,
    /// The stored graph, if it is not of exactly these items, and its number for each of them.
    outdated: Option<(NeighbourGraph, Vec<Option<u32>>)>,
    graph: OnceLock<NeighbourGraph>,
}

enum Rows {
    Vectors(Scanner<'static>),
    /// Only the method can compare these.
    Other(Vec<Arc<[f32]>>),
    /// From the cache of a large index. The atlas takes the place of the graph.
    Mapped(Box<Mapped>),
}

impl Signatures {
    /// `hashes` ascend, and `model` has a signature for each.
    pub fn load(
        index: &Index,
        model: &StoredModel,
        fitted: FittedMethod,
        hashes: &[ContentHash],
    ) -> Result<Self, Error> {
        let method = fitted.0.method();
        let failure = |cause: MethodError| Error::Method { method: method.name(), cause };
        let number = |&word: &[u8; 4]| f32::from_le_bytes(word);
        let rows = if let Some(metric) = method.metric().filter(|_| !hashes.is_empty()) {
            let mut numbers = Vec::new();
            let lengths = model.signatures(&index.database, hashes, |words| {
                numbers.extend(words.iter().map(number));
                words.len()
            });
            let lengths = lengths.at(&index.path)?;
            if lengths.iter().any(|&length| length != lengths[0]) {
                return Err(failure("the stored signatures differ in length".into()));
            }
            let table = Array2::from_shape_vec((lengths.len(), lengths[0]), numbers);
            let scanner = Scanner::new(table.expect("the lengths were checked"), metric);
            Rows::Vectors(scanner.map_err(|cause| failure(cause.into()))?)
        } else {
            let row = |words: &[[u8; 4]]| words.iter().map(number).collect();
            Rows::Other(model.signatures(&index.database, hashes, row).at(&index.path)?)
        };
        let codes = match &rows {
            Rows::Other(rows) if method.has_bit_signatures() && !rows.is_empty() => {
                Some(packed(rows).map_err(failure)?)
            }
            _ => None,
        };
        let (graph, outdated) = match StoredGraph::load(&index.database, model.id).at(&index.path)?
        {
            Some(stored) if stored.hashes == hashes => (stored.graph.into(), None),
            Some(stored) => {
                (OnceLock::new(), Some((stored.graph, sources(hashes, &stored.hashes))))
            }
            None => (OnceLock::new(), None),
        };
        let mapped_survey = Cache::of(index, model)?.and_then(|cache| cache.survey(hashes));
        let survey = match mapped_survey {
            Some(_) => None,
            None => StoredSurvey::load(&index.database, model.id).at(&index.path)?,
        };
        let (stamp, hashes) = (model.stamp.clone(), hashes.to_vec().into());
        let identity = model.identity(&index.database).at(&index.path)?;
        Ok(Self {
            stamp,
            identity,
            fitted,
            rows,
            hashes,
            survey,
            mapped_survey,
            collection: None,
            codes,
            outdated,
            graph,
        })
    }

    pub fn mapped(
        index: &Index,
        model: &StoredModel,
        fitted: FittedMethod,
        mapped: Mapped,
    ) -> Result<Self, Error> {
        Ok(Self {
            stamp: model.stamp.clone(),
            identity: model.identity(&index.database).at(&index.path)?,
            fitted,
            hashes: mapped.hashes.clone(),
            rows: Rows::Mapped(mapped.into()),
            survey: None,
            mapped_survey: None,
            collection: None,
            codes: None,
            outdated: None,
            graph: OnceLock::new(),
        })
    }

    /// Surveys these items unless the stored survey is of them. Returns the survey if it is new.
    pub fn update_survey(&mut self) -> Result<Option<&StoredSurvey>, Error> {
        if self.mapped_survey.is_some()
            || self.survey.as_ref().is_some_and(|survey| survey.hashes == *self.hashes)
        {
            return Ok(None);
        }
        let earlier = self.survey.take().map(|StoredSurvey { hashes, rows }| EarlierSurvey {
            rows,
            sources: sources(&self.hashes, &hashes),
        });
        let signatures: Vec<_> = (0..self.len()).map(|item| self.of(item)).collect();
        let rows = self.fitted.0.survey(&signatures, earlier).map_err(|e| self.failure(e))?;
        self.survey = rows.map(|rows| StoredSurvey { hashes: self.hashes.to_vec(), rows });
        Ok(self.survey.as_ref())
    }

    /// Lets a method without a metric make its own search structure.
    pub fn prepare(&mut self, class_of: impl Fn(u32) -> Option<String>) -> Result<(), Error> {
        self.update_survey()?;
        let Rows::Other(rows) = &self.rows else { return Ok(()) };
        let sees_labels = self.fitted.0.method().label_use() == LabelUse::InSearch;
        let member = |(signature, item): (&Arc<[f32]>, u32)| Member {
            signature: signature.clone(),
            class: sees_labels.then(|| class_of(item)).flatten(),
        };
        let members: Vec<_> = rows.iter().zip(0..).map(member).collect();
        let share =
            |survey: StoredSurvey| survey.rows.into_iter().map(|row| Arc::new(row) as _).collect();
        let survey = self.mapped_survey.take().or(self.survey.take().map(share));
        let collection = self.fitted.0.collection(&members, survey);
        self.collection = collection.map_err(|cause| self.failure(cause))?;
        Ok(())
    }

    pub fn len(&self) -> u32 {
        self.hashes.len() as u32
    }

    pub fn of(&self, item: u32) -> &[f32] {
        match &self.rows {
            Rows::Vectors(scanner) => scanner.row(item),
            Rows::Other(rows) => &rows[item as usize],
            Rows::Mapped(rows) => rows.row(item),
        }
    }

    pub fn distance(&self, a: u32, b: u32) -> f32 {
        if a == b { 0.0 } else { self.fitted.distance(self.of(a), self.of(b)) }
    }

    /// The distance from a signature to each item.
    pub fn distances(&self, query: Query) -> Result<Vec<f32>, Error> {
        if let Some(collection) = &self.collection {
            return collection.distances(query).map_err(|cause| self.failure(cause));
        }
        let query = query.signature;
        match &self.rows {
            Rows::Vectors(scanner) => scanner.distances(query).map_err(|cause| self.failure(cause)),
            Rows::Other(_) => Ok(self.compare_with_all(query)),
            Rows::Mapped(rows) => {
                self.check(query)?;
                rows.expect_scan();
                Ok(self.compare_with_all(query))
            }
        }
    }

    fn compare_with_all(&self, query: &[f32]) -> Vec<f32> {
        let items = (0..self.len()).into_par_iter().with_min_len(SCAN_CHUNK);
        items.map(|item| self.fitted.distance(query, self.of(item))).collect()
    }

    fn check(&self, query: &[f32]) -> Result<(), Error> {
        self.fitted.check(query, self.of(0)).map_err(|cause| self.failure(cause))
    }

    /// None unless the index is large.
    pub fn approximately_nearest(
        &self,
        query: Query,
        count: usize,
    ) -> Result<Option<Vec<Neighbour>>, Error> {
        let Rows::Mapped(rows) = &self.rows else { return Ok(None) };
        self.check(query.signature)?;
        Ok(Some(rows.nearest(&self.fitted, query.signature, query.itself, count)))
    }

    pub fn nearest(&self, query: Query, count: usize) -> Result<Vec<Neighbour>, Error> {
        if let Some(collection) = &self.collection {
            return collection.nearest(query, count).map_err(|cause| self.failure(cause));
        }
        if let Some(codes) = &self.codes {
            let code: Vec<u64> = bits::to_words(query.signature).collect();
            return codes.nearest(&code, count).map_err(|cause| self.failure(cause));
        }
        match &self.rows {
            Rows::Vectors(rows) => {
                rows.nearest(query.signature, count).map_err(|cause| self.failure(cause))
            }
            _ => Ok(nearest_of(self.distances(query)?, count)),
        }
    }

    /// Completes the stored graph in memory, unless it is current.
    pub fn complete_graph(&self) -> Result<(), Error> {
        // Built outside the cell's lock: a thread that waits there could be one that rayon needs.
        if self.graph.get().is_none() && !matches!(self.rows, Rows::Mapped(..)) {
            let _ = self.graph.set(self.build_graph(&|| {})?);
        }
        Ok(())
    }

    /// An item's list, once the graph is complete.
    pub fn neighbours(&self, item: u32) -> Cow<'_, [Neighbour]> {
        match &self.rows {
            Rows::Mapped(rows) => rows.neighbours(item),
            _ => self.graph.get().map_or(&[][..], |graph| graph.neighbours(item)).into(),
        }
    }

    /// How many items the stored graph lacks.
    pub fn unlinked(&self) -> usize {
        (0..self.len()).filter(|&item| self.is_unlinked(item)).count()
    }

    /// Where all pairs are compared, calls `on_item` about once for each unlinked item.
    pub fn build_graph(&self, on_item: &(dyn Fn() + Sync)) -> Result<NeighbourGraph, Error> {
        let distance = |a, b| {
            if a + 1 == b && self.is_unlinked(a) {
                on_item();
            }
            self.distance(a, b)
        };
        let items = self.len() as usize;
        let due = self.outdated.as_ref().map_or(items, |(graph, sources)| {
            let kept = sources.iter().flatten().count();
            items - kept + (graph.len() - kept) * Reranking::NEIGHBOURS
        });
        // A large index whose cache cannot be written.
        if self.len() > Index::EXACT_LIMIT
            && due > MOST_LINKED_EXACTLY / SCAN_ADVANTAGE
            && !self.fitted.0.candidate_vectors(self.of(0)).is_empty()
        {
            return self.graph_by_atlas();
        }
        if self.collection.is_some() && due * SCAN_ADVANTAGE > items {
            return self.graph_by_searching(on_item);
        }
        Ok(match (&self.rows, &self.outdated) {
            (Rows::Vectors(scanner), _) if due * SCAN_ADVANTAGE > items => {
                NeighbourGraph::of_rows(scanner, Reranking::NEIGHBOURS)
                    .map_err(|cause| self.failure(cause))?
            }
            (Rows::Other(_), _) if due.min(items) > MOST_LINKED_EXACTLY => {
                NeighbourGraph::approximate(self.len(), Reranking::NEIGHBOURS, distance)
            }
            (_, Some((graph, sources))) => graph.updated(sources, distance),
            (_, None) => NeighbourGraph::of_distances(self.len(), Reranking::NEIGHBOURS, distance),
        })
    }

    fn graph_by_atlas(&self) -> Result<NeighbourGraph, Error> {
        let rows = (0..self.len()).map(|item| self.of(item).iter().copied()).collect();
        let lists = self.outdated.as_ref().map(|(graph, sources)| (graph, &sources[..]));
        let atlas = Atlas::new(&rows, &self.fitted, Earlier { atlas: None, lists }, &|_| {});
        let lists = atlas.map_err(|cause| self.failure(cause))?.lists().into();
        NeighbourGraph::from_lists(rows.len(), Reranking::NEIGHBOURS, lists)
            .map_err(|cause| self.failure(cause))
    }

    fn graph_by_searching(&self, on_item: &(dyn Fn() + Sync)) -> Result<NeighbourGraph, Error> {
        let list = |item| {
            on_item();
            let query = Query { signature: self.of(item), itself: Some(item) };
            let mut list = self.nearest(query, Reranking::NEIGHBOURS + 1)?;
            list.retain(|other| other.index != item);
            list.truncate(Reranking::NEIGHBOURS);
            Ok(list)
        };
        let lists = (0..self.len()).into_par_iter().map(list).collect::<Result<Vec<_>, Error>>()?;
        NeighbourGraph::from_lists(lists.len(), Reranking::NEIGHBOURS, lists.concat())
            .map_err(|cause| self.failure(cause))
    }

    pub fn failure(&self, cause: impl Into<MethodError>) -> Error {
        Error::Method { method: self.fitted.0.method().name(), cause: cause.into() }
    }

    fn is_unlinked(&self, item: u32) -> bool {
        self.outdated.as_ref().is_none_or(|(_, sources)| sources[item as usize].is_none())
    }
}

/// Where each of `hashes` is among the `earlier` ones, which ascend.
pub(crate) fn sources(hashes: &[ContentHash], earlier: &[ContentHash]) -> Vec<Option<u32>> {
    hashes.iter().map(|hash| earlier.binary_search(hash).ok().map(|item| item as u32)).collect()
}

fn packed(signatures: &[Arc<[f32]>]) -> Result<HammingScanner, MethodError> {
    let size = (signatures.len(), bits::to_words(&signatures[0]).count());
    let words = signatures.iter().flat_map(|signature| bits::to_words(signature)).collect();
    Ok(HammingScanner::new(Array2::from_shape_vec(size, words)?.view())?)
}
