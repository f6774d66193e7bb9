//! Geomview's Object File Format.

mod header;
mod read;
mod write;

pub(crate) use self::{header::declared_counts, read::read, write::write};
