//! Coloured shapes side by side in one picture.

use anyhow::Result;
use image::{Rgba, RgbaImage};
use shapeprint_mesh::{Colouring, Mesh, Rgb};
use shapeprint_render::{ThumbnailOptions, thumbnail};

/// Each shape comes with a colour for each vertex, and gets a square of `size` pixels.
pub fn save(path: &str, shapes: Vec<(Mesh, Vec<Rgb>)>, size: u32) -> Result<()> {
    save_with(path, shapes, &ThumbnailOptions { size: size as usize, ..Default::default() })
}

/// The same, from a chosen side.
pub fn save_with(
    path: &str,
    shapes: Vec<(Mesh, Vec<Rgb>)>,
    options: &ThumbnailOptions,
) -> Result<()> {
    let (size, mut views) = (options.size as u32, Vec::new());
    for (shape, colours) in shapes {
        views.push(thumbnail(&shape.with_colouring(Colouring::Vertex(colours))?, options)?);
    }
    let pixel =
        |x: u32, y: u32| Rgba(views[(x / size) as usize][[y as usize, (x % size) as usize]]);
    RgbaImage::from_fn(views.len() as u32 * size, size, pixel).save(path)?;
    println!("Wrote {path}");
    Ok(())
}
