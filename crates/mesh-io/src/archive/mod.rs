//! Zip and 3MF files as folders: `kit.zip/plate.3mf/lid.ply` is a path that can be read.

mod cache;
mod zip_file;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) use self::zip_file::{Storage, ZipFile};
use crate::{Error, Format, context::confined, format::has_extension, three_mf::Package};

/// How many archives may lie one inside another.
const MAX_DEPTH: usize = 4;
/// In one file on disk, nested archives included.
const MAX_FILES: usize = 1_000_000;

enum Archive {
    Zip(ZipFile<Vec<u8>>),
    ThreeMf(Package),
}

pub(crate) fn is_zip(path: &Path) -> bool {
    has_extension(path, &["zip"])
}

/// Whether the extension is that of a file that can hold others: zip or 3MF.
pub fn is_archive(path: impl AsRef<Path>) -> bool {
    has_extension(path.as_ref(), &["zip", Format::ThreeMf.extension()])
}

/// The zip or 3MF file on disk that `path` leads into, or else `path` itself.
pub fn file_on_disk(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|outer| is_archive(outer) && outer.is_file()).unwrap_or(path)
}

/// The paths of the files in an archive and in those inside it, in order, with an error for each
/// archive that cannot be opened. Nothing is unpacked to disk.
///
/// Each object of a 3MF file appears as a PLY file in it. A 3MF file with one object, like any file
/// that is no archive, gives only its own path.
pub fn files_in(path: impl AsRef<Path>) -> Vec<Result<PathBuf, Error>> {
    let (mut found, mut waiting, mut count) = (Vec::new(), vec![path.as_ref().to_owned()], 0);
    while let Some(next) = waiting.pop() {
        match is_archive(&next).then(|| open(&next).map(|archive| archive.names())) {
            None => found.push(Ok(next)),
            Some(Ok(names)) if names.len() == 1 && !is_zip(&next) => found.push(Ok(next)),
            Some(Ok(names)) => {
                count += names.len();
                waiting.extend(names.iter().rev().map(|name| next.join(name)));
            }
            Some(Err(cause)) => found.push(Err(Error::Io { path: next, cause })),
        }
        if count > MAX_FILES {
            let cause = io::Error::other(format!("more than {MAX_FILES} files in one archive"));
            return vec![Err(Error::Io { path: path.as_ref().into(), cause })];
        }
    }
    found
}

/// A path inside an archive.
pub(crate) struct Member {
    archive: Arc<Archive>,
    name: PathBuf,
}

impl Member {
    /// None if the path leads into no archive.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        let disk = file_on_disk(path);
        let Some(inner) = path.strip_prefix(disk).ok().filter(|_| disk != path) else {
            return Ok(None);
        };
        let stamp = cache::Stamp::of(&fs::metadata(disk)?);
        let from_disk = || Archive::open(disk, Storage::Disk(disk.into()));
        let mut archive = cache::get_or_open(disk, stamp, from_disk)?;
        let (mut outer, mut name, mut depth) = (disk.to_owned(), PathBuf::new(), 1);
        for part in &confined(inner, 0).map_err(|_| not_in_archive())? {
            if is_archive(&name) && archive.contains(&name) {
                outer.push(&name);
                depth += 1;
                let member = Self { archive, name: std::mem::take(&mut name) };
                archive = cache::get_or_open(&outer, stamp, || member.open(depth))?;
            }
            name.push(part);
        }
        Ok(Some(Self { archive, name }))
    }

    pub fn length(&self) -> io::Result<u64> {
        match &*self.archive {
            Archive::Zip(zip) => zip.length(&self.name),
            Archive::ThreeMf(_) => Ok(self.unpack()?.0.len() as u64),
        }
    }

    pub fn read(&self, limit: u64) -> io::Result<Vec<u8>> {
        if let Archive::Zip(zip) = &*self.archive {
            shapeprint_base::check_file_size(zip.length(&self.name)?, limit)?;
        }
        Ok(self.unpack()?.0)
    }

    fn unpack(&self) -> io::Result<(Vec<u8>, f64)> {
        match &*self.archive {
            Archive::Zip(zip) => zip.unpack(&self.name),
            Archive::ThreeMf(package) => Ok((package.as_ply(&self.name)?, 1.0)),
        }
    }

    fn open(&self, depth: usize) -> io::Result<Archive> {
        if depth > MAX_DEPTH {
            return Err(io::Error::other(format!("archives nested more than {MAX_DEPTH} deep")));
        }
        let (bytes, density) = self.unpack()?;
        Archive::open(&self.name, Storage::Memory { bytes, density })
    }
}

/// The archive at `path`, which may itself lie in one.
fn open(path: &Path) -> io::Result<Arc<Archive>> {
    crate::input::regular_length(path)?;
    let member = Member::at(&path.join("any"))?;
    Ok(member.ok_or_else(crate::input::not_regular)?.archive)
}

pub(crate) fn not_in_archive() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "no such file in the archive")
}

impl Archive {
    fn open(name: &Path, storage: Storage<Vec<u8>>) -> io::Result<Self> {
        let zip = ZipFile::open(storage)?;
        if is_zip(name) {
            return Ok(Self::Zip(zip));
        }
        Package::read(&zip).map(Self::ThreeMf).map_err(|fault| io::Error::other(fault.to_string()))
    }

    fn names(&self) -> Vec<PathBuf> {
        match self {
            Self::Zip(zip) => zip.names().map(PathBuf::from).collect(),
            Self::ThreeMf(package) => package.names().map(PathBuf::from).collect(),
        }
    }

    fn contains(&self, name: &Path) -> bool {
        matches!(self, Self::Zip(zip) if zip.contains(name))
    }

    fn weight(&self) -> usize {
        match self {
            Self::Zip(zip) => zip.weight(),
            Self::ThreeMf(package) => package.weight(),
        }
    }
}
