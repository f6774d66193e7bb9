//! Stereolithography files: a list of facets, each with its own three corners.

mod read;
mod seams;
mod weld;
mod write;

pub(crate) use self::{
    read::{declared_counts, read},
    write::write,
};

const TITLE_BYTES: usize = 80;
const FACET_BYTES: usize = 50;
/// In a facet's last two bytes, VisCAM's mark of a colour, and Magics' mark of none.
const COLOUR_FLAG: u16 = 0x8000;
