//! Tests of the public interface.

mod creatures;
mod distortion;
mod figures;
mod furniture;
mod machine_parts;
mod scanner;
mod specimens;
mod textured;
mod transform;

#[track_caller]
fn assert_refused<T>(result: Result<T, shapeprint_samples::Error>, cause: &str) {
    let Err(error) = result else { panic!("accepted, in spite of {cause:?}") };
    assert!(error.to_string().contains(cause), "{error}");
}
