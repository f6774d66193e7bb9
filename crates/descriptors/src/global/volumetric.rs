//! Descriptors of the voxelised surface, each expanded in harmonics on concentric shells.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, Vector, VoxelGrid, voxelise, with_simd};

use super::{
    aligned::from_harmonics,
    harmonics::{MOST_DEGREES, SphereGrid, degrees_and_orders},
    histograms::{MOST_SHELLS, describe_points},
    surface::{Ball, normalised, unit_length},
};
use crate::{Error, error::check_range};

/// The width of the Gaussian, as a share of the ball's radius.
const WIDTH: f32 = 0.13;

/// Options of the descriptors that voxelise the surface.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VoxelOptions {
    /// Voxels along each side of the grid, from 8 to 256. Default 63: an odd number keeps
    /// planes of symmetry off the borders between voxels.
    pub resolution: usize,
    /// Concentric shells, at most 128; [`spherical_extent`] has one. Default 8.
    pub shells: usize,
    /// Harmonic degrees kept, at most 32. Default 12.
    pub degrees: usize,
}

impl Default for VoxelOptions {
    fn default() -> Self {
        Self { resolution: 63, shells: 8, degrees: 12 }
    }
}

impl VoxelOptions {
    fn check(&self) -> Result<(), Error> {
        check_range("resolution", self.resolution, 8..=256)?;
        check_range("shells", self.shells, 1..=MOST_SHELLS)?;
        check_range("degrees", self.degrees, 1..=MOST_DEGREES)
    }

    fn sphere(&self) -> Result<SphereGrid, Error> {
        // An odd number puts a ring on the equator, where flat shapes lie.
        SphereGrid::new((self.resolution / 2).max(2 * self.degrees) | 1)
    }

    fn voxelise(&self, shape: &Mesh, ball: &Ball) -> Result<VoxelGrid<bool>, Error> {
        self.check()?;
        Ok(voxelise(shape, ball.centre, ball.radius, self.resolution)?)
    }
}

/// The voxels that the surface touches. Unlike in [`sectors_and_shells`](super::sectors_and_shells),
/// layers and fine detail within one voxel count once.
pub fn voxels(shape: &Mesh, options: &VoxelOptions) -> Result<Vec<f32>, Error> {
    let grid = options.voxelise(&normalised(shape)?, &Ball::WHOLE)?;
    let points: Vec<_> = grid.marked().map(|voxel| grid.position(voxel)).collect();
    describe_points(&points, options.shells, options.degrees)
}

/// How far the surface reaches from the centroid in each direction: Saupe and Vranić, *3D Model
/// Retrieval with Spherical Harmonics and Moments* (2001).
pub fn spherical_extent(shape: &Mesh, options: &VoxelOptions) -> Result<Vec<f32>, Error> {
    radialised_extent(shape, &VoxelOptions { shells: 1, ..*options })
}

/// How far the surface reaches in each direction within each shell: Vranić, *An Improvement of
/// Rotation Invariant 3D-Shape Descriptor Based on Functions on Concentric Spheres* (2003).
///
/// Rays are cast through the voxels, not the triangles, so they also hit thin parts and points.
/// Distances are squared, which gives limbs more weight against the core.
pub fn radialised_extent(shape: &Mesh, options: &VoxelOptions) -> Result<Vec<f32>, Error> {
    let grid = options.voxelise(&normalised(shape)?, &Ball::WHOLE)?;
    let (sphere, half) = (options.sphere()?, options.resolution as f32 / 2.0);
    let steps = options.resolution;
    let mut extents = Array2::<f32>::zeros((options.shells, sphere.directions().len()));
    let mut hit = |ray: usize, reach: f32| {
        if let Some(extent) = extents.get_mut([(reach * options.shells as f32) as usize, ray]) {
            *extent = extent.max(reach * reach);
        }
    };
    // Far out, rays lie more than a voxel apart, so each voxel also counts for the nearest one.
    for offset in grid.marked().map(|voxel| grid.position(voxel).coords / Ball::WHOLE.radius) {
        hit(sphere.cell(&offset), offset.norm() as f32);
    }
    for (ray, direction) in sphere.directions().iter().enumerate() {
        let direction = direction.cast::<f32>() * half;
        for step in 0..steps {
            let reach = (step as f32 + 0.5) / steps as f32;
            let voxel = direction.map(|part| (part * reach + half) as u32 as usize);
            if grid[voxel.into()] {
                hit(ray, reach);
            }
        }
    }
    Ok(from_harmonics(&sphere.transform(extents, options.degrees)?))
}

