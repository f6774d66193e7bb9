use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2};

use crate::{
    Error,
    error::{check_count, require},
};

/// The eigenvectors are dense, and take cubic time.
const MOST_ITEMS: usize = 2000;

/// The random walk of a [`diffusion_map`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DiffusionMapOptions {
    /// Items at distance d are linked with weight exp(−d² / width²).
    pub width: f32,
    /// How many steps the walk takes.
    pub steps: u16,
    /// The most coordinates to return.
    pub dimensions: usize,
}

/// A row of coordinates for each of up to 2,000 items, given all their distances: Coifman and
/// Lafon, "Diffusion Maps", 2006.
///
/// With all dimensions, the Euclidean distance between two rows is the diffusion distance: how
/// differently random walks spread from the two items. Distances may be infinite. The two halves
/// of the table are averaged, and its diagonal counts as 0. Each column's sign is arbitrary.
pub fn diffusion_map(
    distances: ArrayView2<f32>,
    options: &DiffusionMapOptions,
) -> Result<Array2<f32>, Error> {
    let (&DiffusionMapOptions { width, steps, dimensions }, items) = (options, distances.nrows());
    check_count("columns in a square table", items, distances.ncols())?;
    require(items <= MOST_ITEMS, "items", items as f32, "at most 2000")?;
    require(width > 0.0 && width.is_finite(), "width", width, "positive and finite")?;
    for &distance in distances {
        require(distance >= 0.0, "distance", distance, "0 or more")?;
    }
    if items == 0 {
        return Ok(Array2::zeros((0, 0)));
    }
    let links = DMatrix::from_fn(items, items, |a, b| {
        let distance = f64::from(distances[[a, b]].midpoint(distances[[b, a]])) / f64::from(width);
        if a == b { 1.0 } else { (-distance * distance).exp() }
    });
    let total = links.sum();
    let roots = links.column_sum().map(|degree| (degree / total).sqrt());
    // The walk made symmetric. Its constant vector tells no items apart, so it is moved to the end.
    let walk = DMatrix::from_fn(items, items, |a, b| {
        let both = roots[a] * roots[b];
        links[(a, b)] / (total * both) - both
    });
    let eigen = walk.symmetric_eigen();
    let mut order: Vec<usize> = (0..items).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].abs().total_cmp(&eigen.eigenvalues[a].abs()));
    Ok(Array2::from_shape_fn((items, dimensions.min(items - 1)), |(item, column)| {
        let damping = eigen.eigenvalues[order[column]].powi(steps.into());
        (damping * eigen.eigenvectors[(item, order[column])] / roots[item]) as f32
    }))
}
