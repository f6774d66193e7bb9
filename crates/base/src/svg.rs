//! What all plots have in common.

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];

/// A whole document on white, which can also be pasted into HTML. `description` is not escaped.
pub fn document(description: &str, (width, height): (f64, f64), elements: &[String]) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{description}" font-family="sans-serif" font-size="13">
<rect width="{width}" height="{height}" fill="white"/>
{}
</svg>
"#,
        elements.join("\n")
    )
}

/// A label, whose text stays text. `anchor` is `start`, `middle` or `end`.
pub fn text(x: f64, y: f64, anchor: &str, text: &str) -> String {
    let text = (text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
        .replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    format!(r##"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="#333">{text}</text>"##)
}
