//! What the drivers share. Each driver reads arrays that `speed.py` wrote, times shapeprint on
//! them, and prints one JSON object.

use std::{fs::File, hint::black_box, io::BufReader, path::Path, time::Instant};

use anyhow::{Context, Result};
use ndarray::Array2;

/// The shortest of `rounds` runs of `job` in seconds, and the last run's result.
pub fn best_time<T>(rounds: usize, mut job: impl FnMut() -> T) -> (f64, T) {
    let mut timed = || {
        let start = Instant::now();
        let result = black_box(job());
        (start.elapsed().as_secs_f64(), result)
    };
    let earlier = (1..rounds).map(|_| timed().0).fold(f64::INFINITY, f64::min);
    let (seconds, result) = timed();
    (seconds.min(earlier), result)
}

/// Reads a two-dimensional, row-major `.npy` file.
pub fn read_table<T: npyz::Deserialize>(path: impl AsRef<Path>) -> Result<Array2<T>> {
    let path = path.as_ref();
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let array = npyz::NpyFile::new(BufReader::new(file))?;
    let shape = (array.shape()[0] as usize, array.shape()[1] as usize);
    Ok(Array2::from_shape_vec(shape, array.into_vec()?)?)
}

/// Reads the mesh that `Bench.save_mesh` wrote under `stem`.
#[cfg(any(
    feature = "d2",
    feature = "simplify",
    feature = "laplacian",
    feature = "eigen",
    feature = "geodesic"
))]
pub fn read_mesh(stem: &str) -> Result<shapeprint_mesh::Mesh> {
    let positions = read_table::<f64>(format!("{stem}.positions.npy"))?;
    let triangles = read_table::<u32>(format!("{stem}.triangles.npy"))?;
    Ok(shapeprint_mesh::Mesh::new(
        positions.outer_iter().map(|p| [p[0], p[1], p[2]].into()).collect(),
        triangles.outer_iter().map(|t| [t[0], t[1], t[2]]).collect(),
    )?)
}
