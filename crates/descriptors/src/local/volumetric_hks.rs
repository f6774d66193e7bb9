use ndarray::{Array2, ArrayViewMut1};
use rayon::prelude::*;
use shapeprint_mesh::{Frame, Point};
use shapeprint_spectral::{Modes, PreparedShape};

use super::{area, solid_cells::SolidCells, unit_length};
use crate::{Error, Hks, HksOptions, Units, error::check_range, hks};

/// The deviation of the Gaussian that carries values from cells to vertices, in cells.
const BLUR: f64 = 0.6;

/// Options of [`volumetric_hks()`].
#[derive(Debug, Clone, PartialEq)]
pub struct VolumetricHksOptions {
    /// How many whole cells the solid's volume amounts to: 100 to 100,000, and 3,000 by default.
    /// No cell is narrower than 1/253 of the shape's length.
    pub cells: usize,
    /// The times, scaling and units. Unit area means that of the surface.
    pub heat: HksOptions,
}

impl Default for VolumetricHksOptions {
    fn default() -> Self {
        Self { cells: 3000, heat: HksOptions::default() }
    }
}

/// The volumetric heat kernel signature of each vertex.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct VolumetricHks {
    /// The signature, in 1/length³. Its components are those of the solid.
    pub heat: Hks,
    /// The volume of the cells, in the signature's units.
    pub volume: f64,
    /// The edge of a cell, in the signature's units.
    pub cell_width: f64,
}

/// The heat kernel signature of the solid that a closed surface encloses, read at the vertices.
///
/// Raviv, Bronstein, Bronstein and Kimmel, "Volumetric heat kernel signatures", 2010. No heat leaves
/// through the surface, so the values tend to one over the volume. The paper takes whole voxels;
/// here cells are cut by the surface, and lie along the shape's principal axes.
///
/// Fails for an open surface, a point cloud, or a solid too thin for the voxels.
pub fn volumetric_hks(
    shape: &PreparedShape,
    options: &VolumetricHksOptions,
) -> Result<VolumetricHks, Error> {
    let count = options.cells;
    check_range("cells", count, 100..=100_000)?;
    if shape.mesh().is_point_cloud() {
        return Err(Error::NoSurface);
    }
    let (frame, area) = (Frame::new(shape.mesh())?, area(shape)?);
    // Mirrored axes would turn the surface inside out.
    let scale =
        (frame.scale / unit_length(area, options.heat.units)).copysign(frame.axes.determinant());
    let solid = shape.mesh().map_positions(|point| frame.coordinates(point) * scale)?;
    let cells = SolidCells::new(&solid, count)?;

    let modes = Modes::new(&cells.laplacian, &shape.options().eigen(shape.options().eigenpairs))?;
    let mut heat = hks(&modes, &HksOptions { units: Units::File, ..options.heat.clone() })?;
    heat.values = at_vertices(&cells, &heat.values, solid.positions());
    (heat.source.units, heat.source.area) = (options.heat.units, area);
    Ok(VolumetricHks { heat, volume: modes.area(), cell_width: cells.width })
}

/// Averages over the cells within two steps of each vertex's own, and so never across a gap.
fn at_vertices(cells: &SolidCells, values: &Array2<f64>, vertices: &[Point]) -> Array2<f64> {
    let (links, mass) = (cells.laplacian.stiffness(), cells.laplacian.mass());
    let linked = |cell: usize| &links.indices()[links.indptr().outer_inds_sz(cell)];
    let mut table = Array2::zeros((vertices.len(), values.ncols()));
    let rows = table.as_slice_mut().expect("the layout is standard").par_chunks_mut(values.ncols());
    rows.zip(vertices).zip(&cells.of_vertex).for_each_init(
        Vec::new,
        |near, ((row, vertex), &own)| {
            near.clear();
            near.extend(linked(own as usize).iter().flat_map(|&cell| linked(cell)).copied());
            near.sort_unstable();
            near.dedup();
            let (mut row, mut total) = (ArrayViewMut1::from(row), 0.0);
            for &cell in near.iter() {
                let distance = (cells.centres[cell] - vertex).norm() / (BLUR * cells.width);
                let weight = mass[cell] * (-0.5 * distance * distance).exp();
                row.scaled_add(weight, &values.row(cell));
                total += weight;
            }
            row /= total;
        },
    );
    table
}
