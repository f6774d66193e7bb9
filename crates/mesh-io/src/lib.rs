//! Reads and writes mesh files without renumbering their vertices.
