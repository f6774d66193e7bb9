use crate::{Error, Groups, Mesh, Triangle};

/// The undirected edges of a mesh and the triangles at each, for any mesh, manifold or not.
///
/// *Side* `3 t + i` is the side of triangle `t` from its corner `i` to the next corner. A repeated
/// corner makes an edge from a vertex to itself. Building takes linear time.
#[derive(Debug, Clone)]
pub struct Edges {
    ends: Vec<[u32; 2]>,
    sides: Groups<u32>,
    of_triangle: Vec<[u32; 3]>,
}

impl Edges {
    /// Finds the edges.
    pub fn new(mesh: &Mesh) -> Self {
        Self::of_triangles(mesh.positions().len(), mesh.triangles())
    }

    pub(crate) fn of_triangles(vertices: usize, triangles: &[Triangle]) -> Self {
        let by_lower_end = Groups::new(
            vertices,
            triangles.iter().zip(0_u32..).flat_map(|(&[a, b, c], t)| {
                let side = |i: u32, from: u32, to: u32| (from.min(to), [from.max(to), 3 * t + i]);
                [side(0, a, b), side(1, b, c), side(2, c, a)]
            }),
        );
        let mut of_triangle = vec![[0; 3]; triangles.len()];
        let edge_of_side = of_triangle.as_flattened_mut();
        let mut ends = vec![[0; 2]; edge_of_side.len()];
        // One more than the latest edge to reach each upper end; stale if from an earlier group.
        let mut latest = vec![0_u32; vertices];
        let mut count = 0;
        for lower in 0..vertices {
            let earlier = count;
            for &[upper, side] in by_lower_end.of(lower) {
                let known = latest[upper as usize];
                let is_new = known <= earlier;
                count += u32::from(is_new);
                let edge = std::hint::select_unpredictable(is_new, count, known) - 1;
                latest[upper as usize] = edge + 1;
                ends[edge as usize] = [lower as u32, upper];
                edge_of_side[side as usize] = edge;
            }
        }
        ends.truncate(count as usize);
        let sides = Groups::new(ends.len(), edge_of_side.iter().copied().zip(0_u32..));
        Self { ends, sides, of_triangle }
    }

    /// The two vertices of each edge, the lower number first.
    #[inline]
    pub fn ends(&self) -> &[[u32; 2]] {
        &self.ends
    }

    /// The sides along an edge, ascending: one on a boundary, two inside a manifold.
    #[inline]
    pub fn sides(&self, edge: usize) -> &[u32] {
        self.sides.of(edge)
    }

    /// For each triangle, the edges under its three sides.
    #[inline]
    pub fn of_triangle(&self) -> &[[u32; 3]] {
        &self.of_triangle
    }

    /// Fails unless the surface is closed: each edge has an even number of triangles.
    pub fn check_closed(&self) -> Result<(), Error> {
        match (0..self.ends.len()).filter(|&edge| self.sides(edge).len() % 2 == 1).count() {
            0 => Ok(()),
            edges => Err(Error::NotClosed { edges }),
        }
    }

    /// The other side along the same edge, if there is exactly one.
    #[inline]
    pub fn twin(&self, side: u32) -> Option<u32> {
        match *self.sides(self.of_triangle.as_flattened()[side as usize] as usize) {
            [first, second] => Some(first ^ second ^ side),
            _ => None,
        }
    }
}
