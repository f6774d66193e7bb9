//! Times, on as many threads as `RAYON_NUM_THREADS` says.

use std::time::Instant;

use anyhow::Result;
use shapeprint_distinction::{Collection, CoverTree, MatchOptions, Matcher, Part, Regions, SCALES};

use crate::Set;

/// Prints the mean time of `job` over `count` shapes, evenly spaced.
fn time<T>(
    set: &Set,
    name: &str,
    count: usize,
    mut job: impl FnMut(usize) -> Result<T>,
) -> Result<f64> {
    let start = Instant::now();
    (0..count).try_for_each(|run| job((2 * run + 1) * set.meshes.len() / (2 * count)).map(drop))?;
    let seconds = start.elapsed().as_secs_f64() / count as f64;
    println!("| {name} | {:.3} |", 1e3 * seconds);
    Ok(seconds)
}

pub fn measure(set: &Set) -> Result<()> {
    let shapes = set.collection.shapes();
    let classes: Vec<_> = set.classes.iter().copied().map(Some).collect();
    println!("\n| Job, on {} threads | ms |\n|---|--:|", rayon::current_num_threads());
    let mut collection = Collection::new(Vec::new(), Vec::new())?;
    let rebuild = time(set, "Distinction of all shapes", 1, |_| {
        collection = Collection::new(shapes.to_vec(), classes.clone())?;
        Ok((0..shapes.len()).try_for_each(|shape| collection.distinction(shape, None).map(drop))?)
    })?;
    let regions = (SCALES * shapes.iter().map(|shape| shape.sites().len()).sum::<usize>()) as f64;
    println!("| That, for each region | {:.3} |", 1e3 * rebuild / regions);
    time(set, "Removing one", 1, |shape| Ok(collection.remove(shape)?))?;
    time(set, "Adding one, with the distinction of all", 1, |shape| {
        collection.insert(shape, shapes[shape].clone(), classes[shape])?;
        Ok((0..shapes.len()).try_for_each(|shape| collection.distinction(shape, None).map(drop))?)
    })?;
    time(set, "A query: describing it, and the top 10", 20, |shape| {
        let query = set.basis.signature(&Regions::new(&set.meshes[shape], &Default::default())?)?;
        let matcher = Matcher::new(&collection, &MatchOptions::default())?;
        Ok(matcher.query(&query, Some(shape)).search(10)?)
    })?;
    time(set, "A query by part", 3, |shape| {
        let surface = |shape: usize| anyhow::Ok(set.meshes[shape].clone());
        Part::fragment(&set.meshes[shape], &set.basis)?.search(shapes, 10, surface)
    })?;
    let mut tree = CoverTree::new(1)?;
    time(set, "Filling the cover tree of one scale", 1, |_| {
        Ok(shapes.iter().try_for_each(|shape| tree.insert(shape))?)
    })?;
    let search = |shape: usize| Ok(tree.nearest(&shapes[shape], shape % 128, 65)?);
    time(set, "One region's neighbours by that tree", 200, search).map(drop)
}
