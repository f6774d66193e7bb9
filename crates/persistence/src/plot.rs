use std::collections::BTreeSet;

use shapeprint_base::svg::{COLOURS, document, text};

use crate::{Error, error::check_points};

const LEFT: f64 = 84.0;
const TOP: f64 = 20.0;
const SIDE: f64 = 420.0;
/// The room at either end of an axis, where infinite values go.
const MARGIN: f64 = 30.0;

/// Draws diagrams, each given with its dimension, in one SVG document. Infinite values lie on
/// dashed lines.
pub fn diagram_svg(diagrams: &[(usize, &[[f64; 2]])]) -> Result<String, Error> {
    diagrams.iter().try_for_each(|(_, points)| check_points("the diagram", points))?;
    let values = || diagrams.iter().flat_map(|(_, points)| points.as_flattened()).copied();
    let axis = Axis::around(values().filter(|value| value.is_finite()));
    let (x, y) = (|v: f64| LEFT + axis.place(v), |v: f64| TOP + SIDE - axis.place(v));
    let bottom = TOP + SIDE;

    let mut svg = String::new();
    let ends = [(f64::INFINITY, "∞"), (f64::NEG_INFINITY, "−∞")].into_iter();
    let ends = ends.filter(|(end, _)| values().any(|value| value == *end));
    for (value, label) in axis.ticks().into_iter().chain(ends.map(|(end, l)| (end, l.into()))) {
        let style =
            if value.is_finite() { r##"#e6e6e6""## } else { r##"#999" stroke-dasharray="5 4""## };
        svg += &format!(r#"<path d="M{LEFT} {:.1}h{SIDE}" stroke="{style}/>"#, y(value));
        svg += &text(LEFT - 8.0, y(value) + 4.5, "end", &label);
        if value.is_finite() {
            svg += &format!(r#"<path d="M{:.1} {TOP}v{SIDE}" stroke="{style}/>"#, x(value));
            svg += &text(x(value), bottom + 19.0, "middle", &label);
        }
    }
    let frame = format!("M{LEFT} {TOP}v{SIDE}h{SIDE}M{LEFT} {bottom}l{SIDE} -{SIDE}");
    svg += &format!(r##"<path d="{frame}" fill="none" stroke="#666"/>"##);
    svg += &text(LEFT + SIDE / 2.0, bottom + 41.0, "middle", "Birth");
    let upright = text(-(TOP + SIDE / 2.0), 18.0, "middle", "Death");
    svg += &format!(r#"<g transform="rotate(-90)">{upright}</g>"#);

    for (line, (dimension, points)) in diagrams.iter().enumerate() {
        let (key_x, key_y) = (LEFT + SIDE + 24.0, TOP + 12.0 + 22.0 * line as f64);
        let places = points.iter().map(|&[birth, death]| (x(birth), y(death)));
        // One dot for each pixel keeps the file small.
        let dots: BTreeSet<_> = places
            .chain([(key_x, key_y)])
            .map(|(x, y)| (x.round() as u32, y.round() as u32))
            .collect();
        svg += &format!(r#"<g fill="{}" fill-opacity="0.75">"#, COLOURS[dimension % COLOURS.len()]);
        svg.extend(dots.iter().map(|(x, y)| format!(r#"<circle cx="{x}" cy="{y}" r="3.5"/>"#)));
        let key = format!("Dimension {dimension} ({})", points.len());
        svg += &format!("</g>{}", text(key_x + 10.0, key_y + 4.5, "start", &key));
    }
    Ok(document("Persistence diagram", (LEFT + SIDE + 190.0, bottom + 54.0), &[svg]))
}

struct Axis {
    low: f64,
    width: f64,
}

impl Axis {
    fn around(values: impl Iterator<Item = f64> + Clone) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let width = values.fold(low, f64::max) - low;
        if width > 1e-12 * low.abs() + 1e-300 {
            Self { low, width }
        } else {
            Self { low: low - low.abs() / 2.0 - 0.5, width: low.abs() + 1.0 }
        }
    }

    fn place(&self, value: f64) -> f64 {
        let place = MARGIN + (value - self.low) / self.width * (SIDE - 2.0 * MARGIN);
        place.clamp(MARGIN / 4.0, SIDE - MARGIN / 4.0)
    }

    /// Round values, and their labels.
    fn ticks(&self) -> Vec<(f64, String)> {
        let exponent = (self.width / 6.0).log10().floor();
        let steps = [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powf(exponent));
        let step =
            steps.into_iter().find(|step| self.width / step <= 6.0).unwrap_or(2.0 * steps[2]);
        let label = |value: f64| match exponent {
            -6.0..=5.0 => format!("{value:.*}", (-step.log10() - 1e-9).ceil() as usize),
            _ => format!("{value:.*e}", (value.abs().log10().floor() - exponent) as usize),
        };
        let values = (0..8).map(|tick| ((self.low / step).ceil() + f64::from(tick)) * step + 0.0);
        values.filter(|&v| v <= self.low + 1.001 * self.width).map(|v| (v, label(v))).collect()
    }
}
