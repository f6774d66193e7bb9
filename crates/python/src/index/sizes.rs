//! The size filters of a search, and the sizes of its hits.

use std::str::FromStr;

use pyo3::prelude::*;
use shapeprint_mesh_io::Unit;
use shapeprint_retrieval::{Error, Index, Measurements, Selection, SizeFilter, SizeTolerance};

use crate::{
    Object,
    arrays::convert,
    errors::{Outcome, invalid},
    results::record,
};

pub struct Sizes {
    filter: SizeFilter,
    tolerance: Option<SizeTolerance>,
}

impl Sizes {
    pub fn new(same_size: Option<&Object>, sides: [Option<&Object>; 3]) -> PyResult<Self> {
        let span = |name, side| parse(name, side).map(Option::unwrap_or_default);
        let filter = SizeFilter {
            length: span("length", sides[0])?,
            width: span("width", sides[1])?,
            height: span("height", sides[2])?,
        };
        Ok(Self { filter, tolerance: parse("same_size", same_size)? })
    }

    pub fn narrow_the_search(&self) -> bool {
        self.tolerance.is_some() || self.filter != SizeFilter::default()
    }

    /// The `query` is measured only if its size matters.
    pub fn selection(
        &self,
        index: &Index,
        query: impl FnOnce() -> Outcome<Option<Measurements>>,
    ) -> Outcome<Selection> {
        let mut filter = self.filter;
        if let Some(tolerance) = self.tolerance {
            let size = query()?.ok_or("only a mesh or a point cloud has a size to compare")?;
            filter = filter.near(&size, tolerance);
        }
        Ok(index.with_size(&filter)?)
    }
}

fn parse<T: FromStr<Err = Error>>(name: &str, value: Option<&Object>) -> PyResult<Option<T>> {
    let Some(value) = value else { return Ok(None) };
    let text: String = convert(value.py(), "size_text", (name, value))?.extract()?;
    text.parse().map(Some).map_err(|cause| invalid(format!("{name}: {cause}")))
}

pub fn size_record(py: Python, size: Measurements) -> PyResult<Object> {
    let [length, width, height] = size.dimensions;
    let unit = size.unit.map(Unit::symbol);
    record(py, "Size", ((length, width, height), unit, size.area, size.volume))
}
