//! Point-to-point maps between surfaces: rigid, isometric and dense.
