//! The Python package of shapeprint.
