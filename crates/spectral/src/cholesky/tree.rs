//! Which supernodes of a factor depend on which.

use faer::sparse::linalg::cholesky::supernodal::SymbolicSupernodalCholesky;
use shapeprint_mesh::Groups;

/// The supernodes: runs of neighbouring columns that have the same rows below them.
pub(super) type Symbolic = SymbolicSupernodalCholesky<u32>;

/// A factor with fewer entries is left to one thread: more would cost more than they save.
pub(super) const SMALLEST_TO_SHARE: usize = 300_000;

/// The elimination tree. A parent has a higher number than its children.
pub(super) struct Tree {
    pub parents: Vec<Option<u32>>,
    pub child_counts: Vec<u32>,
    /// For each supernode, the descendants that have rows among its columns, in ascending order.
    /// With each is the place of the first such row in its pattern.
    pub sources: Groups<[u32; 2]>,
}

impl Tree {
    pub fn new(symbolic: &Symbolic) -> Self {
        let (nodes, ends) = (symbolic.n_supernodes(), symbolic.supernode_end());
        let mut owners = Vec::with_capacity(symbolic.nrows());
        (0..).zip(ends).for_each(|(node, &end)| owners.resize(end as usize, node));
        let (mut parents, mut child_counts) = (Vec::with_capacity(nodes), vec![0; nodes]);
        let mut links: Vec<(u32, [u32; 2])> = Vec::new();
        for node in 0..nodes {
            let (pattern, mut end) = (symbolic.supernode(node).pattern(), 0);
            for (place, &row) in (0..).zip(pattern) {
                if row >= end {
                    let target = owners[row as usize];
                    links.push((target, [node as u32, place]));
                    end = ends[target as usize];
                }
            }
            let parent = pattern.first().map(|&row| owners[row as usize]);
            parent.inspect(|&parent| child_counts[parent as usize] += 1);
            parents.push(parent);
        }
        Self { parents, child_counts, sources: Groups::new(nodes, links.iter().copied()) }
    }
}
