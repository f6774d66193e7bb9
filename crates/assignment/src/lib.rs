//! Linear and quadratic assignment, with no mesh.
