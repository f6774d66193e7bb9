//! The 3D Manufacturing Format: its core, its production extension, and flat colours.

mod assembly;
mod part;
mod parts;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use rustc_hash::{FxHashMap, FxHashSet};
use shapeprint_mesh::Mesh;

use self::{
    assembly::{Assembly, Placement},
    parts::Parts,
};
use crate::{
    Format,
    archive::{Storage, ZipFile, not_in_archive},
    context::Context,
    error::Parsed,
    ply,
};

const LONGEST_NAME: usize = 100;

/// The whole build as one mesh.
pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let zip = ZipFile::open(Storage::Memory { bytes, density: 1.0 })?;
    let assembly = Assembly::load(&Parts::of(&zip))?;
    context.unit = Some(assembly.unit);
    // Copies of one object on a plate are still that object.
    let distinct = distinct(&assembly.build);
    assembly.mesh(if distinct.len() == 1 { &distinct } else { &assembly.build })
}

/// The different objects of a build, each under a file name.
pub(crate) struct Package {
    assembly: Assembly,
    objects: BTreeMap<PathBuf, Placement>,
}

impl Package {
    pub fn read(zip: &ZipFile<impl AsRef<[u8]>>) -> Parsed<Self> {
        let parts = Parts::of(zip);
        let (assembly, slicer_names) = (Assembly::load(&parts)?, parts.slicer_names());
        let placements = distinct(&assembly.build);
        assembly.check_size(&placements)?;
        let (mut objects, mut repeats) = (BTreeMap::new(), FxHashMap::<_, usize>::default());
        for placement in placements {
            let (id, own_name) = assembly.identity(placement.object);
            let name = own_name.or(slicer_names.get(&id).map(String::as_str));
            let stem = name.and_then(file_stem).unwrap_or_else(|| format!("object {id}"));
            let mut name = PathBuf::from(format!("{stem}.ply"));
            while objects.contains_key(&name) {
                let number = repeats.entry(stem.clone()).or_insert(1);
                *number += 1;
                name = format!("{stem} ({number}).ply").into();
            }
            objects.insert(name, placement);
        }
        Ok(Self { assembly, objects })
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.objects.keys().map(PathBuf::as_path)
    }

    pub fn weight(&self) -> usize {
        self.assembly.weight()
    }

    pub fn as_ply(&self, name: &Path) -> io::Result<Vec<u8>> {
        let placement = self.objects.get(name).ok_or_else(not_in_archive)?;
        let mesh = self.assembly.mesh(std::slice::from_ref(placement));
        ply::in_memory(
            &mesh.map_err(|fault| io::Error::other(fault.to_string()))?,
            self.assembly.unit,
        )
    }
}

/// The first placement of each object at each scale and handedness.
fn distinct(build: &[Placement]) -> Vec<Placement> {
    let mut seen = FxHashSet::default();
    let is_new = |placement: &&Placement| {
        let linear = placement.transform.fixed_view::<3, 3>(0, 0);
        let stretch = linear.transpose() * linear;
        // Slicers round rotations to a few digits.
        let rounded = |value: f64| (value * 1000.0).round() as i64;
        let proportions = (stretch * 3.0 / stretch.trace()).map(rounded);
        let size = rounded((stretch.trace() / 3.0).ln());
        seen.insert((placement.object, proportions, size, placement.is_mirrored()))
    };
    build.iter().filter(is_new).copied().collect()
}

/// Objects are often named after the file that they came from.
fn file_stem(name: &str) -> Option<String> {
    let name =
        name.rsplit_once('.').filter(|_| Format::from_path(name).is_some()).map_or(name, |it| it.0);
    let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let stem: String = name.replace(is_unsafe, "_").chars().take(LONGEST_NAME).collect();
    let stem = stem.trim_matches([' ', '.']);
    (!stem.is_empty()).then(|| stem.into())
}
