//! Tests of the index, with a method simple enough to check by hand.

mod auto;
mod collection;
mod file;
mod files_on_disk;
mod fitting;
mod interruption;
mod labels;
mod reranking;
mod search;
