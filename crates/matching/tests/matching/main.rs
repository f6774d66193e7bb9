//! Tests of the matchers.

mod animation;
mod collection;
mod dense;
mod maps;
mod partial;
mod rigid;
mod sparse;
mod specimens;
