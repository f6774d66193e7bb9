//! Generated shape collections with labels.
//!
//! A [`Creature`] is one individual of a [`Species`], with its own [`Proportions`]. It is meshed
//! once, at rest, and every [`pose`](Creature::pose) moves those same vertices, nearly keeping
//! distances along the surface. [`collection`] makes a labelled set in which each [`Sample`] is
//! another individual in another pose, with a mesh of its own. [`figures()`] makes people who differ
//! only in build, each in many poses. [`transform()`] makes moved, noisy or remeshed copies of any
//! shape. A [`Canvas`] paints a [`Pattern`] on any mesh, [`recapture`] scans it anew, and
//! [`painted_creatures`] does both for a benchmark of textured shapes. [`scan_animation`] makes
//! partial range scans, with ground truth, of a creature's [`motion`](Creature::motion) or any other.
//! [`furniture()`] makes chairs, tables and more, with sub-classes, parts and styles.
//! [`machine_parts()`] makes families of parts, tessellated as a CAD program would.
//! [`specimens()`] makes bones or teeth of one [`Organ`], whose landmarks [`landmark_error`] scores.
//!
//! ```
//! use shapeprint_samples::{CollectionOptions, Creature, Species, collection};
//!
//! let samples = collection(&CollectionOptions { poses: 2, ..Default::default() })?;
//! assert_eq!((samples[0].name.as_str(), samples[0].class), ("ant/ant_00", "ant"));
//!
//! let cat = Creature::new(Species::Cat, &Default::default())?;
//! assert_eq!(cat.pose(1).triangles(), cat.pose(2).triangles());
//! # Ok::<(), shapeprint_samples::Error>(())
//! ```

mod collection;
mod cone;
mod creature;
mod error;
mod figures;
mod furniture;
mod machine_parts;
mod pose;
mod proportions;
mod random;
mod scanner;
mod skeleton;
mod skin;
mod species;
mod specimens;
mod surface_nets;
mod textured;
mod transform;

pub use collection::{CollectionOptions, Placement, Sample, collection};
pub use creature::{Creature, CreatureOptions};
pub use error::Error;
pub use figures::{Figure, FigureOptions, figures};
pub use furniture::{Furniture, FurnitureKind, FurnitureOptions, FurnitureStyle, furniture};
pub use machine_parts::{MachinePart, machine_parts};
pub use proportions::Proportions;
pub use scanner::{Coordinates, RangeScan, ScanOptions, scan_animation};
pub use species::Species;
pub use specimens::{Organ, Specimen, SpecimenOptions, landmark_error, specimens};
pub use textured::{Canvas, Painted, PaintedOptions, Pattern, painted_creatures, recapture};
pub use transform::{Distortion, Transformation, Transformed, transform};
