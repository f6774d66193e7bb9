//! Candidates by one aspect: a DiskANN graph of the distinct codes, and the items that own each.

use std::{
    io::{self, Write},
    ops::Range,
};

use diskann::{
    graph::{DiskANNIndex, glue::CopyIds, search::Knn},
    neighbor::Neighbor,
    provider::DefaultContext,
};
use futures_util::FutureExt;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Array, Rows, SectionWriter, Sections, Stage,
    items::Items,
    linking::{graph_of, link},
    patched::Patched,
    provider::{DEGREE, NO_LINK, Nodes, Reading},
    quantiser::{Code, Quantiser},
};

/// Nodes that a search expands in one step.
const BEAM: usize = 2;
/// Items whose vectors fit the quantiser.
const SAMPLE: usize = 4096;
/// A graph starts afresh when it has this many times the nodes that it began with,
const OUTGROWN: usize = 4;
/// or when one node in this many has no owner left.
const ABANDONED: usize = 4;
const ENCODED_AT_ONCE: usize = 1 << 14;

/// Nodes are distinct codes, since DiskANN's pruning would cut off most of a set of equal ones. One
/// that loses its owners stays as a way through.
pub(crate) struct Finder {
    quantiser: Quantiser,
    graph: DiskANNIndex<Nodes<u32>>,
    owners: Rows<u32>,
    /// Each added item after a node that it owns, ascending.
    later_owners: Array<[u32; 2]>,
    first_size: u64,
}

impl Finder {
    /// Only the codes that `earlier` lacked before any amendment are linked. The items need not be
    /// the same as then.
    pub fn new(
        items: Items,
        aspect: usize,
        earlier: Option<&Self>,
        progress: &dyn Fn(Stage),
    ) -> io::Result<Self> {
        let earlier = earlier.filter(|old| !old.owners.is_empty());
        let quantiser = earlier.map_or_else(|| fit(items, aspect), |old| old.quantiser.clone());
        let (known, linked) = earlier.map_or((&[][..], &[][..]), |old| {
            let nodes = old.scanned_nodes();
            (&nodes.codes[0], &nodes.links.original)
        });
        let mut codes = Vec::with_capacity(known.len().max(items.len() as usize));
        codes.extend_from_slice(known);
        let owners = number_codes(items, aspect, 0..items.len(), &quantiser, &[], &mut codes);
        let owned = owners.chunk_by(|a, b| a[0] == b[0]).count();
        let first_size = earlier.map_or(codes.len() as u64, |old| old.first_size);
        if is_outgrown(codes.len(), first_size) || (codes.len() - owned) * ABANDONED > codes.len() {
            drop((codes, owners));
            return Self::new(items, aspect, None, progress);
        }
        let owners = Rows::grouped(codes.len(), owners.iter().map(|&pair| pair.into()));
        let codes = [codes.into(), Array::default()];
        let links = link(codes.clone(), linked.chunks(DEGREE), progress)?;
        let graph = graph_of(Nodes::new(codes, Patched::new(links.into(), DEGREE)));
        Ok(Self { quantiser, graph, owners, later_owners: Array::default(), first_size })
    }

    /// With the `new` items too; none if the graph has to start afresh for them.
    pub fn amended(
        &self,
        items: Items,
        aspect: usize,
        new: Range<u32>,
        progress: &dyn Fn(Stage),
    ) -> io::Result<Option<Self>> {
        let old = self.graph.provider();
        let (mut codes, mut links) = (old.codes.clone(), old.links.clone());
        let mut later_owners = self.later_owners.to_vec();
        if new.clone().any(|item| vectors_of(items, aspect, item).next().is_some()) {
            let (known, added) = (&self.scanned_nodes().codes[0], codes[1].make_mut());
            later_owners.extend(number_codes(items, aspect, new, &self.quantiser, known, added));
            later_owners.sort_unstable();
            let count = known.len() + added.len();
            if known.is_empty() || is_outgrown(count, self.first_size) {
                return Ok(None);
            }
            let before = old.links.table();
            let linked = (0..old.len() as u32).map(|node| before.row(node));
            let after = link(codes.clone(), linked, progress)?;
            links.close(count, NO_LINK);
            for (node, after) in (0..).zip(after.chunks(DEGREE)) {
                if before.row(node) != after {
                    links.row_mut(node).copy_from_slice(after);
                }
            }
        }
        Ok(Some(Self {
            quantiser: self.quantiser.clone(),
            graph: graph_of(Nodes::new(codes, links)),
            owners: self.owners.clone(),
            later_owners: later_owners.into(),
            first_size: self.first_size,
        }))
    }

    fn scanned_nodes(&self) -> &Nodes<u32> {
        let nodes = self.graph.provider();
        nodes.codes[0].expect_scan();
        nodes.links.original.expect_scan();
        nodes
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
        found.into_iter().flat_map(|node| self.owners_of(*node.id()))
    }

