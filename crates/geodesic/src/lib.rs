//! Distances on surfaces and farthest-point sampling.
