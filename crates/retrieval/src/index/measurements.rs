//! Rows of the `measurements` table.

use rusqlite::{Connection, OptionalExtension, Row, params};
use shapeprint_mesh_io::Unit;

use super::entry::ContentHash;
use crate::{Error, Hit, Index, Measurements, Selection, SizeFilter, error::At};

const SELECT: &str = "SELECT unit, length, width, height, area, volume, hash FROM measurements";

impl Index {
    /// The size of a shape's file when it was indexed. Outlines and images have none.
    pub fn measurements(&self, name: &str) -> Result<Option<Measurements>, Error> {
        let hash = self.entry(name)?.hash;
        let statement = self.database.prepare_cached(&format!("{SELECT} WHERE hash = ?"));
        let row = statement.and_then(|mut select| select.query_row([hash], Measurements::from_row));
        row.optional().at(&self.path)
    }

    /// The size of each hit. A [`Searcher`](crate::Searcher) is a snapshot, and a name that an update
    /// has taken away since has none.
    pub fn sizes_of(&self, hits: &[Hit]) -> Result<Vec<Option<Measurements>>, Error> {
        hits.iter().map(|hit| self.measurements_if_held(&hit.name)).collect()
    }

    pub(super) fn measurements_if_held(&self, name: &str) -> Result<Option<Measurements>, Error> {
        match self.measurements(name) {
            Err(Error::UnknownName { .. }) => Ok(None),
            found => found,
        }
    }

    /// The surfaces that pass a filter, for [`Ranker::within`](crate::Ranker::within).
    pub fn with_size(&self, filter: &SizeFilter) -> Result<Selection, Error> {
        let mut select = self.database.prepare(&format!("{SELECT} ORDER BY hash")).at(&self.path)?;
        let passing = |row: &Row| {
            filter.admits(&Measurements::from_row(row)?).then(|| row.get(6)).transpose()
        };
        let rows = select.query_map([], passing).at(&self.path)?;
        rows.filter_map(Result::transpose).collect::<Result<_, _>>().map(Selection).at(&self.path)
    }
}

impl Measurements {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            unit: row.get_ref(0)?.as_str_or_null()?.and_then(Unit::named),
            dimensions: [row.get(1)?, row.get(2)?, row.get(3)?],
            area: row.get(4)?,
            volume: row.get(5)?,
        })
    }

    pub(super) fn save(&self, database: &Connection, hash: ContentHash) -> rusqlite::Result<()> {
        let Self { unit, dimensions: [length, width, height], area, volume } = self;
        let values = params![hash, unit.map(Unit::symbol), length, width, height, area, volume];
        let insert = "INSERT OR IGNORE INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?)";
        database.prepare_cached(insert)?.execute(values).map(drop)
    }
}
