//! Retrieval scores, label files, distance matrices and plots.
