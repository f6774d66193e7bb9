//! Having DiskANN link new nodes, batch by batch.

use std::{
    io,
    num::NonZeroUsize,
    sync::{Arc, atomic::AtomicU32, mpsc},
};

use diskann::{
    graph::{
        DiskANNIndex,
        config::{Builder, IntraBatchCandidates, MaxDegree, PruneKind},
    },
    provider::DefaultContext,
};

use crate::{
    Stage,
    provider::{Codes, DEGREE, Joining, NO_LINK, Nodes, Slot},
};

/// A node with too many links is left with this many.
const PRUNED_DEGREE: usize = 24;
/// A new node chooses its links on a search of this breadth.
const LINKING_BREADTH: usize = 48;
/// A batch joins the graph as it was before, so it must be a small part of it.
const BATCH_SHARE: u32 = 50;
const LARGEST_BATCH: u32 = 2048;

pub(crate) fn graph_of<S: Slot>(nodes: Nodes<S>) -> DiskANNIndex<Nodes<S>> {
    let (degree, threads) = (MaxDegree::Value(DEGREE), rayon::current_num_threads());
    let mut builder =
        Builder::new(PRUNED_DEGREE, degree, LINKING_BREADTH, PruneKind::TriangleInequality);
    builder.max_minibatch_par(threads).intra_batch_candidates(IntraBatchCandidates::None);
    let config = builder.build().expect("the constants are valid");
    DiskANNIndex::new(config, nodes, NonZeroUsize::new(threads))
}

/// The links of all nodes, given those of the first ones.
pub(crate) fn link<'a>(
    codes: Codes,
    linked: impl Iterator<Item = &'a [u32]>,
    progress: &dyn Fn(Stage),
) -> io::Result<Vec<u32>> {
    let (count, threads) = (codes[0].len() + codes[1].len(), rayon::current_num_threads());
    let mut links = Vec::with_capacity(count * DEGREE);
    linked.for_each(|node| links.extend(node.iter().copied().map(AtomicU32::new)));
    // The very first node has nothing to be linked to.
    let mut start = (links.len() / DEGREE).max(1) as u32;
    links.resize_with(count * DEGREE, || NO_LINK.into());
    let (graph, count) = (Arc::new(graph_of(Nodes::<AtomicU32>::new(codes, links))), count as u32);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).build()?;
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
    Ok(graph.provider().links.iter().map(Slot::get).collect())
}
