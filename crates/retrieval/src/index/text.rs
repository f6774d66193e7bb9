//! Browsing the entries, and finding them by words.

use std::ops::Range;

use rusqlite::{Connection, params_from_iter};
use shapeprint_eval::Labels;
use unicode_normalization::UnicodeNormalization;

use crate::{Entry, Error, Index, error::At};

/// The most characters in a text search.
const LONGEST_TEXT: usize = 1000;
/// FTS5's trigrams cannot find shorter words.
const SHORTEST_INDEXED: usize = 3;

/// Some of the entries that a text search found.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// How many it found in all.
    pub total: usize,
    /// Those in the range asked for.
    pub entries: Vec<Entry>,
}

/// How many entries an index has of each sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Census {
    /// Of any kind.
    pub shapes: u32,
    /// Meshes and point clouds.
    pub surfaces: u32,
    /// Photographs and drawings.
    pub images: u32,
    /// With a label.
    pub labelled: u32,
    /// With a folder in their name.
    pub in_folders: u32,
}

impl Index {
    /// Counts the entries without loading them.
    pub fn census(&self) -> Result<Census, Error> {
        let query = "SELECT count(*), count(*) FILTER (WHERE kind = 'surface'),
                     count(*) FILTER (WHERE kind = 'image'), count(label),
                     count(*) FILTER (WHERE instr(name, '/')) FROM shapes";
        let counts = self.database.query_row(query, [], |row| row.try_into());
        let (shapes, surfaces, images, labelled, in_folders) = counts.at(&self.path)?;
        Ok(Census { shapes, surfaces, images, labelled, in_folders })
    }

    /// The entries whose name, folders, label and tags hold every word of `text`, the best first;
    /// with no word, all entries in the index's order. A label brings its `.cla` ancestors along.
    ///
    /// A word may be part of a longer one, letter case and accents do not count, and no character
    /// has a special meaning. In words of one or two characters, only ASCII ignores case.
    pub fn find(&self, text: &str, range: Range<usize>) -> Result<Page, Error> {
        if text.chars().count() > LONGEST_TEXT {
            return Err(Error::LongText { limit: LONGEST_TEXT });
        }
        let text: String = text.nfc().collect();
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        find(&self.database, &words, range).at(&self.path)
    }

    /// Makes the tables of text search, unless they are there.
    pub(crate) fn keep_words(&self) -> Result<(), Error> {
        install(&self.database, "main").at(&self.path)
    }

    /// Lets text search find each class by the names of those above it.
    pub(crate) fn learn_lineages(&self, labels: &Labels) -> Result<(), Error> {
        self.keep_words()?;
        let categories = labels.categories();
        let before = self.database.total_changes();
        for class in categories.iter().filter(|class| class.parent.is_some()) {
            let ancestors = std::iter::successors(class.parent, |&at| categories[at].parent);
            let ancestors: Vec<_> = ancestors.map(|at| categories[at].name.as_str()).collect();
            self.execute(
                "INSERT INTO lineages VALUES (?1, ?2)
                 ON CONFLICT DO UPDATE SET ancestors = ?2 WHERE ancestors != ?2",
                &[&class.name, &ancestors.join(" ")],
            )?;
        }
        if self.database.total_changes() == before {
            return Ok(());
        }
        let refill = "DELETE FROM words; INSERT INTO words (rowid, text) SELECT * FROM shape_words";
        self.database.execute_batch(refill).at(&self.path)
    }
}

fn install(database: &Connection, schema: &str) -> rusqlite::Result<()> {
    if database.table_exists(Some("main"), "words")? {
        return Ok(());
    }
    database.execute_batch(&include_str!("text.sql").replace("{schema}", schema))
}

fn find(database: &Connection, words: &[&str], range: Range<usize>) -> rusqlite::Result<Page> {
    // Undone at the end, together with any temporary tables.
    let _snapshot = database.unchecked_transaction()?;
    let (long, short): (Vec<&str>, _) =
        words.iter().partition(|word| word.chars().count() >= SHORTEST_INDEXED);
    let mut conditions = vec!["instr(lower(text), lower(?))"; short.len()];
    let mut values: Vec<_> = short.into_iter().map(String::from).collect();
    if !long.is_empty() {
        let quoted: Vec<_> =
            long.iter().map(|w| format!("\"{}\"", w.replace('"', "\"\""))).collect();
        conditions.push("words MATCH ?");
        values.push(quoted.join(" "));
    }
    let source = if words.is_empty() {
        String::from("shapes")
    } else {
        install(database, "temp")?;
        format!("words JOIN shapes ON id = words.rowid WHERE {}", conditions.join(" AND "))
    };
    let count = format!("SELECT count(*) FROM {source}");
    let total: u32 = database.query_row(&count, params_from_iter(&values), |row| row.get(0))?;
    let [start, end] = [range.start, range.end].map(|place| place.min(total as usize));
    let order = if long.is_empty() { "name" } else { "rank, name" };
    let (columns, length) = (Entry::COLUMNS, end.saturating_sub(start));
    let query = format!("SELECT {columns} FROM {source} ORDER BY {order} LIMIT {start}, {length}");
    let mut statement = database.prepare(&query)?;
    let entries = statement.query_map(params_from_iter(&values), Entry::from_row)?;
    Ok(Page { total: total as usize, entries: entries.collect::<Result<_, _>>()? })
}
