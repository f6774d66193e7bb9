//! Pictures of results, as SVG documents that can also be pasted into HTML.

mod classes;
mod curves;
mod tiers;

pub use classes::class_scores_svg;
pub use curves::{error_curves_svg, ndcg_svg, precision_recall_svg};
pub use tiers::{TierImage, tier_images_svg};

/// Wide enough for a character of a label in any common font.
const CHARACTER_WIDTH: f64 = 8.5;

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];

fn document(description: &str, (width, height): (f64, f64), elements: &[String]) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{description}" font-family="sans-serif" font-size="13">
<rect width="{width}" height="{height}" fill="white"/>
{}
</svg>
"#,
        elements.join("\n")
    )
}

fn text(x: f64, y: f64, anchor: &str, text: &str) -> String {
    let text = (text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
        .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    format!(r##"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="#333">{text}</text>"##)
}

/// East Asian characters take twice the room.
fn columns(text: &str) -> usize {
    text.chars().map(|c| if c < '\u{1100}' { 1 } else { 2 }).sum()
}

/// The room for the longest of these texts.
fn width_of<'a>(texts: impl IntoIterator<Item = &'a str>) -> f64 {
    (CHARACTER_WIDTH * texts.into_iter().map(columns).max().unwrap_or(0) as f64).ceil()
}
