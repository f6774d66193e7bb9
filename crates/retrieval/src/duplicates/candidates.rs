//! Which shapes are worth aligning, and in what order.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
    iter,
};

use shapeprint_mesh::Groups;

use super::{
    invariants::COUNT,
    summary::Summary,
    tree::{Pool, Tree},
};

/// The tree's candidates are sorted this many at a time.
const WINDOW: usize = 256;
/// The search for a shape's other sizes ends once it has found this many, or has looked at this many.
const ENOUGH: usize = 64;
const MOST_MET: usize = 4096;
/// Among the shapes that have one triangle in common, each meets this many of the next sizes.
const NEXT_SIZES: usize = 8;

/// Two shapes that a neighbour graph joins, and their distance in it.
pub(super) type Link = (u32, u32, f32);

pub(super) struct Candidates {
    summaries: Vec<Summary>,
    tree: Tree,
    /// For each shape, those that may be simplified from it, or it from them; the likeliest first.
    kin: Groups<u32>,
    /// For each shape, the candidates that it is linked to; the nearest first.
    linked: Groups<u32>,
    is_in_graph: Vec<bool>,
}

impl Candidates {
    pub fn new(summaries: Vec<Summary>, links: impl Iterator<Item = Link>) -> Self {
        let summary = |shape: u32| &summaries[shape as usize];
        let kin =
            kin(&summaries).into_iter().map(|(a, b)| (a, b, summary(a).widest_gap(summary(b))));
        let kin = nearest_first(summaries.len(), kin);
        let is_candidate = |&(a, b, _): &Link| {
            summary(a).may_be_tessellation_of(summary(b)) || kin.of(a as usize).contains(&b)
        };
        let mut is_in_graph = vec![false; summaries.len()];
        let links = links.inspect(|link| is_in_graph[link.0 as usize] = true);
        let linked = nearest_first(summaries.len(), links.filter(is_candidate));
        Self { tree: Tree::new(&summaries), summaries, kin, linked, is_in_graph }
    }

    pub fn summary(&self, shape: usize) -> &Summary {
        &self.summaries[shape]
    }

    /// Whether a duplicate comes early among the shape's candidates. The invariants alone do not see
    /// to that: a finer mesh of one stone has moments less like its own than other stones have.
    pub fn are_ranked(&self, shape: usize) -> bool {
        self.is_in_graph[shape]
    }

    /// Of all the shapes.
    pub fn pool(&self) -> Pool<'_> {
        self.tree.pool()
    }

    /// The shapes of the pool that may be duplicates or mirror images of this one.
    ///
    /// The graph, the invariants and the common triangles take turns to name their likeliest, so a
    /// duplicate comes early if any of them ranks it high.
    pub fn of_same_size(&self, shape: usize, pool: &Pool) -> impl Iterator<Item = usize> {
        let own = &self.summaries[shape];
        let gap = move |other: &usize| own.widest_gap(&self.summaries[*other]);
        let mut alike = self.tessellations(shape, pool);
        let windows = iter::from_fn(move || {
            let mut window: Vec<usize> = alike.by_ref().take(WINDOW).collect();
            window.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            (!window.is_empty()).then_some(window)
        });
        let mut by_invariants = windows.flatten();
        let [mut by_graph, mut by_triangles] = [&self.linked, &self.kin].map(|lists| {
            lists.of(shape).iter().map(|&other| other as usize).filter(|&other| pool.holds(other))
        });
        let turns = iter::from_fn(move || {
            let turn = [by_graph.next(), by_invariants.next(), by_triangles.next()];
            turn.iter().any(Option::is_some).then_some(turn)
        });
        let mut named = HashSet::new();
        turns.flatten().flatten().filter(move |&other| named.insert(other))
    }

    fn tessellations(&self, shape: usize, pool: &Pool) -> impl Iterator<Item = usize> {
        let own = &self.summaries[shape];
        pool.near(own, COUNT + 1)
            .filter(|&other| own.may_be_tessellation_of(&self.summaries[other]))
    }

    /// The shapes of the pool that precede this one and may be it in another size, the likeliest first.
    pub fn of_other_sizes(&self, shape: usize, pool: &Pool) -> Vec<usize> {
        let own = &self.summaries[shape];
        let alike = |other: usize| Some((other, own.mismatch(&self.summaries[other])?));
        let is_wanted = |&(other, _): &(usize, f32)| {
            self.precedence(other) < self.precedence(shape)
                && own.may_be_rescaled(&self.summaries[other])
        };
        let met = pool.near(own, COUNT).filter_map(alike).take(MOST_MET);
        let mut found: Vec<_> = met.filter(is_wanted).take(ENOUGH).collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        found.into_iter().map(|(other, _)| other).collect()
    }

    /// Orders shapes with the most detailed first.
    fn precedence(&self, shape: usize) -> impl Ord + use<> {
        (Reverse(self.summaries[shape].elements), shape)
    }

    /// Sets of shapes with no candidates of their size outside themselves, in order of precedence.
    pub fn clusters(&self) -> Vec<Vec<usize>> {
        let pool = self.pool();
        let around = |first: usize| {
            let (mut cluster, mut done) = (vec![first], 0);
            while let Some(&shape) = cluster.get(done) {
                let kin = self.kin.of(shape).iter().map(|&other| other as usize);
                let found = self.tessellations(shape, &pool).chain(kin);
                cluster.extend(found.filter(|&other| pool.take(other)));
                done += 1;
            }
            cluster.sort_by_key(|&shape| self.precedence(shape));
            cluster
        };
        (0..self.summaries.len()).filter(|&shape| pool.take(shape)).map(around).collect()
    }
}

