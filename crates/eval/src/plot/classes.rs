use std::collections::BTreeMap;

use super::{COLOURS, document, text, width_of};
use crate::Evaluation;

const TOP: f64 = 48.0;
const WIDTH: f64 = 440.0;
const PITCH: f64 = 18.0;

/// Draws each class's first tier for named evaluations: a row for each class, the easiest first,
/// and a mark in it for each evaluation.
pub fn class_scores_svg(evaluations: &[(&str, &Evaluation)]) -> String {
    let mut classes = BTreeMap::<&str, Vec<(usize, f64)>>::new();
    for (number, (_, evaluation)) in evaluations.iter().enumerate() {
        for (class, summary) in &evaluation.classes {
            classes.entry(class).or_default().push((number, summary.scores.first_tier));
        }
    }
    let mut classes = Vec::from_iter(classes);
    let mean = |marks: &[(usize, f64)]| marks.iter().map(|m| m.1).sum::<f64>() / marks.len() as f64;
    classes.sort_by(|a, b| mean(&b.1).total_cmp(&mean(&a.1)));

    let left = 24.0 + width_of(classes.iter().map(|(class, _)| *class));
    let depth = PITCH * classes.len() as f64;
    let mut elements = vec![text(left + WIDTH / 2.0, 20.0, "middle", "First tier")];
    for share in (0..=5).map(|tick| f64::from(tick) / 5.0) {
        let x = left + WIDTH * share;
        elements.push(format!(r##"<path d="M{x:.1} {TOP}v{depth}" stroke="#ccc"/>"##));
        elements.push(text(x, TOP - 7.0, "middle", &format!("{share:.1}")));
    }
    let middle = |row: usize| TOP + PITCH * (row as f64 + 0.5);
    for (row, (class, marks)) in classes.iter().enumerate() {
        let y = middle(row);
        elements.push(format!(r##"<path d="M{left} {y}h{WIDTH}" stroke="#e6e6e6"/>"##));
        elements.push(text(left - 12.0, y + 4.5, "end", class));
        elements.extend(marks.iter().map(|&(number, score)| mark(number, left + WIDTH * score, y)));
    }
    let legend = left + WIDTH + 32.0;
    for (number, (name, _)) in evaluations.iter().enumerate() {
        elements.push(mark(number, legend, middle(number)));
        elements.push(text(legend + 14.0, middle(number) + 4.5, "start", name));
    }
    let width = legend + 26.0 + width_of(evaluations.iter().map(|(name, _)| *name));
    let height = middle(classes.len().max(evaluations.len())) + 6.0;
    document("First tier of each class", (width, height), &elements)
}

/// Outlines of different forms stay visible where scores coincide.
fn mark(number: usize, x: f64, y: f64) -> String {
    const FORMS: [&str; 5] = [
        "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
        "m-4-4l8 8m0-8l-8 8",
        "m-6 0h12m-6-6v12",
        "m0-6l6 6-6 6-6-6z",
        "m-4-4h8v8h-8z",
    ];
    let (form, colour) = (FORMS[number % FORMS.len()], COLOURS[number % COLOURS.len()]);
    format!(r#"<path d="M{x:.1} {y}{form}" fill="none" stroke="{colour}" stroke-width="1.8"/>"#)
}
