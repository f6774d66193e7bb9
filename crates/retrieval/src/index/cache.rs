//! `INDEX-cache/`: what a search of a large index needs, in files that are mapped and not read.
//!
//! A large index has three for each method, and a large survey has one. Each names the
//! [revisions](super::journal) that it was made from. The signatures and the graphs are written
//! seldom. The file of entries also holds the amendments to those two, so a small update is one
//! renaming.
//!
//! A search has no time to read a file for its checksum. So a file also names the time of
//! modification that it was given, and is checked only if it has lost that.

use std::{
    fs::{self, File},
    io::{self, BufWriter},
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use shapeprint_neighbours::{Array, Atlas, Rows, SectionWriter, Sections};

use super::{
    entry::ContentHash, file::beside, journal::Revisions, mapped::Mapped, model::StoredModel,
    stored_survey::StoredSurvey,
};
use crate::{Error, Index, SharedSurvey, error::At, search::Catalogue};

const SUFFIX: &str = "-cache";
/// Raised whenever a file's layout or a method's candidate vectors change.
const LAYOUT: u32 = 2;
const SIGNATURES: &str = "signatures";
const GRAPHS: &str = "graphs";
const ENTRIES: &str = "entries";
const SURVEY: &str = "survey";

type Writer<'a> = SectionWriter<&'a mut BufWriter<File>>;

/// The files of one model.
pub(crate) struct Cache {
    folder: PathBuf,
    method: String,
    /// Files that begin otherwise are of no use at all.
    heading: String,
    revisions: Revisions,
}

/// A model's signatures, in order of hash.
pub(super) struct CachedRows {
    pub hashes: Array<ContentHash>,
    pub rows: Rows<f32>,
}

/// The index as it was at one moment.
pub(crate) struct Snapshot {
    pub signatures: Mapped,
    pub catalogue: Catalogue,
    pub(super) revisions: Revisions,
    /// The revision of the signatures before any amendment.
    pub(super) original: i64,
    /// Whether the index is still so.
    pub is_current: bool,
}

impl Index {
    /// The files of all caches.
    pub(crate) fn cache_files(&self) -> impl Iterator<Item = PathBuf> {
        let items = fs::read_dir(beside(&self.real_path, SUFFIX)).into_iter().flatten();
        items.flatten().map(|item| item.path())
    }

    /// Deletes the files of a method that is no longer large, and then the folder if it is empty.
    pub(crate) fn drop_cache(&self, method: &str) {
        let folder = beside(&self.real_path, SUFFIX);
        // What cannot be deleted is out of date, and so only takes up room.
        [SIGNATURES, GRAPHS, ENTRIES]
            .iter()
            .for_each(|part| drop(fs::remove_file(folder.join(file_name(method, part)))));
        let _ = fs::remove_dir(folder);
    }
}

impl Cache {
    /// None if the index has never been large.
    pub fn of(index: &Index, model: &StoredModel) -> Result<Option<Self>, Error> {
        let Some((owner, revisions)) = index.revisions()? else { return Ok(None) };
        let identity = model.identity(&index.database).at(&index.path)?;
        Ok(Some(Self {
            folder: beside(&index.real_path, SUFFIX),
            method: model.stamp.name.clone(),
            heading: format!("shapeprint cache {LAYOUT} of {identity} in {owner}"),
            revisions,
        }))
    }

    /// None unless the three files belong together.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let [(first, mut signatures), (second, mut graphs), (revisions, mut entries)] =
            [self.open(SIGNATURES)?, self.open(GRAPHS)?, self.open(ENTRIES)?];
        let (hashes, rows) = (signatures.array()?, signatures.rows()?);
        let original = *entries.array()?.first()?;
        ([first.signatures, second.signatures] == [original; 2] && hashes.len() == rows.len())
            .then_some(())?;
        let catalogue = Catalogue::load(&mut entries)?;
        let signatures = Mapped::new(hashes, rows, Atlas::load(&mut graphs)?);
        let signatures = signatures.load_amendments(&mut entries)?;
        let is_current = revisions == self.revisions;
        Some(Snapshot { signatures, catalogue, revisions, original, is_current })
    }

    /// Copies the model's signatures unless the file has the present ones, and maps them.
    pub(super) fn update_signatures(
        &self,
        index: &Index,
        model: &StoredModel,
    ) -> Result<CachedRows, Error> {
        let mapped = || {
            let (_, mut file) = self
                .open(SIGNATURES)
                .filter(|(made, _)| made.signatures == self.revisions.signatures)?;
            Some(CachedRows { hashes: file.array()?, rows: file.rows()? })
        };
        if let Some(rows) = mapped() {
            return Ok(rows);
        }
        let hashes = model.described(&index.database).at(&index.path)?;
        self.write(SIGNATURES, |out| {
            out.array(&hashes)?;
            out.stream_rows(|add| {
                let copy = |words: &[[u8; 4]]| {
                    add(&words.iter().map(|&word| f32::from_le_bytes(word)).collect::<Vec<_>>())
                };
                let copied = model.signatures(&index.database, &hashes, copy);
                copied.map_err(io::Error::other)?.into_iter().collect()
            })
        })?;
        mapped()
            .ok_or_else(|| io::Error::other("cannot be mapped into memory"))
            .at(&self.path(SIGNATURES))
    }

    /// The last atlas of this model, and whether it is of the present signatures.
    pub fn atlas(&self) -> Option<(Atlas, bool)> {
        let (made, mut file) = self.open(GRAPHS)?;
        Some((Atlas::load(&mut file)?, made.signatures == self.revisions.signatures))
    }

    pub fn save_atlas(&self, atlas: &Atlas) -> Result<(), Error> {
        self.write(GRAPHS, |out| atlas.save(out))
    }

    /// `original` is that of the [`Snapshot`] that `signatures` were amended from, if any.
    pub fn save_entries(
        &self,
        catalogue: &Catalogue,
        signatures: &Mapped,
        original: Option<i64>,
    ) -> Result<(), Error> {
        self.write(ENTRIES, |out| {
            out.array(&[original.unwrap_or(self.revisions.signatures)])?;
            catalogue.save(out)?;
            signatures.save_amendments(out)
        })
    }

    /// The survey of the present signatures, provided that it is of these `hashes`.
    pub fn survey(&self, hashes: &[ContentHash]) -> Option<SharedSurvey> {
        let (_, mut file) =
            self.open(SURVEY).filter(|(made, _)| made.signatures == self.revisions.signatures)?;
        let (members, rows) = (file.array::<ContentHash>()?, Arc::new(file.rows()?));
        rows.expect_scan();
        let row = |row| Arc::new(SurveyRow(Arc::clone(&rows), row)) as _;
        (*members == *hashes).then(|| (0..hashes.len() as u32).map(row).collect())
    }

    pub fn save_survey(&self, survey: &StoredSurvey) -> Result<(), Error> {
        self.write(SURVEY, |out| {
            out.array(&survey.hashes)?;
            out.stream_rows(|add| survey.rows.iter().try_for_each(|row| add(row)))
        })
    }

    fn path(&self, part: &str) -> PathBuf {
        self.folder.join(file_name(&self.method, part))
    }

    /// The revisions that a file was made from, and the rest of it.
    fn open(&self, part: &str) -> Option<(Revisions, Sections)> {
        let path = self.path(part);
        // SAFETY: these files are only ever replaced by renaming.
        let mut file = unsafe { Sections::open(&path) }?;
        (*file.array::<u8>()? == *self.heading.as_bytes()).then_some(())?;
        let sealed = UNIX_EPOCH.checked_add(Duration::from_secs(*file.array()?.first()?))?;
        if fs::metadata(&path).and_then(|facts| facts.modified()).ok() != Some(sealed) {
            file.is_intact().then_some(())?;
            // A copy that cannot be given its time back is checked again.
            let _ = File::options().write(true).open(path).and_then(|it| it.set_modified(sealed));
        }
        let [signatures, shapes] = *file.array::<[i64; 2]>()?.first()?;
        Some((Revisions { signatures, shapes }, file))
    }

    /// The caller holds the writer's lock.
    fn write(
        &self,
        part: &str,
        fill: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> Result<(), Error> {
        fs::create_dir_all(&self.folder).at(&self.folder)?;
        // Drafts that a killed process left.
        for item in fs::read_dir(&self.folder).at(&self.folder)?.flatten() {
            if item.file_name().as_encoded_bytes().starts_with(b".tmp") {
                fs::remove_file(item.path()).at(&item.path())?;
            }
        }
        // In the past, so that any later write changes it, and even, so that FAT can store it.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let sealed = now.as_secs().saturating_sub(2) / 2 * 2;
        Ok(shapeprint_mesh_io::write_atomically(self.path(part), |file| {
            let mut out = SectionWriter::new(&mut *file);
            out.array(self.heading.as_bytes())?;
            out.array(&[sealed])?;
            out.array(&[[self.revisions.signatures, self.revisions.shapes]])?;
            fill(&mut out)?;
            out.finish()?;
            let _ = file.get_ref().set_modified(UNIX_EPOCH + Duration::from_secs(sealed));
            Ok(())
        })?)
    }
}

struct SurveyRow(Arc<Rows<u32>>, u32);

impl AsRef<[u32]> for SurveyRow {
    fn as_ref(&self) -> &[u32] {
        self.0.row(self.1)
    }
}

/// A method's name is read from the index, and must not lead out of the folder.
fn file_name(method: &str, part: &str) -> String {
    format!("{}.{part}", method.replace(|letter: char| !letter.is_alphanumeric(), "-"))
}
