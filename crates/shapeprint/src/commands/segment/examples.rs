//! Files of part numbers, and the shapes that they belong to.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use shapeprint_collection::parts_from_edges;
use shapeprint_eval::NumberTable;
use shapeprint_mesh::{Mesh, brief};
use shapeprint_mesh_io::{ReadOptions, has_extension};
use shapeprint_retrieval::files_under;

use crate::{
    files::{directly_in, is_hidden},
    inputs,
};

/// A shape whose parts are given.
pub struct Known {
    pub file: PathBuf,
    pub mesh: Mesh,
    pub parts: Vec<u32>,
}

/// Each file's shape is the one of its name beside it, or else the one among `shapes`.
pub fn read(paths: &[PathBuf], shapes: &[PathBuf]) -> Result<Vec<Known>> {
    let (mut known, mut folders) = (Vec::new(), HashMap::new());
    for labels in paths.iter().map(|path| label_files(path)).collect::<Result<Vec<_>>>()?.concat() {
        let folder = labels.parent().filter(|folder| *folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new(".")).to_owned();
        let beside = folders.entry(folder).or_insert_with_key(|folder| shapes_in(folder));
        let found = [&beside[..], shapes].map(|files| namesakes(&labels, files));
        let name = labels.display();
        let file = match found.iter().find(|files| !files.is_empty()).map(Vec::as_slice) {
            Some([file]) => file.to_path_buf(),
            Some([a, b, ..]) => bail!("{name}: fits both {} and {}", a.display(), b.display()),
            _ => bail!("{name}: no shape has its name, beside it or among those to segment"),
        };
        let mesh = inputs::shape(&file, &ReadOptions::WITHOUT_TEXTURES)?;
        let parts = parts(&labels, &mesh, &file)?;
        // Examples are often copies of shapes to segment, which must not count twice.
        let is_same = |other: &&&PathBuf| {
            shapeprint_mesh_io::read(other).is_ok_and(|other| {
                other.positions() == mesh.positions() && other.triangles() == mesh.triangles()
            })
        };
        let file = found[1].iter().find(is_same).map_or(file, |original| original.to_path_buf());
        known.push(Known { file, mesh, parts });
    }
    Ok(known)
}

fn label_files(path: &Path) -> Result<Vec<PathBuf>> {
    let name = path.display();
    if !path.is_dir() {
        let is_shape = shapeprint_mesh_io::Format::from_path(path).is_some();
        ensure!(!is_shape, "{name}: is a shape; give its .seg or .eseg file as the example");
        path.metadata().with_context(|| name.to_string())?;
        return Ok(vec![path.to_owned()]);
    }
    let mut files = files_under(path).into_iter().collect::<Result<Vec<_>, _>>()?;
    files.retain(|file| has_extension(file, &["seg", "eseg"]) && !is_hidden(file));
    ensure!(!files.is_empty(), "{name}: holds no .seg or .eseg file");
    Ok(files)
}

fn shapes_in(folder: &Path) -> Vec<PathBuf> {
    let files = directly_in(folder).into_iter().flatten();
    files.filter(|file| shapeprint_mesh_io::Format::from_path(file).is_some()).collect()
}

/// `chair.seg` and `chair.obj.seg` both fit `chair.obj`.
fn namesakes<'a>(labels: &Path, shapes: &'a [PathBuf]) -> Vec<&'a PathBuf> {
    let fits =
        |shape: &&PathBuf| [shape.file_stem(), shape.file_name()].contains(&labels.file_stem());
    shapes.iter().filter(fits).collect()
}

fn parts(labels: &Path, mesh: &Mesh, shape: &Path) -> Result<Vec<u32>> {
    let (name, shape) = (labels.display(), shape.display());
    let values = NumberTable::read(labels)?.values;
    let is_list = values.nrows() <= 1 || values.ncols() == 1;
    ensure!(is_list, "{name}: has {} columns, but needs one part number a line", values.ncols());
    let whole = |(&value, place): (&f64, usize)| {
        let part = (f64::from(value as u32) == value).then_some(value as u32);
        part.with_context(|| {
            format!("{name}: label {place} is {}, not a whole number from 0", brief(&value))
        })
    };
    let parts = values.iter().zip(1..).map(whole).collect::<Result<Vec<_>>>()?;
    if has_extension(labels, &["eseg"]) {
        return parts_from_edges(mesh, &parts).with_context(|| format!("{name}, for {shape}"));
    }
    let (found, needed) = (parts.len(), mesh.elements());
    let elements =
        if mesh.is_point_cloud() { "points" } else { "triangles, once any polygons are split" };
    ensure!(found == needed, "{name}: {found} labels, but {shape} has {needed} {elements}");
    Ok(parts)
}
