use std::ops::Range;

use rayon::prelude::*;

use crate::{Bounds, Point};

const LEAF: usize = 32;
/// Consecutive points searched by one thread, each bounded by the result of the one before.
const RUN: usize = 256;

/// The nearest neighbours of every point of a set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Neighbours {
    per_point: usize,
    table: Vec<u32>,
}

impl Neighbours {
    /// How many each point has: the number asked for, or all other points if those are fewer.
    pub fn per_point(&self) -> usize {
        self.per_point
    }

    /// The neighbours of a point, nearest first, without the point itself.
    #[inline]
    pub fn of(&self, point: usize) -> &[u32] {
        &self.table[point * self.per_point..][..self.per_point]
    }
}

/// The `k` nearest other points of each point. See [`KdTree`].
pub fn nearest_neighbours(points: &[Point], k: usize) -> Neighbours {
    KdTree::new(points).neighbours(k)
}

/// Exact nearest-neighbour search among fixed points.
///
/// Of equally distant points, the lower number comes first. Duplicate, collinear and coplanar
/// points cost nothing extra.
#[derive(Debug, Clone)]
pub struct KdTree {
    /// In leaf order.
    entries: Vec<Entry>,
    /// Node `i` has children `2 i + 1` and `2 i + 2`, which share its entries in halves.
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    point: Point,
    number: u32,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    bounds: Bounds,
    lowest_number: u32,
}

/// A squared distance above a point number, so that one comparison orders by both.
type Rank = u128;

fn rank(squared_distance: f64, number: u32) -> Rank {
    Rank::from(squared_distance.to_bits()) << 64 | Rank::from(number)
}

/// The best `k` so far are among `ranks`; nothing above `limit` can be.
struct Search {
    k: usize,
    limit: Rank,
    ranks: Vec<Rank>,
}

impl Search {
    fn new(k: usize) -> Self {
        Self { k, limit: Rank::MAX, ranks: Vec::with_capacity(3 * k + LEAF) }
    }

    fn trim(&mut self) {
        self.limit = *self.ranks.select_nth_unstable(self.k - 1).1;
        self.ranks.truncate(self.k);
    }
}

impl KdTree {
    /// Builds the tree in O(n log n).
    pub fn new(points: &[Point]) -> Self {
        let entries = points.iter().zip(0..).map(|(&point, number)| Entry { point, number });
        let empty = Node {
            bounds: Bounds { min: Point::origin(), max: Point::origin() },
            lowest_number: 0,
        };
        let nodes = vec![empty; 2 * points.len().div_ceil(LEAF).next_power_of_two() - 1];
        let mut tree = Self { entries: entries.collect(), nodes };
        tree.build(0, 0..points.len());
        tree
    }

    fn build(&mut self, node: usize, range: Range<usize>) {
        let entries = &mut self.entries[range.clone()];
        let Some(bounds) = Bounds::around(entries.iter().map(|e| e.point)) else { return };
        let lowest_number = entries.iter().fold(u32::MAX, |lowest, e| lowest.min(e.number));
        self.nodes[node] = Node { bounds, lowest_number };
        if entries.len() > LEAF {
            let (axis, half) = (bounds.extent().imax(), entries.len() / 2);
            entries.select_nth_unstable_by_key(half, |e| {
                rank(e.point[axis] - bounds.min[axis], e.number)
            });
            self.build(2 * node + 1, range.start..range.start + half);
            self.build(2 * node + 2, range.start + half..range.end);
        }
    }

    /// The number of the point nearest to `query`, if there are points.
    pub fn nearest(&self, query: &Point) -> Option<u32> {
        self.k_nearest(query, 1).first().copied()
    }

    /// The numbers of the `k` points nearest to `query`, nearest first; all if there are fewer.
    pub fn k_nearest(&self, query: &Point, k: usize) -> Vec<u32> {
        let mut search = Search::new(k.min(self.entries.len()));
        self.search(query, &mut search);
        search.ranks.iter().map(|&rank| rank as u32).collect()
    }

    /// The `k` nearest other points of each of the tree's own points, in parallel.
    pub fn neighbours(&self, k: usize) -> Neighbours {
        let per_point = k.min(self.entries.len().saturating_sub(1));
        let mut table = vec![0; per_point * self.entries.len()];
        if per_point == 0 {
            return Neighbours { per_point, table };
        }
        let mut places = vec![0; self.entries.len()];
        self.entries.iter().enumerate().for_each(|(place, e)| places[e.number as usize] = place);
        let mut rows: Vec<_> = table.chunks_mut(per_point).map(Some).collect();
        let mut work: Vec<_> = self
            .entries
            .iter()
            .filter_map(|e| Some((e, rows[e.number as usize].take()?)))
            .collect();
        work.par_chunks_mut(RUN).for_each(|run| {
            let mut search = Search::new(per_point + 1);
            for (query, row) in run {
                let known = search.ranks.iter().map(|&r| &self.entries[places[r as u32 as usize]]);
                search.limit = known.map(|e| e.rank(&query.point)).max().unwrap_or(Rank::MAX);
                self.search(&query.point, &mut search);
                let others = search.ranks.iter().map(|&r| r as u32).filter(|&n| n != query.number);
                row.iter_mut().zip(others).for_each(|(slot, number)| *slot = number);
            }
        });
        Neighbours { per_point, table }
    }

    fn search(&self, query: &Point, search: &mut Search) {
        search.ranks.clear();
        if search.k > 0 {
            self.visit(0, 0..self.entries.len(), query, search);
            search.ranks.sort_unstable();
            search.ranks.truncate(search.k);
        }
    }

    fn visit(&self, node: usize, range: Range<usize>, query: &Point, search: &mut Search) {
        if range.len() <= LEAF {
            let (mut kept, mut count) = ([0; LEAF], 0);
            for entry in &self.entries[range] {
                kept[count % LEAF] = entry.rank(query);
                count += usize::from(kept[count % LEAF] <= search.limit);
            }
            search.ranks.extend_from_slice(&kept[..count]);
            if search.ranks.len() >= search.k * if search.limit == Rank::MAX { 1 } else { 3 } {
                search.trim();
            }
            return;
        }
        let middle = range.start + range.len() / 2;
        let child = |child: usize, range| (self.nodes[child].lowest_rank(query), child, range);
        let (left, right) =
            (child(2 * node + 1, range.start..middle), child(2 * node + 2, middle..range.end));
        let (near, far) = if left.0 < right.0 { (left, right) } else { (right, left) };
        if near.0 <= search.limit {
            self.visit(near.1, near.2, query, search);
        }
        if far.0 <= search.limit {
            self.visit(far.1, far.2, query, search);
        }
    }
}

impl Entry {
    #[inline]
    fn rank(&self, query: &Point) -> Rank {
        rank((self.point - query).norm_squared(), self.number)
    }
}

impl Node {
    /// Rounds as [`Entry::rank`] does, so it is a true bound.
    #[inline]
    fn lowest_rank(&self, query: &Point) -> Rank {
        let Bounds { min, max } = self.bounds;
        let closest = query.coords.zip_zip_map(&min.coords, &max.coords, |x, low, high| {
            let x = if x > low { x } else { low };
            if x < high { x } else { high }
        });
        Entry { point: closest.into(), number: self.lowest_number }.rank(query)
    }
}
