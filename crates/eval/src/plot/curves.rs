use super::{COLOURS, document, text, width_of};
use crate::{Curve, GeodesicErrors, Graded};

const LEFT: f64 = 60.0;
const TOP: f64 = 20.0;
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 340.0;
const LEGEND_LEFT: f64 = LEFT + WIDTH + 24.0;
const LEGEND_PITCH: f64 = 22.0;
const DASHES: [&str; 4] = ["none", "7 4", "2 3", "9 3 2 3"];

/// A name, and points from 0 to 1 on both axes.
type Series<'a> = (&'a str, Vec<(f64, f64)>);
/// A place on an axis from 0 to 1, and its label, which may be empty.
type Tick = (f64, String);

/// Draws named curves in one plot: an SVG document that can also be pasted into HTML.
pub fn precision_recall_svg(curves: &[(&str, &Curve)]) -> String {
    let curves: Vec<_> = curves.iter().map(|&(name, c)| (name, c.points().collect())).collect();
    plot("Precision against recall", axes("Recall", "Precision", tenths()), &curves)
}

/// Draws NDCG against rank, on a logarithmic scale, like [`precision_recall_svg`].
pub fn ndcg_svg(curves: &[(&str, &Graded)]) -> String {
    let ranks = curves.iter().flat_map(|(_, graded)| &graded.ndcg_curve).map(|point| point.0);
    let last = ranks.fold(2, usize::max);
    let place = |rank: usize| (rank as f64).log(last as f64);
    let points = |graded: &Graded| graded.ndcg_curve.iter().map(|&(k, y)| (place(k), y)).collect();
    let curves: Vec<_> = curves.iter().map(|&(name, graded)| (name, points(graded))).collect();
    let ticks = (0..=last.ilog10())
        .flat_map(|decade| [1, 2, 5].map(|step| (step, step * 10_usize.pow(decade))))
        .filter(|&(_, rank)| rank <= last)
        .map(|(step, rank)| {
            (place(rank), if step == 1 || last < 5000 { rank.to_string() } else { String::new() })
        });
    plot("NDCG against rank", axes("Rank", "NDCG", ticks), &curves)
}

/// Draws the cumulative [`curve`](GeodesicErrors::curve) of each map, like [`precision_recall_svg`].
pub fn error_curves_svg(maps: &[(&str, &GeodesicErrors)]) -> String {
    let points = |map: &GeodesicErrors| map.curve().iter().map(|&(x, y)| (4.0 * x, y)).collect();
    let curves: Vec<_> = maps.iter().map(|&(name, errors)| (name, points(errors))).collect();
    let ticks = (0..=5).map(|tick| (f64::from(tick) / 5.0, (5 * tick).to_string()));
    let axes = axes("Geodesic error × 100", "Share of points", ticks);
    plot("Share of points against geodesic error", axes, &curves)
}

fn plot(description: &str, mut elements: Vec<String>, curves: &[Series]) -> String {
    let width = LEGEND_LEFT + 48.0 + width_of(curves.iter().map(|(name, _)| *name));
    let height = TOP + (HEIGHT + 52.0).max(LEGEND_PITCH * (curves.len() + 1) as f64);
    elements.extend(curves.iter().enumerate().flat_map(|(number, curve)| series(number, curve)));
    document(description, (width, height), &elements)
}

fn position((across, up): (f64, f64)) -> (f64, f64) {
    (LEFT + WIDTH * across, TOP + HEIGHT * (1.0 - up))
}

fn tenths() -> impl Iterator<Item = Tick> {
    (0..=10).map(|tick| {
        let value = f64::from(tick) / 10.0;
        (value, if tick % 2 == 0 { format!("{value:.1}") } else { String::new() })
    })
}

fn axes(across: &str, up: &str, ticks_across: impl Iterator<Item = Tick>) -> Vec<String> {
    let bottom = TOP + HEIGHT;
    let mut elements = Vec::new();
    let mut mark = |line: String, (x, y, anchor), label: String| {
        elements.push(format!(r##"<path d="{line}" fill="none" stroke="#e6e6e6"/>"##));
        elements.extend((!label.is_empty()).then(|| text(x, y, anchor, &label)));
    };
    for (value, label) in ticks_across {
        let (x, _) = position((value, 0.0));
        mark(format!("M{x:.1} {TOP}v{HEIGHT}"), (x, bottom + 19.0, "middle"), label);
    }
    for (value, label) in tenths() {
        let (_, y) = position((0.0, value));
        mark(format!("M{LEFT} {y:.1}h{WIDTH}"), (LEFT - 8.0, y + 4.5, "end"), label);
    }
    let upright = text(-(TOP + HEIGHT / 2.0), 20.0, "middle", up);
    elements.extend([
        format!(r##"<path d="M{LEFT} {TOP}v{HEIGHT}h{WIDTH}" fill="none" stroke="#666"/>"##),
        text(LEFT + WIDTH / 2.0, bottom + 41.0, "middle", across),
        format!(r#"<g transform="rotate(-90)">{upright}</g>"#),
    ]);
    elements
}

fn series(number: usize, (name, points): &Series) -> Vec<String> {
    let colour = COLOURS[number % COLOURS.len()];
    let dashes = DASHES[number / COLOURS.len() % DASHES.len()];
    let stroke =
        format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
    let points: Vec<_> = points.iter().copied().map(position).collect();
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
