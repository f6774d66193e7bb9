//! Bags of features: rows of numbers in, one fixed-length signature out.
//!
//! [`kmeans`] learns a [`Vocabulary`] from sample rows. The vocabulary then codes any set of rows,
//! by [nearest word](Vocabulary::nearest) or by [soft shares](Vocabulary::soft_codes), and pools
//! the codes into a [bag](Vocabulary::bag). [`Idf`] reweights bags so that rare words count more.
//! [`pool_pairs`] makes a bag of neighbouring pairs of words.
//!
//! Given groups of signatures that should match, [`Whitening`] learns a better distance and
//! [`Hasher`] learns short codes.
//!
//! A [`Dictionary`] codes each row as a sum of a few atoms instead, by the [lasso](Dictionary::lasso)
//! or by [matching pursuit](Dictionary::omp), and pools those codes. [`learn_dictionary`] finds atoms
//! that fit the rows, and [`supervise_dictionary`] moves them until bags separate labelled classes.
//!
//! Rows are borrowed views of `f32` or `f64` with any strides. [`ndarray`] is re-exported, as is
//! [`sprs`] for sparse codes: `aview2(&rows)` lends a `Vec<[f32; N]>`, and
//! `ArrayView2::from_shape((rows, columns), &flat)` a flat list. Results do not depend on the number
//! of threads.
//!
//! Unoptimised builds run many times slower. Use `--release`, or put `opt-level = 2` under
//! `[profile.dev]` in your `Cargo.toml`.
//!
//! ```
//! use shapeprint_bof::{KMeansOptions, Quantisation, kmeans, ndarray::array};
//!
//! let rows = array![[0.0, 0.1], [0.1, 0.0], [0.0, 0.0], [5.0, 5.0]];
//! let vocabulary = kmeans(rows.view(), &KMeansOptions::new(2))?.vocabulary;
//!
//! // The last row stands for as much area as the other three together.
//! let areas = [1.0, 1.0, 1.0, 3.0];
//! let bag = vocabulary.bag(rows.view(), Some(&areas), Quantisation::Hard)?;
//! assert_eq!(bag, [0.5, 0.5]);
//!
//! use shapeprint_bof::{Dictionary, Penalty};
//! let dictionary = Dictionary::new(array![[1.0, 0.0], [0.0, 1.0]])?;
//! let codes = dictionary.lasso(array![[3.0, 0.5]].view(), Penalty::lasso(1.0))?;
//! assert_eq!(codes.to_dense(), array![[2.0, 0.0]]);
//! # Ok::<(), shapeprint_bof::Error>(())
//! ```

mod error;
mod hashing;
mod idf;
mod kmeans;
mod pairs;
mod pooling;
mod real;
mod seeding;
mod sparse;
mod tiles;
mod vocabulary;
mod whitening;

pub use error::Error;
pub use hashing::{HashOptions, Hasher};
pub use idf::Idf;
pub use kmeans::{Clustering, KMeansOptions, kmeans};
pub use ndarray;
pub use pairs::pool_pairs;
pub use pooling::{Quantisation, pool};
pub use real::Real;
pub use sparse::{
    Dictionary, DictionaryOptions, LabelledSet, MAX_ATOMS, OmpOptions, Penalty, Supervised,
    SupervisionOptions, TripletLoss, learn_dictionary, soft_root, supervise_dictionary,
};
pub use sprs;
pub use vocabulary::Vocabulary;
pub use whitening::Whitening;
