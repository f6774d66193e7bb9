//! Tests of the matchers.

mod dense;
mod maps;
mod rigid;
mod sparse;
