//! The connected components of a Laplacian, whose indicators span its null space.

use ndarray::{Array2, ArrayView2};
use shapeprint_mesh::DisjointSets;

use crate::Laplacian;

/// Components, numbered from the heaviest.
#[derive(Debug, Clone)]
pub(crate) struct Pieces {
    pub of_vertex: Vec<u32>,
    pub mass: Vec<f64>,
}

impl Pieces {
    pub fn new(laplacian: &Laplacian) -> Self {
        let vertices = laplacian.mass().len();
        let mut sets = DisjointSets::new(vertices);
        for (row, vertex) in laplacian.stiffness().outer_iterator().zip(0..) {
            let lower = row.indices().iter().take_while(|&&column| column < vertex as usize);
            lower.for_each(|&column| sets.join(vertex, column as u32));
        }
        let mut of_vertex = sets.into_roots();
        let mut totals = vec![0.0; vertices];
        of_vertex
            .iter()
            .zip(laplacian.mass())
            .for_each(|(&root, mass)| totals[root as usize] += mass);
        let mut roots: Vec<usize> = (0..vertices).filter(|&v| of_vertex[v] as usize == v).collect();
        roots.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let mut ranks = vec![0; vertices];
        roots.iter().zip(0..).for_each(|(&root, rank)| ranks[root] = rank);
        of_vertex.iter_mut().for_each(|piece| *piece = ranks[*piece as usize]);
        Self { of_vertex, mass: roots.iter().map(|&root| totals[root]).collect() }
    }

    pub fn count(&self) -> usize {
        self.mass.len()
    }

    /// The mass of the piece that holds a vertex.
    #[inline]
    pub fn mass_around(&self, vertex: usize) -> f64 {
        self.mass[self.of_vertex[vertex] as usize]
    }

    /// The mean of each column on each piece, weighted by `mass`.
    pub fn means(&self, values: ArrayView2<f64>, mass: &[f64]) -> Array2<f64> {
        let mut means = Array2::zeros((self.count(), values.ncols()));
        for (vertex, row) in values.outer_iter().enumerate() {
            let share = mass[vertex] / self.mass_around(vertex);
            means.row_mut(self.of_vertex[vertex] as usize).scaled_add(share, &row);
        }
        means
    }

    /// Adds its piece's row of `offsets` to each row of `values`.
    pub fn shift(&self, values: &mut Array2<f64>, offsets: &Array2<f64>) {
        for (mut row, &piece) in values.outer_iter_mut().zip(&self.of_vertex) {
            row += &offsets.row(piece as usize);
        }
    }
}
