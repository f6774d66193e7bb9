//! A moving giraffe, put together from twelve partial scans.
//!
//! `cargo run --release --example animation [PICTURE.png]`
//!
//! The picture's rows show every other scan, that scan from the side with the colours of its
//! matches, and the whole mesh from the same side.

use image::{Rgba, RgbaImage, imageops};
use shapeprint_matching::{FrameTruth, ReconstructionScores, guide_colours, reconstruct};
use shapeprint_mesh::{Colouring, Mesh, Point, Vector};
use shapeprint_render::{Camera, Renderer, Scene};
use shapeprint_samples::{Creature, ScanOptions, Species, scan_animation};

const TILE: u32 = 400;
const GREY: [u8; 3] = [190; 3];

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "animation.png".into());
    let motion = Creature::new(Species::Giraffe, &Default::default())?.motion(&[1, 2, 3], 4);
    let scans = scan_animation(&motion, &ScanOptions { azimuth: 20.0, ..Default::default() })?;
    let frames: Vec<_> = scans.iter().map(|scan| scan.mesh.clone()).collect();
    let found = reconstruct(&frames, &Default::default())?;

    let truths =
        scans.iter().map(|s| FrameTruth { scan: &s.mesh, whole: &s.whole, sources: &s.sources });
    let scores = ReconstructionScores::new(&found, &truths.collect::<Vec<_>>())?;
    let (recovered, error) =
        (100.0 * scores.mean_shares()[0], 100.0 * scores.error.unwrap_or(f64::NAN));
    println!("{recovered:.1}% of the surface recovered, with an error of {error:.2}");

    let colours = guide_colours(&found.mesh);
    let mut picture = RgbaImage::from_pixel(6 * TILE, 3 * TILE, Rgba([255; 4]));
    for ((scan, frame), column) in frames.iter().zip(found.frames).step_by(2).zip(0..) {
        let frame = frame?;
        let matched =
            frame.map.pull_back(&colours)?.into_iter().map(|colour| colour.unwrap_or(GREY));
        let painted = scan.clone().with_colouring(Colouring::Vertex(matched.collect()))?;
        let centre = frame.mesh.bounds().map_or(Point::origin(), |bounds| bounds.centre());
        let whole = frame.mesh.with_colouring(Colouring::Vertex(colours.clone()))?;
        let views = [(scan, Vector::z()), (&painted, Vector::x()), (&whole, Vector::x())];
        for ((shape, side), row) in views.into_iter().zip(0..) {
            let tile = draw(shape, &Camera::new(centre, side, Vector::y(), 1.25)?)?;
            imageops::overlay(&mut picture, &tile, (column * TILE).into(), (row * TILE).into());
        }
    }
    imageops::thumbnail(&picture, 3 * TILE, 3 * TILE / 2).save(&path)?;
    println!("wrote {path}");
    Ok(())
}

fn draw(shape: &Mesh, camera: &Camera) -> anyhow::Result<RgbaImage> {
    let (scene, mut renderer) = (Scene::new(shape)?, Renderer::new(TILE as usize, TILE as usize)?);
    let image = renderer.view(&scene, camera)?.shaded(GREY);
    Ok(RgbaImage::from_fn(TILE, TILE, |x, y| Rgba(image[[y as usize, x as usize]])))
}
