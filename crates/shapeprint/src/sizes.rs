//! Sizes as the user gives and reads them.

use anyhow::{Context, Result};
use shapeprint_retrieval::{Index, Measurements, Selection, SizeFilter, SizeTolerance, Span};

/// Significant digits of a measurement that is shown.
const DIGITS: usize = 4;

#[derive(clap::Args)]
#[command(next_help_heading = "Size (a range is in millimetres unless a unit follows)")]
pub struct SizeOptions {
    /// Find only shapes whose every side is this close to the query's, such as 2% or 0.5mm
    #[arg(long, value_name = "TOLERANCE")]
    pub same_size: Option<SizeTolerance>,
    /// Find only shapes whose longest side is in this range, such as 40..60, ..2in, 15.. or 50
    #[arg(long, value_name = "RANGE")]
    pub length: Option<Span>,
    /// The same, for the middle side
    #[arg(long, value_name = "RANGE")]
    pub width: Option<Span>,
    /// The same, for the shortest side
    #[arg(long, value_name = "RANGE")]
    pub height: Option<Span>,
}

impl SizeOptions {
    /// None if no option is given. The `query` is measured only if its size matters.
    pub fn selection(
        &self,
        index: &Index,
        query: impl FnOnce() -> Result<Option<Measurements>>,
    ) -> Result<Option<Selection>> {
        let spans = [self.length, self.width, self.height];
        let [length, width, height] = spans.map(Option::unwrap_or_default);
        let mut filter = SizeFilter { length, width, height };
        if let Some(tolerance) = self.same_size {
            let size = query()?.context("only a mesh or a point cloud has a size to compare")?;
            filter = filter.near(&size, tolerance);
        }
        let is_given = self.same_size.is_some() || spans != [None; 3];
        Ok(is_given.then(|| index.with_size(&filter)).transpose()?)
    }
}

/// Such as `50 × 35 × 20 mm`, `area 3561 mm²` and `volume 4920 mm³`.
pub fn phrases(size: &Measurements) -> Vec<String> {
    let unit = |power| size.unit.map_or(String::new(), |unit| format!(" {unit}{power}"));
    let [length, ..] = size.dimensions;
    // What rounding leaves of a flat shape's height is no measurement.
    let sides = size.dimensions.map(|side| rounded(if side < 1e-6 * length { 0.0 } else { side }));
    let area = size.area.map(|area| format!("area {}{}", rounded(area), unit("²")));
    let volume = size.volume.map(|volume| format!("volume {}{}", rounded(volume), unit("³")));
    [sides.join(" × ") + &unit("")].into_iter().chain(area).chain(volume).collect()
}

fn rounded(value: f64) -> String {
    significant(value, DIGITS)
}

pub fn significant(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let is_plain = value == 0.0 || (1e-4..1e9).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}
