//! Learns style from generated furniture, and applies it to pieces that it has not seen:
//! `cargo run --release --example style [PICTURE.png]`.
//!
//! Each row of the picture has a query, the chairs that go best with it, and the elements that it
//! shares with the first of them.

use std::env;

use anyhow::Result;
use image::{Rgba, RgbaImage, imageops};
use shapeprint_collection::{Catalogue, Item, Piece, Similarity, StyleMeasure};
use shapeprint_mesh::{Mesh, Vector};
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};

const RESULTS: usize = 4;
const SIDE: u32 = 160;

fn main() -> Result<()> {
    let path = env::args_os().nth(1).unwrap_or("style.png".into());
    let kinds = vec![FurnitureKind::Chair, FurnitureKind::Table, FurnitureKind::Stool];
    let pieces = furniture(&FurnitureOptions { kinds, count: 48, ..Default::default() })?;
    let (mut items, mut meshes) = (Vec::new(), Vec::new());
    for piece in pieces {
        let (kind, style) = (piece.kind.name().into(), Some(piece.style.name().into()));
        items.push(Item { name: piece.name, kind, style });
        meshes.push(piece.mesh);
    }
    let catalogue =
        Catalogue::<Similarity>::train(items.clone(), &meshes, &Item::triplets(&items))?;

    let kinds = vec![FurnitureKind::Table];
    let queries = furniture(&FurnitureOptions { kinds, count: 4, seed: 7, ..Default::default() })?;
    let (width, height) = (SIDE * (RESULTS as u32 + 3), SIDE * queries.len() as u32);
    let mut sheet = RgbaImage::from_fn(width, height, |x, _| {
        Rgba(if (1..=RESULTS as u32).contains(&(x / SIDE)) {
            [255; 4]
        } else {
            [240, 244, 248, 255]
        })
    });
    for (row, query) in (0..).zip(&queries) {
        let summary = catalogue.measure().summarise(Piece { mesh: &query.mesh, kind: "" })?;
        let (style, probability) = catalogue.tag(&summary)[0];
        println!("A {} table is tagged {style} ({probability:.2})", query.style.name());
        let hits = catalogue.search(&[&summary], RESULTS, |item| items[item].kind == "chair");
        for hit in &hits {
            let Item { name, style, .. } = &items[hit.item];
            println!("  {:.3}  {name}  {}", hit.distance, style.as_deref().unwrap_or_default());
        }
        let matched = catalogue.measure().explain(&query.mesh, &meshes[hits[0].item])?;
        let shown = [&query.mesh].into_iter().chain(hits.iter().map(|hit| &meshes[hit.item]));
        for (column, shape) in (0..).zip(shown.chain(&matched.painted)) {
            let [x, y] = [column, row].map(|place| i64::from(place * SIDE));
            imageops::overlay(&mut sheet, &picture(shape)?, x, y);
        }
    }
    sheet.save(&path)?;
    println!("Wrote {}", path.display());
    Ok(())
}

fn picture(shape: &Mesh) -> Result<RgbaImage> {
    let (up, side) = (Some(Vector::y()), Some(Vector::new(0.6, 0.35, 1.0)));
    let options = ThumbnailOptions { size: SIDE as usize, up, side, ..Default::default() };
    let view = thumbnail(shape, &options)?;
    Ok(RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(view[[y as usize, x as usize]])))
}
