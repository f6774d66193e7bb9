use std::{array::from_fn, sync::LazyLock};

use nalgebra::{Matrix3, Vector2};
use ndarray::{Array2, aview2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Point, Vector};
use shapeprint_render::{Camera, Renderer, Scene};

use super::{
    gradients::{CELLS, DIRECTIONS, DRAWN, histogram},
    poses::poses,
    symmetry::{REPRESENTATIONS, SYMMETRIES, symmetries},
};
use crate::Error;

/// Half the width of a view, in root mean square radii. Losing the tips is worth the detail.
const VIEW_RADIUS: f64 = 1.6;
const FACE_VIEWS: usize = 6;
const VIEWS: usize = 18;
const VIEW_LENGTH: usize = CELLS * CELLS * DIRECTIONS;
/// A histogram's entries are stored in steps of this.
const STEP: f32 = 1.0 / 512.0;
/// A quarter of a view from a face, and a quarter of one from an edge.
pub(super) const CHANNELS: usize = VIEW_LENGTH / 2;

/// Histograms of depth gradients in views from the 6 faces and 12 edges of a cube around a shape,
/// in one or two poses: 5 kB for each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewHistograms {
    /// By pose, view, row, column and direction.
    steps: Vec<u8>,
}

impl ViewHistograms {
    /// Draws and measures the views, in time linear in the triangles. Colour is ignored.
    ///
    /// Fails only if the shape is empty or a single point. One too thin to cover any pixel is drawn
    /// as its vertices.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let measure_pose = |pose: &Mesh| {
            let steps = if pose.is_point_cloud() { Vec::new() } else { measure(pose)? };
            if steps.iter().any(|&step| step > 0) {
                return Ok(steps);
            }
            measure(&thinned(pose)?)
        };
        let steps: Result<Vec<_>, Error> = poses(shape)?.par_iter().map(measure_pose).collect();
        Ok(Self { steps: steps?.concat() })
    }

    /// For each pose, a row of [`CHANNELS`] for each entry of [`REPRESENTATIONS`].
    pub(super) fn transforms(&self) -> impl Iterator<Item = Array2<f32>> {
        self.steps.chunks_exact(VIEWS * VIEW_LENGTH).map(|steps| {
            let quarters = Array2::from_shape_fn((SYMMETRIES, CHANNELS), |(symmetry, channel)| {
                // The quarters cover each view from a face twice.
                let weight = if channel < CHANNELS / 2 { 0.5_f32.sqrt() * STEP } else { STEP };
                weight * f32::from(steps[usize::from(QUARTERS[symmetry][channel])])
            });
            aview2(&*REPRESENTATIONS).dot(&quarters)
        })
    }
}

/// The centre of each pixel-sized cube that holds a vertex. That bounds the cost of drawing a scan.
fn thinned(pose: &Mesh) -> Result<Mesh, Error> {
    let pixel = 2.0 * VIEW_RADIUS / DRAWN as f64;
    let cube = |point: &Point| point.map(|coordinate| (coordinate / pixel).round() as i16);
    let mut seen = FxHashSet::default();
    let cubes = pose.positions().iter().map(cube).filter(|&cube| seen.insert(cube));
    let mut cubes: Vec<[i16; 3]> = cubes.map(Into::into).collect();
    cubes.sort_unstable();
    let centre = |cube: [i16; 3]| Point::from(cube.map(f64::from)) * pixel;
    Ok(Mesh::point_cloud(cubes.into_iter().map(centre).collect())?)
}

fn measure(pose: &Mesh) -> Result<Vec<u8>, Error> {
    let (scene, mut renderer) = (Scene::new(pose)?, Renderer::new(DRAWN, DRAWN)?);
    let mut steps = Vec::with_capacity(VIEWS * VIEW_LENGTH);
    for camera in &*CAMERAS {
        let cells = histogram(renderer.view(&scene, camera)?.depth().pixels());
        let entries = cells.as_flattened().as_flattened();
        steps.extend(entries.iter().map(|entry| (entry / STEP + 0.5) as u8));
    }
    Ok(steps)
}

static CAMERAS: LazyLock<[Camera; VIEWS]> = LazyLock::new(|| {
    from_fn(|view| {
        let axis = |shift: usize, sign_bit: usize| {
            Vector::ith((view + shift) % 3, if (view / 3) & sign_bit == 0 { 1.0 } else { -1.0 })
        };
        let side = if view < FACE_VIEWS { axis(1, 1) } else { axis(1, 1) + axis(2, 2) };
        Camera::new(Point::origin(), side, axis(0, 0), VIEW_RADIUS).expect("up is across the view")
    })
});

/// Where a pose holds the top left quarters that two fixed cameras would see after each symmetry.
/// Those are turned or mirrored quarters of other views.
static QUARTERS: LazyLock<[[u16; CHANNELS]; SYMMETRIES]> = LazyLock::new(|| {
    // Rows that point right, down and at the viewer.
    let flip = Matrix3::from_diagonal(&[1.0, -1.0, 1.0].into());
    let axes = CAMERAS.map(|camera| flip * camera.axes().cast::<f32>());
    let (half, middle) = (CELLS / 2, (CELLS - 1) as f32 / 2.0);
    let eighth = std::f32::consts::TAU / DIRECTIONS as f32;
    symmetries().map(|symmetry| {
        let sources = [0, FACE_VIEWS].map(|fixed| {
            let turns = axes.iter().map(|view| view * (axes[fixed] * symmetry).transpose());
            let (view, turn) = (turns.enumerate().find(|(_, turn)| turn.m33 > 0.99))
                .expect("symmetries permute the views");
            (view, turn.fixed_view::<2, 2>(0, 0).into_owned())
        });
        from_fn(|channel| {
            let (cell, direction) = (channel / DIRECTIONS, channel % DIRECTIONS);
            let (view, turn) = sources[cell / (half * half)];
            let place = Vector2::new(cell % half, cell / half % half).map(|at| at as f32 - middle);
            let place = (turn * place).map(|at| (at + middle).round() as usize);
            let (down, right) = (direction as f32 * eighth).sin_cos();
            let heading = turn * Vector2::new(right, down);
            let direction = (heading.y.atan2(heading.x) / eighth).round();
            let direction = direction.rem_euclid(DIRECTIONS as f32) as usize;
            (((view * CELLS + place.y) * CELLS + place.x) * DIRECTIONS + direction) as u16
        })
    })
});

#[cfg(test)]
mod tests {
    use shapeprint_mesh::primitives;

    use super::{
        super::{ViewBasis, view_distance},
        *,
    };

    #[test]
    fn a_pose_drawn_after_any_symmetry_matches_itself() {
        let warp = |p: &Point| Point::new(p.x + 0.3 * p.y * p.y, p.y + 0.2 * p.x, p.z + p.x * p.y);
        let shape = primitives::torus(8).map_positions(warp).unwrap();
        let drawn = |map: Matrix3<f64>| ViewHistograms {
            steps: measure(&shape.map_positions(|point| map * point).unwrap()).unwrap(),
        };
        let (first, other) = (drawn(Matrix3::identity()), drawn(Matrix3::identity() * 0.7));
        let basis = ViewBasis::fit(&[&first, &other]);
        let distance = |to: &ViewHistograms| {
            view_distance(&basis.signature(&first).unwrap(), &basis.signature(to).unwrap())
        };
        assert!(distance(&other) > 0.5);
        for symmetry in symmetries() {
            assert!(distance(&drawn(symmetry.cast())) < 0.02, "{symmetry}");
        }
    }
}
