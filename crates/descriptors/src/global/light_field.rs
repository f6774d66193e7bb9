//! Chen, Tian, Shen and Ouhyoung, *On Visual Similarity Based 3D Model Retrieval* (2003).
//!
//! The paper spreads ten light fields over all orientations. Here the shape is first put on its
//! principal axes, where four suffice, and each counts in the distance, not only the best. Outlines
//! are sampled by angle, not traced, so that a silhouette may be in pieces.

use std::{f64::consts::FRAC_PI_2, sync::LazyLock};

use nalgebra::{Matrix3, Rotation3};
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Frame, Mesh, Point, Vector, with_simd};
use shapeprint_render::{Camera, Renderer, Scene};

use super::{
    silhouette::{self, FEATURES},
    surface::sample,
};
use crate::{Error, error::check_range};

/// Surface points drawn into each silhouette, so that wires and sheets seen edge on show.
const POINTS: usize = 2048;
const FIELDS: usize = 4;
const FIELD_PAIRS: usize = FIELDS * FIELDS;
/// One for each pair of opposite corners of a dodecahedron, which see mirror images.
const VIEWS: usize = 10;
const IMAGES: usize = VIEWS * FIELDS;
/// A signature is ordered by feature, then view, then field.
const LENGTH: usize = FEATURES * IMAGES;

static CORNERS: LazyLock<[Vector; VIEWS]> = LazyLock::new(|| {
    let golden = (1.0 + 5.0_f64.sqrt()) / 2.0;
    let (long, short) = (golden, 1.0 / golden);
    let of_cube = [[1.0, 1.0, 1.0], [1.0, 1.0, -1.0], [1.0, -1.0, 1.0], [-1.0, 1.0, 1.0]];
    let others = [short, -short].map(|s| [[0.0, s, long], [s, long, 0.0], [long, 0.0, s]]);
    let corners = [&of_cube[..], others.as_flattened()].concat();
    std::array::from_fn(|view| Vector::from(corners[view]).normalize())
});

/// Where each of the 60 rotations of the dodecahedron takes each view.
static ROTATIONS: LazyLock<Vec<[u8; VIEWS]>> = LazyLock::new(|| {
    // A rotation is fixed by where it takes one directed edge.
    let corners = || CORNERS.iter().flat_map(|&corner| [corner, -corner]);
    let pairs = corners().flat_map(|from| corners().map(move |to| (from, to)));
    let edges: Vec<Matrix3<f64>> = (pairs.filter(|(from, to)| (0.7..0.8).contains(&from.dot(to))))
        .map(|(from, to)| Rotation3::face_towards(&from, &to).into())
        .collect();
    let view_along = |direction: Vector| {
        let nearness = |view: &u8| CORNERS[usize::from(*view)].dot(&direction).abs();
        (0..VIEWS as u8).max_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap_or(0)
    };
    edges
        .iter()
        .map(|edge| CORNERS.map(|corner| view_along(edge * edges[0].tr_mul(&corner))))
        .collect()
});

/// Options of [`light_field`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LightFieldOptions {
    /// Pixels along each side of a silhouette, from 16 to 1,024. Default 127: an odd number keeps the
    /// axes off the borders between pixels.
    pub resolution: usize,
}

impl Default for LightFieldOptions {
    fn default() -> Self {
        Self { resolution: 127 }
    }
}

