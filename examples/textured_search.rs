//! Searches painted creatures by shape, by colour and by both:
//! `cargo run --release --example textured_search [PICTURE.png]`.
//!
//! The picture has a row for each weight of colour: the query, then its closest shapes.

use std::env;

use image::{Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use shapeprint_mesh::Mesh;
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_retrieval::{
    AnyMethod, Method,
    methods::{Phog, Textured},
};
use shapeprint_samples::{PaintedOptions, painted_creatures};
use shapeprint_vectors::nearest_of;

const WEIGHTS: [f32; 3] = [0.0, 0.5, 1.0];
const RESULTS: usize = 7;
const SIDE: u32 = 128;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let path = env::args_os().nth(1).unwrap_or("textured-search.png".into());
    let samples = painted_creatures(&PaintedOptions { poses: 3, ..Default::default() })?;
    let query = samples.iter().position(|sample| sample.class == "cat/spots").ok_or("no cat")?;

    // Signatures do not depend on the weight, so one set serves every row.
    let method = Textured::default();
    let features = samples.par_iter().map(|sample| method.features(&sample.mesh));
    let features = features.collect::<Result<Vec<_>, _>>()?;
    let model = method.fit(&Vec::from_iter(&features))?;
    let signatures = features.iter().map(|features| method.describe(&model, features));
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;

    let (width, height) = (SIDE * (RESULTS as u32 + 1), SIDE * WEIGHTS.len() as u32);
    let mut sheet = RgbaImage::from_fn(width, height, |x, _| {
        Rgba(if x < SIDE { [205, 222, 240, 255] } else { [255; 4] })
    });
    for (row, colour_weight) in (0..).zip(WEIGHTS) {
        let method = Textured { colour_weight, ..Textured::default() };
        let distances = signatures.iter().map(|s| method.distance(&model, &signatures[query], s));
        let mut ranking: Vec<_> = distances.zip(&samples).collect();
        ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
        println!("colour weight {colour_weight}");
        for (column, (distance, sample)) in (0..).zip(&ranking[..=RESULTS]) {
            println!("  {distance:.3}  {}", sample.name);
            let [x, y] = [column, row].map(|place| i64::from(place * SIDE));
            imageops::overlay(&mut sheet, &picture(&sample.mesh)?, x, y);
        }
    }
    sheet.save(&path)?;
    println!("wrote {}", path.display());

    let meshes = Vec::from_iter(samples.iter().map(|sample| sample.mesh.clone()));
    let phog = AnyMethod::new(Phog::default()).fit(&meshes)?;
    let signatures = meshes.par_iter().map(|mesh| phog.describe(mesh));
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
    let distances = signatures.iter().map(|other| phog.distance(&signatures[query], other));
    println!("by the method phog");
    for found in nearest_of(distances, RESULTS + 1) {
        println!("  {:.3}  {}", found.distance, samples[found.index as usize].name);
    }
    Ok(())
}

fn picture(shape: &Mesh) -> Result<RgbaImage, shapeprint_render::Error> {
    let options = ThumbnailOptions { size: SIDE as usize, ..Default::default() };
    let pixels = thumbnail(shape, &options)?.into_pixels();
    Ok(RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(pixels[(y * SIDE + x) as usize])))
}
