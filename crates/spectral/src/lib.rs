//! Laplacians, a sparse symmetric eigensolver and the heat kernel.
