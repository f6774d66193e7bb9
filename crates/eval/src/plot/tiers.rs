use std::{cmp::Reverse, fmt::Write, ops::Range};

use rayon::prelude::*;

use super::{COLOURS, document, text, width_of};
use crate::{Error, GroundTruth};

/// A larger collection is shown by evenly spaced shapes.
const MOST_SHAPES: usize = 1000;
const SIDE: f64 = 900.0;
const HEADING: f64 = 34.0;
/// The size of the class names, and the least distance between two.
const SMALL_FONT: f64 = 10.0;
const TIERS: [(&str, &str); 3] =
    [("nearest neighbour", "black"), ("first tier", COLOURS[1]), ("second tier", COLOURS[5])];

/// Where each query's best results fall, with queries down and results across, class by class.
/// A good method fills the squares on the diagonal.
///
/// From Shilane, Min, Kazhdan and Funkhouser, "The Princeton Shape Benchmark", 2004.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TierImage {
    /// Each class's name and rows.
    classes: Vec<(String, Range<usize>)>,
    /// For each query and result, a place in [`TIERS`].
    rows: Vec<Vec<Option<u8>>>,
}

impl TierImage {
    /// Takes distances as [`evaluate_rows`](crate::evaluate_rows) does, for at most 1,000 queries.
    pub fn new<T, E>(
        truth: &GroundTruth,
        fill_row: impl Fn(usize, &mut [T]) -> Result<(), E> + Sync,
    ) -> Result<Self, E>
    where
        T: Copy + Default + Into<f64>,
        E: From<Error> + Send,
    {
        let shapes = truth.shapes();
        let step = shapes.len().div_ceil(MOST_SHAPES).max(1);
        let (mut shown, mut classes, mut passed) = (Vec::new(), Vec::new(), 0_usize);
        for class in truth.classes() {
            let start = shown.len();
            let members = class.members.iter().skip(passed.next_multiple_of(step) - passed);
            let relevant = if class.gives_queries() { class.members.len() - 1 } else { 0 };
            shown.extend(members.step_by(step).map(|&member| (member, relevant)));
            classes.push((class.name.clone(), start..shown.len()));
            passed += class.members.len();
        }
        classes.retain(|(_, rows)| !rows.is_empty());

        let tiers_of = |&(query, relevant): &(usize, usize)| -> Result<_, E> {
            let mut row = vec![T::default(); truth.collection_size()];
            let mut tiers = vec![None; shapes.len()];
            if relevant > 0 {
                fill_row(shapes[query], &mut row)?;
                let others = (0..shapes.len()).filter(|&other| other != query);
                let mut ranking: Vec<_> = others.map(|at| (row[shapes[at]].into(), at)).collect();
                if let Some(&(_, at)) = ranking.iter().find(|entry| entry.0.is_nan()) {
                    return Err(Error::NotANumber { row: shapes[query], column: shapes[at] }.into());
                }
                ranking.sort_unstable_by(|a, b| a.partial_cmp(b).expect("NaN was refused"));
                for (place, &(_, result)) in ranking.iter().take(2 * relevant).enumerate() {
                    tiers[result] = Some(u8::from(place > 0) + u8::from(place >= relevant));
                }
            }
            Ok(shown.iter().map(|&(result, _)| tiers[result]).collect())
        };
        let rows: Vec<_> = shown.par_iter().map(tiers_of).collect();
        Ok(Self { classes, rows: rows.into_iter().collect::<Result<_, E>>()? })
    }

    /// Draws the square with its corner at the origin, and the class names to its left.
    fn elements(&self) -> Vec<String> {
        let cell = SIDE / self.rows.len().max(1) as f64;
        let (mut squares, mut names, mut taken) = (String::new(), String::new(), Vec::new());
        // Where names would overlap, the larger class gets its own.
        let mut classes = Vec::from_iter(&self.classes);
        classes.sort_by_key(|(_, rows)| Reverse(rows.len()));
        for (name, rows) in classes {
            let (start, size) = (rows.start, rows.len());
            let _ = write!(squares, "M{start} {start}h{size}v{size}h-{size}z");
            let y = cell * (start as f64 + size as f64 / 2.0);
            if taken.iter().all(|other: &f64| (y - other).abs() >= SMALL_FONT) {
                names += &text(-5.0, y + 0.35 * SMALL_FONT, "end", name);
                taken.push(y);
            }
        }
        let mut elements = vec![
            format!(r#"<g font-size="{SMALL_FONT}">{names}</g>"#),
            format!(r#"<g transform="scale({cell})">"#),
            format!(r##"<path d="{squares}" fill="#e6e6e6"/>"##),
        ];
        for (tier, (_, colour)) in (0..).zip(TIERS) {
            let mut runs = String::new();
            for (y, row) in self.rows.iter().enumerate() {
                let mut x = 0;
                for run in row.chunk_by(|a, b| a == b) {
                    if run[0] == Some(tier) {
                        let _ = write!(runs, "M{x} {y}.5h{}", run.len());
                    }
                    x += run.len();
                }
            }
            elements.push(format!(r#"<path d="{runs}" stroke="{colour}"/>"#));
        }
        let frame =
            format!(r##"<rect width="{SIDE}" height="{SIDE}" fill="none" stroke="#666"/>"##);
        elements.extend(["</g>".into(), frame]);
        elements
    }
}

/// Draws named tier images, two to a row.
pub fn tier_images_svg(images: &[(&str, &TierImage)]) -> String {
    let classes = images.iter().flat_map(|(_, image)| &image.classes);
    let left = 12.0 + (0.75 * width_of(classes.map(|(name, _)| name.as_str()))).ceil();
    let (across, down) = (left + SIDE + 12.0, HEADING + SIDE);
    let mut elements = Vec::new();
    for (number, (name, image)) in images.iter().enumerate() {
        let (x, y) = (left + across * (number % 2) as f64, HEADING + down * (number / 2) as f64);
        elements.push(text(x + SIDE / 2.0, y - 10.0, "middle", name));
        elements.push(format!(r#"<g transform="translate({x} {y})">"#));
        elements.extend(image.elements());
        elements.push("</g>".into());
    }
    let (mut x, y) = (left, down * images.len().div_ceil(2) as f64 + 14.0);
    for (name, colour) in TIERS.into_iter().chain([("same class", "#e6e6e6")]) {
        elements.push(format!(r#"<rect x="{x}" y="{y}" width="12" height="12" fill="{colour}"/>"#));
        elements.push(text(x + 18.0, y + 11.0, "start", name));
        x += 24.0 + width_of([name]);
    }
    elements.push(text(left + SIDE, y + 11.0, "end", "Queries down, results across"));
    document("Tier images", (across * images.len().clamp(1, 2) as f64, y + 26.0), &elements)
}
