//! Maps between surfaces.

use numpy::PyArray1;
use pyo3::prelude::*;
use rayon::prelude::*;
use shapeprint_matching::{
    self as library, CollectionOptions, DenseMethod, MatchOptions, Matchable, Mirror, PartOptions,
    PointMap, RigidOptions, Sharing, SparseOptions,
};
use shapeprint_mesh::{Handedness, Size};

use crate::{
    Object,
    arguments::{choice, count, each},
    arrays::{index_array, index_rows, row_array},
    errors::invalid,
    mesh::{PyMesh, mesh},
    results::record,
    threads::{Effort, compute},
};

fn mirror_if(allowed: bool) -> Mirror {
    if allowed { Mirror::Allowed } else { Mirror::Forbidden }
}

fn targets<'py>(py: Python<'py>, map: &PointMap) -> Bound<'py, PyArray1<i64>> {
    index_array(py, map.targets().iter().copied())
}

fn confidence<'py>(py: Python<'py>, map: &PointMap) -> Option<Bound<'py, PyArray1<f32>>> {
    map.confidence().map(|confidence| PyArray1::from_slice(py, confidence))
}

/// Maps each vertex of source to a vertex of target, for two poses of one whole shape.
///
/// They need share no position, scale or meshing. method is "elastic", "zoomout" (a functional
/// map) or "sparse" (from geodesic distances alone). landmarks has rows of a source vertex and its
/// target vertex. mirror allows the target to be a mirror image.
#[pyfunction]
#[pyo3(signature = (source, target, *, method="elastic", landmarks=None, mirror=false, one_to_one=false))]
pub fn match_shapes<'py>(
    source: &Object<'py>,
    target: &Object,
    method: &str,
    landmarks: Option<&Object>,
    mirror: bool,
    one_to_one: bool,
) -> PyResult<Object<'py>> {
    let (elastic, zoom_out) = (Some(DenseMethod::Elastic), Some(DenseMethod::ZoomOut));
    let methods = [("elastic", elastic), ("zoomout", zoom_out), ("sparse", None)];
    let dense = choice("method", method, &methods)?;
    if one_to_one && dense.is_none() {
        return Err(invalid("one_to_one is for the methods 'elastic' and 'zoomout'"));
    }
    let (py, source, target) = (source.py(), mesh(source)?, mesh(target)?);
    let landmarks = landmarks.map_or(Ok(Vec::new()), |pairs| index_rows("landmarks", pairs))?;
    let mirror = mirror_if(mirror);
    let sharing = if one_to_one { Sharing::OneToOne } else { Sharing::ManyToOne };
    let found = compute(py, Effort::LONG, move || {
        Ok(match dense {
            Some(method) => {
                let options = MatchOptions { method, landmarks, mirror, sharing };
                library::match_shapes(&source, &target, &options)
            }
            None => {
                let options = SparseOptions { landmarks, mirror, ..Default::default() };
                library::match_sparsely(&source, &target, &options)
            }
        }?)
    })?;
    let mirrored = found.handedness == Handedness::Mirrored;
    record(py, "Match", (targets(py, &found.map), confidence(py, &found.map), mirrored))
}

/// Maps each vertex of a cut, holed or scanned part to a vertex of the whole, in any pose.
///
/// share is about how much of the whole's area the part covers; by default it is found.
/// landmarks has rows of a vertex of the part and its vertex on the whole.
#[pyfunction]
#[pyo3(signature = (part, whole, *, share=None, landmarks=None, mirror=false))]
pub fn match_part<'py>(
    py: Python<'py>,
    part: &Object,
    whole: &Object,
    share: Option<f64>,
    landmarks: Option<&Object>,
    mirror: bool,
) -> PyResult<Object<'py>> {
    let (part, whole) = (mesh(part)?, mesh(whole)?);
    let landmarks = landmarks.map_or(Ok(Vec::new()), |pairs| index_rows("landmarks", pairs))?;
    let options = PartOptions { share, landmarks, mirror: mirror_if(mirror) };
    let found =
        compute(py, Effort::LONG, move || Ok(library::match_part(&part, &whole, &options)?))?;
    let (map, mirrored) = (&found.map, found.handedness == Handedness::Mirrored);
    let region = PyArray1::from_slice(py, &found.region);
    record(py, "PartMatch", (targets(py, map), confidence(py, map), mirrored, region, found.share))
}

/// Finds maps among many shapes that agree with each other, through a common template.
///
/// Each shape is matched with pairs_per_shape others, so the time is linear in their number.
#[pyfunction]
#[pyo3(signature = (shapes, *, pairs_per_shape=3))]
pub fn match_collection<'py>(shapes: &Object<'py>, pairs_per_shape: i64) -> PyResult<Object<'py>> {
    let (py, meshes) = (shapes.py(), each(shapes, mesh)?);
    let pairs_per_shape = count("pairs_per_shape", pairs_per_shape)?;
    let options = CollectionOptions { pairs_per_shape, ..Default::default() };
    let found = compute(py, Effort::LONG, move || {
        let prepared = meshes.par_iter().enumerate().map(|(place, mesh)| {
            Matchable::new(mesh).map_err(|cause| format!("shapes[{place}]: {cause}"))
        });
        Ok(library::match_collection(&prepared.collect::<Result<Vec<_>, _>>()?, &options)?)
    })?;
    let maps = found.members.iter().map(|member| {
        let member = member.as_ref();
        member.map(|own| (targets(py, &own.to_template), targets(py, &own.from_template))).unzip()
    });
    let (to, from): (Vec<_>, Vec<_>) = maps.unzip();
    record(py, "CollectionMatch", (PyMesh::wrap(found.template), to, from))
}

/// The motion that best lays moving on fixed, from any position. Judge it by its deviations.
///
/// scale allows one factor for all axes, and mirror a reflection.
#[pyfunction]
#[pyo3(signature = (moving, fixed, *, scale=false, mirror=false))]
pub fn align_rigidly<'py>(
    py: Python<'py>,
    moving: &Object,
    fixed: &Object,
    scale: bool,
    mirror: bool,
) -> PyResult<Object<'py>> {
    let (moving, fixed) = (mesh(moving)?, mesh(fixed)?);
    let size = if scale { Size::Fit } else { Size::Keep };
    let found = compute(py, Effort::LONG, move || {
        Ok(library::align_rigidly(&moving, &fixed, &RigidOptions { size, allow_mirror: mirror })?)
    })?;
    let (motion, deviation) = (found.motion, found.deviation);
    let rotation = row_array(py, <[[f64; 3]; 3]>::from(motion.rotation.transpose()));
    let translation = PyArray1::from_slice(py, motion.translation.as_slice());
    let fields = (rotation, motion.scale, translation, deviation.rms, deviation.largest);
    record(py, "Alignment", fields)
}
