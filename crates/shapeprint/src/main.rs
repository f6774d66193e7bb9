//! The `shapeprint` command line.

fn main() {}
