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
