//! Tests of the public interface.

mod style;
