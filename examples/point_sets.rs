//! Quadratic assignment on two sets of 2D points, each with points that the other lacks.
//!
//! `cargo run --release --example point_sets [PICTURE.svg]`

use std::fmt::Write;

use anyhow::Result;
use ndarray::{Array2, array, s};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_assignment::{Assignment, Method, Options, match_points};

const SHARED: usize = 30;

fn main() -> Result<()> {
    let mut random = Pcg64::seed_from_u64(1);
    let mut points =
        |count| Array2::from_shape_simple_fn((count, 2), || random.random::<f64>() - 0.5);
    let (source, mut target, noise) = (points(SHARED + 6), points(SHARED + 10), points(SHARED));
    // The shared points come in reverse order, with noise, and the whole target is turned.
    target.slice_mut(s![..SHARED;-1, ..]).assign(&(&source.slice(s![..SHARED, ..]) + noise * 0.01));
    let target = target.dot(&array![[0.96, 0.28], [-0.28, 0.96]]);

    println!("{:<12} {:>7} {:>6} {:>6}", "method", "score", "right", "wrong");
    for method in [Method::Spectral, Method::Ipfp, Method::Rrwm, Method::LocalSearch] {
        let options = Options { method, least_support: 0.6, ..Options::default() };
        let found = match_points(source.view(), target.view(), 0.02, &options)?;
        let right = found.pairs().filter(is_right).count();
        let (name, wrong) = (format!("{method:?}"), found.pairs().count() - right);
        println!("{name:<12} {:>7.1} {right:>6} {wrong:>6}", found.total);
        if let (Method::LocalSearch, Some(path)) = (method, std::env::args().nth(1)) {
            std::fs::write(path, picture([&source, &target], &found)?)?;
        }
    }
    Ok(())
}

fn is_right(&[source, target]: &[u32; 2]) -> bool {
    (source + target) as usize == SHARED - 1
}

/// The sets side by side. Matched points share a colour and a line, and the others are hollow.
fn picture(sets: [&Array2<f64>; 2], found: &Assignment) -> Result<String> {
    let at = |side: usize, point: u32| {
        let row = sets[side].row(point as usize);
        (200.0 + 440.0 * side as f64 + 320.0 * row[0], 220.0 - 320.0 * row[1])
    };
    let mut svg = String::from(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 440">"#);
    svg += r#"<rect width="860" height="440" fill="white"/>"#;
    let colour = |source: u32| format!("hsl({}, 70%, 45%)", source * 47 % 360);
    for [source, target] in found.pairs() {
        let ((x, y), (u, v), stroke) = (at(0, source), at(1, target), colour(source));
        writeln!(
            svg,
            r#"<path d="M{x:.1} {y:.1}L{u:.1} {v:.1}" stroke="{stroke}" opacity="0.4"/>"#
        )?;
    }
    for (side, set) in sets.into_iter().enumerate() {
        for point in 0..set.nrows() as u32 {
            let pair = found.pairs().find(|pair| pair[side] == point);
            let ((x, y), fill) =
                (at(side, point), pair.map_or("none".into(), |pair| colour(pair[0])));
            writeln!(
                svg,
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{fill}" stroke="black"/>"#
            )?;
        }
    }
    Ok(svg + "</svg>\n")
}
