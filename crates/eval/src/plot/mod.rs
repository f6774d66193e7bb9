//! Pictures of results, as SVG documents that can also be pasted into HTML.

mod classes;
mod curves;
mod tiers;

pub use classes::class_scores_svg;
pub use curves::{error_curves_svg, ndcg_svg, precision_recall_svg};
use shapeprint_base::svg::{COLOURS, document, text};
pub use tiers::{TierImage, tier_images_svg};

/// Wide enough for a character of a label in any common font.
const CHARACTER_WIDTH: f64 = 8.5;

/// East Asian characters take twice the room.
fn columns(text: &str) -> usize {
    text.chars().map(|c| if c < '\u{1100}' { 1 } else { 2 }).sum()
}

/// The room for the longest of these texts.
fn width_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> f64 {
    (CHARACTER_WIDTH * texts.into_iter().map(columns).max().unwrap_or(0) as f64).ceil()
}
