use ndarray::ArrayView1;
use shapeprint_mesh::DisjointSets;
use shapeprint_spectral::Laplacian;

use crate::{Error, error::require};

/// A local maximum of a function on the vertices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peak {
    /// Where it is.
    pub vertex: usize,
    /// How far it stands above the pass that joins it to a higher one; always positive.
    pub prominence: f64,
}

/// The prominences alone of a function's [`peaks`], largest first.
pub fn prominences(laplacian: &Laplacian, values: ArrayView1<f64>) -> Result<Vec<f64>, Error> {
    Ok(peaks(laplacian, values)?.iter().map(|peak| peak.prominence).collect())
}

/// The peaks of a function, the most prominent first.
///
/// `values` has one number for each vertex, and vertices are neighbours where the Laplacian links
/// them. The top of a connected piece is measured from that piece's lowest value. For the heat
/// kernel signature, peaks are the tips of limbs, and prominence grows with a limb's length.
///
/// These are the lifetimes in dimension 0 of Edelsbrunner, Letscher and Zomorodian, "Topological
/// Persistence and Simplification", 2002. Changing the function by at most ε changes none by more
/// than 2ε.
pub fn peaks(laplacian: &Laplacian, values: ArrayView1<f64>) -> Result<Vec<Peak>, Error> {
    let (links, count) = (laplacian.stiffness(), values.len());
    require(count == links.rows(), "number of values", count as f64, "that of the vertices")?;
    values.iter().try_for_each(|&value| require(value.is_finite(), "value", value, "finite"))?;
    let mut descending: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    descending.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));

    // The water falls. Vertices go by their rank from the top, so an island's root is its peak.
    let mut rank_of = vec![u32::MAX; count];
    let mut islands = DisjointSets::new(count);
    let mut shore = vec![0.0; count];
    for (rank, &(level, vertex)) in (0..).zip(&descending) {
        let mut peak = rank;
        for &neighbour in &links.indices()[links.indptr().outer_inds_sz(vertex)] {
            if rank_of[neighbour] < rank {
                let other = islands.root(rank_of[neighbour]);
                if other != peak {
                    islands.join(peak, other);
                    shore[peak.max(other) as usize] = level;
                    peak = peak.min(other);
                }
            }
        }
        (rank_of[vertex], shore[peak as usize]) = (rank, level);
    }
    let peak = |((level, vertex), shore)| Peak { vertex, prominence: level - shore };
    let mut peaks: Vec<Peak> = descending.into_iter().zip(shore).map(peak).collect();
    peaks.retain(|peak| peak.prominence > 0.0);
    peaks.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    Ok(peaks)
}
