//! Unique names that depend only on the set of entries.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
    path::{Component, Path},
};

use shapeprint_mesh_io::is_archive;

use crate::Entry;

/// Names each entry by its path under its root, adding the root's folders while two collide.
pub(super) fn assign(entries: &mut [Entry]) {
    let under_root = |entry: &Entry| {
        let parts = entry.path.strip_prefix(&entry.root).map_or(0, |rest| rest.iter().count());
        // An archive that is given alone is still a file, whose name is part of the shape's.
        (parts + usize::from(is_archive(&entry.root))).max(1)
    };
    let mut depths: Vec<usize> = entries.iter().map(under_root).collect();
    loop {
        for (entry, &depth) in entries.iter_mut().zip(&depths) {
            if !entry.is_imported() {
                entry.name = tail(&entry.path, depth);
            }
        }
        let mut holders: HashMap<&str, (&Path, bool)> = HashMap::new();
        for entry in &*entries {
            let (first, contested) = holders.entry(&entry.name).or_insert((&entry.path, false));
            *contested |= *first != entry.path;
        }
        let mut deepened = false;
        for (entry, depth) in entries.iter().zip(&mut depths) {
            if holders[entry.name.as_str()].1 && *depth < entry.path.iter().count() {
                *depth += 1;
                deepened = true;
            }
        }
        if !deepened {
            break;
        }
    }
    number_repeats(entries);
}

/// A missing entry may share its path with the file that was moved there.
fn number_repeats(entries: &mut [Entry]) {
    let mut order: Vec<_> = entries.iter_mut().collect();
    order.sort_by(|a, b| (a.missing, &a.path, a.hash).cmp(&(b.missing, &b.path, b.hash)));
    let mut taken = HashSet::new();
    order.retain(|entry| !taken.insert(entry.name.clone()));
    for entry in order {
        let mut candidates = (2..).map(|number| format!("{} ({number})", entry.name));
        entry.name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
}

/// A name without what [`number_repeats`] may have added to it.
pub(super) fn unnumbered(name: &str) -> &str {
    match name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
        Some((stem, number)) if number.parse::<u32>().is_ok() => stem,
        _ => name,
    }
}

/// The last `depth` parts of a path on one line. Control characters and stray bytes become `%NN`: a
/// backslash would divide folders when labels are matched.
fn tail(path: &Path, depth: usize) -> String {
    let parts: Vec<_> = path.components().filter(|part| *part != Component::RootDir).collect();
    let mut name = String::new();
    for part in &parts[parts.len().saturating_sub(depth)..] {
        if !name.is_empty() {
            name.push('/');
        }
        for chunk in part.as_os_str().as_encoded_bytes().utf8_chunks() {
            for letter in chunk.valid().chars() {
                if letter.is_control() {
                    let _ = write!(name, "%{:02X}", u32::from(letter));
                } else {
                    name.push(letter);
                }
            }
            name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
        }
    }
    name
}
