//! 2D outlines: tracing, features, elastic matching and means.
