//! Generated shape collections with labels.
