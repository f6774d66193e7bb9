//! Tests of the mesh crate against closed forms, invariances and brute force.

mod align;
mod colour;
mod curvature;
mod frame;
mod measure;
mod neighbours;
mod oriented_box;
mod proximity;
mod rays;
mod refine;
mod repair;
mod sample;
mod shapes;
mod simplify;
mod solid;
mod voxels;

#[track_caller]
fn assert_refused<T>(result: Result<T, shapeprint_mesh::Error>, cause: &str) {
    let Err(error) = result else { panic!("accepted, in spite of {cause:?}") };
    assert!(error.to_string().contains(cause), "{error}");
}
