//! Local and global shape descriptors.
