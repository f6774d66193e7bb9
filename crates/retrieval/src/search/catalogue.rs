//! A searcher's entries, and which signature each has.

use std::{
    borrow::Cow,
    io::{self, Write},
    ops::Range,
    sync::OnceLock,
};

use rusqlite::Connection;
use shapeprint_neighbours::{Array, Rows, SectionWriter, Sections};

use crate::{Entry, Kind, index::entry::ContentHash};

pub(crate) const NO_ITEM: u32 = u32::MAX;
const KINDS: [Kind; 3] = [Kind::Surface, Kind::Outline, Kind::Image];

/// Entries have *positions* in the index's order. *Items* are distinct contents, in order of hash.
pub(crate) struct Catalogue {
    /// Filled from `encoded` only if all are asked for.
    entries: OnceLock<Vec<Entry>>,
    encoded: Rows<u8>,
    items: Array<u32>,
    /// Each item's positions, ascending.
    holders: Rows<u32>,
    /// For each of [`KINDS`], the number of entries without an item, and with one.
    counts: Array<[u32; 2]>,
}

/// A [`Catalogue`] in the making. `hashes` are those of the items.
struct Draft<'a> {
    hashes: &'a [ContentHash],
    encoded: Rows<u8>,
    items: Vec<u32>,
    counts: Vec<[u32; 2]>,
}

impl<'a> Draft<'a> {
    fn new(hashes: &'a [ContentHash]) -> Self {
        let counts = vec![[0; 2]; KINDS.len()];
        Self { hashes, encoded: Rows::default(), items: Vec::new(), counts }
    }

    fn count(&mut self, kind: Kind, has_item: bool) -> &mut u32 {
        &mut self.counts[kind as usize][usize::from(has_item)]
    }

    fn add(&mut self, entry: &Entry) {
        let item = self.hashes.binary_search(&entry.hash).ok();
        self.items.push(item.map_or(NO_ITEM, |item| item as u32));
        *self.count(entry.kind, item.is_some()) += 1;
    }

    fn add_encoded(&mut self, entry: &Entry) {
        self.add(entry);
        self.encoded.push(&entry.encode());
    }

    fn finish(self, entries: OnceLock<Vec<Entry>>) -> Catalogue {
        let Self { hashes, encoded, items, counts } = self;
        let holders = Rows::grouped(hashes.len(), items.iter().copied().zip(0..));
        Catalogue { entries, encoded, items: items.into(), holders, counts: counts.into() }
    }
}

impl Catalogue {
    /// One that stays in memory. `hashes` are those of the items.
    pub fn new(entries: Vec<Entry>, hashes: &[ContentHash]) -> Self {
        let mut draft = Draft::new(hashes);
        entries.iter().for_each(|entry| draft.add(entry));
        draft.finish(entries.into())
    }

    /// One of all the index's entries that can be saved.
    pub fn read(database: &Connection, hashes: &[ContentHash]) -> rusqlite::Result<Self> {
        let mut draft = Draft::new(hashes);
        Entry::visit(database, "TRUE", [], |entry| draft.add_encoded(&entry))?;
        Ok(draft.finish(OnceLock::new()))
    }

    /// A saved one after `changes`: ascending names, each with the entries that have it now.
    /// `item_after` gives an item's number among the new `hashes`, unless it has been removed.
    pub fn amended(
        &self,
        changes: &[(String, Vec<Entry>)],
        item_after: impl Fn(u32) -> Option<u32>,
        hashes: &[ContentHash],
    ) -> Self {
        self.encoded.expect_scan();
        self.items.expect_scan();
        let withdraw = |draft: &mut Draft, position| {
            let entry = self.decode(position);
            let count = draft.count(entry.kind, self.item(position).is_some());
            *count = count.saturating_sub(1);
            entry
        };
        let keep = |draft: &mut Draft, positions: Range<usize>| {
            for position in positions {
                draft.encoded.push(self.encoded.row(position as u32));
                match self.item(position).and_then(&item_after) {
                    Some(item) => draft.items.push(item),
                    None => {
                        let entry = withdraw(draft, position);
                        draft.add(&entry);
                    }
                }
            }
        };
        let (mut draft, mut next) =
            (Draft { counts: self.counts.to_vec(), ..Draft::new(hashes) }, 0);
        for (name, entries) in changes {
            let [start, end] =
                [self.count_while(|other| other < name), self.count_while(|other| other <= name)];
            keep(&mut draft, next..start);
            (start..end).for_each(|position| drop(withdraw(&mut draft, position)));
            entries.iter().for_each(|entry| draft.add_encoded(entry));
            next = end;
        }
        keep(&mut draft, next..self.len());
        draft.finish(OnceLock::new())
    }

    pub fn save(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.rows(&self.encoded)?;
        out.array(&self.items)?;
        out.rows(&self.holders)?;
        out.array(&self.counts)
    }

    pub fn load(file: &mut Sections) -> Option<Self> {
        let (encoded, items, holders) = (file.rows()?, file.array()?, file.rows()?);
        Some(Self { entries: OnceLock::new(), encoded, items, holders, counts: file.array()? })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            self.encoded.expect_scan();
            (0..self.len()).map(|position| self.decode(position)).collect()
        })
    }

    /// `position` is below [`Self::len`].
    pub fn entry(&self, position: usize) -> Cow<'_, Entry> {
        let known = self.entries.get().map(|entries| Cow::Borrowed(&entries[position]));
        known.unwrap_or_else(|| Cow::Owned(self.decode(position)))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let position = self.count_while(|other| other.as_str() < name);
        (position < self.len() && self.entry(position).name == name).then_some(position)
    }

    /// The number of names that pass a test, given that they all come first.
    fn count_while(&self, passes: impl Fn(&String) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            if passes(&self.entry(middle).name) { low = middle + 1 } else { high = middle }
        }
        low
    }

    pub fn item(&self, position: usize) -> Option<u32> {
        self.items.get(position).copied().filter(|&item| (item as usize) < self.holders.len())
    }

    pub fn positions_of(&self, item: u32) -> impl Iterator<Item = usize> {
        self.holders.row(item).iter().map(|&at| at as usize).filter(|&at| at < self.len())
    }

    /// Each kind, with how many of its entries lack an item and how many have one.
    pub fn counts(&self) -> impl Iterator<Item = (Kind, [u32; 2])> {
        KINDS.into_iter().zip(self.counts.iter().copied())
    }

    fn decode(&self, position: usize) -> Entry {
        Entry::decode(self.encoded.row(position as u32)).unwrap_or_else(|| {
            let name = "(damaged; delete the index's cache folder)".into();
            Entry::imported(0, name, Kind::Surface, ContentHash::default())
        })
    }
}
