use ndarray::ArrayView1;
use shapeprint_persistence::{Complex, Sweep};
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
    let ends = links.iter().map(|(_, (row, column))| [row as u32, column as u32]);
    let edges: Vec<_> = ends.filter(|[row, column]| row < column).collect();
    let diagram =
        Complex::graph(count, &edges)?.bounded_diagram(&values.to_vec(), Sweep::Superlevel)?;
    let peak = |(prominence, &(top, _))| Peak { vertex: top as usize, prominence };
    Ok(diagram.lifetimes().zip(&diagram.vertices).map(peak).collect())
}
