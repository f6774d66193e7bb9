//! Flat arrays as a provider for the `diskann` crate, which searches and extends the graph.
//!
//! Subramanya, Devvrit, Kadekodi, Krishnaswamy and Simhadri, "DiskANN: Fast Accurate Billion-point
//! Nearest Neighbor Search on a Single Node", 2019. Its traits are asynchronous for the sake of
//! disks, but nothing here ever waits.

use std::{
    future::{Future, ready},
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use diskann::{
    ANNResult,
    error::Infallible,
    graph::{AdjacencyList, glue, workingset::View},
    provider::{
        DataProvider, DefaultContext, HasId, NeighborAccessor, NeighborAccessorMut, NoopGuard,
        SetElement,
    },
};
use diskann_utils::future::SendFuture;
use diskann_vector::distance::{Distance, DistanceProvider, Metric};

use crate::{
    Array,
    array::prefetch_all,
    patched::{Patched, Table},
    quantiser::{CODE_LENGTH, Code},
};

/// The most links of a node.
pub(crate) const DEGREE: usize = 32;
/// Fills the slots after a node's last link.
pub(crate) const NO_LINK: u32 = u32::MAX;
/// A search starts from the nearest of the first nodes, which are as good as random ones.
const LANDMARKS: usize = 512;

/// A link, which is atomic while the graph grows.
pub(crate) trait Slot: Sized + Send + Sync + 'static {
    type Links: Send + Sync;

    fn table(links: &Self::Links) -> Table<'_, Self>;

    fn get(&self) -> u32;
}

impl Slot for u32 {
    type Links = Patched<u32>;

    fn table(links: &Self::Links) -> Table<'_, Self> {
        links.table()
    }

    fn get(&self) -> u32 {
        *self
    }
}

impl Slot for AtomicU32 {
    type Links = Vec<AtomicU32>;

    fn table(links: &Self::Links) -> Table<'_, Self> {
        Table::plain(links, DEGREE)
    }

    fn get(&self) -> u32 {
        self.load(Relaxed)
    }
}

/// Each node's code: those that a graph was made with, and then those of its amendments.
pub(crate) type Codes = [Array<Code>; 2];

pub(crate) struct Nodes<S: Slot> {
    pub codes: Codes,
    /// [`DEGREE`] for each node.
    pub links: S::Links,
    squared_distance: Distance<i8, i8>,
}

impl<S: Slot> Nodes<S> {
    pub fn new(codes: Codes, links: S::Links) -> Self {
        Self {
            codes,
            links,
            squared_distance: i8::distance_comparer(Metric::L2, Some(CODE_LENGTH)),
        }
    }

    pub fn len(&self) -> usize {
        self.codes[0].len() + self.codes[1].len()
    }

    fn code_slices(&self) -> CodeSlices<'_> {
        CodeSlices(&self.codes[0], &self.codes[1])
    }
}

/// [`Codes`], for inner loops.
#[derive(Clone, Copy)]
struct CodeSlices<'a>(&'a [Code], &'a [Code]);

impl<'a> CodeSlices<'a> {
    #[inline]
    fn get(self, node: u32) -> Option<&'a Code> {
        self.0.get(node as usize).or_else(|| self.1.get(node as usize - self.0.len()))
    }
}

impl<S: Slot> DataProvider for Nodes<S> {
    type Context = DefaultContext;
    type InternalId = u32;
    type ExternalId = u32;
    type Error = Infallible;
    type Guard = NoopGuard<u32>;

    fn to_internal_id(&self, _: &DefaultContext, node: &u32) -> Result<u32, Infallible> {
        Ok(*node)
    }

    fn to_external_id(&self, _: &DefaultContext, node: u32) -> Result<u32, Infallible> {
        Ok(node)
    }
}

/// One search of a graph.
pub(crate) struct Probe<'a, S> {
    codes: CodeSlices<'a>,
    links: Table<'a, S>,
    squared_distance: Distance<i8, i8>,
    query: Code,
    start: u32,
}

