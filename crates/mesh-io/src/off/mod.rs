//! Geomview's Object File Format.

mod header;
mod read;
mod write;

pub(crate) use self::{read::read, write::write};
