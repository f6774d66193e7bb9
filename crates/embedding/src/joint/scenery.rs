//! Training pictures: a shape from random sides, in random light and colour, before clutter.

use image::RgbImage;
use nalgebra::Vector3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_descriptors::views::squared_up;
use shapeprint_mesh::Mesh;
use shapeprint_render::Renderer;

use crate::{
    Error,
    drawing::{SIDE, Stage, halved},
};

const DRAWN: usize = 2 * SIDE;
const MOST_LIGHTS: usize = 4;
const MOST_BLOTS: usize = 40;

type Colour = Vector3<f32>;

/// Six pictures, one with each direction of the shape's own axes up.
///
/// The clutter is rectangles on a graded ground, where Li et al. use photographs of scenes.
pub fn draw_scenes(shape: &Mesh, seed: u64) -> Result<Vec<RgbImage>, Error> {
    let shape = squared_up(shape)?;
    let stage = Stage::new(&shape)?;
    let draw = |up: usize| {
        let random = &mut Pcg64::seed_from_u64(seed.wrapping_mul(6).wrapping_add(up as u64));
        let (azimuth, elevation) =
            (random.random_range(0.0..360.0), random.random_range(0.0..35.0));
        let camera = stage.camera(up, azimuth, elevation, random.random_range(1.0..1.4))?;
        let normals = Renderer::new(DRAWN, DRAWN)?.view(&stage.scene, &camera)?.normals();
        let (background, paint, ambient) =
            (clutter(random), colour(random), random.random_range(0.1..0.5));
        let lights = 0..random.random_range(1..=MOST_LIGHTS);
        let lights: Vec<_> = lights.map(|_| light(random)).collect();
        Ok(halved(DRAWN, |at| {
            let normal = Vector3::from(normals.pixels()[at]);
            if normal == Vector3::zeros() {
                return background[at].into();
            }
            let diffuse: f32 = lights.iter().map(|light| light.dot(&normal).max(0.0)).sum();
            (paint * (ambient + diffuse)).map(|level| level.min(255.0)).into()
        }))
    };
    (0..6).into_par_iter().map(draw).collect()
}

/// Between grey and fully saturated.
fn colour(random: &mut Pcg64) -> Colour {
    let pure = Colour::from_fn(|_, _| random.random());
    Colour::repeat(random.random()).lerp(&pure, random.random()) * 255.0
}

/// A direction on the viewer's side, times a strength.
fn light(random: &mut Pcg64) -> Vector3<f32> {
    let towards = Vector3::new(random.random_range(-1.0..1.0), random.random_range(-0.3..1.0), 0.6);
    towards.normalize() * random.random_range(0.3..0.7)
}

fn clutter(random: &mut Pcg64) -> Vec<Colour> {
    let (top, bottom) = (colour(random), colour(random));
    let rows = (0..DRAWN).map(|row| [top.lerp(&bottom, row as f32 / DRAWN as f32); DRAWN]);
    let mut rows: Vec<_> = rows.collect();
    for _ in 0..random.random_range(0..=MOST_BLOTS) {
        let [down, across] = [(); 2].map(|()| {
            let start = random.random_range(0..DRAWN);
            start..DRAWN.min(start + 2 + (random.random::<f32>().powi(3) * DRAWN as f32) as usize)
        });
        let (paint, opacity) = (colour(random), random.random());
        for pixel in rows[down].iter_mut().flat_map(|row| &mut row[across.clone()]) {
            *pixel = pixel.lerp(&paint, opacity);
        }
    }
    rows.into_flattened()
}
