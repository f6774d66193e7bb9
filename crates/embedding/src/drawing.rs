//! The pictures of a shape that the network sees.

use std::array::from_fn;

use image::{Rgb, RgbImage};
use rayon::prelude::*;
use shapeprint_descriptors::views::squared_up;
use shapeprint_mesh::{Bounds, Mesh, Point, Vector, with_simd};
use shapeprint_render::{Camera, Renderer, Scene, View};

use crate::Error;

/// How many views a shape has.
pub const VIEWS: usize = 12;
/// Pixels on a side of a view. It is drawn twice as large, and averaged.
pub(crate) const SIDE: usize = 224;
const DRAWN: usize = 2 * SIDE;
/// How much larger than its subject a picture is.
pub(crate) const MARGIN: f64 = 1.05;
pub(crate) const WHITE: [u8; 3] = [255; 3];

/// A three-quarter view, in degrees.
const AZIMUTH: f64 = 30.0;
const ELEVATION: f64 = 20.0;
/// The surface's colour, how much of its shading is kept, and the share of light that a line keeps.
pub(crate) const GREY: u8 = 200;
const CONTRAST: f32 = 0.8;
pub(crate) const LINE_TONE: f32 = 0.4;
/// A line is drawn where the surface bends by more than 50°, or its depth jumps by this many pixels.
const CREASE_COSINE: f32 = 0.643;
const JUMP: f32 = 0.04 * DRAWN as f32;

/// Grey pictures with dark outlines and creases, each just large enough for the shape.
///
/// The shape is [turned to its own axes](squared_up). Each of the six directions along those is up
/// in two views, from opposite sides, so two show it upright whichever way the file had it.
pub fn draw_views(shape: &Mesh) -> Result<Vec<RgbImage>, Error> {
    let shape = squared_up(shape)?;
    let stage = Stage::new(&shape)?;
    let draw = |view: usize| {
        let mut renderer = Renderer::new(DRAWN, DRAWN)?;
        let camera =
            stage.camera(view / 2, AZIMUTH + 180.0 * (view % 2) as f64, ELEVATION, MARGIN)?;
        // The balls that stand for a cloud's points meet in creases everywhere.
        let crease = if shape.is_point_cloud() { -1.0 } else { CREASE_COSINE };
        let tones = tones(&renderer.view(&stage.scene, &camera)?, crease);
        Ok(halved(DRAWN, |at| [tones[at]; 3]))
    };
    (0..VIEWS).into_par_iter().map(draw).collect()
}

/// A shape, ready to be framed from any side.
pub(crate) struct Stage<'a> {
    pub scene: Scene<'a>,
    /// The vertices that are drawn.
    points: Vec<Point>,
}

impl<'a> Stage<'a> {
    pub fn new(shape: &'a Mesh) -> Result<Self, Error> {
        let is_drawn = shape.used_vertices();
        let points = shape.positions().iter().zip(is_drawn).filter_map(|(&p, is)| is.then_some(p));
        Ok(Self { scene: Scene::new(shape)?, points: points.collect() })
    }

    /// `up` counts +x, −x, +y and so on. Angles are in degrees.
    pub fn camera(
        &self,
        up: usize,
        azimuth: f64,
        elevation: f64,
        margin: f64,
    ) -> Result<Camera, Error> {
        let front = Vector::ith((up / 2 + 1) % 3, 1.0);
        let up = Vector::ith(up / 2, if up.is_multiple_of(2) { 1.0 } else { -1.0 });
        let ((sin, cos), (rise, run)) =
            (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
        let side = (up.cross(&front) * sin + front * cos) * run + up * rise;
        let axes = *Camera::new(Point::origin(), side, up, 1.0)?.axes();
        let bounds = Bounds::around(self.points.iter().map(|point| axes * point));
        let bounds = bounds.ok_or(shapeprint_render::Error::Empty)?;
        // The second term keeps a needle seen from its tip within the renderer's range.
        let radius = (bounds.extent().xy().max() / 2.0).max(bounds.extent().z / 8.0) * margin;
        Ok(Camera::new(axes.tr_mul(&bounds.centre().coords).into(), side, up, radius)?)
    }
}

fn tones(view: &View, crease: f32) -> Vec<f32> {
    let (shaded, mut depths) = (view.shaded([GREY; 3]), view.depth().into_pixels());
    let mut tones = vec![0.0; DRAWN * DRAWN];
    with_simd(
        #[inline(always)]
        || {
            for ((tone, depth), &[grey, .., opacity]) in
                tones.iter_mut().zip(&mut depths).zip(shaded.pixels())
            {
                *tone = if opacity == 0 { 255.0 } else { 255.0 - CONTRAST * f32::from(255 - grey) };
                *depth = depth.min(100.0) * (DRAWN / 2) as f32;
            }
            let inner = &mut tones[DRAWN..DRAWN * (DRAWN - 1)];
            let [above, left, own, right, below] =
                [0, DRAWN - 1, DRAWN, DRAWN + 1, 2 * DRAWN].map(|at| &depths[at..][..inner.len()]);
            for (at, tone) in inner.iter_mut().enumerate() {
                let is_line = is_edge(own[at] - left[at], right[at] - own[at], crease)
                    | is_edge(own[at] - above[at], below[at] - own[at], crease);
                *tone *= if is_line { LINE_TONE } else { 1.0 };
            }
        },
    );
    tones
}

/// From the slopes on either side of a pixel.
#[inline(always)]
fn is_edge(before: f32, after: f32, crease: f32) -> bool {
    let lengths = ((1.0 + before * before) * (1.0 + after * after)).sqrt();
    (1.0 + before * after < crease * lengths) | ((before - after).abs() > JUMP)
}

/// The mean of every four pixels of a square picture, whose pixels are numbered in rows.
pub(crate) fn halved(side: usize, pixel: impl Fn(usize) -> [f32; 3]) -> RgbImage {
    RgbImage::from_fn(side as u32 / 2, side as u32 / 2, |x, y| {
        let corner = 2 * (y as usize * side + x as usize);
        let [a, b, c, d] = [0, 1, side, side + 1].map(|offset| pixel(corner + offset));
        Rgb(from_fn(|at| ((a[at] + b[at] + c[at] + d[at]) / 4.0 + 0.5) as u8))
    })
}
