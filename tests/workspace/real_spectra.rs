//! Every mesh of the untidy benchmark sets gets a spectrum and spectral descriptors.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ndarray::{Array2, ArrayView1, Axis};
use rayon::prelude::*;
use shapeprint_descriptors::{hks, scale_invariant_hks, shape_dna, wks};
use shapeprint_spectral::PreparedShape;

use crate::sets::{data, princeton_model};

fn check(path: &Path) -> Result<()> {
    let mesh = shapeprint_mesh_io::read(path)?;
    let shape = PreparedShape::new(&mesh, &Default::default())?;
    let spectrum = shape.spectrum()?;
    let count = shape.mesh().positions().len().min(100);
    ensure!(spectrum.vectors.dim() == (mesh.positions().len(), count), "wrong size");
    ensure!(spectrum.values.is_sorted(), "values do not ascend");
    let zeros = spectrum.values.iter().filter(|&&value| value <= 0.0).count();
    ensure!(zeros == spectrum.components.min(count), "{zeros} zero eigenvalues");

    let mass = ArrayView1::from(&spectrum.mass).insert_axis(Axis(1));
    let error = spectrum.vectors.t().dot(&(&spectrum.vectors * &mass)) - Array2::<f64>::eye(count);
    ensure!(error.iter().all(|entry| entry.abs() < 1e-5), "not orthonormal under the mass");

    let modes = shape.modes()?;
    shape_dna(modes, &Default::default())?;
    for table in [
        hks(modes, &Default::default())?.values,
        scale_invariant_hks(modes, &Default::default())?.values,
        wks(modes, &Default::default())?.values,
    ] {
        ensure!(table.iter().all(|value| (0.0..f64::INFINITY).contains(value)), "bad descriptor");
    }
    Ok(())
}

fn check_all(paths: Vec<PathBuf>) {
    let failure = |path: &PathBuf| check(path).err().map(|e| format!("{}: {e:#}", path.display()));
    let failures: Vec<String> = paths.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn every_awkward_mesh_gets_a_spectrum() {
    let paths: Vec<_> = data("awkward").read_dir().unwrap().map(|e| e.unwrap().path()).collect();
    assert_eq!(paths.len(), 17);
    check_all(paths);
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn every_princeton_model_gets_a_spectrum() {
    // The numbers run to 1,814 with one gap.
    let paths: Vec<_> = (0..=1814).map(princeton_model).filter(|path| path.exists()).collect();
    assert_eq!(paths.len(), 1814);
    check_all(paths);
}
