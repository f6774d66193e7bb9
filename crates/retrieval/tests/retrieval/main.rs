//! Tests of the built-in methods, and of the index with a method simple enough to check by hand.

mod auto;
mod collection;
mod dictionaries;
mod duplicates;
mod every_method;
mod file;
mod files_on_disk;
mod fitted;
mod fitting;
mod interruption;
mod kinds;
mod labels;
mod large;
mod methods;
mod own_search;
mod parts;
mod reranking;
mod search;
mod sharing;
mod text;
mod textured;
