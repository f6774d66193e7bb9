//! One zip file, on disk or in memory, with a bound on what it may expand to.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use shapeprint_base::check_file_size;
use zip::{CompressionMethod as Method, ZipArchive, ZipReadOptions, read::ZipArchiveMetadata};

use crate::{input, memory};

const MAX_MEMBERS: usize = 1_000_000;
const MAX_MEMBER_BYTES: u64 = 4 << 30;
/// Meshes as text shrink 3 to 30 times. Deflate's limit is 1,000.
const MAX_EXPANSION: f64 = 200.0;
/// Small files, such as a blank texture, may shrink any amount.
const FREE_BYTES: f64 = (1 << 20) as f64;

pub(crate) enum Storage<B> {
    /// It is opened for each read, so that a cached listing holds no file open.
    Disk(PathBuf),
    /// With its size on disk for each of these bytes, so that nesting does not multiply the bound.
    Memory { bytes: B, density: f64 },
}

pub(crate) struct ZipFile<B> {
    storage: Storage<B>,
    directory: Arc<ZipArchiveMetadata>,
    places: BTreeMap<PathBuf, usize>,
}

impl<B: AsRef<[u8]>> ZipFile<B> {
    pub fn open(storage: Storage<B>) -> io::Result<Self> {
        let (length, directory) = match &storage {
            Storage::Disk(path) => {
                (input::length_on_disk(path)?, directory(BufReader::new(File::open(path)?))?)
            }
            Storage::Memory { bytes, .. } => {
                (bytes.as_ref().len() as u64, directory(Cursor::new(bytes.as_ref()))?)
            }
        };
        if directory.len() > MAX_MEMBERS {
            return Err(io::Error::other(format!("more than {MAX_MEMBERS} files in one archive")));
        }
        let (mut places, mut packed) = (BTreeMap::new(), 0u64);
        for place in 0..directory.len() {
            let entry = directory.entry(place).map_err(damaged)?;
            packed = packed.saturating_add(entry.compressed_size());
            // Without roots and `..`, which could make a member pass for a file outside.
            let name = entry.mangled_name().map_err(damaged)?;
            if entry.is_file() && name.file_name().is_some() && !is_resource_fork(&name) {
                // Names that differ only in what was taken out must not hide each other.
                let name = if places.contains_key(&name) { numbered(&name, place) } else { name };
                places.insert(name, place);
            }
        }
        if packed > length {
            return Err(damaged("its files overlap"));
        }
        Ok(Self { storage, directory, places })
    }

    pub fn names(&self) -> impl Iterator<Item = &Path> {
        self.places.keys().map(PathBuf::as_path)
    }

    pub fn contains(&self, name: &Path) -> bool {
        self.places.contains_key(name)
    }

    /// About how much memory it takes.
    pub fn weight(&self) -> usize {
        let held = match &self.storage {
            Storage::Disk(_) => 0,
            Storage::Memory { bytes, .. } => bytes.as_ref().len(),
        };
        held + 500 * (1 + self.directory.len())
    }

    fn entry(&self, name: &Path) -> io::Result<zip::read::ZipFileEntry<'_>> {
        let place = self.places.get(name).ok_or_else(super::not_in_archive)?;
        self.directory.entry(*place).map_err(damaged)
    }

    pub fn length(&self, name: &Path) -> io::Result<u64> {
        Ok(self.entry(name)?.size())
    }

    /// A member, with its size on disk for each of its bytes.
    pub fn unpack(&self, name: &Path) -> io::Result<(Vec<u8>, f64)> {
        let entry = self.entry(name)?;
        let (size, packed) = (entry.size(), entry.compressed_size() as f64);
        let density = match self.storage {
            Storage::Disk(_) => 1.0,
            Storage::Memory { density, .. } => density,
        };
        check_file_size(size, MAX_MEMBER_BYTES)?;
        if size as f64 > density * (FREE_BYTES + MAX_EXPANSION * packed) {
            let cause =
                format!("{size} bytes unpacked, over {MAX_EXPANSION} times its packed size");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        if entry.encrypted() {
            return Err(io::Error::other("it is protected by a password"));
        }
        if ![Method::Stored, Method::Deflated, Method::Deflate64].contains(&entry.compression()) {
            return Err(io::Error::other(
                "it is packed by another method than Deflate (unpack it first)",
            ));
        }
        let bytes = match &self.storage {
            Storage::Disk(path) => inflate(entry, &mut File::open(path)?),
            Storage::Memory { bytes, .. } => inflate(entry, &mut Cursor::new(bytes.as_ref())),
        };
        Ok((bytes?, density * (packed / size as f64).min(1.0)))
    }
}

/// `a.stl` as `a (7).stl`, if it is the seventh entry.
fn numbered(name: &Path, place: usize) -> PathBuf {
    let mut stem = name.file_stem().unwrap_or_default().to_owned();
    stem.push(format!(" ({})", place + 1));
    name.with_file_name(stem).with_added_extension(name.extension().unwrap_or_default())
}

fn directory(reader: impl Read + Seek) -> io::Result<Arc<ZipArchiveMetadata>> {
    Ok(ZipArchive::new(reader).map_err(damaged)?.metadata())
}

fn inflate<'a>(
    entry: zip::read::ZipFileEntry<'a>,
    archive: &'a mut (impl Read + Seek),
) -> io::Result<Vec<u8>> {
    let size = entry.size();
    let member = entry.with_reader(archive, ZipReadOptions::new()).map_err(io::Error::other)?;
    let mut bytes = memory::try_reserve(size.try_into().unwrap_or(usize::MAX))?;
    // One byte more reaches the end, where the checksum is compared.
    member.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 == size { Ok(bytes) } else { Err(damaged("a size is wrong")) }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("damaged archive: {cause}"))
}

/// macOS adds one under the name of each file that it packs.
fn is_resource_fork(name: &Path) -> bool {
    name.iter().any(|part| part == "__MACOSX" || part.as_encoded_bytes().starts_with(b"._"))
}
