//! The side from which a shape shows the most of what matters.

use rayon::prelude::*;
use shapeprint_mesh::{Frame, Mesh, Vector, plane_across};
use shapeprint_render::{Renderer, Scene};

use crate::{Error, error::check_values};

const PIXELS: usize = 64;
/// Sides spread over the sphere. The best is then refined with these steps, in radians.
const SIDES: usize = 96;
const STEPS: [f64; 2] = [0.16, 0.08];
/// What the surface counts for by itself, so that a shape without distinction shows its broadest side.
const PLAIN: f64 = 1e-3;

/// For each side, the integral of a function of the vertices over the picture seen from there. The
/// square around the shape's bounding ball has an area of 1.
pub fn shown(shape: &Mesh, values: &[f64], sides: &[Vector]) -> Result<Vec<f64>, Error> {
    check_values(values, shape.positions().len())?;
    integrals(&Scene::new(shape)?, values, sides)
}

/// The unit vector towards the camera that is [`shown`] the most `importance`, which has a value
/// for each vertex. Give it to [`thumbnail`](shapeprint_render::thumbnail) as the side.
pub fn icon_side(shape: &Mesh, importance: &[f64]) -> Result<Vector, Error> {
    check_values(importance, shape.positions().len())?;
    let largest = importance.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
    let values: Vec<f64> = importance.iter().map(|value| value / largest + PLAIN).collect();
    let (scene, axes) = (Scene::new(shape)?, Frame::new(shape)?.axes);
    let best = |sides: Vec<Vector>| -> Result<Vector, Error> {
        let scored = integrals(&scene, &values, &sides)?.into_iter().zip(sides);
        Ok(scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vector::z(), |best| best.1))
    };
    let spiral = |number: usize| {
        let height = 1.0 - (2 * number + 1) as f64 / SIDES as f64;
        let (sin, cos) = (number as f64 * std::f64::consts::PI * (3.0 - 5.0_f64.sqrt())).sin_cos();
        let width = (1.0 - height * height).sqrt();
        axes.tr_mul(&Vector::new(width * cos, width * sin, height))
    };
    STEPS.iter().try_fold(best((0..SIDES).map(spiral).collect())?, |side, step| {
        let [x, y] = plane_across(side).map(|way| way * *step);
        best([side, side + x, side - x, side + y, side - y].map(|side| side.normalize()).to_vec())
    })
}

fn integrals(scene: &Scene, values: &[f64], sides: &[Vector]) -> Result<Vec<f64>, Error> {
    let renderer = Renderer::new(PIXELS, PIXELS)?;
    let integral = |renderer: &mut Renderer, side: &Vector| {
        let picture = renderer.view(scene, &scene.camera(*side)?)?.values(values);
        Ok(picture.pixels().iter().map(|&value| f64::from(value)).sum::<f64>()
            / PIXELS.pow(2) as f64)
    };
    sides.par_iter().map_with(renderer, integral).collect()
}
