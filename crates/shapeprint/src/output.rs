//! Output files: checked before the work starts, and written whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::{Unit, has_extension};

use crate::{Usage, console};

/// The extensions that [`Output::write_shape`] takes.
pub const WRITABLE: [&str; 5] = ["off", "obj", "ply", "stl", "xyz"];

/// A path that it is safe to replace.
pub struct Output<'a> {
    path: &'a Path,
    /// One of those offered to [`Output::new`].
    pub extension: &'a str,
}

impl<'a> Output<'a> {
    /// Refuses any other extension, any of the command's `inputs`, and any index.
    ///
    /// Call it before opening an index: closing a second handle on one would drop SQLite's locks.
    pub fn new<'b>(
        path: &'a Path,
        extensions: &[&'a str],
        inputs: impl IntoIterator<Item = &'b Path>,
    ) -> Result<Self> {
        let name = path.display();
        Self { path, extension: "" }.spare(inputs)?;
        ensure!(!is_database(path), "{name}: is an index or a database, and is not overwritten");

        let extension = extensions.iter().find(|known| has_extension(path, &[known]));
        let expected = || Usage(format!("{name}: must end in .{}", extensions.join(" or .")));
        let extension = extension.ok_or_else(expected)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "{name}: its folder does not exist");
        Ok(Self { path, extension })
    }

    /// [`Self::new`], if a path is given.
    pub fn optional<'b>(
        path: Option<&'a Path>,
        extensions: &[&'a str],
        inputs: impl IntoIterator<Item = &'b Path>,
    ) -> Result<Option<Self>> {
        path.map(|path| Self::new(path, extensions, inputs)).transpose()
    }

    /// Refuses to be any of these files.
    pub fn spare<'b>(&self, inputs: impl IntoIterator<Item = &'b Path>) -> Result<()> {
        let (path, name) = (self.path, self.path.display());
        for input in inputs {
            // Comparing opens both files, and opening a pipe would wait.
            let comparable = path.is_file() && input.is_file();
            let same = comparable && same_file::is_same_file(path, input).unwrap_or(false);
            ensure!(!same, "{name}: is an input of this command, and is not overwritten");
        }
        Ok(())
    }

    pub fn write(&self, fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        Ok(shapeprint_mesh_io::write_atomically(self.path, fill)?)
    }

    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write(|out| out.write_all(text.as_bytes()))
    }

    pub fn write_shape(&self, shape: &Mesh) -> Result<()> {
        self.write_copy(shape, None)
    }

    /// Of a shape whose file stated this unit.
    pub fn write_copy(&self, shape: &Mesh, unit: Option<Unit>) -> Result<()> {
        shapeprint_mesh_io::write_with_unit(self.path, shape, unit)?;
        if let Some(unit) = unit.filter(|&unit| unit != Unit::Millimetre && self.extension != "ply")
        {
            console::warn(format_args!(
                "{}: is in {unit}, which only PLY can state; transform --scale {} gives millimetres",
                self.path.display(),
                unit.millimetres()
            ));
        }
        Ok(())
    }
}

/// A `.seg` file: a line for each triangle, with the number of its part.
pub fn write_parts(path: &Path, mut parts: impl Iterator<Item = u32>) -> Result<()> {
    Output { path, extension: "seg" }
        .write(|out| parts.try_for_each(|part| writeln!(out, "{part}")))
}

pub fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())
}

/// For a command that fills a folder, where files of an earlier run would mix with the new ones.
pub fn require_unused(folder: &Path) -> Result<()> {
    let name = folder.display();
    ensure!(!folder.is_file(), "{name}: is a file; choose a new folder");
    let is_used = folder.read_dir().is_ok_and(|mut items| items.next().is_some());
    ensure!(!is_used, "{name}: is not empty; choose a new folder");
    Ok(())
}

pub fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && &start == b"SQLite format 3\0"
}
