//! Exact shortest paths on a polyhedral surface.
//!
//! Bundles of straight paths, called windows, are unfolded from triangle to triangle: Chen and Han,
//! *Shortest Paths on a Polyhedron* (1990). Windows that a vertex beats are dropped, after Xin and
//! Wang, *Improving Chen and Han's Algorithm on the Discrete Geodesic Problem* (2009). All that wait
//! at a side cross it together and trim each other, much as in Qin, Han, Yu, Yu and Zhang, *Fast and
//! Exact Discrete Geodesic Computation Based on Triangle-Oriented Wavefront Propagation* (2016).
//!
//! No order is needed for the result to be right: whatever improves later is sent on again.

mod polyhedron;
mod wavefront;
mod window;

pub(crate) use polyhedron::Polyhedron;
