//! Labels 240 generated chairs from 60, of which 6 are labelled wrongly, and draws `labelling.png`:
//! `cargo run --release --example labelling`.
//!
//! Each class has a column: a chair as it came, the chair aligned, and where the class's metric looks.

use anyhow::{Context, Result};
use image::{Rgba, RgbaImage, imageops};
use nalgebra::{Rotation3, UnitQuaternion};
use rayon::prelude::*;
use shapeprint_collection::{Labeller, Viewed, co_align};
use shapeprint_mesh::{Colouring, Mesh, Rgb, Vector};
use shapeprint_render::{ThumbnailOptions, thumbnail};
use shapeprint_samples::{FurnitureKind, FurnitureOptions, Placement, furniture};

const COUNT: usize = 240;
const LABELLED: usize = 60;
const WRONG: usize = 6;
const SIDE: u32 = 150;

fn main() -> Result<()> {
    let (kinds, placement) = (vec![FurnitureKind::Chair], Placement::Upright);
    let mut chairs = furniture(&FurnitureOptions { kinds, count: COUNT, placement, seed: 0 })?;
    for (number, chair) in (0..).map(f64::from).zip(&mut chairs) {
        let turn = Rotation3::from_euler_angles(number, 2.3 * number, 3.7 * number);
        chair.mesh = chair.mesh.map_positions(|point| turn * point)?;
    }
    let shapes = chairs.par_iter().map(|chair| Viewed::new(&chair.mesh));
    let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
    let placements = co_align(&shapes, &Default::default())?;

    let mut given = Vec::new();
    for (number, chair) in chairs[..LABELLED].iter().enumerate() {
        let mut others = chairs[number..].iter().map(|other| other.subclass);
        let subclass = others.find(|&class| (class != chair.subclass) == (number < WRONG));
        given.push((number, subclass.context("there are several sub-classes")?));
        given.extend(chair.extras.iter().map(|&extra| (number, extra)));
    }
    let found = Labeller::new(&shapes, &placements)?.label(&given)?;
    for suspect in &found.suspects {
        let (chair, given) = (&chairs[suspect.shape], &found.classes[suspect.given.class].name);
        println!(
            "{} does not look {given}; in truth it is {} {:?}",
            chair.name, chair.subclass, chair.extras
        );
    }

    // Alignment cannot tell which way is up, so the camera follows the first chair, which stood.
    let camera = placements[0].similarity.isometry.rotation;
    let mut picture =
        RgbaImage::from_pixel(SIDE * found.classes.len() as u32, 3 * SIDE, Rgba([255; 4]));
    for (column, class) in found.classes.iter().enumerate() {
        let is_right = |&shape: &usize| {
            let (chair, name) = (&chairs[shape], class.name.as_str());
            let truth = chair.subclass == name || chair.extras.contains(&name);
            found.assigned[shape].iter().any(|assigned| assigned.class == column) == truth
        };
        let right = (LABELLED..COUNT).filter(is_right).count();
        println!("column {}, {}: {right} of {} right", column + 1, class.name, COUNT - LABELLED);

        let chair = &chairs[class.exemplar].mesh;
        let (aligned, weights) = class.attention(chair, &placements[class.exemplar])?;
        let most = weights.iter().copied().fold(0.0, f64::max);
        let colours = weights.iter().map(|weight| heat((weight / most).powi(2))).collect();
        let painted = aligned.clone().with_colouring(Colouring::Vertex(colours))?;
        for (row, shape) in (0..).zip([chair, &aligned, &painted]) {
            imageops::overlay(
                &mut picture,
                &view(shape, &camera)?,
                column as i64 * i64::from(SIDE),
                row * i64::from(SIDE),
            );
        }
    }
    Ok(picture.save("labelling.png")?)
}

fn view(shape: &Mesh, camera: &UnitQuaternion<f64>) -> Result<RgbaImage> {
    let (up, side) = (Some(camera * Vector::y()), Some(camera * Vector::new(0.9, 0.5, 1.0)));
    let options = ThumbnailOptions { size: SIDE as usize, up, side, ..Default::default() };
    RgbaImage::from_raw(SIDE, SIDE, thumbnail(shape, &options)?.pixels().concat())
        .context("a square")
}

/// From grey at 0 to red at 1.
fn heat(share: f64) -> Rgb {
    [230.0, 30.0, 20.0].map(|red: f64| (205.0 + (red - 205.0) * share) as u8)
}
