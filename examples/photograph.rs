//! Finds shapes by a photograph or sketch: `cargo run --release --example photograph [FOLDER IMAGE]`.
//!
//! The first run downloads an 88 MB network. Without arguments, it searches generated creatures
//! for a picture of one of them in a new pose and colour, before clutter.

use std::{env, fs, path::PathBuf};

use image::DynamicImage;
use shapeprint_embedding::draw_scenes;
use shapeprint_retrieval::{Index, Kind, Shape, UpdateOptions, methods};
use shapeprint_samples::{CollectionOptions, Creature, Species, collection};

fn main() -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, picture) = match &env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [folder, image] => (PathBuf::from(folder), Shape::read(image, Kind::Image)?),
        [] => {
            for sample in collection(&CollectionOptions { poses: 2, ..Default::default() })? {
                fs::create_dir_all(scratch.path().join(sample.class))?;
                shapeprint_mesh_io::write(scratch.path().join(sample.name + ".ply"), &sample.mesh)?;
            }
            let giraffe = Creature::new(Species::Giraffe, &Default::default())?.pose(99);
            let scene = DynamicImage::from(draw_scenes(&giraffe, 0)?.remove(4));
            (scratch.path().into(), Shape::Image(scene.into()))
        }
        _ => anyhow::bail!("give a folder and an image, or nothing"),
    };

    let mut index = Index::open_or_create(scratch.path().join("example.index"))?;
    let options = UpdateOptions { method: methods::named("views"), ..Default::default() };
    let report = index.update(&[folder], &options)?;
    report.skipped.iter().for_each(|file| eprintln!("skipped {}", file.message));

    for hit in index.searcher(None)?.search(&picture, 5)? {
        println!("{}  {:.4}  {}", hit.rank, hit.distance, hit.name);
    }
    Ok(())
}
