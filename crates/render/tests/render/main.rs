//! Tests of the public interface.

mod geometry;
mod pictures;
