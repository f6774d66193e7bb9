use ndarray::Array2;
use shapeprint_spectral::{Cholesky, Laplacian};

use crate::Error;

/// Backward Euler steps of the heat equation.
pub(crate) struct Smoother<'a> {
    factor: Cholesky,
    mass: &'a [f64],
}

impl<'a> Smoother<'a> {
    pub fn new(laplacian: &'a Laplacian, step: f64) -> Result<Self, Error> {
        let mut system = laplacian.stiffness().map(|entry| entry * step);
        for (vertex, mass) in laplacian.mass().iter().enumerate() {
            system[[vertex, vertex]] += mass;
        }
        let factor = Cholesky::new(system.view()).map_err(shapeprint_spectral::Error::from)?;
        Ok(Self { factor, mass: laplacian.mass() })
    }

    pub fn smooth(&self, mut fields: Array2<f64>, steps: usize) -> Result<Array2<f64>, Error> {
        for _ in 0..steps {
            fields.outer_iter_mut().zip(self.mass).for_each(|(mut row, &mass)| row *= mass);
            fields = self.factor.solve(fields.view()).map_err(shapeprint_spectral::Error::from)?;
        }
        Ok(fields)
    }
}
