//! The global descriptors of rigid shapes that Shilane, Min, Kazhdan and Funkhouser compare in
//! *The Princeton Shape Benchmark* (2004).
//!
//! Each function takes any mesh, polygon soup or point cloud, moves it into its own
//! [`Frame`](shapeprint_mesh::Frame) and returns a signature. Signatures ignore position,
//! orientation, mirroring, units and winding; those that sample the surface depend on its numbering
//! as they do on the seed. Compare signatures made with the same options, by the distance that
//! belongs to them:
//!
//! | Descriptors | Distance |
//! |---|---|
//! | [`d1`], [`d2`], [`d3`], [`d4`], [`a3`], [`shells`], [`shd`] | Euclidean |
//! | [`sectors`], [`sectors_and_shells`], [`egi`], [`complex_egi`] | [`aligned_distance`] |
//! | [`spherical_extent`], [`radialised_extent`], [`voxels`], [`gedt`] | [`aligned_distance`] |
//! | [`depth_buffer`] | [`aligned_distance`] |
//! | [`light_field`] | [`light_field_distance`] |
//!
//! [`local_shells`] and [`local_shd`] describe the parts of a shape inside given [`Ball`]s.
//!
//! ```
//! use shapeprint_descriptors::global::{VoxelOptions, aligned_distance, gedt};
//! use shapeprint_descriptors::mesh::{Point, primitives};
//!
//! let options = VoxelOptions::default();
//! let (ring, cube) = (primitives::torus(24), primitives::cube(1));
//! let upright = ring.map_positions(|p| Point::new(p.z, p.x, p.y) * 25.4)?;
//! let [ring, upright, cube] = [gedt(&ring, &options)?, gedt(&upright, &options)?, gedt(&cube, &options)?];
//! assert!(aligned_distance(&ring, &upright) < 0.1 * aligned_distance(&ring, &cube));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aligned;
mod depth_buffer;
mod distributions;
mod gaussian_image;
mod harmonics;
mod histograms;
mod light_field;
mod silhouette;
mod surface;
mod volumetric;

pub use aligned::aligned_distance;
pub use depth_buffer::{DepthBufferOptions, depth_buffer};
pub use distributions::{DistributionOptions, a3, d1, d2, d3, d4};
pub use gaussian_image::{EgiOptions, complex_egi, egi};
pub use harmonics::{SphereGrid, harmonic_coefficients, harmonics};
pub use histograms::{
    SectorOptions, ShellOptions, local_shells, sectors, sectors_and_shells, shells,
};
pub use light_field::{LightFieldOptions, light_field, light_field_distance};
pub use surface::Ball;
pub use volumetric::{
    VoxelOptions, gedt, local_shd, radialised_extent, shd, spherical_extent, voxels,
};
