//! Where the benchmark sets keep their shapes and their ground truth.

use std::{fs, path::PathBuf};

use anyhow::Result;
use shapeprint_eval::{Numbering, read_vertex_pairs, read_vts};
use walkdir::WalkDir;

/// The folder of a benchmark set.
pub fn data(set: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SHAPEPRINT_DATA").expect("SHAPEPRINT_DATA is set")).join(set)
}

pub fn princeton_model(id: u64) -> PathBuf {
    data("psb").join(format!("db/{}/m{id}/m{id}.off", id / 100))
}

/// The files with this extension anywhere in a folder of the sets, by name.
pub fn files(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(data(folder)).sort_by_file_name().into_iter();
    let mut files = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    Ok(files)
}

/// The names of the shapes that are to be matched.
pub fn pairs(set: &str) -> Vec<[String; 2]> {
    if set == "topkids" {
        return (1..=25).map(|kid| [format!("kid{kid:02}"), "kid00".into()]).collect();
    }
    let text = fs::read_to_string(data(set).join("test_pairs.txt")).unwrap();
    let names: Vec<_> = text.split_whitespace().map(String::from).collect();
    names.as_chunks().0.to_vec()
}

/// The true pairs of vertices between two shapes, which have `counts` of them.
pub fn truth(set: &str, names: &[String; 2], counts: [usize; 2]) -> Vec<[u32; 2]> {
    if set == "topkids" {
        let path = data(set).join(format!("{}_ref.txt", names[0]));
        return read_vertex_pairs(&path, Numbering::FromOne, counts).unwrap();
    }
    let path = |side: usize| data(set).join(format!("corres/{}.vts", names[side]));
    let [from, to] = [0, 1].map(|side| read_vts(path(side), counts[side]).unwrap());
    from.into_iter().zip(to).map(Into::into).collect()
}