/// Each link counts both ways.
fn nearest_first(shapes: usize, links: impl Iterator<Item = Link>) -> Groups<u32> {
    let mut links: Vec<Link> = links.flat_map(|(a, b, gap)| [(a, b, gap), (b, a, gap)]).collect();
    links.sort_by(|a, b| a.2.total_cmp(&b.2).then((a.0, a.1).cmp(&(b.0, b.1))));
    links.dedup();
    Groups::new(shapes, links.iter().map(|&(shape, other, _)| (shape, other)))
}

fn kin(summaries: &[Summary]) -> BTreeSet<(u32, u32)> {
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
                pairs.insert((shape, other));
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Alignable, Point, primitives};

    use super::*;
    use crate::{Tolerance, duplicates::comparison::Shape};

    /// Eggs that grow longer in steps that are far within the slack.
    fn crowd(count: u32) -> Vec<Summary> {
        let egg = |number: u32| {
            let stretch = |p: &Point| Point::new((1.5 + 1e-4 * f64::from(number)) * p.x, p.y, p.z);
            let mesh = primitives::sphere(1).map_positions(stretch).unwrap();
            Summary::new(
                &Shape::new(Alignable::new(&mesh).unwrap()),
                Tolerance::fixed(0.01).unwrap(),
            )
        };
        (0..count).map(egg).collect()
    }

    #[test]
    fn the_graph_and_the_invariants_take_turns() {
        let candidates = Candidates::new(crowd(40), [(30, 0, 0.2), (0, 39, 0.1)].into_iter());
        let pool = candidates.pool();
        assert!(pool.take(0) && pool.take(2));
        let order = Vec::from_iter(candidates.of_same_size(0, &pool));
        assert_eq!((&order[..5], order.len()), (&[39, 1, 30, 3, 4][..], 38));
    }

    #[test]
    fn the_tree_finds_what_comparing_every_pair_does() {
        let candidates = Candidates::new(crowd(1500), iter::empty());
        let pool = candidates.pool();
        (0..1500).filter(|shape| shape % 7 == 0 || (600..700).contains(shape)).for_each(|shape| {
            pool.take(shape);
        });
        for shape in [0, 650, 1499] {
            let is_candidate = |&other: &usize| {
                pool.holds(other)
                    && candidates.summary(shape).may_be_tessellation_of(candidates.summary(other))
            };
            let all = BTreeSet::from_iter((0..1500).filter(is_candidate));
            assert!((50..1100).contains(&all.len()), "{}", all.len());
            assert_eq!(BTreeSet::from_iter(candidates.of_same_size(shape, &pool)), all);
        }
        assert_eq!(candidates.clusters(), [Vec::from_iter(0..1500)]);
    }
}
