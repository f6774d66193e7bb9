//! The file that keeps a trained catalogue.
//!
//! It holds [`MAGIC`], the format's number as four bytes, the XXH3 hash of the rest as eight, both
//! little-endian, and the model in postcard's encoding. Any change to what a measure stores, or to
//! how it summarises a shape, is a new format, and the earlier ones must still be read.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Catalogue, Compatibility, Similarity};
use crate::Error;

const MAGIC: &[u8] = b"shapeprint style";
const FORMAT: u32 = 1;

/// A catalogue under either measure, as it is saved.
#[derive(Serialize, Deserialize)]
pub enum StyleModel {
    /// Shapes are compared by the elements that they share.
    Similarity(Box<Catalogue<Similarity>>),
    /// Shapes are compared by their parts, under a map for each type.
    Compatibility(Box<Catalogue<Compatibility>>),
}

impl StyleModel {
    /// The content of a `.style` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("every list has a known length");
        [MAGIC, &FORMAT.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat()
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAStyleModel)?;
        let (format, rest) = rest.split_first_chunk().ok_or(Error::DamagedStyleModel)?;
        let found = u32::from_le_bytes(*format);
        if found != FORMAT {
            return Err(Error::StyleModelFormat { found, known: FORMAT });
        }
        let (hash, body) = rest.split_first_chunk().ok_or(Error::DamagedStyleModel)?;
        if u64::from_le_bytes(*hash) != xxh3_64(body) {
            return Err(Error::DamagedStyleModel);
        }
        postcard::from_bytes(body).map_err(|_| Error::DamagedStyleModel)
    }
}
