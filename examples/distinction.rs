//! Draws how one shape's distinction changes with the collection, into `distinction.png`:
//! `cargo run --release --example distinction [FOLDER LABELS.cla NAME CLASS,CLASS,...]`.
//!
//! There is a column for the whole collection, and one for each list, whose words select the classes
//! that contain them. Without arguments, it takes generated creatures.

mod labelled;

use std::env;

use anyhow::{Context, Result, bail};
use image::{RgbaImage, imageops};
use rayon::prelude::*;
use shapeprint_distinction::{Basis, Collection, Regions};
use shapeprint_mesh::{Colouring, Rgb, refine};
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_samples::{CollectionOptions, collection};

const SIDE: u32 = 320;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (models, name, lists) = match &arguments[..] {
        [folder, labels, name, lists @ ..] => {
            (labelled::read(folder, labels)?, name.clone(), lists.to_vec())
        }
        [] => {
            let samples = collection(&CollectionOptions { poses: 4, ..Default::default() })?;
            let models: Vec<_> =
                samples.into_iter().map(|s| (s.name, s.class.to_string(), s.mesh)).collect();
            let (name, rival) = (models[0].0.clone(), models[models.len() - 1].1.clone());
            (models, name, vec![rival])
        }
        _ => bail!("give a folder, a label file, a model's name and lists of classes, or nothing"),
    };
    let subject =
        models.iter().position(|model| model.0.ends_with(&name)).context("no such model")?;
    let regions = models.par_iter().map(|model| Regions::new(&model.2, &Default::default()));
    let regions = regions.collect::<Result<Vec<_>, _>>()?;
    let basis = Basis::fit(&regions.iter().collect::<Vec<_>>())?;
    let mesh = refine(&models[subject].2, 0.02 * models[subject].2.radius(), 100_000)?;

    let mut picture = RgbaImage::new(SIDE * (lists.len() as u32 + 1), SIDE);
    for (column, list) in (0..).zip([String::new()].iter().chain(&lists)) {
        let is_wanted = |class: &str| {
            class == models[subject].1 || list.split(',').any(|word| class.contains(word))
        };
        let mut members: Vec<usize> =
            (0..models.len()).filter(|&m| is_wanted(&models[m].1)).collect();
        members.sort_by_key(|&member| member != subject);
        let shapes = members.par_iter().map(|&member| basis.signature(&regions[member]));
        let class = |&member: &usize| models.iter().position(|model| model.1 == models[member].1);
        let collection = Collection::new(
            shapes.collect::<Result<_, _>>()?,
            members.iter().map(class).collect(),
        )?;
        let values = collection.distinction(0, None)?.at(
            &collection.shapes()[0],
            Some(0),
            mesh.positions(),
        )?;

        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(low + 1e-9, f64::max);
        println!("among {} shapes: from {low:.2} (blue) to {high:.2} (red)", members.len());
        let colours = values.iter().map(|value| colour((value - low) / (high - low))).collect();
        let painted = mesh.clone().with_colouring(Colouring::Vertex(colours))?;
        let view =
            thumbnail(&painted, &ThumbnailOptions { size: SIDE as usize, ..Default::default() })?;
        let view = RgbaImage::from_raw(SIDE, SIDE, view.pixels().concat()).context("a square")?;
        imageops::replace(&mut picture, &view, column * i64::from(SIDE), 0);
    }
    Ok(picture.save("distinction.png")?)
}

/// From blue at 0 through grey to red at 1.
fn colour(share: f64) -> Rgb {
    let end = if share < 0.5 { [50.0, 90.0, 200.0] } else { [215.0, 40.0, 30.0] };
    end.map(|channel: f64| (215.0 + (channel - 215.0) * (2.0 * share - 1.0).abs()) as u8)
}
