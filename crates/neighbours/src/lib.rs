//! Approximate nearest neighbours among millions of items, under any distance, from mapped files.
//!
//! Items are [`Rows`] of numbers. A [`Space`] gives their exact distance, and for each item some
//! [`CandidateVector`]s whose Euclidean distance is a guide to it. An [`Atlas`] shortens those to
//! 128 bytes and links them with DiskANN. A search takes candidates from there, measures them
//! exactly, and walks on along each item's list of nearest neighbours, which the atlas also keeps.
//! So a distance is always exact, and the only error is a neighbour that was missed.
//!
//! A [`SectionWriter`] saves rows and atlases, and [`Sections`] maps them again without reading
//! them. A few rows can be added or removed by [amending](Atlas::amended) an atlas, which leaves its
//! file as it is. No result depends on the number of threads.
//!
//! ```
//! use shapeprint_neighbours::{Atlas, Earlier, Rows};
//! use shapeprint_vectors::Metric;
//!
//! let rows: Rows<f32> = (0..900_u16).map(|i| [f32::from(i % 30), f32::from(i / 30)]).collect();
//! let atlas = Atlas::new(&rows, &Metric::Manhattan, Earlier::default(), &|_| {})?;
//!
//! let found = atlas.nearest(&rows, &Metric::Manhattan, &[4.0, 2.25], None, 2);
//! assert_eq!([found[0].index, found[1].index], [64, 94]);
//! assert_eq!([found[0].distance, found[1].distance], [0.25, 0.75]);
//! # Ok::<(), std::io::Error>(())
//! ```

mod array;
mod atlas;
mod finder;
mod items;
mod linking;
mod lists;
mod patched;
mod provider;
mod quantiser;
mod row_cache;
mod sections;
mod space;
mod walk;

pub use array::{Array, Rows};
pub use atlas::{Amended, Atlas, Earlier, Stage};
pub use sections::{SectionWriter, Sections};
pub use space::{CandidateVector, Space};