/// The light field descriptor: 35 Zernike and 10 Fourier magnitudes of each of 40 silhouettes, seen
/// from the corners of four dodecahedra.
pub fn light_field(shape: &Mesh, options: &LightFieldOptions) -> Result<Vec<f32>, Error> {
    let side = options.resolution;
    check_range("resolution", side, 16..=1024)?;
    let frame = Frame::new(shape)?;
    let shape = frame.normalise(shape)?;
    let (scene, mut renderer) = (Scene::new(&shape)?, Renderer::new(side, side)?);

    // Two fields share the axes' mirror planes. Two more have a corner on the shortest axis.
    let quarter_turn = Rotation3::from_axis_angle(&Vector::z_axis(), FRAC_PI_2);
    let tilt = Rotation3::look_at_lh(&CORNERS[4], &Vector::y());
    let fields = [Rotation3::identity(), quarter_turn, tilt, quarter_turn * tilt];
    let (points, half) = (sample(&shape, POINTS, 0)?, side as f64 / 2.0);
    let mut signature = vec![0.0; LENGTH];
    for (field, rotation) in fields.iter().enumerate() {
        for (view, corner) in CORNERS.iter().enumerate() {
            let (from, up) = (rotation * corner, rotation * Vector::x());
            let camera = Camera::new(Point::origin(), from, up, frame.reach)?;
            let mut pixels = renderer.view(&scene, &camera)?.silhouette().into_pixels();
            let to_pixels = camera.axes() * (half / frame.reach);
            for seen in points.iter().map(|point| to_pixels * point) {
                let [row, column] = [-seen.y, seen.x].map(|x| ((half + x) as usize).min(side - 1));
                pixels[row * side + column] = true;
            }
            let features = silhouette::features(&pixels, side).ok_or(Error::Invisible)?;
            let places = signature[view * FIELDS + field..].iter_mut().step_by(IMAGES);
            places.zip(features).for_each(|(place, feature)| *place = feature);
        }
    }
    Ok(signature)
}

/// The mean L1 distance between corresponding silhouettes, when each field of either signature is
/// matched with the best field of the other, in the best of their 60 relative rotations. What is
/// not a [`light_field`] signature is infinitely far.
pub fn light_field_distance(a: &[f32], b: &[f32]) -> f32 {
    if a.len() != LENGTH || b.len() != LENGTH {
        return f32::INFINITY;
    }
    // Sums run in the order of the first signature's views, so a fixed choice keeps them symmetric.
    let (a, b) = if a <= b { (a, b) } else { (b, a) };
    let (a, b, rotations) = (a.as_chunks::<IMAGES>().0, b.as_chunks::<IMAGES>().0, &*ROTATIONS);
    with_simd(
        #[inline(always)]
        || {
            // By the two views, with a lane for each pair of fields.
            let mut between = [[[0.0; FIELD_PAIRS]; VIEWS]; VIEWS];
            for image in 0..IMAGES {
                let mut sums = [0.0; IMAGES];
                for (a, b) in a.iter().zip(b) {
                    sums.iter_mut().zip(b).for_each(|(sum, b)| *sum += (a[image] - b).abs());
                }
                for (pairs, sums) in between[image / FIELDS].iter_mut().zip(sums.chunks(FIELDS)) {
                    pairs[image % FIELDS * FIELDS..][..FIELDS].copy_from_slice(sums);
                }
            }
            let mut least = [f32::INFINITY; FIELD_PAIRS];
            for rotation in rotations {
                let mut sums = [0.0; FIELD_PAIRS];
                for (between, &view) in between.iter().zip(rotation) {
                    sums.iter_mut().zip(&between[usize::from(view)]).for_each(|(sum, d)| *sum += d);
                }
                least
                    .iter_mut()
                    .zip(sums)
                    .for_each(|(least, sum)| *least = if sum < *least { sum } else { *least });
            }
            let best = |first: usize, step: usize| {
                (0..FIELDS).map(|other| least[first + other * step]).fold(f32::INFINITY, f32::min)
            };
            let both_ways = (0..FIELDS).map(|field| best(field * FIELDS, 1) + best(field, FIELDS));
            both_ways.sum::<f32>() / (2 * IMAGES) as f32
        },
    )
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_rotations_are_a_group_of_sixty() {
        let group: HashSet<_> = ROTATIONS.iter().collect();
        assert_eq!(group.len(), 60);
        for first in &group {
            assert!(group.iter().all(|then| group.contains(&first.map(|v| then[usize::from(v)]))));
        }
    }

    #[test]
    fn the_distance_finds_rotated_and_reordered_fields() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let signature: Vec<f32> = (0..LENGTH).map(|_| random.random()).collect();
        let shuffled = |index: usize| {
            let (feature, view, field) = (index / IMAGES, index % IMAGES / FIELDS, index % FIELDS);
            let view = usize::from(ROTATIONS[7 + 13 * field][view]);
            signature[feature * IMAGES + view * FIELDS + (field + 1) % FIELDS] + 0.01
        };
        let other: Vec<f32> = (0..LENGTH).map(shuffled).collect();
        assert!((light_field_distance(&signature, &other) - 0.01 * FEATURES as f32).abs() < 1e-4);
    }
}
