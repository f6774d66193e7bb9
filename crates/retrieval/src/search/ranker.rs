use std::{borrow::Cow, sync::OnceLock};

use shapeprint_vectors::{Neighbour, Reach, Reranking, fuse, nearest_of};

use super::{Hit, Searcher, Signatures};
use crate::{Error, Kind, Query, Selection, ShapeRef};

/// The graphs of a large index serve up to this many results, and up to this share of its shapes.
/// A scan is as fast beyond that.
const MOST_FROM_GRAPHS: usize = 20_000;
const SHARE_FROM_GRAPHS: usize = 8;

/// A [`Searcher`] with a choice of re-ranking.
pub struct Ranker<'a> {
    pub(crate) searcher: &'a Searcher,
    pub(crate) reranking: Option<Reranking>,
    among: Option<Kind>,
    exact: bool,
    within: Option<&'a Selection>,
    /// Each item's neighbours by the fused distance, found when first needed.
    fused_lists: Vec<OnceLock<Vec<Neighbour>>>,
}

impl Searcher {
    /// Ranks with this re-ranking, or by the plain distances.
    ///
    /// Re-ranking reads the neighbour graph that [`Index::update`](crate::Index::update) stores. If
    /// an update was cut short, the first search completes the graph in memory. A method without
    /// a graph is never re-ranked, and nor is a search by an image or [among](Ranker::among) images.
    pub fn ranker(&self, reranking: Option<Reranking>) -> Ranker<'_> {
        let has_graphs = self.methods.iter().all(|method| method.fitted.0.method().reranks());
        let reranking = reranking.filter(|_| has_graphs);
        let is_fused = reranking.is_some() && self.methods.len() > 1;
        let lists = if is_fused { self.methods[0].len() as usize } else { 0 };
        Ranker {
            searcher: self,
            reranking,
            among: None,
            exact: false,
            within: None,
            fused_lists: vec![OnceLock::new(); lists],
        }
    }
}

impl<'a> Ranker<'a> {
    /// Whether to compare a query with every shape even in a
    /// [large](crate::Index::set_exact_limit) index. Rows of distances always do.
    pub fn exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// Finds entries of this kind only. Rows of distances put the others infinitely far.
    pub fn among(self, kind: Option<Kind>) -> Self {
        Self { among: kind, ..self }
    }

    /// Finds only the selected shapes, and puts the others infinitely far in rows of distances. They
    /// are left out before the top results are taken, so a search is short only if few are selected.
    pub fn within(self, selection: Option<&'a Selection>) -> Self {
        Self { within: selection, ..self }
    }