/// A Gaussian of the distance to the surface: Kazhdan, Funkhouser and Rusinkiewicz, *Rotation
/// Invariant Spherical Harmonic Representation of 3D Shape Descriptors* (2003).
pub fn gedt(shape: &Mesh, options: &VoxelOptions) -> Result<Vec<f32>, Error> {
    options.check()?;
    Ok(from_harmonics(&nearness(&normalised(shape)?, &Ball::WHOLE, &options.sphere()?, options)?))
}

/// The spherical harmonic descriptor of the same paper: of [`gedt`], only the amplitude of each
/// degree on each shell, which no rotation changes. It has `shells × degrees` numbers, shell by shell.
pub fn shd(shape: &Mesh, options: &VoxelOptions) -> Result<Vec<f32>, Error> {
    Ok(local_shd(&normalised(shape)?, &[Ball::WHOLE], options)?.into_iter().collect())
}

/// A row of [`shd`] for the surface in and next to each ball; zeros where there is none.
pub fn local_shd(
    shape: &Mesh,
    balls: &[Ball],
    options: &VoxelOptions,
) -> Result<Array2<f32>, Error> {
    options.check()?;
    let sphere = options.sphere()?;
    let mut rows = Array2::zeros((balls.len(), options.shells * options.degrees));
    for (ball, mut row) in balls.iter().zip(rows.rows_mut()) {
        ball.check()?;
        let mut energies = vec![0.0_f32; row.len()];
        let coefficients = nearness(shape, ball, &sphere, options)?;
        for (energies, shell) in energies.chunks_mut(options.degrees).zip(coefficients.rows()) {
            for (value, (degree, _)) in shell.iter().zip(degrees_and_orders()) {
                energies[degree as usize] += value * value;
            }
        }
        let amplitudes = energies.into_iter().map(f32::sqrt).collect();
        row.assign(&ndarray::aview1(&unit_length(amplitudes)));
    }
    Ok(rows)
}

/// The harmonic coefficients of exp(-d² / width²) on each shell, where d is the distance to the
/// surface. Each shell is weighted by its radius, so that squares sum as they would over the ball.
fn nearness(
    shape: &Mesh,
    ball: &Ball,
    sphere: &SphereGrid,
    options: &VoxelOptions,
) -> Result<Array2<f32>, Error> {
    let width = WIDTH * options.resolution as f32 / 2.0;
    let reach = (3.0 * width).ceil() as u8;
    let gaussian: Vec<f32> = (0..=u16::from(reach).pow(2))
        .map(|square| (-f32::from(square) / width.powi(2)).exp())
        .collect();
    let squares = options.voxelise(shape, ball)?.squared_distances(reach);
    let field = squares.map(|&square| gaussian.get(usize::from(square)).copied().unwrap_or(0.0));

    let mut values = Array2::zeros((options.shells, sphere.directions().len()));
    with_simd(
        #[inline(always)]
        || {
            for (shell, mut values) in values.rows_mut().into_iter().enumerate() {
                let share = (shell as f64 + 0.5) / options.shells as f64;
                for (value, direction) in values.iter_mut().zip(sphere.directions()) {
                    let offset: Vector = direction * (share * ball.radius);
                    *value = share as f32 * field.interpolate(&(ball.centre + offset));
                }
            }
        },
    );
    sphere.transform(values, options.degrees)
}
