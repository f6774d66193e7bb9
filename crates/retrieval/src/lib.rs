//! Shape retrieval methods and the index file.