    /// The `top` indexed shapes closest to a shape.
    pub fn search<'q>(
        &self,
        query: impl Into<ShapeRef<'q>>,
        top: usize,
    ) -> Result<Vec<Hit>, Error> {
        let query = query.into();
        let (how, query) = (self.reranking_for(query.kind()), self.describe(query)?);
        self.hits(&query.iter().map(Vec::as_slice).collect::<Vec<_>>(), None, top, how)
    }

    /// The `top` indexed shapes closest to a signature that no shape need have, such as a mean.
    /// `method` names its method, which must be the searcher's only one.
    pub fn search_signature(
        &self,
        method: &str,
        signature: &[f32],
        top: usize,
    ) -> Result<Vec<Hit>, Error> {
        if self.searcher.name() != method {
            let cause = format!("it cannot compare a signature of {method} alone");
            return Err(self.searcher.methods[0].failure(cause));
        }
        self.hits(&[signature], None, top, self.reranking)
    }

    /// The `top` indexed shapes closest to the one of this name, which itself comes first.
    pub fn search_name(&self, name: &str, top: usize) -> Result<Vec<Hit>, Error> {
        let (position, item) = self.searcher.locate(name)?;
        let how = self.reranking_for(self.searcher.catalogue.entry(position).kind);
        self.hits(&self.signatures_of(item), Some(position), top, how)
    }

    /// The distance from one entry to each entry, as a search by its name would give them. Those
    /// without a signature are infinitely far from all others.
    pub fn distances(&self, from: usize) -> Result<Vec<f32>, Error> {
        let Some(itself) = self.searcher.item(from) else {
            let entries = 0..self.searcher.catalogue.len();
            return Ok(entries.map(|to| self.searcher.distance(from, to)).collect());
        };
        let how = self.reranking_for(self.searcher.catalogue.entry(from).kind);
        self.row(&self.signatures_of(itself), Some(itself), how)
    }

    /// The distance from a shape to each entry, as a search would give them.
    pub(crate) fn query_distances<'q>(
        &self,
        query: impl Into<ShapeRef<'q>>,
    ) -> Result<Vec<f32>, Error> {
        let query = query.into();
        let (how, query) = (self.reranking_for(query.kind()), self.describe(query)?);
        self.row(&query.iter().map(Vec::as_slice).collect::<Vec<_>>(), None, how)
    }

    /// The re-ranking that a query of this kind gets.
    ///
    /// Distances between images and shapes are on another scale than the graph's, and re-ranking
    /// by them loses accuracy.
    pub fn reranking_for(&self, query: Kind) -> Option<Reranking> {
        let finds_images = self.among == Some(Kind::Image)
            || self
                .searcher
                .catalogue
                .counts()
                .all(|(kind, count)| kind == Kind::Image || count == [0; 2]);
        self.reranking.filter(|_| query != Kind::Image && !finds_images)
    }

    fn reach(&self) -> Reach {
        let reaches = self.searcher.methods.iter().map(|method| method.fitted.0.method().reach());
        reaches.max().unwrap_or_default()
    }

    fn describe(&self, shape: ShapeRef) -> Result<Vec<Vec<f32>>, Error> {
        let describe =
            |method: &Signatures| method.fitted.describe(shape).map_err(|e| method.failure(e));
        self.searcher.methods.iter().map(describe).collect()
    }

    fn row(
        &self,
        query: &[&[f32]],
        itself: Option<u32>,
        reranking: Option<Reranking>,
    ) -> Result<Vec<f32>, Error> {
        let mut row = self.plain_distances(query, itself)?;
        if let Some(itself) = itself {
            row[itself as usize] = 0.0;
        }
        if let Some(how) = reranking {
            self.searcher.complete_graphs()?;
            how.within(self.reach())
                .apply_to_row(&mut row, itself, |item| self.neighbours(item))
                .map_err(|cause| self.searcher.methods[0].failure(cause))?;
        }
        let items = (0..self.searcher.catalogue.len()).map(|at| self.searcher.item(at));
        let wanted = items.map(|item| item.filter(|&item| self.is_wanted(item)));
        Ok(wanted.map(|item| item.map_or(f32::INFINITY, |item| row[item as usize])).collect())
    }

    fn is_wanted(&self, item: u32) -> bool {
        let Searcher { methods, catalogue, .. } = self.searcher;
        let is_held_as =
            |kind| catalogue.positions_of(item).any(|at| catalogue.entry(at).kind == kind);
        self.within.is_none_or(|selection| selection.contains(&methods[0].hashes[item as usize]))
            && self.among.is_none_or(is_held_as)
    }

    fn signatures_of(&self, item: u32) -> Vec<&[f32]> {
        self.searcher.methods.iter().map(|method| method.of(item)).collect()
    }

    /// `query` has a signature for each method. The result has a distance for each item.
    fn plain_distances(&self, query: &[&[f32]], itself: Option<u32>) -> Result<Vec<f32>, Error> {
        let rows = self.searcher.methods.iter().zip(query);
        let rows = rows.map(|(method, signature)| method.distances(Query { signature, itself }));
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        if rows.len() == 1 {
            return Ok(rows.swap_remove(0));
        }
        Ok((0..rows[0].len()).map(|item| fuse(rows.iter().map(|row| row[item]))).collect())
    }

    /// At least the `top` nearest items, and all that tie with the last of those.
    fn nearest(
        &self,
        query: &[&[f32]],
        itself: Option<u32>,
        top: usize,
    ) -> Result<Vec<Neighbour>, Error> {
        let is_filtered = self.among.is_some() || self.within.is_some();
        let mut count = top.saturating_add(1);
        loop {
            let mut found =
                match (self.through_graphs(query, itself, count)?, &self.searcher.methods[..]) {
                    (Some(found), _) => found,
                    _ if is_filtered => {
                        let all = (0..).zip(self.plain_distances(query, itself)?);
                        let wanted = all.filter(|&(item, _)| self.is_wanted(item));
                        return Ok(wanted
                            .map(|(index, distance)| Neighbour { index, distance })
                            .collect());
                    }
                    (None, [only]) => only.nearest(Query { signature: query[0], itself }, count)?,
                    _ => nearest_of(self.plain_distances(query, itself)?, count),
                };
            let is_all = found.len() < count;
            found.retain(|item| self.is_wanted(item.index));
            if is_all
                || (found.len() > top && found[top - 1].distance < found[found.len() - 1].distance)
            {
                return Ok(found);
            }
            count = count.saturating_mul(8);
        }
    }

    /// About the `count` nearest items; none if a scan has to find them.
    fn through_graphs(
        &self,
        query: &[&[f32]],
        itself: Option<u32>,
        count: usize,
    ) -> Result<Option<Vec<Neighbour>>, Error> {
        let methods = &self.searcher.methods;
        if self.exact || count > MOST_FROM_GRAPHS.min(methods[0].len() as usize / SHARE_FROM_GRAPHS)
        {
            return Ok(None);
        }
        // A fusion's nearest need not be the very nearest by any one method.
        let each = if methods.len() > 1 { 4 * count.max(64) } else { count };
        let mut found = Vec::new();
        for (method, signature) in methods.iter().zip(query) {
            let Some(own) = method.approximately_nearest(Query { signature, itself }, each)? else {
                return Ok(None);
            };
            found.extend(own);
        }
        if methods.len() > 1 {
            for item in &mut found {
                let pairs = methods.iter().zip(query);
                item.distance = fuse(
                    pairs.map(|(method, own)| method.fitted.distance(own, method.of(item.index))),
                );
            }
            found.sort_unstable();
            found.dedup();
            found.truncate(count);
        }
        Ok((found.len() == count).then_some(found))
    }

    /// `named` is the position of the query's own entry.
    fn hits(
        &self,
        query: &[&[f32]],
        named: Option<usize>,
        top: usize,
        reranking: Option<Reranking>,
    ) -> Result<Vec<Hit>, Error> {
        let searcher = self.searcher;
        let itself = named.and_then(|position| searcher.item(position));
        let least = if reranking.is_some() { self.reach().shortlist() } else { 1 };
        let mut found = self.nearest(query, itself, top.max(least))?;
        found.iter_mut().filter(|item| Some(item.index) == itself).for_each(|i| i.distance = 0.0);
        if let Some(how) = reranking {
            self.searcher.complete_graphs()?;
            how.within(self.reach())
                .apply(&mut found, itself, |item| self.neighbours(item))
                .map_err(|cause| searcher.methods[0].failure(cause))?;
        }
        let entries = |item: &Neighbour| {
            let distance = item.distance;
            searcher.positions_of(item.index).map(move |at| (distance, (named != Some(at), at)))
        };
        let mut found: Vec<_> = found.iter().flat_map(entries).collect();
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let hit = |((distance, (_, position)), rank): ((f32, (bool, usize)), usize)| {
            let name = searcher.catalogue.entry(position).into_owned().name;
            Hit { rank, name, distance }
        };
        Ok(found.into_iter().take(top).zip(1..).map(hit).collect())
    }

    /// Fused neighbours are sought among those of the single methods, so no fusion needs a graph of
    /// its own.
    fn neighbours(&self, item: u32) -> Cow<'_, [Neighbour]> {
        let methods = &self.searcher.methods[..];
        if let [only] = methods {
            return only.neighbours(item);
        }
        let list = self.fused_lists[item as usize].get_or_init(|| {
            let listed = methods.iter().flat_map(|method| method.neighbours(item).into_owned());
            let mut others: Vec<_> = listed.map(|other| other.index).collect();
            others.sort_unstable();
            others.dedup();
            let measured =
                |index| Neighbour { index, distance: self.searcher.item_distance(item, index) };
            let mut list: Vec<_> = others.into_iter().map(measured).collect();
            list.sort_unstable();
            list.truncate(Reranking::NEIGHBOURS);
            list
        });
        list.into()
    }
}
