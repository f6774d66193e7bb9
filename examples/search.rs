//! Indexes a folder and searches it: `cargo run --release --example search [FOLDER QUERY]`.
//!
//! Without arguments, it looks for a cat in a new pose among generated creatures.

use std::{env, fs, path::PathBuf};

use shapeprint_retrieval::{Index, Reranking, UpdateOptions};
use shapeprint_samples::{CollectionOptions, Creature, Species, collection};

fn main() -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, query) = match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [folder, query] => (PathBuf::from(folder), shapeprint_mesh_io::read(query)?),
        [] => {
            for sample in collection(&CollectionOptions { poses: 4, ..Default::default() })? {
                fs::create_dir_all(scratch.path().join(sample.class))?;
                shapeprint_mesh_io::write(scratch.path().join(sample.name + ".ply"), &sample.mesh)?;
            }
            (scratch.path().into(), Creature::new(Species::Cat, &Default::default())?.pose(99))
        }
        _ => anyhow::bail!("give a folder and a query file, or nothing"),
    };

    let mut index = Index::open_or_create(scratch.path().join("example.index"))?;
    let report = index.update(&[folder], &UpdateOptions::default())?;
    report.skipped.iter().for_each(|file| eprintln!("skipped {}", file.message));

    let searcher = index.searcher(None)?;
    for hit in searcher.search(&query, 6)? {
        println!("{}  {:.4}  {}", hit.rank, hit.distance, hit.name);
    }
    println!("Re-ranked by transduction, in place of diffusion:");
    for hit in searcher.ranker(Some(Reranking::Transduction)).search(&query, 6)? {
        println!("{}  {}", hit.rank, hit.name);
    }
    Ok(())
}
