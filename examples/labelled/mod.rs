//! Reading a labelled folder, for the examples that score methods.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use shapeprint_eval::Labels;
use shapeprint_mesh::Mesh;
use shapeprint_mesh_io::Format;
use walkdir::WalkDir;

/// A name, a class and a shape.
pub type Model = (String, String, Mesh);

/// The models under `folder` that the label file names, in its order.
pub fn read(folder: &str, labels: &str) -> Result<Vec<Model>> {
    let mut paths: Vec<PathBuf> = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        paths.extend(Some(entry?.into_path()).filter(|path| Format::from_path(path).is_some()));
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let matching = Labels::read(labels)?.match_names(&names);
    matching.warnings().iter().for_each(|warning| eprintln!("{warning}"));

    let start = Instant::now();
    let read = |(file, class): (usize, &str)| {
        Ok((names[file].to_string(), class.to_owned(), shapeprint_mesh_io::read(&paths[file])?))
    };
    let models = matching.truth.labelled().map(read).collect::<Result<Vec<_>>>()?;
    eprintln!("read {} models in {:.2?}", models.len(), start.elapsed());
    Ok(models)
}
