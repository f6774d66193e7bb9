use crate::Mesh;

/// The pieces of a mesh: triangles that share a vertex belong together.
///
/// Only vertex numbers count, so an unwelded seam divides: [`repair`](crate::repair()) first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Components {
    /// The number of pieces; 0 for a point cloud.
    pub count: usize,
    /// The piece of each vertex, or `None` if no triangle uses it. Pieces are numbered in the order
    /// of their first triangles.
    pub of_vertex: Vec<Option<u32>>,
}

impl Components {
    /// Finds the pieces.
    pub fn new(mesh: &Mesh) -> Self {
        let mut sets = DisjointSets::new(mesh.positions().len());
        for &[a, b, c] in mesh.triangles() {
            sets.join(a, b);
            sets.join(a, c);
        }
        let roots = sets.into_roots();
        let mut of_root = vec![None; roots.len()];
        let mut count = 0;
        for triangle in mesh.triangles() {
            of_root[roots[triangle[0] as usize] as usize].get_or_insert_with(|| {
                count += 1;
                count as u32 - 1
            });
        }
        Self { count, of_vertex: roots.iter().map(|&root| of_root[root as usize]).collect() }
    }
}

/// Union-find in which the root of a set is its lowest member.
#[derive(Debug, Clone)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// `count` sets of one member each.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The lowest member of the set that holds `member`.
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Merges the sets of `a` and `b`, which must be below the count.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// The root of every member.
    pub fn into_roots(mut self) -> Vec<u32> {
        for member in 0..self.parents.len() {
            self.parents[member] = self.parents[self.parents[member] as usize];
        }
        self.parents
    }
}
