//! Tests of the public interface.

mod align;
mod compatibility;
mod labelling;
mod segmentation;
mod style;
