//! A CPU rasteriser for meshes and point clouds.
