use super::{COLOURS, document, text, width_of};
use crate::Curve;

const LEFT: f64 = 60.0;
const TOP: f64 = 20.0;
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 340.0;
const LEGEND_LEFT: f64 = LEFT + WIDTH + 24.0;
const LEGEND_PITCH: f64 = 22.0;
const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

/// Draws named curves in one plot: an SVG document that can also be pasted into HTML.
pub fn precision_recall_svg(curves: &[(&str, &Curve)]) -> String {
    let width = LEGEND_LEFT + 48.0 + width_of(curves.iter().map(|(name, _)| *name));
    let height = TOP + (HEIGHT + 52.0).max(LEGEND_PITCH * (curves.len() + 1) as f64);
    let mut elements = axes();
    for (number, (name, curve)) in curves.iter().enumerate() {
        elements.extend(series(number, name, curve));
    }
    document("Precision against recall", (width, height), &elements)
}

fn position((recall, precision): (f64, f64)) -> (f64, f64) {
    (LEFT + WIDTH * recall, TOP + HEIGHT * (1.0 - precision))
}

fn axes() -> Vec<String> {
    let bottom = TOP + HEIGHT;
    let mut elements = Vec::new();
    for tick in 0..=10 {
        let value = f64::from(tick) / 10.0;
        let (x, y) = position((value, value));
        elements.push(format!(
            r##"<path d="M{x:.1} {TOP}v{HEIGHT}M{LEFT} {y:.1}h{WIDTH}" fill="none" stroke="#e6e6e6"/>"##
        ));
        if tick % 2 == 0 {
            elements.push(text(x, bottom + 19.0, "middle", &format!("{value:.1}")));
            elements.push(text(LEFT - 8.0, y + 4.5, "end", &format!("{value:.1}")));
        }
    }
    let upright = text(-(TOP + HEIGHT / 2.0), 20.0, "middle", "Precision");
    elements.extend([
        format!(r##"<path d="M{LEFT} {TOP}v{HEIGHT}h{WIDTH}" fill="none" stroke="#666"/>"##),
        text(LEFT + WIDTH / 2.0, bottom + 41.0, "middle", "Recall"),
        format!(r#"<g transform="rotate(-90)">{upright}</g>"#),
    ]);
    elements
}

fn series(number: usize, name: &str, curve: &Curve) -> Vec<String> {
    let colour = COLOURS[number % COLOURS.len()];
    let dashes = DASHES[number / COLOURS.len() % DASHES.len()];
    let stroke =
        format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
    let points: Vec<_> = curve.points().map(position).collect();
    let line: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    let y = TOP + LEGEND_PITCH * (number as f64 + 0.5);
    let (text_x, text_y) = (LEGEND_LEFT + 36.0, y + 4.5);
    let mut elements = vec![
        format!(r#"<polyline points="{}" {stroke}/>"#, line.join(" ")),
        format!(r#"<path d="M{LEGEND_LEFT} {y}h28" {stroke}/>"#),
        text(text_x, text_y, "start", name),
    ];
    let dot = |(x, y): &(f64, f64)| {
        format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#)
    };
    elements.extend(points.iter().map(dot));
    elements
}
