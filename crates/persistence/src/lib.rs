//! Persistence diagrams of functions on graphs, surfaces and grids, and their distances.
