//! Tests of the mesh crate against closed forms, invariances and brute force.

mod align;
mod colour;
mod curvature;
mod frame;
mod measure;
mod neighbours;
mod oriented_box;
mod rays;
mod refine;
mod repair;
mod sample;
mod shapes;
mod simplify;
mod solid;
mod voxels;
