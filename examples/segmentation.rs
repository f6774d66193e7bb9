//! Segments generated chairs, each turned at random, without examples and then with six:
//! `cargo run --release --example segmentation [PICTURE.png]`.
//!
//! The picture's rows show the same chairs: without examples, with them, and as they were built.

use std::env;

use anyhow::Result;
use image::{Rgba, RgbaImage, imageops};
use shapeprint_collection::{CoAlignOptions, Example, Guidance, Sampled, Segmenter, co_align};
use shapeprint_mesh::Vector;
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, Placement, furniture};

const EXAMPLES: usize = 6;
const SHOWN: usize = 8;
const SIDE: u32 = 150;

fn main() -> Result<()> {
    let path = env::args_os().nth(1).unwrap_or("segmentation.png".into());
    let options =
        FurnitureOptions { kinds: vec![FurnitureKind::Chair], count: 40, ..Default::default() };
    let upright = furniture(&options)?;
    let chairs = furniture(&FurnitureOptions { placement: Placement::Arbitrary, ..options })?;
    let truth: Vec<Vec<u32>> =
        chairs.iter().map(|c| c.parts.iter().map(|&p| p.into()).collect()).collect();

    let shapes = chairs.iter().map(|c| Sampled::new(&c.mesh)).collect::<Result<Vec<_>, _>>()?;
    let alignment = CoAlignOptions::default();
    let placements = co_align(&shapes, &alignment)?;
    let example = |shape: usize| Example { shape, mesh: &chairs[shape].mesh, parts: &truth[shape] };
    let examples: Vec<_> = (SHOWN..SHOWN + EXAMPLES).map(example).collect();
    let alone = Segmenter::learn(&shapes, &placements, &alignment, Guidance::None)?;
    let taught = Segmenter::learn(&shapes, &placements, &alignment, Guidance::Examples(&examples))?;
    println!("Without examples there are {} parts", alone.numbers().len());

    let mut sheet = RgbaImage::from_pixel(SIDE * SHOWN as u32, SIDE * 3, Rgba([255; 4]));
    let (up, side) = (Some(Vector::y()), Some(Vector::new(0.8, 0.4, 1.0)));
    let view = ThumbnailOptions { size: SIDE as usize, up, side, ..Default::default() };
    for (shape, chair) in chairs.iter().enumerate().take(SHOWN) {
        let guessed = alone.segment(&shapes[shape], &placements[shape])?.of(&chair.mesh);
        let found = taught.segment(&shapes[shape], &placements[shape])?.of(&chair.mesh);
        let rows = [(&alone, &guessed), (&taught, &found), (&taught, &truth[shape])];
        for (row, (segmenter, parts)) in (0..).zip(rows) {
            let pixels = thumbnail(&segmenter.painted(&upright[shape].mesh, parts)?, &view)?;
            let cell =
                RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(pixels[[y as usize, x as usize]]));
            imageops::overlay(
                &mut sheet,
                &cell,
                i64::from(SIDE * shape as u32),
                i64::from(SIDE * row),
            );
        }
    }
    sheet.save(&path)?;
    println!("Wrote {}", path.display());
    Ok(())
}
