//! Which shapes are worth aligning.

use std::{array::from_fn, cmp::Reverse, collections::BTreeSet};

use shapeprint_mesh::{DisjointSets, Groups};

use super::{
    invariants::COUNT,
    summary::{Key, Summary},
};

const LEAF: usize = 8;
/// The search for a shape's other sizes ends once it has met this many.
const ENOUGH: usize = 64;
/// Among the shapes that have one triangle in common, each meets this many of the next sizes.
const NEXT_SIZES: usize = 8;

/// A k-d tree over the summaries' keys, in which each shape has a slack of its own.
pub(super) struct Candidates {
    summaries: Vec<Summary>,
    /// Each node holds a run of these, and its children the two halves.
    order: Vec<usize>,
    /// The children of node i are 2i + 1 and 2i + 2.
    nodes: Vec<Node>,
    /// For each shape, those that may be simplified from it, or it from them.
    kin: Groups<u32>,
}

#[derive(Clone, Default)]
struct Node {
    low: Key,
    high: Key,
    slack: Key,
}

impl Candidates {
    pub fn new(summaries: Vec<Summary>) -> Self {
        let mut order: Vec<usize> = (0..summaries.len()).collect();
        let mut nodes = vec![Node::default(); 2 * order.len().div_ceil(LEAF).next_power_of_two()];
        build(&summaries, &mut order, &mut nodes, 0);
        Self { kin: kin(&summaries), summaries, order, nodes }
    }

    pub fn summary(&self, shape: usize) -> &Summary {
        &self.summaries[shape]
    }

    /// The shapes that may be duplicates or mirror images of this one, itself among them.
    pub fn of_same_size(&self, shape: usize) -> impl Iterator<Item = usize> {
        let own = &self.summaries[shape];
        let found = self.near(own, COUNT + 1).map(|(other, _)| other);
        let kin = self.kin.of(shape);
        let is_further = move |&other: &usize| {
            own.may_have_size_of(&self.summaries[other]) && !kin.contains(&(other as u32))
        };
        found.filter(is_further).chain(kin.iter().map(|&other| other as usize))
    }

    /// The wanted shapes that may be this one in another size, the likeliest first.
    pub fn of_other_sizes(&self, shape: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let own = &self.summaries[shape];
        let is_open = |&(other, _): &(usize, f32)| {
            is_wanted(other) && own.may_be_rescaled(&self.summaries[other])
        };
        let mut found: Vec<_> = self.near(own, COUNT).filter(is_open).take(ENOUGH).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        found.into_iter().map(|(other, _)| other).collect()
    }

    /// With their mismatch, and the nearer first, roughly. Only the first `axes` narrow the search.
    fn near(&self, own: &Summary, axes: usize) -> impl Iterator<Item = (usize, f32)> {
        let gap = move |node: usize| {
            let Node { low, high, slack } = &self.nodes[node];
            let along = |i: usize| {
                (low[i] - own.key[i]).max(own.key[i] - high[i]) / slack[i].max(own.slack[i])
            };
            (0..axes).map(along).fold(0.0, f32::max)
        };
        let mut waiting = vec![(0, &self.order[..])];
        let leaves = std::iter::from_fn(move || {
            loop {
                let (node, shapes) = waiting.pop()?;
                if shapes.len() <= LEAF {
                    return Some(shapes);
                }
                let (first, second) = shapes.split_at(shapes.len() / 2);
                let mut children =
                    [(2 * node + 1, first), (2 * node + 2, second)].map(|c| (gap(c.0), c));
                children.sort_by(|a, b| b.0.total_cmp(&a.0));
                waiting.extend(children.into_iter().filter(|(gap, _)| *gap <= 1.0).map(|(_, c)| c));
            }
        });
        leaves.flatten().filter_map(|&other| Some((other, own.mismatch(&self.summaries[other])?)))
    }

    /// Orders shapes with the most detailed first.
    pub fn precedence(&self, shape: usize) -> impl Ord + use<> {
        (Reverse(self.summaries[shape].elements), shape)
    }

    /// Sets of shapes with no candidates of their size outside themselves, in order of precedence.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let mut sets = DisjointSets::new(self.summaries.len());
        for shape in 0..self.summaries.len() {
            self.of_same_size(shape).for_each(|other| sets.join(shape as u32, other as u32));
        }
        let roots = sets.into_roots();
        let mut order: Vec<usize> = (0..roots.len()).collect();
        order.sort_by_key(|&shape| (roots[shape], self.precedence(shape)));
        order.chunk_by(|&a, &b| roots[a] == roots[b]).map(<[_]>::to_vec).collect()
    }
}

fn kin(summaries: &[Summary]) -> Groups<u32> {
    let mut by_size: Vec<u32> = (0..summaries.len() as u32).collect();
    let summary = |shape: u32| &summaries[shape as usize];
    by_size.sort_by(|&a, &b| summary(a).key[COUNT].total_cmp(&summary(b).key[COUNT]));
    let hashes = |&shape: &u32| summary(shape).sketch.0.iter().map(move |&hash| (hash, shape));
    let mut holders: Vec<(u32, u32)> = by_size.iter().flat_map(hashes).collect();
    holders.sort_by_key(|&(hash, _)| hash);
    let mut pairs = BTreeSet::new();
    for (place, &(hash, shape)) in holders.iter().enumerate() {
        let next = holders[place + 1..].iter().take(NEXT_SIZES);
        for &(_, other) in next.take_while(|holder| holder.0 == hash) {
            if summary(shape).may_be_simplified(summary(other)) {
                pairs.extend([(shape, other), (other, shape)]);
            }
        }
    }
    Groups::new(summaries.len(), pairs.iter().copied())
}

/// Cuts across the axis along which the shapes span the most slacks.
fn build(summaries: &[Summary], shapes: &mut [usize], nodes: &mut [Node], node: usize) {
    let over = |part: fn(&Summary) -> &Key, merge: fn(f32, f32) -> f32| -> Key {
        let keys = shapes.iter().map(|&shape| *part(&summaries[shape]));
        keys.reduce(|a, b| from_fn(|i| merge(a[i], b[i]))).unwrap_or_default()
    };
    let (low, high) = (over(|s| &s.key, f32::min), over(|s| &s.key, f32::max));
    let slack = over(|s| &s.slack, f32::max);
    nodes[node] = Node { low, high, slack };
    if shapes.len() > LEAF {
        let span = |i: usize| (high[i] - low[i]) / slack[i];
        let axis = (0..low.len()).max_by(|&i, &j| span(i).total_cmp(&span(j))).unwrap_or(0);
        let along = |shape: &usize| summaries[*shape].key[axis];
        shapes.select_nth_unstable_by(shapes.len() / 2, |a, b| along(a).total_cmp(&along(b)));
        let (first, second) = shapes.split_at_mut(shapes.len() / 2);
        build(summaries, first, nodes, 2 * node + 1);
        build(summaries, second, nodes, 2 * node + 2);
    }
}
