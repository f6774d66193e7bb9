//! Tests of the public interface.

mod files;
mod labels;
mod matching;
mod pictures;
mod scores;
