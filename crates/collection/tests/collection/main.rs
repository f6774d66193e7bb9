//! Tests of the public interface.

mod align;
mod labelling;
mod style;
