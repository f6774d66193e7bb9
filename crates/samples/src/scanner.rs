//! A virtual range scanner that circles an animation.

use std::f64::consts::TAU;

use nalgebra::Isometry3;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::{Bounds, Mesh, Point, RayCaster, Triangle, Vector};

use crate::{
    Error,
    error::check_range,
    random::{gaussian, random_rotation},
};

/// From the camera to the middle of the animation, in diagonals of the box around it.
const DISTANCE: f64 = 2.0;
/// The cosine of 80°. A surface that is seen more obliquely returns nothing.
const GRAZING: f64 = 0.174;
/// Neighbouring pixels are joined if their true depths differ by less than this many pixel widths.
const DEPTH_STEP: f64 = 4.0;

/// The coordinates in which scans are given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Coordinates {
    /// The camera's own: it sits at the origin and looks along −z, with +y up.
    #[default]
    Camera,
    /// The animation's, as if the camera's path were known.
    World,
    /// Each scan is turned and shifted at random.
    Random,
}

/// The camera of [`scan_animation`]. It circles the y axis through the middle of the animation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScanOptions {
    /// Pixels across the square image, which just holds the ball around the animation. From 16 to
    /// 4,096. Default: 256.
    pub resolution: usize,
    /// Circles during the whole animation, from −1,000 to 1,000. Default: 1.
    pub turns: f64,
    /// Degrees from +z towards +x at the first frame. Default: 0.
    pub azimuth: f64,
    /// Degrees above level, from −89 to 89. Default: 15.
    pub elevation: f64,
    /// The standard deviation of depth, as a share of the diagonal of the box around the animation.
    /// Up to 0.1. Default: 0.001.
    pub noise: f64,
    /// Default: the camera's.
    pub coordinates: Coordinates,
    /// Of the noise, the order of the points, and random coordinates. Default: 0.
    pub seed: u64,
}

impl Default for ScanOptions {
    fn default() -> Self {
        Self {
            resolution: 256,
            turns: 1.0,
            azimuth: 0.0,
            elevation: 15.0,
            noise: 0.001,
            coordinates: Coordinates::Camera,
            seed: 0,
        }
    }
}

/// What the camera saw of one frame, and the truth behind it.
#[derive(Debug, Clone)]
pub struct RangeScan {
    /// A vertex for each pixel that met the surface, in random order, joined except across jumps in
    /// depth. Triangles face the camera.
    pub mesh: Mesh,
    /// The whole frame, in the scan's coordinates.
    pub whole: Mesh,
    /// For each vertex of the scan, the nearest corner of the frame's triangle that was hit.
    pub sources: Vec<u32>,
    /// Where the camera was, in the scan's coordinates.
    pub camera: Point,
}

/// Scans each frame once, through a pinhole camera that moves on between frames.
///
/// The frames need triangles, but need not share them.
pub fn scan_animation(frames: &[Mesh], options: &ScanOptions) -> Result<Vec<RangeScan>, Error> {
    check_range("resolution", options.resolution as f64, 16.0..=4096.0)?;
    check_range("turns", options.turns, -1000.0..=1000.0)?;
    check_range("azimuth", options.azimuth, -360.0..=360.0)?;
    check_range("elevation", options.elevation, -89.0..=89.0)?;
    check_range("noise", options.noise, 0.0..=0.1)?;
    if let Some(frame) = frames.iter().position(|frame| !frame.area().is_normal()) {
        return Err(Error::NothingToScan { frame });
    }
    let corners = frames.iter().flat_map(|f| f.triangles().iter().flat_map(|t| f.corners(t)));
    let Some(bounds) = Bounds::around(corners) else { return Ok(Vec::new()) };
    let diagonal = bounds.extent().norm();
    let scan = |(number, frame): (usize, &Mesh)| {
        let progress = number as f64 / frames.len() as f64;
        let azimuth = options.azimuth.to_radians() + TAU * options.turns * progress;
        let (rise, run) = options.elevation.to_radians().sin_cos();
        let side = Vector::new(run * azimuth.sin(), rise, run * azimuth.cos());
        let eye = bounds.centre() + side * (DISTANCE * diagonal);
        let to_camera = Isometry3::look_at_rh(&eye, &bounds.centre(), &Vector::y());
        let mut random = Pcg64::seed_from_u64(options.seed.rotate_left(32) ^ number as u64);
        let seen = frame.map_positions(|point| to_camera * point)?;
        let (mesh, sources) = range_image(&seen, options, diagonal, &mut random)?;
        let placement = match options.coordinates {
            Coordinates::Camera => Isometry3::identity(),
            Coordinates::World => to_camera.inverse(),
            Coordinates::Random => {
                let shift = Vector::from_fn(|_, _| diagonal * gaussian(&mut random));
                Isometry3::from_parts(shift.into(), random_rotation(&mut random))
            }
        };
        Ok(RangeScan {
            mesh: mesh.map_positions(|point| placement * point)?,
            whole: seen.map_positions(|point| placement * point)?,
            sources,
            camera: placement * Point::origin(),
        })
    };
    frames.par_iter().enumerate().map(scan).collect()
}

