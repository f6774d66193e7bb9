//! Shape retrieval methods and the index file.

#[allow(dead_code, reason = "used by the index")]
mod any_method;
mod method;
pub mod methods;

pub use any_method::{AnyMethod, FittedMethod, Stamp};
pub use method::{Method, MethodError};
