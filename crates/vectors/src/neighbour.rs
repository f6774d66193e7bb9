use std::{cmp::Ordering, collections::BinaryHeap};

/// An item and its distance from some query. Ordered by distance, then by index.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Neighbour {
    /// The item's row or number.
    pub index: u32,
    /// Smaller is closer.
    pub distance: f32,
}

// SAFETY: zero is valid for both fields.
unsafe impl bytemuck::Zeroable for Neighbour {}
// SAFETY: two fields of four bytes leave no padding, and any bits are valid for both.
unsafe impl bytemuck::Pod for Neighbour {}

impl Ord for Neighbour {
    fn cmp(&self, other: &Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(self.index.cmp(&other.index))
    }
}

impl PartialOrd for Neighbour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Neighbour {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Neighbour {}

/// The `count` nearest items, nearest first, given the distance to each in turn.
pub fn nearest_of(distances: impl IntoIterator<Item = f32>, count: usize) -> Vec<Neighbour> {
    let mut best = Best::new(count);
    for (index, distance) in (0..).zip(distances) {
        best.offer(Neighbour { index, distance });
    }
    best.into_sorted()
}

/// The nearest of the neighbours offered so far.
#[derive(Clone)]
pub(crate) struct Best {
    kept: BinaryHeap<Neighbour>,
    count: usize,
    /// Nothing farther than this can still enter.
    pub reach: f32,
}

impl Best {
    pub fn new(count: usize) -> Self {
        Self { kept: BinaryHeap::new(), count, reach: f32::INFINITY }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn offer(&mut self, neighbour: Neighbour) {
        if neighbour.distance > self.reach {
            return;
        }
        if self.kept.len() < self.count {
            self.kept.push(neighbour);
        } else if let Some(mut farthest) = self.kept.peek_mut()
            && neighbour < *farthest
        {
            *farthest = neighbour;
        }
        if self.kept.len() == self.count {
            self.reach = self.kept.peek().map_or(0.0, |farthest| farthest.distance);
        }
    }

    /// Joins two sets of lists, query by query.
    pub fn merge(mut first: Vec<Self>, second: Vec<Self>) -> Vec<Self> {
        for (best, other) in first.iter_mut().zip(second) {
            other.into_sorted().into_iter().for_each(|neighbour| best.offer(neighbour));
        }
        first
    }

    pub fn into_sorted(self) -> Vec<Neighbour> {
        let mut sorted = self.kept.into_vec();
        sorted.sort_unstable();
        sorted
    }
}
