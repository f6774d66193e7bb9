//! Plants transformed copies among a collection's shapes, and scores `find_duplicates` on them.
//!
//! `cargo run --release --example duplicates_accuracy -- FOLDER LABELS`
//!
//! Each labelled shape gets one copy, moved, renumbered and in another format; four in five are
//! remeshed too. Every seventh shape also gets a decoy, 2% larger. Originals that are grouped with each
//! other count as false here, and are listed so that they can be looked at. Then each shape is compared
//! with an edited copy.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    path::PathBuf,
    time::Instant,
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use shapeprint_eval::Labels;
use shapeprint_mesh::{Alignable, Mesh, Motion, Vector, largest_deviation, repair};
use shapeprint_mesh_io::{Format, read, write};
use shapeprint_retrieval::find_duplicates;
use shapeprint_samples::{Transformation::*, transform};
use walkdir::WalkDir;

const FORMATS: [&str; 3] = ["obj", "ply", "stl"];
/// Triangles after remeshing to triangles before.
const RATIOS: [Option<f64>; 5] = [None, Some(1.5), Some(3.0), Some(1.0), Some(0.5)];

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let usage = "usage: duplicates_accuracy FOLDER LABELS";
    let (folder, labels) = arguments.next().zip(arguments.next()).context(usage)?;
    let originals = labelled_files(&folder, &Labels::read(labels)?)?;

    let scratch = tempfile::tempdir()?;
    let plant = |(number, (name, path)): (usize, &(String, PathBuf))| -> Result<_> {
        let shape = read(path)?;
        let mut files = vec![(name.clone(), path.clone())];
        let mut add = |role: &str, format: &str, mesh: &Mesh| {
            let path = scratch.path().join(format!("{number} {role}.{format}"));
            files.push((format!("{name}#{role}"), path.clone()));
            write(path, mesh)
        };
        let remesh = RATIOS[number % RATIOS.len()].map(|ratio| Remesh { ratio });
        let remeshed = transform(&shape, remesh.as_slice(), number as u64)?.mesh;
        let copy = transform(&remeshed, &[Rigid, Renumber], number as u64)?.mesh;
        add("copy", FORMATS[number % FORMATS.len()], &copy)?;
        if number % 7 == 0 {
            add("decoy", "ply", &transform(&shape, &[Scale { factor: 1.02 }, Rigid], 0)?.mesh)?;
        }
        Ok((files, remeshed))
    };
    let planted: Vec<_> = originals.par_iter().enumerate().map(plant).collect::<Result<_>>()?;
    let files: Vec<_> = planted.iter().flat_map(|(files, _)| files.clone()).collect();

    let start = Instant::now();
    let found = find_duplicates(&files, &Default::default());
    println!("{} files in {:.1?}", files.len(), start.elapsed());

    let (mut recalled, mut pairs, mut others) = (BTreeSet::new(), 0, BTreeMap::new());
    for group in &found.groups {
        for (i, a) in group.iter().enumerate() {
            for b in &group[..i] {
                pairs += 1;
                if a.strip_suffix("#copy") == Some(b) {
                    recalled.insert(b);
                } else {
                    let [a, b] = [a, b].map(|name| name.trim_end_matches("#copy"));
                    *others.entry((a.min(b), a.max(b))).or_insert(0) += 1;
                }
            }
        }
    }

    // Copies, those found, and those missed that really are more than 1% of the radius away.
    let mut rows = BTreeMap::<String, [usize; 3]>::new();
    for (number, ((name, path), (_, copy))) in originals.iter().zip(&planted).enumerate() {
        let ratio = RATIOS[number % RATIOS.len()];
        let kind = ratio.map_or("not remeshed".into(), |ratio| format!("remeshed × {ratio}"));
        let mut counts = [1, 1, 0];
        if !recalled.contains(name) {
            let (original, copy) = (Alignable::new(&read(path)?)?, Alignable::new(copy)?);
            let share =
                largest_deviation(&copy, &original, &Motion::identity()) / original.radius();
            println!("missed {name}, {kind}, {:.3}% of the radius away", 100.0 * share);
            counts = [1, 0, usize::from(share > 0.01)];
        }
        for row in [kind, "all".into()] {
            rows.entry(row).or_default().iter_mut().zip(counts).for_each(|(sum, n)| *sum += n);
        }
    }
    for ((a, b), count) in &others {
        println!("grouped {a} with {b}: {count} pairs");
    }
    for (kind, [copies, found, far]) in rows {
        let recall = 100.0 * found as f64 / copies as f64;
        println!("{kind}: recall {found}/{copies} = {recall:.1}%; {far} misses are over 1% away");
    }
    let precision = 100.0 * recalled.len() as f64 / f64::from(pairs);
    println!("{} of {pairs} grouped pairs were planted: {precision:.1}%", recalled.len());

    let edit = |(number, (_, path)): (usize, &(String, PathBuf))| -> Result<usize> {
        let copy = scratch.path().join(format!("{number} edited.ply"));
        write(&copy, &edited(&read(path)?, number)?)?;
        let pair = [("original".into(), path.clone()), ("edited".into(), copy)];
        Ok(find_duplicates(&pair, &Default::default()).groups.len())
    };
    let missed: usize = originals.par_iter().enumerate().map(edit).sum::<Result<_>>()?;
    println!("{missed} of {} edited copies were taken for duplicates", originals.len());
    Ok(())
}

/// What lies within a fifth of the radius from one vertex moves by 1% of it, and some edges are split.
fn edited(shape: &Mesh, number: usize) -> Result<Mesh> {
    let shape = repair(shape).mesh;
    let (radius, centre) = (shape.radius(), shape.positions()[number % shape.positions().len()]);
    let shift = Vector::ith(number % 3, 0.01 * radius);
    let moved =
        shape.map_positions(|p| p + shift * f64::from((p - centre).norm() < 0.2 * radius))?;
    Ok(transform(&moved, &[Remesh { ratio: 1.1 }, Rigid, Renumber], number as u64)?.mesh)
}

fn labelled_files(folder: &str, labels: &Labels) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for item in WalkDir::new(folder).sort_by_file_name() {
        let path = item?.into_path();
        if Format::from_path(&path).is_some() {
            files.push((path.strip_prefix(folder)?.to_string_lossy().into_owned(), path));
        }
    }
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    Ok(labels.match_names(&names).truth.shapes().iter().map(|&i| files[i].clone()).collect())
}
