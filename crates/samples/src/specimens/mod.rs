//! Specimens of one organ, which differ by smooth growth and have a known correspondence.

mod organs;

use std::f64::consts::TAU;

use nalgebra::Matrix3;
pub use organs::Organ;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::{
    Edges, Handedness, KdTree, Mesh, Point, Proximity, SimplifyOptions, Vector, repair, simplify,
};

use crate::{
    Error,
    error::check_range,
    random::{random_direction, random_rotation},
};

/// At a variation of 1, the most that an entry of the linear stretch departs from the identity's.
const STRETCH: f64 = 0.15;
/// How many waves bend a specimen, and the steepest slope of each at a variation of 1.
const WAVES: usize = 16;
const SLOPE: f64 = 0.11;

/// What [`specimens()`] makes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpecimenOptions {
    /// How many, from 1 to 10,000. Default: 12.
    pub count: usize,
    /// About how many vertices each has, from 100 to the ancestor's. Default: 2,500.
    pub vertices: usize,
    /// Up to 2. The default, 1, stretches by up to about a third in places.
    pub variation: f64,
    /// Up to 0.3: how deep a border is chipped, as a share of the radius. Default: 0.
    pub chipping: f64,
    /// Whether every other specimen is a mirror image. Default: yes.
    pub mirror_half: bool,
    /// Default: 0.
    pub seed: u64,
}

impl Default for SpecimenOptions {
    fn default() -> Self {
        let (count, vertices) = (12, 2500);
        Self { count, vertices, variation: 1.0, chipping: 0.0, mirror_half: true, seed: 0 }
    }
}

/// One individual, in a place and at a scale of its own.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Specimen {
    /// The surface, meshed like no other.
    pub mesh: Mesh,
    /// The same surface, unchipped, with the ancestor's vertex numbers and triangles.
    pub truth: Mesh,
    /// Whether it is a mirror image of the ancestor.
    pub handedness: Handedness,
    /// The diagonal of its bounding box along the ancestor's axes.
    pub diagonal: f64,
}

/// Descendants of any fine mesh, such as an [`Organ::ancestor`]. Each is stretched and bent, so
/// that distances are not kept, and is then meshed anew, turned, moved and scaled at random.
pub fn specimens(ancestor: &Mesh, options: &SpecimenOptions) -> Result<Vec<Specimen>, Error> {
    check_range("count", options.count as f64, 1.0..=10_000.0)?;
    check_range("vertices", options.vertices as f64, 100.0..=ancestor.positions().len() as f64)?;
    check_range("variation", options.variation, 0.0..=2.0)?;
    check_range("chipping", options.chipping, 0.0..=0.3)?;
    let (centre, radius) = (ancestor.centroid(), ancestor.radius());
    let ancestor = ancestor.map_positions(|point| Point::from((point - centre) / radius))?;
    let depths = depths(&ancestor);
    let mut seeds = Pcg64::seed_from_u64(options.seed);
    let randoms: Vec<_> = (0..options.count).map(|_| Pcg64::from_rng(&mut seeds)).collect();
    let descend = |(number, mut random): (usize, Pcg64)| {
        let grown = ancestor.map_positions(growth(options.variation, &mut random))?;
        let chips = waves(3.0..25.0, &mut random);
        let is_kept = |vertex: &u32| {
            let chip = 0.5 + 2.0 * chips(&grown.positions()[*vertex as usize]).x;
            depths[*vertex as usize] >= options.chipping * chip.clamp(0.0, 1.0)
        };
        let kept = grown.triangles().iter().filter(|triangle| triangle.iter().all(is_kept));
        let chipped = Mesh::new(grown.positions().to_vec(), kept.copied().collect())?;
        let mesh = remeshed(&repair(&chipped).mesh, options.vertices, &mut random)?;

        let is_mirrored = options.mirror_half && number % 2 == 1;
        let scale = random.random_range(-1.0..1.0_f64).exp2();
        let turn = random_rotation(&mut random).to_rotation_matrix().into_inner();
        let linear = turn * if is_mirrored { -scale } else { scale };
        let shift = within_cube(&mut random) * 10.0;
        let place = |point: &Point| linear * point + shift;
        Ok(Specimen {
            mesh: repair(&mesh.map_positions(place)?).mesh,
            truth: grown.map_positions(place)?,
            handedness: if is_mirrored { Handedness::Mirrored } else { Handedness::Same },
            diagonal: scale * grown.bounds().map_or(0.0, |bounds| bounds.extent().norm()),
        })
    };
    randoms.into_par_iter().enumerate().map(descend).collect()
}

