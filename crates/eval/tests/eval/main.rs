//! Tests of the public interface.

mod answers;
mod correspondence;
mod files;
mod graded;
mod labels;
mod limits;
mod matching;
mod matrix_table;
mod number_table;
mod pictures;
mod scores;
