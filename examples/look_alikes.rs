//! Writes a crowd of free forms that all look alike, and scores `duplicates` on the planted copies.
//!
//! `cargo run --release --example look_alikes -- NEW_FOLDER FILES`
//!
//! Each is one stone with slight swellings of its own, as scans of one kind of bone are, and each has
//! its own pose and triangles. One file in ten is an earlier stone, meshed again and finer.

use std::{array, env, fs, path::Path, time::Instant};

use anyhow::{Context, Result};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use shapeprint_mesh::{Mesh, Point, Vector, primitives};
use shapeprint_retrieval::Index;
use shapeprint_samples::{Transformation::*, transform};

/// The height of each of a stone's own waves, as a share of its radius.
const SWELLING: f64 = 0.006;
const WAVES: usize = 12;

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let usage = "usage: look_alikes NEW_FOLDER FILES";
    let (folder, count) = arguments.next().zip(arguments.next()).context(usage)?;
    let (folder, count): (&Path, u64) = (folder.as_ref(), count.parse().context(usage)?);
    fs::create_dir(folder).with_context(|| folder.display().to_string())?;

    (0..count).into_par_iter().try_for_each(|file| -> Result<()> {
        let (number, fineness) = if file % 10 == 9 { (file - 5, 4) } else { (file, 3) };
        let mesh = transform(&stone(count + number, fineness, file)?, &[Rigid], file)?.mesh;
        Ok(shapeprint_mesh_io::write(folder.join(format!("{number} {file}.ply")), &mesh)?)
    })?;

    let start = Instant::now();
    let mut index = Index::open_or_create(folder.with_extension("index"))?;
    index.update(&[folder], &Default::default())?;
    println!("indexed {count} files in {:.1?}", start.elapsed());
    let start = Instant::now();
    let groups = index.duplicates(&Default::default())?.groups;
    println!("found {} groups in {:.1?}", groups.len(), start.elapsed());
    let is_one_stone = |names: &&Vec<String>| {
        names.iter().all(|name| name.split(' ').next() == names[0].split(' ').next())
    };
    let right = groups.iter().filter(is_one_stone).count();
    println!(
        "{right} of {} copies; {} groups hold different stones",
        count / 10,
        groups.len() - right
    );
    Ok(())
}

fn stone(shape_seed: u64, fineness: u32, mesh_seed: u64) -> Result<Mesh> {
    let mut random = Pcg64::seed_from_u64(shape_seed);
    let waves: [(Vector, f64); WAVES] = array::from_fn(|_| {
        (Vector::from_fn(|_, _| random.random_range(-4.0..4.0)), random.random_range(0.0..7.0))
    });
    let ball =
        transform(&primitives::sphere(fineness), &[Remesh { ratio: 1.2 }, Rigid], mesh_seed)?.mesh;
    let centre = ball.centroid();
    Ok(ball.map_positions(|point| {
        let p = (point - centre).normalize();
        let common = 0.1 * (2.0 * p.x + 1.0).sin() * (2.0 * p.y + p.z).cos();
        let own: f64 = waves.iter().map(|(way, phase)| (way.dot(&p) + phase).sin()).sum();
        Point::new(1.4 * p.x, p.y, 0.7 * p.z) * (1.0 + common + SWELLING * own)
    })?)
}
