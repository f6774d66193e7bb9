//! Shape retrieval: methods from shape to ranking, and the index file.
//!
//! A [`Method`] turns shapes into signatures and compares them; [`methods`] lists the built-in ones.
//! An [`Index`] is one SQLite file. [`Index::update`] walks folders, fits each method on a sample
//! and stores every shape's signature. [`Index::searcher`] loads one method's signatures into a
//! [`Searcher`], which ranks them against any shape. Searches are re-ranked on a graph of nearest
//! neighbours; [`Searcher::ranker`] chooses another [`Reranking`], or none.
//! The index keeps each surface's [`Measurements`], and a [`SizeFilter`] narrows a search by them.
//! [`find_duplicates`] and [`Index::duplicates`] find the files that hold one shape.
//!
//! ```
//! use shapeprint_mesh::primitives::{cube, sphere, torus};
//! use shapeprint_retrieval::{Index, UpdateOptions};
//!
//! let folder = tempfile::tempdir()?;
//! for (name, shape) in [("ball.ply", sphere(3)), ("box.ply", cube(8)), ("ring.ply", torus(24))] {
//!     shapeprint_mesh_io::write(folder.path().join(name), &shape)?;
//! }
//! let mut index = Index::open_or_create(folder.path().join("shapes.index"))?;
//! index.update(&[folder.path()], &UpdateOptions::default())?;
//!
//! let query = torus(30).map_positions(|point| point * 25.4)?;
//! let hits = index.searcher(None)?.search(&query, 2)?;
//! assert_eq!(hits[0].name, "ring.ply");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod any_method;
mod bits;
mod collection;
mod duplicates;
mod error;
mod folders;
mod index;
mod measurements;
mod method;
pub mod methods;
mod moments;
mod robustness;
mod scoring;
mod search;
mod shape;
mod size_filter;
mod update;

pub use any_method::{AnyMethod, FittedMethod, Stamp};
pub use collection::{Collection, EarlierSurvey, Member, Query, SharedSurvey, Survey};
pub use duplicates::{DuplicateOptions, Duplicates, Likeness, Pair, Tolerance, find_duplicates};
pub use error::Error;
pub use folders::files_under;
pub use index::{
    Index,
    entry::Entry,
    file::FORMAT_VERSION,
    stored_copy::shrunk_image,
    text::{Census, Page},
};
pub use measurements::Measurements;
pub use method::{LabelUse, Method, MethodError};
pub use robustness::Robustness;
pub use search::regions::{DistinctionOptions, PartHit, Region, RegionPair};
pub use search::{Costs, Feedback, Hit, Ranker, Searcher, Subject};
pub use shape::{Kind, Shape, ShapeRef};
pub use shapeprint_neighbours::CandidateVector;
pub use shapeprint_tables::Row;
pub use shapeprint_vectors::{Metric, Neighbour, Reach, Reranking};
pub use size_filter::{Selection, SizeFilter, SizeTolerance, Span};
pub use update::{
    ImportOptions, Scope, UpdateOptions,
    report::{Progress, Report, Skipped},
};
