//! Learns which furniture goes together from "two best of six" answers, and furnishes new scenes:
//! `cargo run --release --example compatibility [PICTURE.png]`.
//!
//! Each row of the picture has a scene of a table and a stool that were never seen, the three
//! chairs that fit it best, and the one that fits worst.

use std::env;

use anyhow::Result;
use image::{Rgba, RgbaImage, imageops};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use shapeprint_collection::{Catalogue, Compatibility, Item, Piece, StyleMeasure, Triplet};
use shapeprint_mesh::Vector;
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, FurnitureStyle, furniture};

const SIDE: u32 = 150;
/// Of the scene, of the chairs that fit, and of the one that does not.
const COLOURS: [[u8; 3]; 3] = [[200, 200, 200], [86, 180, 233], [230, 159, 0]];

fn main() -> Result<()> {
    let path = env::args_os().nth(1).unwrap_or("compatibility.png".into());
    let kinds = vec![FurnitureKind::Chair, FurnitureKind::Stool, FurnitureKind::Table];
    let options = FurnitureOptions { kinds, count: 48, ..Default::default() };
    let (shop, unseen) =
        (furniture(&options)?, furniture(&FurnitureOptions { seed: 7, ..options })?);
    let item =
        |p: &Furniture| Item { name: p.name.clone(), kind: p.kind.name().into(), style: None };
    let meshes: Vec<_> = shop.iter().map(|piece| piece.mesh.clone()).collect();
    let items = shop.iter().map(item).collect();
    let catalogue = Catalogue::<Compatibility>::train(items, &meshes, &answers(&shop))?;

    let rows = FurnitureStyle::ALL.len() as u32;
    let mut sheet = RgbaImage::from_pixel(6 * SIDE, rows * SIDE, Rgba([255; 4]));
    for (row, &style) in (0..).zip(FurnitureStyle::ALL) {
        let find = |kind| unseen.iter().find(|piece| piece.kind == kind && piece.style == style);
        let scene: Vec<_> =
            [FurnitureKind::Table, FurnitureKind::Stool].into_iter().filter_map(find).collect();
        let summarise = |p: &&Furniture| {
            catalogue.measure().summarise(Piece { mesh: &p.mesh, kind: p.kind.name() })
        };
        let summaries = scene.iter().map(summarise).collect::<Result<Vec<_>, _>>()?;
        let is_chair = |item: usize| shop[item].kind == FurnitureKind::Chair;
        let ranked = catalogue.search(&summaries.iter().collect::<Vec<_>>(), shop.len(), is_chair);
        let chairs = [0, 1, 2, ranked.len() - 1].map(|rank| &shop[ranked[rank].item]);
        println!("{}: {:?}", style.name(), chairs.map(|chair| chair.style.name()));

        let (up, side) = (Some(Vector::y()), Some(Vector::new(0.6, 0.35, 1.0)));
        for (column, (piece, role)) in
            (0..).zip(scene.into_iter().chain(chairs).zip([0, 0, 1, 1, 1, 2]))
        {
            let view = ThumbnailOptions { size: SIDE as usize, colour: COLOURS[role], up, side };
            let pixels = thumbnail(&piece.mesh, &view)?;
            let cell =
                RgbaImage::from_fn(SIDE, SIDE, |x, y| Rgba(pixels[[y as usize, x as usize]]));
            imageops::overlay(&mut sheet, &cell, i64::from(column * SIDE), i64::from(row * SIDE));
        }
    }
    sheet.save(&path)?;
    println!("Wrote {}", path.display());
    Ok(())
}

/// Stands in for people: shown a piece and six of other types, it picks two, by style if it can.
fn answers(shop: &[Furniture]) -> Vec<Triplet> {
    let (mut rng, mut triplets) = (Pcg64::seed_from_u64(0), Vec::new());
    for (anchor, piece) in shop.iter().enumerate() {
        let others: Vec<_> =
            (0..shop.len()).filter(|&other| shop[other].kind != piece.kind).collect();
        for _ in 0..10 {
            let mut six: Vec<_> = others.choose_multiple(&mut rng, 6).copied().collect();
            six.sort_by_key(|&other| shop[other].style != piece.style);
            triplets.extend(Triplet::from_choice(anchor, &six, &six[..2]));
        }
    }
    triplets
}
