use shapeprint_mesh::{Mesh, Rgb, Vector};

use crate::{Camera, Error, Image, Renderer, Rgba, Scene, error::check_side, viewpoint};

const MAX_SIZE: usize = 1024;

/// How to draw a [`thumbnail`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ThumbnailOptions {
    /// Pixels on a side, up to 1,024. Default: 128.
    pub size: usize,
    /// The colour of a shape that has none of its own. Default: a light blue.
    pub colour: Rgb,
    /// Which way is up. Default: +z for a shape that stands on the plane z = 0, and else +y.
    pub up: Option<Vector>,
    /// The side to look from. Default: a little above and round from the broadest.
    pub side: Option<Vector>,
}

impl Default for ThumbnailOptions {
    fn default() -> Self {
        Self { size: 128, colour: [150, 186, 226], up: None, side: None }
    }
}

/// The camera that [`thumbnail`] uses.
pub fn thumbnail_camera(mesh: &Mesh, options: &ThumbnailOptions) -> Result<Camera, Error> {
    viewpoint::choose(&Scene::new(mesh)?, options.up, options.side)
}

/// A square, anti-aliased picture of a shape's broadest side, on a clear background.
pub fn thumbnail(mesh: &Mesh, options: &ThumbnailOptions) -> Result<Image<Rgba>, Error> {
    let size = options.size;
    check_side(size, MAX_SIZE)?;
    let scene = Scene::new(mesh)?;
    let camera = viewpoint::choose(&scene, options.up, options.side)?;
    let samples = if size <= MAX_SIZE / 2 { 3 } else { 2 };
    let mut renderer = Renderer::new(samples * size, samples * size)?;
    let large = renderer.view(&scene, &camera)?.shaded(options.colour);
    Ok(Image::from_fn(size, size, |[row, column]| {
        let mut sums = [0; 4];
        for line in large.pixels().chunks(large.width()).skip(samples * row).take(samples) {
            for sample in &line[samples * column..][..samples] {
                sums = std::array::from_fn(|channel| sums[channel] + u32::from(sample[channel]));
            }
        }
        // The background adds nothing, so colour is the mean over the covered samples alone.
        let covered = sums[3] / u32::from(u8::MAX);
        if covered == 0 {
            return Rgba::default();
        }
        let counts = [covered, covered, covered, (samples * samples) as u32];
        std::array::from_fn(|channel| {
            ((sums[channel] + counts[channel] / 2) / counts[channel]) as u8
        })
    }))
}