impl<'a, S: Slot> Probe<'a, S> {
    /// At least one node is `linked`.
    fn new(nodes: &'a Nodes<S>, query: Code, linked: usize) -> Self {
        let (codes, squared_distance) = (nodes.code_slices(), nodes.squared_distance);
        let landmarks = codes.0.iter().take(linked.min(LANDMARKS)).zip(0..);
        let nearest =
            landmarks.map(|(code, node)| (squared_distance.call(&query.0, &code.0) as u32, node));
        let start = nearest.min().map_or(0, |nearest| nearest.1);
        Self { codes, links: S::table(&nodes.links), squared_distance, query, start }
    }

    fn measure(&self, node: u32) -> f32 {
        let code = self.codes.get(node);
        code.map_or(f32::MAX, |code| self.squared_distance.call(&self.query.0, &code.0))
    }
}

impl<S> HasId for Probe<'_, S> {
    type Id = u32;
}

impl<S: Slot> glue::SearchAccessor for Probe<'_, S> {
    fn starting_points(&self) -> impl Future<Output = ANNResult<Vec<u32>>> + Send {
        ready(Ok(vec![self.start]))
    }

    async fn start_point_distances<F: FnMut(u32, f32) + Send>(
        &mut self,
        mut found: F,
    ) -> ANNResult<()> {
        found(self.start, self.measure(self.start));
        Ok(())
    }

    async fn expand_beam<Beam, P, F>(
        &mut self,
        beam: Beam,
        mut is_new: P,
        mut found: F,
    ) -> ANNResult<()>
    where
        Beam: Iterator<Item = u32> + Send,
        P: glue::HybridPredicate<u32> + Send + Sync,
        F: FnMut(u32, f32) + Send,
    {
        for node in beam {
            let (mut new, mut count) = ([0; DEGREE], 0);
            for link in self.links.row(node).iter().map(Slot::get) {
                let Some(code) = self.codes.get(link) else { break };
                prefetch_all(&code.0);
                new[count] = link;
                count += usize::from(is_new.eval_mut(&link));
            }
            new[..count].iter().for_each(|&link| found(link, self.measure(link)));
        }
        Ok(())
    }
}

/// How to search a finished graph, which has a node.
pub(crate) struct Reading;

impl<'a> glue::SearchStrategy<'a, Nodes<u32>, Code> for Reading {
    type SearchAccessorError = Infallible;
    type SearchAccessor = Probe<'a, u32>;

    fn search_accessor(
        &'a self,
        nodes: &'a Nodes<u32>,
        _: &'a DefaultContext,
        query: Code,
    ) -> Result<Probe<'a, u32>, Infallible> {
        Ok(Probe::new(nodes, query, nodes.len()))
    }
}

type Growing = Nodes<AtomicU32>;

/// Links these nodes to those before them. It is both the batch and the strategy. The codes are in
/// place already, so a node's number stands for its vector.
#[derive(Clone)]
pub(crate) struct Joining(pub Range<u32>);

impl glue::Batch for Joining {
    type Element<'a> = u32;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, position: usize) -> u32 {
        self.0.start + position as u32
    }
}

impl SetElement<u32> for Growing {
    type SetError = Infallible;

    async fn set_element(
        &self,
        _: &DefaultContext,
        node: &u32,
        _: u32,
    ) -> Result<NoopGuard<u32>, Infallible> {
        Ok(NoopGuard::new(*node))
    }
}

impl<'a> glue::InsertStrategy<'a, Growing, u32> for Joining {
    type SearchAccessor = Probe<'a, AtomicU32>;
    type SearchAccessorError = Infallible;
    type PruneStrategy = Self;

    fn insert_search_accessor(
        &'a self,
        nodes: &'a Growing,
        _: &'a DefaultContext,
        node: u32,
    ) -> Result<Self::SearchAccessor, Infallible> {
        let code = nodes.code_slices().get(node).expect("a batch holds only nodes");
        Ok(Probe::new(nodes, *code, self.0.start as usize))
    }

    fn prune_strategy(&self) -> Self {
        self.clone()
    }
}

impl glue::PruneStrategy<Growing> for Joining {
    type PruneAccessor<'a> = Editor<'a>;
    type PruneAccessorError = Infallible;

