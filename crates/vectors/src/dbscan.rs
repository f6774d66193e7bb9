use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::{Error, Metric, Scanner, error::require};

/// What counts as dense.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DbscanOptions {
    /// Rows at most this far apart are neighbours.
    pub radius: f32,
    /// A row with this many neighbours, itself included, is a core of a cluster.
    pub least_neighbours: usize,
    /// How rows are compared.
    pub metric: Metric,
}

/// Each row's cluster, or `None` for noise: Ester, Kriegel, Sander and Xu, "A Density-Based
/// Algorithm for Discovering Clusters in Large Spatial Databases with Noise", 1996.
///
/// Clusters are numbered by their first core. A row at the rim of two goes with its nearest core,
/// where the paper leaves it to the order of the rows. Time is quadratic in the rows, and memory
/// linear.
pub fn dbscan(rows: ArrayView2<f32>, options: &DbscanOptions) -> Result<Vec<Option<u32>>, Error> {
    let &DbscanOptions { radius, least_neighbours, metric } = options;
    require(radius >= 0.0, "radius", radius, "0 or more")?;
    let rows = Scanner::new(rows.to_owned(), metric)?;
    let distance = |a: usize, b: usize| metric.distance(rows.row(a as u32), rows.row(b as u32));
    let is_core = |&row: &usize| {
        let near = (0..rows.len()).filter(|&other| distance(row, other) <= radius);
        near.take(least_neighbours).count() == least_neighbours
    };
    let cores: Vec<usize> = (0..rows.len()).into_par_iter().filter(is_core).collect();

    let mut clusters = vec![None; rows.len()];
    let (mut unreached, mut count) = (cores.clone(), 0);
    while !unreached.is_empty() {
        let mut front = vec![unreached.remove(0)];
        while let Some(core) = front.pop() {
            clusters[core] = Some(count);
            front.extend(unreached.extract_if(.., |other| distance(core, *other) <= radius));
        }
        count += 1;
    }
    let of_nearest_core = |row: usize| {
        let near = cores.iter().map(|&core| (distance(row, core), core));
        clusters[near.filter(|&(gap, _)| gap <= radius).min_by(|a, b| a.0.total_cmp(&b.0))?.1]
    };
    let all = (0..rows.len()).into_par_iter();
    Ok(all.map(|row| clusters[row].or_else(|| of_nearest_core(row))).collect())
}
