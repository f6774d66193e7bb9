//! Laplace-Beltrami eigenfunctions in single precision.

use ndarray::Array2;
use shapeprint_spectral::{EigenOptions, Modes};

use super::level::Level;
use crate::Error;

/// The lowest non-constant eigenfunctions of a surface of unit area.
#[derive(Debug, Clone)]
pub struct Basis {
    /// The square roots of the eigenvalues.
    pub frequencies: Vec<f32>,
    /// A row for each vertex.
    pub vectors: Array2<f32>,
    pub areas: Vec<f32>,
}

/// Up to `count` modes. Maps need only their span, which a loose tolerance already gives.
pub fn modes(level: &Level, count: usize) -> Result<Modes, Error> {
    let options = EigenOptions { count: count + 1, tolerance: 1e-2, ..Default::default() };
    Ok(Modes::new(&level.laplacian, &options)?)
}

impl Basis {
    pub fn new(level: &Level, count: usize) -> Result<Self, Error> {
        Ok(Self::of_modes(level, &modes(level, count)?))
    }

    pub fn of_modes(level: &Level, modes: &Modes) -> Self {
        let area = modes.area();
        let vectors = modes.vectors().mapv(|value| (value * area.sqrt()) as f32);
        Self {
            frequencies: modes.values().iter().map(|value| (value * area).sqrt() as f32).collect(),
            vectors: vectors.as_standard_layout().into_owned(),
            areas: level.areas.clone(),
        }
    }

    pub fn len(&self) -> usize {
        self.frequencies.len()
    }

    /// The means over the vertices that were merged into each of `count` others.
    pub fn merged(&self, merged_into: &[u32], count: usize) -> Self {
        let mut vectors = Array2::zeros((count, self.len()));
        let mut areas = vec![1e-20; count];
        for ((row, &area), &into) in self.vectors.outer_iter().zip(&self.areas).zip(merged_into) {
            vectors.row_mut(into as usize).scaled_add(area, &row);
            areas[into as usize] += area;
        }
        vectors.outer_iter_mut().zip(&areas).for_each(|(mut row, &area)| row /= area);
        Self { frequencies: self.frequencies.clone(), vectors, areas }
    }
}
