//! 2D outlines: tracing, features, elastic matching and means.
//!
//! An [`Outline`] is a polygon, given, read from a table or traced in a silhouette. A [`Contour`]
//! samples it evenly and describes each sample by a [`Feature`]. Two contours have a [`Matching`],
//! the [`Cycle`] of least elastic energy on their torus. Many have a [`GroupMatching`], whose maps
//! agree with each other, and that gives their [`Mean`].
//!
//! For retrieval, an outline has a [`Signature`] with a [`distance`] that is quicker than a
//! matching and ranks better. [`ClassMeans`] classifies by it.
//!
//! ```
//! use shapeprint_contour::{Contour, Matching, Options, Outline};
//!
//! let flag = vec![[0.0, 0.0], [1.0, 0.0], [1.0, 5.0], [4.0, 6.0], [0.0, 8.0]];
//! let turned_over = flag.iter().map(|&[x, y]| [3.0 * y, 3.0 * x]).collect();
//! let source = Contour::new(&Outline::new(flag)?, &Options::default())?;
//! let target = Contour::new(&Outline::new(turned_over)?, &Options::default())?;
//!
//! let matching = Matching::new(&source, &target)?;
//! assert!(matching.is_mirrored() && matching.energy() < 1e-4);
//! assert_eq!(matching.point_map(), [0, 1, 2, 3, 4]);
//! # Ok::<(), shapeprint_contour::Error>(())
//! ```

mod classes;
mod contour;
mod curve;
mod cycle;
mod draw;
mod error;
mod features;
mod level_set;
mod matching;
mod mean;
mod outline;
mod polygon;
mod read;
mod signature;
mod simultaneous;

pub use classes::ClassMeans;
pub use contour::{Contour, Options};
pub use cycle::Cycle;
pub use error::Error;
pub use features::Feature;
pub use matching::Matching;
pub use mean::Mean;
pub use outline::Outline;
pub use read::{MOST_PIXELS, decode_image, is_silhouette};
pub use signature::{Signature, distance, distance_within, mean_signature, nearest, signature};
pub use simultaneous::{GroupMatching, GroupOptions};

/// The smaller of two numbers that are not NaN, in one instruction.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
