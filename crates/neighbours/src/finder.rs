//! Candidates by one aspect: a DiskANN graph of the distinct codes, and the items that own each.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    sync::{Arc, atomic::AtomicU32, mpsc},
};

use diskann::{
    graph::{
        Config, DiskANNIndex,
        config::{Builder, IntraBatchCandidates, MaxDegree, PruneKind},
        glue::CopyIds,
        search::Knn,
    },
    neighbor::Neighbor,
    provider::DefaultContext,
};
use futures_util::FutureExt;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    Array, Rows, SectionWriter, Sections, Stage,
    provider::{DEGREE, Joining, NO_LINK, Nodes, Reading, Slot},
    quantiser::{Code, Quantiser},
};

/// A node with too many links is left with this many.
const PRUNED_DEGREE: usize = 24;
/// A new node chooses its links on a search of this breadth.
const LINKING_BREADTH: usize = 48;
/// Nodes that a search expands in one step.
const BEAM: usize = 2;
/// Items whose vectors fit the quantiser.
const SAMPLE: usize = 4096;
/// A graph starts afresh when it has this many times the nodes that it began with,
const OUTGROWN: usize = 4;
/// or when one node in this many has no owner left.
const ABANDONED: usize = 4;
/// A batch joins the graph as it was before, so it must be a small part of it.
const BATCH_SHARE: u32 = 50;
const LARGEST_BATCH: u32 = 2048;
const ENCODED_AT_ONCE: usize = 1 << 14;

/// Nodes are distinct codes, since DiskANN's pruning would cut off most of a set of equal ones. One
/// that loses its owners stays as a way through.
pub(crate) struct Finder {
    quantiser: Quantiser,
    graph: DiskANNIndex<Nodes<u32>>,
    owners: Rows<u32>,
    first_size: u64,
}

/// An item's vectors of one aspect.
pub(crate) type VectorsOf<'a> = &'a (dyn Fn(u32) -> Vec<Vec<f32>> + Sync);

impl Finder {
    /// Only the codes that `earlier` lacks are linked. The items need not be the same as then.
    pub fn new(
        items: u32,
        vectors_of: VectorsOf,
        earlier: Option<&Self>,
        progress: &dyn Fn(Stage),
    ) -> io::Result<Self> {
        let earlier = earlier.filter(|old| !old.owners.is_empty());
        let quantiser = earlier.map_or_else(|| fit(items, vectors_of), |old| old.quantiser.copy());
        let old = earlier.map(|old| old.graph.provider());
        old.inspect(|old| (old.codes.expect_scan(), old.links.expect_scan()).0);
        let mut codes = old.map_or(Vec::new(), |old| old.codes.to_vec());
        let (linked, owners) =
            (codes.len(), number_codes(items, vectors_of, &quantiser, &mut codes));
        let owned = owners.chunk_by(|a, b| a.0 == b.0).count();
        let first_size = earlier.map_or(codes.len() as u64, |old| old.first_size);
        let is_outgrown = codes.len() > OUTGROWN.saturating_mul(first_size as usize);
        if is_outgrown || (codes.len() - owned) * ABANDONED > codes.len() {
            drop((codes, owners));
            return Self::new(items, vectors_of, None, progress);
        }
        let owners = Rows::grouped(codes.len(), &owners);
        let mut links = old.map_or(Vec::new(), |old| old.links.to_vec());
        links.resize(codes.len(), [NO_LINK; DEGREE]);
        let nodes = link(codes.into(), links, linked as u32, progress)?;
        Ok(Self::of(quantiser, nodes, owners, first_size))
    }

    fn of(quantiser: Quantiser, nodes: Nodes<u32>, owners: Rows<u32>, first_size: u64) -> Self {
        let threads = NonZeroUsize::new(rayon::current_num_threads());
        Self { quantiser, graph: DiskANNIndex::new(config(), nodes, threads), owners, first_size }
    }

