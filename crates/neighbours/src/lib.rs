//! Approximate nearest neighbours among millions of vectors, in a mapped file.
