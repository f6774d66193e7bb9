//! Linear and quadratic assignment, with no mesh.
//!
//! [`linear_assignment`] and [`sparse_assignment`] pair rows with columns at the least cost.
//!
//! A quadratic [`Problem`] asks for the one-to-one subset `x` of some [`Candidates`] with the
//! highest score `xᵀs + xᵀDx`, where `s` scores each candidate and [`Pairs`] gives `D`.
//! [`Problem::solve`] runs the [`Method`] named in the [`Options`]. [`match_points`], [`match_graphs`]
//! and [`place_facilities`] set up and solve common problems. None of them forms `D`.
//!
//! ```
//! use ndarray::array;
//! use shapeprint_assignment::{Options, match_points};
//!
//! // Four points, and the same turned by a right angle and shuffled among a stray one.
//! let source = array![[0.0, 0.0], [4.0, 0.0], [0.0, 2.0], [5.0, 3.0]];
//! let target = array![[-3.0, 5.0], [9.0, 9.0], [0.0, 0.0], [-2.0, 0.0], [0.0, 4.0]];
//! let found = match_points(source.view(), target.view(), 0.2, &Options::default())?;
//! assert_eq!(found.targets, [Some(2), Some(4), Some(3), Some(0)]);
//! # Ok::<(), shapeprint_assignment::Error>(())
//! ```

mod auction;
mod candidates;
mod error;
mod forms;
mod graphs;
mod ipfp;
mod kronecker;
mod linear;
mod local_search;
mod pairs;
mod problem;
mod rrwm;
mod spectral;

pub use auction::{AuctionOptions, sparse_assignment};
pub use candidates::Candidates;
pub use error::Error;
pub use forms::{match_graphs, match_points, place_facilities};
pub use linear::{Assignment, linear_assignment};
pub use pairs::Pairs;
pub use problem::{Method, Options, Problem};

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}