    /// The owners of about the `breadth` nearest codes, nearest first.
    pub fn candidates(
        &self,
        vector: &[f32],
        breadth: usize,
    ) -> impl Iterator<Item = u32> + use<'_> {
        let mut found: Vec<Neighbor<u32>> = Vec::with_capacity(breadth + 1);
        if let Some(code) = self.quantiser.encode(vector).filter(|_| !self.owners.is_empty())
            && let Ok(how) = Knn::new(breadth, Some(BEAM))
        {
            let search =
                self.graph.search_with(how, &Reading, CopyIds, &DefaultContext, code, &mut found);
            search
                .now_or_never()
                .and_then(Result::ok)
                .expect("the provider neither waits nor fails");
        }
        found.into_iter().flat_map(|node| self.owners.row(*node.id()).iter().copied())
    }

    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        self.quantiser.save(out)?;
        out.array(&self.graph.provider().codes)?;
        out.array(&self.graph.provider().links)?;
        out.rows(&self.owners)?;
        out.array(&[self.first_size])
    }

    pub fn load(file: &mut Sections) -> Option<Self> {
        let (quantiser, nodes) =
            (Quantiser::load(file)?, Nodes::<u32>::new(file.array()?, file.array()?));
        let (owners, first_size) = (file.rows()?, *file.array()?.first()?);
        let is_whole = [nodes.codes.len(), nodes.links.len()] == [owners.len(); 2];
        is_whole.then(|| Self::of(quantiser, nodes, owners, first_size))
    }
}

fn fit(items: u32, vectors_of: VectorsOf) -> Quantiser {
    // The first items suffice, unless few have this aspect; taking every nth spreads them.
    let step = (items as usize).div_ceil(SAMPLE).max(1);
    let order = (0..step as u32).flat_map(|first| (first..items).step_by(step));
    Quantiser::fit(&order.flat_map(vectors_of).take(SAMPLE).collect::<Vec<_>>())
}

/// Appends the new codes, and returns each node with each of its owners, ascending.
fn number_codes(
    items: u32,
    vectors_of: VectorsOf,
    quantiser: &Quantiser,
    codes: &mut Vec<Code>,
) -> Vec<(u32, u32)> {
    let mut nodes: FxHashMap<_, u32> = codes.iter().map(|code| code.0).zip(0..).collect();
    let mut owners = Vec::with_capacity(items as usize);
    // An order without pattern, since DiskANN links a sorted collection badly.
    let mut order: Vec<u32> = (0..items).collect();
    order.shuffle(&mut Pcg64::seed_from_u64(0));
    for batch in order.chunks(ENCODED_AT_ONCE) {
        let encoded = batch.par_iter().flat_map_iter(|&item| {
            vectors_of(item).into_iter().filter_map(move |v| Some((quantiser.encode(&v)?, item)))
        });
        for (code, item) in encoded.collect::<Vec<_>>() {
            let node = *nodes.entry(code.0).or_insert(codes.len() as u32);
            codes.extend((node as usize == codes.len()).then_some(code));
            owners.push((node, item));
        }
    }
    owners.par_sort_unstable();
    owners.dedup();
    owners
}

/// Links the nodes from `first` on.
fn link(
    codes: Array<Code>,
    links: Vec<[u32; DEGREE]>,
    first: u32,
    progress: &dyn Fn(Stage),
) -> io::Result<Nodes<u32>> {
    let (count, threads) = (codes.len() as u32, rayon::current_num_threads());
    let links = links.into_iter().map(|node| node.map(AtomicU32::new)).collect();
    let nodes = Nodes::<AtomicU32>::new(codes, links);
    let graph = Arc::new(DiskANNIndex::new(config(), nodes, NonZeroUsize::new(threads)));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).build()?;
    // The very first node has nothing to be linked to.
    let mut start = first.max(1);
    progress(Stage::Begun(count.saturating_sub(start) as usize));
    while start < count {
        let end = count.min(start + (start / BATCH_SHARE).clamp(1, LARGEST_BATCH));
        let (graph, (sender, outcome)) = (graph.clone(), mpsc::channel());
        runtime.spawn(async move {
            let (batch, nodes) = (Joining(start..end), (start..end).collect());
            let done = graph
                .multi_insert::<_, Joining>(batch.clone(), &DefaultContext, batch.into(), nodes)
                .await;
            sender.send(done)
        });
        outcome.recv().map_err(io::Error::other)?.map_err(|e| io::Error::other(e.to_string()))?;
        progress(Stage::Done((end - start) as usize));
        start = end;
    }
    // Unlike dropping it, this is allowed within a caller's own runtime.
    runtime.shutdown_background();
    let nodes = graph.provider();
    let links = nodes.links.iter().map(|node| node.each_ref().map(Slot::get)).collect::<Vec<_>>();
    Ok(Nodes::new(nodes.codes.to_vec().into(), links.into()))
}

fn config() -> Config {
    let degree = MaxDegree::Value(DEGREE);
    let mut builder =
        Builder::new(PRUNED_DEGREE, degree, LINKING_BREADTH, PruneKind::TriangleInequality);
    builder
        .max_minibatch_par(rayon::current_num_threads())
        .intra_batch_candidates(IntraBatchCandidates::None);
    builder.build().expect("the constants are valid")
}
