use ndarray::{Array2, aview1, s};
use shapeprint_mesh::{Frame, curvatures};

use super::Surface;
use crate::{Energies, Error, HksOptions, Times, WksOptions, hks, wks};

/// How many functions the [`family`] has.
pub const FUNCTIONS: usize = 64;
const TIMES: [f64; 8] = [0.004, 0.008, 0.015, 0.025, 0.04, 0.07, 0.12, 0.3];
const BANDS: u8 = 36;
const LOWEST_ENERGY: f64 = 2.6;
const ENERGY_STEP: f64 = 0.088;
const BAND_WIDTH: f64 = 0.2;

/// Geometric functions without units, with a row for each vertex of [`Surface::mesh`].
///
/// | Columns | Function |
/// |---|---|
/// | 0–2 | Height along each principal axis |
/// | 3–6 | Distance from each principal axis, and from the centroid |
/// | 7, 8 | Mean and Gaussian curvature, compressed by asinh |
/// | 9–11 | Geodesic distance to the rest of the shape, as a mean of powers 1, 2 and 8 |
/// | 12–19 | The absolute value of each of the first Laplace-Beltrami eigenfunctions |
/// | 20–27 | The logarithm of the heat kernel signature, at times from 0.004 to 0.3 |
/// | 28–63 | The wave kernel signature, in bands from ln λ = 2.6 to 5.7 |
pub fn family(surface: &Surface) -> Result<Array2<f64>, Error> {
    let (mesh, modes) = (surface.mesh(), surface.shape.modes()?);
    let (frame, size) = (Frame::new(mesh)?, mesh.area().sqrt());
    let mut table = Array2::zeros((mesh.positions().len(), FUNCTIONS));
    for ((mut row, point), bend) in
        table.outer_iter_mut().zip(mesh.positions()).zip(curvatures(mesh)?)
    {
        let [x, y, z] = frame.coordinates(point).into();
        let distances = [y * y + z * z, z * z + x * x, x * x + y * y, x * x + y * y + z * z];
        let bends = [bend.mean() * size, bend.gaussian * size * size].map(f64::asinh);
        let values = [x, y, z].into_iter().chain(distances.map(f64::sqrt)).chain(bends);
        row.iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
    }
    let samples = &surface.samples;
    let distances = samples.paths.table(&samples.vertices)? / size as f32;
    let means =
        [samples.means(&distances, 1), samples.means(&distances, 2), samples.means(&distances, 8)];
    for (mean, column) in means.iter().zip(9..) {
        table.column_mut(column).assign(&aview1(mean));
    }
    for (mode, column) in modes.vectors().columns().into_iter().zip(12..20) {
        table.column_mut(column).assign(&mode.mapv(|value| value.abs() * size));
    }
    let times = Times::Explicit(TIMES.to_vec());
    let heat = hks(modes, &HksOptions { times, ..Default::default() })?.values;
    table.slice_mut(s![.., 20..28]).assign(&heat.mapv(f64::ln));
    let centres = (0..BANDS).map(|band| LOWEST_ENERGY + ENERGY_STEP * f64::from(band)).collect();
    let energies = Energies::Explicit { centres, width: BAND_WIDTH };
    let waves = wks(modes, &WksOptions { energies, ..Default::default() })?.values;
    table.slice_mut(s![.., 28..]).assign(&waves);
    Ok(table)
}
