//! Allocation of the few large arrays that a read fills once.

use std::io;

use crate::error::{Fault, Parsed};

/// An empty vector with room for `count` items.
pub(crate) fn reserve<T>(count: usize) -> Parsed<Vec<T>> {
    try_reserve(count).map_err(|error| Fault::new(error.to_string()))
}

pub(crate) fn try_reserve<T>(count: usize) -> io::Result<Vec<T>> {
    let mut items = Vec::new();
    shapeprint_base::reserve_large(&mut items, count)?;
    Ok(items)
}