    fn prune_accessor<'a>(
        &'a self,
        nodes: &'a Growing,
        _: &'a DefaultContext,
        _: usize,
    ) -> Result<Editor<'a>, Infallible> {
        Ok(Editor::new(nodes))
    }
}

impl glue::MultiInsertStrategy<Growing, Joining> for Joining {
    type Seed = ();
    type FinishError = Infallible;
    type PruneStrategy = Self;
    type InsertStrategy = Self;

    fn insert_strategy(&self) -> Self {
        self.clone()
    }

    fn finish<Ids: ExactSizeIterator<Item = u32> + Send>(
        &self,
        _: &Growing,
        _: &DefaultContext,
        _: &Arc<Self>,
        _: Ids,
    ) -> impl Future<Output = Result<(), Infallible>> + Send {
        ready(Ok(()))
    }

    fn seeded_prune_accessor<'a>(
        &'a self,
        nodes: &'a Growing,
        _: &'a DefaultContext,
        (): &'a (),
        _: usize,
    ) -> ANNResult<Editor<'a>> {
        Ok(Editor::new(nodes))
    }
}

/// Changes links. Within a batch, DiskANN gives each node to one task.
#[derive(Clone, Copy)]
pub(crate) struct Editor<'a> {
    nodes: &'a Growing,
    codes: CodeSlices<'a>,
}

impl<'a> Editor<'a> {
    fn new(nodes: &'a Growing) -> Self {
        Self { nodes, codes: nodes.code_slices() }
    }

    fn slots(&self, node: u32) -> &[AtomicU32] {
        &self.nodes.links[node as usize * DEGREE..][..DEGREE]
    }

    fn links(&self, node: u32) -> impl Iterator<Item = u32> {
        let links = self.slots(node).iter().map(Slot::get);
        links.take_while(|&link| self.codes.get(link).is_some())
    }

    fn write(&self, node: u32, from: usize, links: &[u32]) {
        for (place, slot) in self.slots(node)[from..].iter().enumerate() {
            slot.store(links.get(place).copied().unwrap_or(NO_LINK), Relaxed);
        }
    }
}

impl HasId for Editor<'_> {
    type Id = u32;
}

impl NeighborAccessor for Editor<'_> {
    async fn get_neighbors(&mut self, node: u32, list: &mut AdjacencyList<u32>) -> ANNResult<()> {
        let mut slots = list.resize(DEGREE);
        let count = slots.iter_mut().zip(self.links(node)).map(|(slot, link)| *slot = link).count();
        slots.finish(count);
        Ok(())
    }
}

impl NeighborAccessorMut for Editor<'_> {
    async fn set_neighbors(&mut self, node: u32, links: &[u32]) -> ANNResult<()> {
        self.write(node, 0, links);
        Ok(())
    }

    async fn append_vector(&mut self, node: u32, links: &[u32]) -> ANNResult<()> {
        self.write(node, self.links(node).count(), links);
        Ok(())
    }
}

impl View<u32> for Editor<'_> {
    type ElementRef<'a> = &'a [i8];
    type Element<'a>
        = &'a [i8]
    where
        Self: 'a;

    fn get(&self, node: u32) -> Option<&[i8]> {
        Some(&self.codes.get(node)?.0)
    }
}

impl glue::PruneAccessor for Editor<'_> {
    type Neighbors<'a>
        = Self
    where
        Self: 'a;
    type ElementRef<'a> = &'a [i8];
    type View<'a>
        = Self
    where
        Self: 'a;
    type Distance<'a>
        = Distance<i8, i8>
    where
        Self: 'a;

    fn neighbors(&mut self) -> Self {
        *self
    }

    fn fill<Ids: ExactSizeIterator<Item = u32> + Clone + Send + Sync>(
        &mut self,
        nodes: Ids,
    ) -> impl SendFuture<ANNResult<(Self, Distance<i8, i8>)>> {
        nodes.filter_map(|node| self.codes.get(node)).for_each(|code| prefetch_all(&code.0));
        ready(Ok((*self, self.nodes.squared_distance)))
    }
}
