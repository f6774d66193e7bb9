//! Deciding which entry each file on disk belongs to.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs,
    hash::Hash,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use shapeprint_mesh_io::{Error as ReadError, file_on_disk};

use super::{
    names,
    report::{Observer, Progress},
    source::{Source, fingerprint},
};
use crate::{Entry, Kind, folders::outermost};

/// Follows the files that were moved or copied along with the index, from folder `from` to `to`.
pub(super) fn relocate(entries: &mut [Entry], from: &Path, to: &Path) {
    entries.par_iter_mut().for_each(|entry| {
        let (Some(root), Some(path)) =
            (same_way_from(&entry.root, from, to), same_way_from(&entry.path, from, to))
        else {
            return;
        };
        let is_copy = || Source::read(&path).is_ok_and(|source| source.hash == entry.hash);
        if (root.exists() && !entry.root.exists()) || (path != entry.path && is_copy()) {
            (entry.root, entry.path) = (root, path);
        }
    });
}

/// The path that is to folder `to` as `path` is to folder `from`.
fn same_way_from(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    from.ancestors().zip(to.ancestors()).find_map(|(from, to)| {
        path.strip_prefix(from).ok().map(|rest| to.components().chain(rest.components()).collect())
    })
}

/// Hashes those of `files` that exist, except those whose metadata shows no change.
pub(super) fn identify(files: Vec<PathBuf>, known: &[Entry], observer: &Observer) -> Vec<Source> {
    let present = known.iter().filter(|entry| !entry.missing);
    let by_path: HashMap<_, _> = present.map(|entry| (&entry.path, entry)).collect();
    let files: Vec<_> = files
        .into_par_iter()
        .filter_map(|path| match fs::metadata(file_on_disk(&path)) {
            Ok(metadata) if metadata.is_file() => {
                let fingerprint = fingerprint(&metadata);
                let same =
                    |entry: &&&Entry| fingerprint.is_some() && entry.fingerprint == fingerprint;
                let hash = by_path.get(&path).filter(same).map(|entry| entry.hash);
                Some((path, hash, fingerprint))
            }
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                observer.skip(&path, cause);
                None
            }
            _ => None,
        })
        .collect();
    let touched = files.iter().filter(|(_, hash, _)| hash.is_none()).count();
    (observer.notify)(Progress::Hashing(touched));
    let source = |(path, hash, fingerprint): (PathBuf, _, _)| match hash {
        Some(hash) => Some(Source { path, hash, fingerprint }),
        None => {
            let source = Source::read(&path).map_err(|cause| match cause {
                // It has left an archive that is still there.
                ReadError::Io { cause, .. } if cause.kind() == ErrorKind::NotFound => {}
                _ => observer.skip_with_message(&path, cause.to_string()),
            });
            (observer.notify)(Progress::Step);
            source.ok()
        }
    };
    files.into_par_iter().filter_map(source).collect()
}

/// The entries that the index should hold: the known ones in their order, then the new.
pub(super) fn reconcile(
    known: &[Entry],
    sources: &[Source],
    kinds: &BTreeMap<PathBuf, Kind>,
    given_roots: &BTreeSet<PathBuf>,
) -> Vec<Entry> {
    let mut pairs =
        Pairs { known, source_of: vec![None; known.len()], unclaimed: sources.iter().collect() };
    // Contents outrank paths, so that labels follow their shapes when files are renumbered.
    pairs.claim(|path, hash| (path, hash));
    pairs.claim(|path, hash| (path.file_name(), hash));
    pairs.claim(|_, hash| hash);
    pairs.claim(|path, _| path);

    // Naming a subfolder or one file of an indexed folder must not change any name.
    let mut roots = given_roots.clone();
    roots.extend(known.iter().map(|entry| entry.root.clone()));
    // Equal contents share a stored copy and signatures, and so a kind.
    let kind_of: HashMap<_, _> = known.iter().map(|entry| (entry.hash, entry.kind)).collect();
    let entry = |id, old: Option<&Entry>, source: &Source| Entry {
        id,
        label: old.and_then(|old| old.label.clone()),
        label_order: old.and_then(|old| old.label_order),
        name: String::new(),
        kind: kind_of.get(&source.hash).copied().unwrap_or_else(|| kinds[&source.path]),
        root: outermost(&roots, &source.path).unwrap_or(&source.path).into(),
        path: source.path.clone(),
        hash: source.hash,
        fingerprint: source.fingerprint,
        missing: false,
    };
    let kept = known.iter().zip(pairs.source_of).map(|(old, source)| match source {
        Some(source) => entry(old.id, Some(old), source),
        None => Entry { missing: true, ..old.clone() },
    });
    let new_ids = known.iter().map(|entry| entry.id).max().unwrap_or(0) + 1..;
    let new = pairs.unclaimed.into_iter().zip(new_ids).map(|(source, id)| entry(id, None, source));
    let mut entries: Vec<_> = kept.chain(new).collect();
    names::assign(&mut entries);
    entries
}

struct Pairs<'a> {
    known: &'a [Entry],
    source_of: Vec<Option<&'a Source>>,
    unclaimed: Vec<&'a Source>,
}

impl<'a> Pairs<'a> {
    /// Gives each unclaimed file to the first entry that has no file yet and has the same key.
    fn claim<Key: Eq + Hash>(&mut self, key: impl Fn(&'a Path, [u8; 16]) -> Key) {
        let mut waiting: HashMap<Key, Vec<usize>> = HashMap::new();
        for (position, entry) in self.known.iter().enumerate().rev() {
            if self.source_of[position].is_none() {
                waiting.entry(key(&entry.path, entry.hash)).or_default().push(position);
            }
        }
        self.unclaimed.retain(|&source| {
            let owner = waiting.get_mut(&key(&source.path, source.hash)).and_then(Vec::pop);
            owner.inspect(|&position| self.source_of[position] = Some(source)).is_none()
        });
    }
}
