//! Disjoint sets as trees, where the caller decides which root survives.

pub(crate) struct Forest {
    pub parents: Vec<u32>,
}

impl Forest {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Halves the path on the way.
    #[inline]
    pub fn root(&mut self, mut node: u32) -> u32 {
        loop {
            let parent = self.parents[node as usize];
            let grandparent = self.parents[parent as usize];
            if parent == grandparent {
                return parent;
            }
            self.parents[node as usize] = grandparent;
            node = grandparent;
        }
    }
}

/// Counting sort: the items in the order of their groups, and where each group starts.
pub(crate) fn grouped<T: Copy + Default>(
    groups: usize,
    items: impl Iterator<Item = (u32, T)> + Clone,
) -> (Vec<T>, Vec<u32>) {
    let mut starts = vec![0_u32; groups + 2];
    items.clone().for_each(|(group, _)| starts[group as usize + 2] += 1);
    (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
    let mut sorted = vec![T::default(); starts[groups + 1] as usize];
    items.for_each(|(group, item)| {
        let next = &mut starts[group as usize + 1];
        sorted[*next as usize] = item;
        *next += 1;
    });
    starts.pop();
    (sorted, starts)
}
