//! Links 20,000 points of a spiral, saves them, and searches the mapped file.

use std::{fs::File, io::BufWriter};

use anyhow::{Context, Result};
use shapeprint_neighbours::{Atlas, Earlier, Rows, SectionWriter, Sections};
use shapeprint_vectors::Metric;

fn main() -> Result<()> {
    let point = |angle: f32| [angle.cos(), angle.sin(), angle / 100.0];
    let rows: Rows<f32> = (0..20_000_u16).map(|step| point(f32::from(step) / 100.0)).collect();
    let atlas = Atlas::new(&rows, &Metric::Euclidean, Earlier::default(), &|_| {})?;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("spiral");
    let mut out = SectionWriter::new(BufWriter::new(File::create(&path)?));
    out.rows(&rows)?;
    atlas.save(&mut out)?;
    out.finish()?;

    // SAFETY: nothing else knows of the file.
    let mut file = unsafe { Sections::open(&path) }.context("the file is damaged")?;
    let (rows, atlas) = file.rows().zip(Atlas::load(&mut file)).context("the file is damaged")?;
    for found in atlas.nearest(&rows, &Metric::Euclidean, &point(123.452), None, 3) {
        println!("point {} at {:.4}", found.index, found.distance);
    }
    Ok(())
}
