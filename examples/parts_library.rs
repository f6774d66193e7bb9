//! Writes a library of machine parts with planted copies, indexes it, and scores `duplicates` on it.
//!
//! `cargo run --release --example parts_library -- NEW_FOLDER FILES`
//!
//! The parts come in pairs of near neighbours, each in a pose and a tessellation of its own. They lie
//! in nested folders, half of them inside zip files. One file in 20 is a planted copy of another.

use std::{
    collections::{BTreeMap, HashSet},
    env, fs,
    io::Write,
    path::Path,
    time::Instant,
};

use anyhow::{Context, Result};
use rayon::prelude::*;
use shapeprint_retrieval::{Duplicates, Index};
use shapeprint_samples::{MachinePart, Transformation::*, machine_parts, transform};
use zip::{ZipWriter, write::SimpleFileOptions};

/// Sides of a circle. With fewer than 23, a disc's facets sag by over 1% of its radius.
const SEGMENTS: [u32; 5] = [24, 32, 36, 48, 64];
const FILES_PER_FOLDER: usize = 100;
const ORIGINAL: &str = "original";
const COPIES: [&str; 5] = ["converted", "retessellated", "split", "mirrored", "rescaled"];

/// A part's number, and how this file of it is made.
type Plan = (usize, &'static str);

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let usage = "usage: parts_library NEW_FOLDER FILES";
    let (folder, count) = arguments.next().zip(arguments.next()).context(usage)?;
    let (folder, count): (&Path, usize) = (folder.as_ref(), count.parse().context(usage)?);
    fs::create_dir(folder).with_context(|| folder.display().to_string())?;

    let parts = machine_parts(count - count / 20, count as u64)?;
    let copies = (0..count / 20).map(|copy| (19 * copy, COPIES[copy % COPIES.len()]));
    let plans: Vec<Plan> = (0..parts.len()).map(|part| (part, ORIGINAL)).chain(copies).collect();
    let batches = plans.par_chunks(FILES_PER_FOLDER).enumerate();
    batches.try_for_each(|(batch, plans)| write_batch(folder, batch, plans, &parts))?;

    let start = Instant::now();
    let mut index = Index::open_or_create(folder.with_extension("index"))?;
    let report = index.update(&[folder], &Default::default())?;
    println!("indexed {} files in {:.1?}", report.shapes, start.elapsed());
    let start = Instant::now();
    let found = index.duplicates(&Default::default())?;
    println!("found {} groups in {:.1?}", found.groups.len(), start.elapsed());
    score(&found, &plans[parts.len()..], &parts);
    Ok(())
}

fn write_batch(root: &Path, batch: usize, plans: &[Plan], parts: &[MachinePart]) -> Result<()> {
    let folder =
        root.join(format!("shelf {}/box {}/set {}", batch / 50, batch / 10 % 5, batch % 10));
    fs::create_dir_all(&folder)?;
    let mut names = Vec::new();
    for &(number, role) in plans {
        let seed = 2 * number as u64 + u64::from(role != ORIGINAL);
        let fineness = number / 3 + usize::from(role == "retessellated") * (1 + number / 7 % 4);
        let (change, format) = match role {
            "converted" => (Renumber, "obj"),
            "split" => (Remesh { ratio: 2.0 }, "ply"),
            "mirrored" => (Mirror, "stl"),
            "rescaled" => (Scale { factor: 1.0 / 25.4 }, "stl"),
            _ => (Renumber, "stl"),
        };
        let mesh = parts[number].mesh(SEGMENTS[fineness % SEGMENTS.len()])?;
        let name = format!("{} {number} {role}.{format}", parts[number].family());
        shapeprint_mesh_io::write(
            folder.join(&name),
            &transform(&mesh, &[change, Rigid], seed)?.mesh,
        )?;
        names.push(name);
    }
    if batch % 2 == 1 {
        let mut archive = ZipWriter::new(fs::File::create(folder.with_extension("zip"))?);
        for name in names {
            let quickly = SimpleFileOptions::default().compression_level(Some(1));
            archive.start_file(format!("files/{name}"), quickly)?;
            archive.write_all(&fs::read(folder.join(name))?)?;
        }
        archive.finish()?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

fn score(found: &Duplicates, planted: &[Plan], parts: &[MachinePart]) {
    let part = |name: &String| name.rsplit(' ').nth(1).and_then(|word| word.parse::<usize>().ok());
    let the_part = |names: &[String]| {
        part(&names[0]).filter(|&first| names.iter().all(|n| part(n) == Some(first)))
    };
    let grouped: HashSet<_> = found.groups.iter().filter_map(|names| the_part(names)).collect();
    let listed = |number: usize, is_mirrored: bool| {
        let mut pairs =
            found.related.iter().filter(|pair| pair.likeness.is_mirrored() == is_mirrored);
        pairs.any(|pair| match is_mirrored {
            true => the_part(&pair.names) == Some(number),
            // Another part may have the same proportions, and stand between the two.
            false => {
                pair.names.iter().any(|name| name.ends_with(&format!(" {number} rescaled.stl")))
            }
        })
    };
    let mut rows = BTreeMap::<_, [usize; 2]>::new();
    for &(number, role) in planted {
        let (row, is_right) = match role {
            "mirrored" if parts[number].is_chiral() => {
                ("mirrored, listed apart", listed(number, true))
            }
            "rescaled" => ("rescaled, listed apart", listed(number, false)),
            _ => (role, grouped.contains(&number)),
        };
        if !is_right {
            println!("missed {} {number} {role}", parts[number].family());
        }
        let [right, all] = rows.entry(row).or_default();
        (*right, *all) = (*right + usize::from(is_right), *all + 1);
    }
    rows.iter().for_each(|(row, [right, all])| println!("{row}: {right} of {all}"));
    let wrong: Vec<_> = found.groups.iter().filter(|names| the_part(names).is_none()).collect();
    println!("{} groups hold different parts: {wrong:?}", wrong.len());
    println!(
        "{} pairs were listed apart, and {} files skipped",
        found.related.len(),
        found.skipped.len()
    );
}
