//! The built-in methods and their registry.

use crate::AnyMethod;

/// The method that a new index uses unless told otherwise.
pub const DEFAULT: &str = "nonrigid";

/// Every built-in method with its default options: one line for each.
pub fn all() -> Vec<AnyMethod> {
    vec![]
}

/// The built-in method of this name, with its default options.
pub fn named(name: &str) -> Option<AnyMethod> {
    all().into_iter().find(|method| method.name() == name)
}