    fn owners_of(&self, node: u32) -> impl Iterator<Item = u32> + use<'_> {
        let later = &self.later_owners[self.later_owners.partition_point(|pair| pair[0] < node)..];
        let later = later.iter().take_while(move |pair| pair[0] == node).map(|pair| pair[1]);
        self.owners.row(node).iter().copied().chain(later)
    }

    /// The owners along a depth-first walk, on which most steps are short.
    pub fn tour(&self) -> Vec<u32> {
        let nodes = self.graph.provider();
        let (links, mut is_new) = (nodes.links.table(), vec![true; nodes.len()]);
        let (mut tour, mut path) = (Vec::new(), Vec::new());
        for start in 0..nodes.len() as u32 {
            path.push(start);
            while let Some(&node) = path.last() {
                if std::mem::take(&mut is_new[node as usize]) {
                    tour.extend(self.owners_of(node));
                }
                let mut onward = links.row(node).iter();
                match onward.find(|&&link| is_new.get(link as usize) == Some(&true)) {
                    Some(&next) => path.push(next),
                    None => drop(path.pop()),
                }
            }
        }
        tour
    }

    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        self.quantiser.save(out)?;
        out.array(&self.graph.provider().codes[0])?;
        out.array(&self.graph.provider().links.original)?;
        out.rows(&self.owners)?;
        out.array(&[self.first_size])
    }

    pub fn load(file: &mut Sections) -> Option<Self> {
        let (quantiser, codes, links) = (Quantiser::load(file)?, file.array()?, file.array()?);
        let (owners, first_size) = (file.rows()?, *file.array()?.first()?);
        (codes.len() == owners.len() && links.len() == owners.len() * DEGREE).then_some(())?;
        let graph = graph_of(Nodes::new([codes, Array::default()], Patched::new(links, DEGREE)));
        Some(Self { quantiser, graph, owners, later_owners: Array::default(), first_size })
    }

    pub fn save_amendments(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&self.graph.provider().codes[1])?;
        self.graph.provider().links.save_patches(out)?;
        out.array(&self.later_owners)
    }

    pub fn load_amendments(self, file: &mut Sections) -> Option<Self> {
        let old = self.graph.provider();
        let (codes, mut links) = ([old.codes[0].clone(), file.array()?], old.links.clone());
        links.load_patches(file)?;
        Some(Self {
            graph: graph_of(Nodes::new(codes, links)),
            later_owners: file.array()?,
            ..self
        })
    }
}

fn is_outgrown(nodes: usize, first_size: u64) -> bool {
    nodes > OUTGROWN.saturating_mul(first_size as usize)
}

fn vectors_of(items: Items, aspect: usize, item: u32) -> impl Iterator<Item = Vec<f32>> + use<> {
    let vectors = items.vectors(item).into_iter();
    vectors.filter(move |vector| vector.aspect == aspect).map(|vector| vector.numbers)
}

fn fit(items: Items, aspect: usize) -> Quantiser {
    // The first items suffice, unless few have this aspect; taking every nth spreads them.
    let step = (items.len() as usize).div_ceil(SAMPLE).max(1);
    let order = (0..step as u32).flat_map(|first| (first..items.len()).step_by(step));
    let sample = order.flat_map(|item| vectors_of(items, aspect, item)).take(SAMPLE);
    Quantiser::fit(&sample.collect::<Vec<_>>())
}

/// Nodes are the `fixed` codes and then the `codes`, to which those of these items are appended if
/// they are new. Returns each of the items after each node that it owns, ascending.
fn number_codes(
    items: Items,
    aspect: usize,
    numbers: Range<u32>,
    quantiser: &Quantiser,
    fixed: &[Code],
    codes: &mut Vec<Code>,
) -> Vec<[u32; 2]> {
    // Checksums take an eighth of the room. Two that agreed by chance would cost one candidate.
    let key = |code: &Code| xxh3_64(bytemuck::bytes_of(code));
    let mut nodes: FxHashMap<_, u32> = fixed.iter().chain(&*codes).map(key).zip(0..).collect();
    let mut owners = Vec::with_capacity(numbers.len());
    // An order without pattern, since DiskANN links a sorted collection badly.
    let mut order: Vec<u32> = numbers.collect();
    order.shuffle(&mut Pcg64::seed_from_u64(0));
    for batch in order.chunks(ENCODED_AT_ONCE) {
        let encoded = batch.par_iter().flat_map_iter(|&item| {
            let vectors = vectors_of(items, aspect, item);
            vectors.filter_map(move |vector| Some((quantiser.encode(&vector)?, item)))
        });
        for (code, item) in encoded.collect::<Vec<_>>() {
            let next = (fixed.len() + codes.len()) as u32;
            let node = *nodes.entry(key(&code)).or_insert(next);
            codes.extend((node == next).then_some(code));
            owners.push([node, item]);
        }
    }
    owners.par_sort_unstable();
    owners.dedup();
    owners
}
