//! The few small routines that crates of every layer share.
//!
//! ```
//! use shapeprint_base::{Groups, brief, farthest_first};
//!
//! let groups = Groups::new(2, [(1, 'a'), (0, 'b'), (1, 'c')].into_iter());
//! assert_eq!(groups.of(1), ['a', 'c']);
//!
//! let line = [[0.0], [1.0], [4.0], [10.0]];
//! assert_eq!(farthest_first(&line, 3), [0, 3, 2]);
//!
//! assert_eq!([3.0, 0.25, 1e300].each_ref().map(brief), ["3", "0.25", "1e300"]);
//! ```

mod brief;
mod farthest_first;
mod file_size;
mod groups;
mod memory;
mod simd;
pub mod svg;

pub use brief::brief;
pub use farthest_first::farthest_first;
pub use file_size::{check_file_size, read_up_to};
pub use groups::Groups;
pub use memory::reserve_large;
pub use simd::{prefetch, with_simd};
