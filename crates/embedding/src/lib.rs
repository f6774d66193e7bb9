//! Shapes, photographs and sketches compared through a pretrained network.
//!
//! The [`Hub`] fetches a DINOv2, and a [`Network`] runs it on the CPU. [`ViewFeatures`] are what it
//! makes of twelve views of a shape, or of a picture. A [`ViewSpace`], fitted on a collection, turns
//! those into signatures, which [`signature_distance`] compares and a [`Gallery`] searches.
//!
//! A [`JointSpace`] is the alternative of Li et al. (2015): it places shapes by their geometry, and
//! learns to send pictures to the same places.
//!
//! ```no_run
//! use shapeprint_embedding::{
//!     DEFAULT_NETWORK, Hub, Network, Precision, ViewFeatures, ViewSpace, signature_distance,
//! };
//! use shapeprint_mesh::primitives::{cube, torus};
//!
//! // The first call downloads 88 MB.
//! let folder = Hub::from_environment()?.fetch(DEFAULT_NETWORK, |_| {})?;
//! let network = Network::load(folder, Precision::default())?;
//! let ring = ViewFeatures::of_shape(&network, &torus(24))?;
//! let block = ViewFeatures::of_shape(&network, &cube(1))?;
//! let space = ViewSpace::fit(&[&ring, &block])?;
//!
//! let photo = image::open("doughnut.jpg")?.into_rgba8();
//! let query = space.signature(&ViewFeatures::of_picture(&network, &photo)?)?;
//! println!("{}", signature_distance(&query, &space.signature(&ring)?));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod components;
mod drawing;
mod error;
mod features;
mod framing;
mod gallery;
mod hub;
mod joint;
mod network;
mod signature;
mod sketch;
mod solids;
mod space;

pub use drawing::{VIEWS, draw_views};
pub use error::Error;
pub use features::ViewFeatures;
pub use framing::frame_picture;
pub use gallery::Gallery;
pub use hub::{DEFAULT_NETWORK, Download, Hub};
pub use joint::{JointFeatures, JointSpace, SammonMap, draw_scenes};
pub use network::{Network, PATCH, Patches, Precision};
pub use signature::{is_signature, signature_distance};
pub use space::ViewSpace;
