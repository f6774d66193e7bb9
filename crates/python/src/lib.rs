//! The native part of the Python package. It converts arguments, calls the libraries through
//! `threads::compute`, and converts the results; it holds no algorithm.
//!
//! Doc comments on exported items are their Python docstrings. Their types are in
//! `python/shapeprint/_shapeprint.pyi`.

mod arguments;
mod arrays;
mod assignment;
mod coding;
mod descriptors;
mod errors;
mod evaluation;
mod geodesics;
mod index;
mod matching;
mod mesh;
mod outlines;
mod persistence;
mod results;
mod spectral;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _shapeprint {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        assignment::{
            linear_assignment, match_graphs, match_points, place_facilities, quadratic_assignment,
        },
        coding::{
            bag_of_atoms, bag_of_words, kmeans, lasso, learn_dictionary, omp, supervise_dictionary,
        },
        descriptors::{
            colour_hks, curvatures, hks, intrinsic_shape_contexts, scale_invariant_hks,
            shape_contexts, shape_dna, spin_images, stable_points, volumetric_hks, wks,
        },
        evaluation::{evaluate, geodesic_errors, rerank},
        geodesics::{Geodesics, geodesic_distances},
        index::{
            Index,
            methods::{distance_matrix, methods, signatures},
        },
        matching::{align_rigidly, match_collection, match_part, match_shapes},
        mesh::{
            PyMesh,
            operations::{read, repair, sample_surface, simplify, write},
        },
        outlines::{match_outlines, mean_outline, outline_distance, read_outline, trace_outline},
        persistence::{
            bottleneck, graph_persistence, grid_persistence, landscapes, persistence,
            persistence_image, wasserstein,
        },
        spectral::{Prepared, eigenpairs, eigenvalues, heat_kernel, laplacian, spectrum},
        threads::{get_threads, set_threads},
    };

    #[pymodule_init]
    fn start(module: &Bound<PyModule>) -> PyResult<()> {
        crate::threads::enlist_this_thread();
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        // The package has the list of public names.
        module.delattr("__all__")
    }
}

/// Any Python object.
type Object<'py> = Bound<'py, PyAny>;
