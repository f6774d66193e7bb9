//! The maps that a user gives to start from.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, bail, ensure};
use shapeprint_matching::{Matchable, PairMap, PointMap};
use shapeprint_mesh_io::has_extension;

use crate::{batch::Batch, console, files::directly_in};

const TO: &str = "-to-";

/// Every `A-to-B.txt` in a folder whose A and B are names of two shapes.
pub fn read_maps(shapes: &Batch<Matchable>, folder: &Path) -> Result<Vec<PairMap>> {
    let numbers: HashMap<_, _> = shapes.names.iter().map(String::as_str).zip(0_usize..).collect();
    let mut files = directly_in(folder)?;
    files.retain(|file| has_extension(file, &["txt"]));
    let mut maps = Vec::new();
    for file in files {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let ends =
            |(at, _)| Some([*numbers.get(&stem[..at])?, *numbers.get(&stem[at + TO.len()..])?]);
        match stem.match_indices(TO).filter_map(ends).collect::<Vec<_>>()[..] {
            [pair] if pair[0] != pair[1] => {
                let counts = pair.map(|shape| shapes.prepared[shape].vertex_count());
                match PointMap::read(&file, counts) {
                    Ok(map) if map.pairs().next().is_some() => {
                        maps.push(PairMap { shapes: pair, map })
                    }
                    Ok(_) => {
                        console::note(format_args!("skipped {}: matches no vertex", file.display()))
                    }
                    Err(fault) => console::skip(fault),
                }
            }
            [] | [_] => console::note(format_args!(
                "skipped {}: does not name two of the shapes",
                file.display()
            )),
            _ => bail!("{}: could name more than one pair of the shapes", file.display()),
        }
    }
    ensure!(
        !maps.is_empty(),
        "{}: has no sound A{TO}B.txt that names two of the shapes",
        folder.display()
    );
    Ok(maps)
}
