//! Finding and parsing the parts of a package.

use std::{borrow::Cow, io, path::Path};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use crate::{
    archive::ZipFile,
    error::{Fault, Parsed, quoted},
    xml::{self, Node},
};

/// Where Bambu Studio, OrcaSlicer and PrusaSlicer keep the names that the user sees.
const SLICER_SETTINGS: [&str; 2] = ["metadata/model_settings.config", PRUSA_SETTINGS];
const PRUSA_SETTINGS: &str = "metadata/slic3r_pe_model.config";

pub(super) struct Parts<'a, B> {
    zip: &'a ZipFile<B>,
    by_key: FxHashMap<String, &'a Path>,
}

/// Part names ignore letter case, and may or may not be escaped.
pub(super) fn key(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
    name.trim_start_matches("./").trim_start_matches('/').to_lowercase()
}

impl<'a, B: AsRef<[u8]>> Parts<'a, B> {
    pub fn of(zip: &'a ZipFile<B>) -> Self {
        Self { zip, by_key: zip.names().map(|name| (key(&name.to_string_lossy()), name)).collect() }
    }

    /// Names the part in any fault.
    pub fn parse<T>(&self, key: &str, parse: impl FnOnce(&[u8]) -> Parsed<T>) -> Parsed<T> {
        let name = self.by_key.get(key).ok_or_else(|| io::Error::other("the part is missing"));
        let bytes = name.and_then(|name| self.zip.unpack(name));
        let parsed = bytes.map_err(Fault::from).and_then(|(bytes, _)| parse(&bytes));
        parsed.map_err(|fault| Fault::new(format!("{}: {fault}", quoted(key))))
    }

    /// The key of the part that holds the build.
    pub fn root(&self) -> Parsed<String> {
        let mut root = None;
        let find = |node: Node| {
            if let Node::Open(element) = node
                && let [Some(kind), Some(target)] = element.get(["Type", "Target"])?
                && kind.ends_with("/3dmodel")
            {
                root.get_or_insert(key(&target));
            }
            Ok(())
        };
        self.parse("_rels/.rels", |bytes| xml::walk(bytes, find))?;
        root.ok_or_else(|| Fault::new("the package names no 3D model"))
    }

    /// PrusaSlicer stores modifiers and support blockers in the mesh of their object. These are the
    /// first and last triangle of each, by the object's id.
    pub fn slicer_modifiers(&self) -> FxHashMap<u32, Vec<[usize; 2]>> {
        let (mut runs, mut object, mut run) = (FxHashMap::<_, Vec<_>>::default(), None, None);
        let note = |node: Node| {
            let Node::Open(element) = node else { return Ok(()) };
            let [id, first, last, key, value] =
                element.get(["id", "firstid", "lastid", "key", "value"])?;
            let number = |text: Option<Cow<str>>| text?.parse::<u32>().ok();
            match (element.name(), key.as_deref()) {
                ("object", _) => (object, run) = (number(id), None),
                ("volume", _) => run = number(first).zip(number(last)),
                ("metadata", Some("volume_type")) if value.as_deref() != Some("ModelPart") => {
                    if let Some((object, (first, last))) = object.zip(run) {
                        runs.entry(object).or_default().push([first as usize, last as usize]);
                    }
                }
                _ => {}
            }
            Ok(())
        };
        // Other programs write no such part.
        let _ = self.parse(PRUSA_SETTINGS, |bytes| xml::walk(bytes, note));
        runs
    }

    /// By the ids of the root's objects.
    pub fn slicer_names(&self) -> FxHashMap<u32, String> {
        let (mut names, mut object) = (FxHashMap::default(), None);
        for settings in SLICER_SETTINGS {
            let note = |node: Node| {
                let Node::Open(element) = node else { return Ok(()) };
                match (element.name(), element.get(["id", "key", "value"])?) {
                    ("object", [id, ..]) => object = id.and_then(|id| id.parse().ok()),
                    ("metadata", [_, Some(key), Some(name)]) if key == "name" => {
                        names.extend(object.take().map(|id| (id, name.into_owned())));
                    }
                    ("metadata", _) => {}
                    _ => object = None,
                }
                Ok(())
            };
            // The shapes are whole without them.
            let _ = self.parse(settings, |bytes| xml::walk(bytes, note));
        }
        names
    }
}
