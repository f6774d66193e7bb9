//! Tests of the public interface.

mod colour;
mod global;
mod invariance;
mod local;
mod phog;
mod relief;
mod shapes;
mod spectral;
mod views;

#[track_caller]
fn assert_refused<T>(result: Result<T, shapeprint_descriptors::Error>, cause: &str) {
    let Err(error) = result else { panic!("accepted, in spite of {cause:?}") };
    assert!(error.to_string().contains(cause), "{error}");
}
