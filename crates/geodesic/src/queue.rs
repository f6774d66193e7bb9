use std::{cmp::Reverse, collections::BinaryHeap};

/// Numbered items, nearest first. Distances are compared to six digits, so that each entry is one
/// word; whoever improves an item after taking it must queue it again.
#[derive(Debug, Clone)]
pub(crate) struct Queue {
    heap: BinaryHeap<Reverse<u64>>,
    /// For each item, the rank under which it waits. Other entries for it are stale.
    ranks: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;

impl Queue {
    pub fn new(items: usize) -> Self {
        Self { heap: BinaryHeap::new(), ranks: vec![ABSENT; items] }
    }

    /// Adds an item, or moves it forward. The distance must not be negative.
    #[inline]
    pub fn push(&mut self, item: u32, distance: f64) {
        let rank = (distance.to_bits() >> 31) as u32;
        if rank < self.ranks[item as usize] {
            self.ranks[item as usize] = rank;
            self.heap.push(Reverse(u64::from(rank) << 32 | u64::from(item)));
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        loop {
            let Reverse(entry) = self.heap.pop()?;
            let rank = &mut self.ranks[entry as u32 as usize];
            if *rank == (entry >> 32) as u32 {
                *rank = ABSENT;
                return Some(entry as u32);
            }
        }
    }
}
