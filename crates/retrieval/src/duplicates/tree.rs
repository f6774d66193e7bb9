//! A k-d tree over the summaries' keys, in which each shape has a slack of its own.

use std::{
    array::from_fn,
    iter,
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use super::summary::{Key, Summary};

const LEAF: usize = 8;

pub(super) struct Tree {
    /// Each node holds a run of these shapes, and its children the two halves.
    order: Vec<usize>,
    /// Where each shape is in the order.
    places: Vec<usize>,
    /// The children of node i are 2i + 1 and 2i + 2.
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    low: Key,
    high: Key,
    slack: Key,
    shapes: u32,
}

/// The shapes of a tree that are still to be found. A search spends no time on the others.
pub(super) struct Pool<'a> {
    tree: &'a Tree,
    in_node: Vec<AtomicU32>,
    is_open: Vec<AtomicBool>,
}

impl Tree {
    pub fn new(summaries: &[Summary]) -> Self {
        let mut order: Vec<usize> = (0..summaries.len()).collect();
        let mut nodes = vec![Node::default(); 2 * order.len().div_ceil(LEAF).next_power_of_two()];
        build(summaries, &mut order, &mut nodes, 0);
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &shape)| places[shape] = place);
        Self { order, places, nodes }
    }

    /// Of all the shapes.
    pub fn pool(&self) -> Pool<'_> {
        Pool {
            tree: self,
            in_node: self.nodes.iter().map(|node| node.shapes.into()).collect(),
            is_open: self.order.iter().map(|_| true.into()).collect(),
        }
    }
}

impl Pool<'_> {
    pub fn holds(&self, shape: usize) -> bool {
        self.is_open[shape].load(Relaxed)
    }

    /// Returns whether the shape was there.
    pub fn take(&self, shape: usize) -> bool {
        if !self.is_open[shape].swap(false, Relaxed) {
            return false;
        }
        let (mut node, mut place) = (0, self.tree.places[shape]);
        loop {
            self.in_node[node].fetch_sub(1, Relaxed);
            let shapes = self.tree.nodes[node].shapes as usize;
            (node, place) = match place.checked_sub(shapes / 2) {
                _ if shapes <= LEAF => return true,
                None => (2 * node + 1, place),
                Some(place) => (2 * node + 2, place),
            };
        }
    }

    /// At least the shapes within slack of `own` on the first `axes`; the nearer first, roughly.
    pub fn near(&self, own: &Summary, axes: usize) -> impl Iterator<Item = usize> {
        let gap = move |node: usize| {
            let Node { low, high, slack, .. } = &self.tree.nodes[node];
            let along = |i: usize| {
                (low[i] - own.key[i]).max(own.key[i] - high[i]) / slack[i].max(own.slack[i])
            };
            (0..axes).map(along).fold(0.0, f32::max)
        };
        let mut waiting = vec![(0, &self.tree.order[..])];
        let leaves = iter::from_fn(move || {
            loop {
                let (node, shapes) = waiting.pop()?;
                if self.in_node[node].load(Relaxed) == 0 {
                    continue;
                }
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
        leaves.flatten().copied().filter(|&shape| self.holds(shape))
    }
}

/// Cuts across the axis along which the shapes span the most slacks.
fn build(summaries: &[Summary], shapes: &mut [usize], nodes: &mut [Node], node: usize) {
    let over = |part: fn(&Summary) -> &Key, merge: fn(f32, f32) -> f32| -> Key {
        let keys = shapes.iter().map(|&shape| *part(&summaries[shape]));
        keys.reduce(|a, b| from_fn(|i| merge(a[i], b[i]))).unwrap_or_default()
    };
    let (low, high) = (over(|s| &s.key, f32::min), over(|s| &s.key, f32::max));
    let slack = over(|s| &s.slack, f32::max);
    nodes[node] = Node { low, high, slack, shapes: shapes.len() as u32 };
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
