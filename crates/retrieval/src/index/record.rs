//! What the index keeps of a shape whatever its methods.

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use shapeprint_mesh_io::Unit;

use super::{entry::ContentHash, stored_copy};
use crate::{Measurements, MethodError, Shape};

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    #[serde(with = "serde_bytes")]
    copy: Vec<u8>,
    measurements: Option<Measurements>,
}

impl Record {
    pub fn new(shape: &Shape, unit: Option<Unit>) -> Result<Self, MethodError> {
        let measurements = match shape {
            Shape::Surface(mesh) => Measurements::of(mesh, unit),
            _ => None,
        };
        Ok(Self { copy: stored_copy::encode(shape)?, measurements })
    }

    pub fn save(&self, database: &Connection, hash: ContentHash) -> rusqlite::Result<()> {
        let mut insert = database.prepare_cached("INSERT OR IGNORE INTO copies VALUES (?, ?)")?;
        insert.execute(params![hash, self.copy])?;
        self.measurements.iter().try_for_each(|measurements| measurements.save(database, hash))
    }
}
