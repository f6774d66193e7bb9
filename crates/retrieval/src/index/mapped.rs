//! The signatures and the atlas of a large index, by item.
//!
//! Items are numbered in order of hash, so a new one renumbers most others. An atlas that is amended
//! keeps its numbers instead, which are called *places* here.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use shapeprint_neighbours::{Amended, Array, Atlas, Rows, SectionWriter, Sections, Space, Stage};
use shapeprint_vectors::Neighbour;

use super::{entry::ContentHash, stored_graph::ChangedList};
use crate::search::NO_ITEM;

pub(crate) struct Mapped {
    /// Those of the items, ascending.
    pub hashes: Array<ContentHash>,
    rows: Rows<f32>,
    atlas: Atlas,
    /// Each item's place, and each place's item. Both are empty until the first amendment.
    places: Array<u32>,
    items: Array<u32>,
}

/// A content, and its signature unless it has none any more.
pub(super) type Change = (ContentHash, Option<Vec<f32>>);

impl Mapped {
    pub fn new(hashes: Array<ContentHash>, rows: Rows<f32>, atlas: Atlas) -> Self {
        Self { hashes, rows, atlas, places: Array::default(), items: Array::default() }
    }

    pub fn row(&self, item: u32) -> &[f32] {
        self.atlas.row(&self.rows, self.place(item))
    }

    pub fn expect_scan(&self) {
        self.rows.expect_scan();
        self.places.expect_scan();
    }

    /// [`Atlas::nearest`].
    pub fn nearest(
        &self,
        space: &dyn Space,
        query: &[f32],
        itself: Option<u32>,
        count: usize,
    ) -> Vec<Neighbour> {
        let itself = itself.map(|item| self.place(item));
        self.as_items(self.atlas.nearest(&self.rows, space, query, itself, count).into())
            .into_owned()
    }

    pub fn neighbours(&self, item: u32) -> Cow<'_, [Neighbour]> {
        self.as_items(self.atlas.neighbours(self.place(item)).into())
    }

    /// The number that an item of `earlier`, from which this was amended, has now.
    pub fn item_after(&self, earlier: &Self, item: u32) -> Option<u32> {
        self.item(earlier.place(item))
    }

    /// With the `changes`, which ascend; and the lists that differ for them. None if it is time for
    /// a new atlas.
    pub(super) fn amended(
        &self,
        changes: &[Change],
        space: &dyn Space,
        progress: &dyn Fn(Stage),
    ) -> io::Result<Option<(Self, Vec<ChangedList>)>> {
        let (mut added, mut new, mut gone) = (Rows::default(), Vec::new(), Vec::new());
        let first_place = self.atlas.next_item(&self.rows);
        for (hash, signature) in changes {
            let held = self.hashes.binary_search(hash).ok().map(|item| item as u32);
            if held.map(|item| self.row(item)) != signature.as_deref() {
                gone.extend(held);
                if let Some(signature) = signature {
                    new.push((*hash, first_place + added.len() as u32));
                    added.push(signature);
                }
            }
        }
        let removed: Vec<_> = gone.iter().map(|&item| self.place(item)).collect();
        let Some(Amended { atlas, relisted }) =
            self.atlas.amended(&self.rows, space, &added, &removed, progress)?
        else {
            return Ok(None);
        };

        if gone.is_empty() && new.is_empty() {
            let (hashes, rows) = (self.hashes.clone(), self.rows.clone());
            let (places, items) = (self.places.clone(), self.items.clone());
            return Ok(Some((Self { hashes, rows, atlas, places, items }, Vec::new())));
        }

        self.hashes.expect_scan();
        self.places.expect_scan();
        let kept =
            (0..).zip(self.hashes.iter()).filter(|(item, _)| gone.binary_search(item).is_err());
        let mut all: Vec<_> =
            kept.map(|(item, &hash)| (hash, self.place(item))).chain(new).collect();
        // A stable sort merges the two runs.
        all.sort_by_key(|&(hash, _)| hash);
        let (hashes, places): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let mut items = vec![NO_ITEM; atlas.next_item(&self.rows) as usize];
        (0..).zip(&places).for_each(|(item, &place)| items[place as usize] = item);
        let (hashes, places, items) = (hashes.into(), places.into(), items.into());
        let amended = Self { hashes, rows: self.rows.clone(), atlas, places, items };

        let hash = |item: u32| amended.hashes[item as usize];
        let list = |item| {
            let others = amended.neighbours(item);
            (hash(item), others.iter().map(|other| (hash(other.index), other.distance)).collect())
        };
        let lost = gone.iter().map(|&item| (self.hashes[item as usize], Vec::new()));
        let lists = lost.chain(relisted.iter().filter_map(|&place| amended.item(place)).map(list));
        let lists = lists.collect();
        Ok(Some((amended, lists)))
    }

    pub fn save_amendments(&self, out: &mut SectionWriter<impl Write>) -> io::Result<()> {
        out.array(&self.places)?;
        if self.places.is_empty() {
            return Ok(());
        }
        out.array(&self.hashes)?;
        out.array(&self.items)?;
        self.atlas.save_amendments(out)
    }

    pub fn load_amendments(self, file: &mut Sections) -> Option<Self> {
        let places = file.array()?;
        if places.is_empty() {
            return Some(self);
        }
        let (hashes, items) = (file.array()?, file.array()?);
        Some(Self {
            hashes,
            rows: self.rows,
            atlas: self.atlas.load_amendments(file)?,
            places,
            items,
        })
    }

    fn place(&self, item: u32) -> u32 {
        self.places.get(item as usize).copied().unwrap_or(item)
    }

    fn item(&self, place: u32) -> Option<u32> {
        let item = self.items.get(place as usize).copied().unwrap_or(place);
        ((item as usize) < self.hashes.len()).then_some(item)
    }

    fn as_items<'a>(&self, places: Cow<'a, [Neighbour]>) -> Cow<'a, [Neighbour]> {
        if self.places.is_empty() {
            return places;
        }
        let as_item =
            |other: &Neighbour| Some(Neighbour { index: self.item(other.index)?, ..*other });
        let mut items: Vec<_> = places.iter().filter_map(as_item).collect();
        // Equal distances come in the order of the items.
        items.sort_unstable();
        items.into()
    }
}
