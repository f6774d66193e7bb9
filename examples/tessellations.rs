//! Checks that a coarse and a fine tessellation of a machine part rank first for each other.
//!
//! `cargo run --release --example tessellations -- PARTS SEED`
//!
//! Each part has a near neighbour, and each file a pose of its own. A circle has 12 to 20 sides in
//! the coarse file, and 72 or 96 in the fine one.

use std::{collections::BTreeMap, env};

use anyhow::{Context, Result};
use shapeprint_retrieval::Index;
use shapeprint_samples::{Transformation::*, machine_parts, transform};

const COARSE: [u32; 3] = [12, 16, 20];
const FINE: [u32; 2] = [72, 96];

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let usage = "usage: tessellations PARTS SEED";
    let (count, seed) = arguments.next().zip(arguments.next()).context(usage)?;
    let parts = machine_parts(count.parse().context(usage)?, seed.parse().context(usage)?)?;
    let name = |file: usize| {
        format!("{} {} {}.stl", parts[file / 2].family(), file / 2, ["coarse", "fine"][file % 2])
    };

    let folder = tempfile::tempdir()?;
    for file in 0..2 * parts.len() {
        let segments = [COARSE[file / 2 % 3], FINE[file / 2 % 2]][file % 2];
        let posed = transform(&parts[file / 2].mesh(segments)?, &[Rigid, Renumber], file as u64)?;
        shapeprint_mesh_io::write(folder.path().join(name(file)), &posed.mesh)?;
    }
    let mut index = Index::open_or_create(folder.path().join("parts.index"))?;
    index.update(&[folder.path()], &Default::default())?;

    let searcher = index.searcher(None)?;
    let mut rows = BTreeMap::<_, [usize; 2]>::new();
    for file in 0..2 * parts.len() {
        let first = searcher.search_name(&name(file), 2)?.pop().context("no result")?.name;
        let is_right = first == name(file ^ 1);
        if !is_right {
            println!("{} found {first}", name(file));
        }
        for row in ["all", parts[file / 2].family()] {
            let [right, all] = rows.entry(row).or_default();
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
        }
    }
    rows.iter().for_each(|(row, [right, all])| println!("{row}: {right} of {all}"));
    Ok(())
}