/// Where a pixel's ray met the surface.
struct Echo {
    pixel: usize,
    position: Point,
    source: u32,
}

/// Scans a frame that is in the camera's coordinates.
fn range_image(
    frame: &Mesh,
    &ScanOptions { resolution, noise, .. }: &ScanOptions,
    diagonal: f64,
    random: &mut impl Rng,
) -> Result<(Mesh, Vec<u32>), Error> {
    let pixel_width = 2.0 * (0.5 / DISTANCE).asin().tan() / resolution as f64;
    let offset = |place: usize| (place as f64 - 0.5 * (resolution - 1) as f64) * pixel_width;
    let caster = RayCaster::new(frame);
    let echo = |pixel: usize| {
        let ray = Vector::new(offset(pixel % resolution), offset(pixel / resolution), -1.0);
        let ray = ray.normalize();
        let hit = caster.cast(&Point::origin(), &ray, 0.0)?;
        let (triangle, position) = (frame.element(hit.triangle), Point::from(ray * hit.distance));
        let gap = |vertex: &u32| (frame.positions()[*vertex as usize] - position).norm();
        let source = triangle.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let facing = frame.area_vector(&triangle).normalize().dot(&ray).abs();
        (facing > GRAZING).then_some(Echo { pixel, position, source })
    };
    let mut echoes: Vec<_> = (0..resolution.pow(2)).into_par_iter().filter_map(echo).collect();
    echoes.shuffle(random);
    let triangles = join_pixels(&echoes, resolution, DEPTH_STEP * pixel_width);
    let noisy = |Echo { position, .. }: &Echo| {
        position + position.coords.normalize() * (noise * diagonal * gaussian(random))
    };
    let mesh = Mesh::new(echoes.iter().map(noisy).collect(), triangles)?;
    Ok((mesh, echoes.iter().map(|echo| echo.source).collect()))
}

/// Two triangles for each square of pixels, or one where a corner is missing or too far behind.
fn join_pixels(echoes: &[Echo], resolution: usize, relative_step: f64) -> Vec<Triangle> {
    let mut numbers = vec![None; resolution.pow(2)];
    echoes.iter().zip(0..).for_each(|(echo, number)| numbers[echo.pixel] = Some(number));
    let triangle = |pixels: [usize; 3]| {
        let corners: Triangle = [numbers[pixels[0]]?, numbers[pixels[1]]?, numbers[pixels[2]]?];
        let [a, b, c] = corners.map(|corner| -echoes[corner as usize].position.z);
        (a.max(b).max(c) < a.min(b).min(c) * (1.0 + relative_step)).then_some(corners)
    };
    let square = |a: usize| {
        let [b, c, d] = [a + 1, a + resolution + 1, a + resolution];
        match [[a, b, c], [a, c, d]].map(triangle) {
            [None, None] => [[a, b, d], [b, c, d]].map(triangle),
            halves => halves,
        }
    };
    let squares = (0..resolution * (resolution - 1)).filter(|a| (a + 1) % resolution != 0);
    squares.flat_map(square).flatten().collect()
}
