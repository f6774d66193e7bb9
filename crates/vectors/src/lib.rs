//! Sets of vectors: exact nearest neighbours, neighbour graphs and re-ranking on them.
//!
//! A [`Scanner`] holds or borrows rows of numbers, and finds those nearest to a query under a [`Metric`].
//! A [`HammingScanner`] does the same for bit strings.
//! [`ByteBlocks`] measure small sets of [`ByteRows`] against each other, in whole numbers.
//! A [`NeighbourGraph`] lists the nearest neighbours of every item, from a scanner or from any
//! distance function. A [`Reranking`] uses those lists to bring closer the results that the
//! collection links to a query. [`fuse`] makes one distance of several.
//! [`dbscan()`] finds dense clusters, and [`diffusion_map()`] turns distances into coordinates.
//!
//! No result depends on the number of threads or on the processor's SIMD instructions.
//!
//! ```
//! use ndarray::Array2;
//! use shapeprint_vectors::{Metric, NeighbourGraph, Reach, Reranking, Scanner};
//!
//! // Two parallel rows of 40 points, 1 apart within a row and 4.5 between the rows.
//! let points = Array2::from_shape_fn((80, 2), |(point, axis)| match axis {
//!     0 => (point % 40) as f32,
//!     _ => (point / 40) as f32 * 4.5,
//! });
//! let scanner = Scanner::new(points, Metric::Euclidean)?;
//! let mut found = scanner.nearest(&[-0.5, 0.0], Reach::Near.shortlist())?;
//! assert!(found[..7].iter().any(|point| point.index >= 40));
//!
//! let graph = NeighbourGraph::of_rows(&scanner, Reranking::NEIGHBOURS)?;
//! let reranker = Reranking::Diffusion.within(Reach::Near);
//! reranker.apply(&mut found, None, |point| graph.neighbours(point))?;
//! assert!(found[..7].iter().all(|point| point.index < 40));
//! # Ok::<(), shapeprint_vectors::Error>(())
//! ```

mod dbscan;
mod diffusion_map;
mod error;
mod graph;
mod hamming;
mod leading_axes;
mod metric;
mod neighbour;
mod rerank;
mod scan;

pub use dbscan::{DbscanOptions, dbscan};
pub use diffusion_map::{DiffusionMapOptions, diffusion_map};
pub use error::Error;
pub use graph::NeighbourGraph;
pub use hamming::HammingScanner;
pub use leading_axes::{SubspaceIteration, leading_axes};
pub use metric::{Metric, fuse};
pub use neighbour::{Neighbour, nearest_of};
pub use rerank::{Reach, Reranker, Reranking, rerank_matrix};
pub use scan::{ByteBlocks, ByteRows, Scanner};
pub use shapeprint_base::with_simd;