/// How far landmarks are from corresponding, as a share of the diagonal.
///
/// Each landmark of each specimen is carried to every other by the truth, and compared with the
/// same landmark there. The result is the mean. The specimens must have one ancestor.
pub fn landmark_error(marked: &[(&Specimen, &[Point])]) -> f64 {
    let (mut sum, mut count) = (0.0, 0.0);
    for (from, (source, points)) in marked.iter().enumerate() {
        let surface = Proximity::new(source.truth.clone());
        let places: Vec<_> = points.iter().map(|point| surface.closest(point)).collect();
        for (_, (target, found)) in marked.iter().enumerate().filter(|(to, _)| *to != from) {
            for (place, found) in places.iter().zip(*found) {
                let miss = place.map_or(f64::NAN, |place| {
                    let corners = target.truth.corners(&target.truth.element(place.element));
                    let parts = corners.iter().zip(place.weights);
                    parts.map(|(corner, w)| (corner - found) * f64::from(w)).sum::<Vector>().norm()
                });
                (sum, count) = (sum + miss / target.diagonal, count + 1.0);
            }
        }
    }
    sum / count
}

fn within_cube(random: &mut Pcg64) -> Vector {
    Vector::from_fn(|_, _| random.random_range(-1.0..1.0))
}

fn growth(variation: f64, random: &mut Pcg64) -> impl Fn(&Point) -> Point + use<> {
    let stretch = Matrix3::from_fn(|_, _| random.random_range(-STRETCH..STRETCH));
    let bend = waves(1.5..7.0, random);
    move |point| point + (stretch * point.coords + bend(point) * SLOPE) * variation
}

/// A sum of plane waves of these angular frequencies, each with a slope of at most about 1.
fn waves(band: std::ops::Range<f64>, random: &mut Pcg64) -> impl Fn(&Point) -> Vector + use<> {
    let waves: [_; WAVES] = std::array::from_fn(|_| {
        let frequency = random.random_range(band.clone());
        let along = random_direction(random) * frequency;
        (along, random.random_range(0.0..TAU), within_cube(random) / frequency)
    });
    move |point| {
        let wave = |(along, phase, swing): &(Vector, f64, Vector)| {
            swing * (along.dot(&point.coords) + phase).sin()
        };
        waves.iter().map(wave).sum()
    }
}

/// The distance from each vertex to the border; infinite on a closed surface.
fn depths(mesh: &Mesh) -> Vec<f64> {
    let edges = Edges::new(mesh);
    let open = (0..edges.ends().len()).filter(|&edge| edges.sides(edge).len() == 1);
    let ends = open.flat_map(|edge| edges.ends()[edge]);
    let border: Vec<_> = ends.map(|vertex| mesh.positions()[vertex as usize]).collect();
    let tree = KdTree::new(&border);
    let depth = |point| Some((border[tree.nearest(point)? as usize] - point).norm());
    mesh.positions().iter().map(|point| depth(point).unwrap_or(f64::INFINITY)).collect()
}

/// Simplified in a random order, to within a fifth of `vertices`.
fn remeshed(mesh: &Mesh, vertices: usize, random: &mut Pcg64) -> Result<Mesh, Error> {
    let weights: Vec<_> = mesh.positions().iter().map(|_| random.random_range(0.1..1.0)).collect();
    let triangles = 2.0 * vertices as f64 * random.random_range(0.8..1.2);
    let options = SimplifyOptions {
        vertex_weights: Some(&weights),
        evenness: 0.01,
        ..SimplifyOptions::to_triangles(triangles as usize)
    };
    Ok(simplify(mesh, &options)?.mesh)
}
