use std::{
    collections::{BTreeSet, HashSet},
    num::NonZeroUsize,
    path::{Component, Path, PathBuf},
    slice,
};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_collection::{Catalogue, Item, Piece, StyleMeasure, StyleModel, scene_objects};
use shapeprint_eval::Labels;
use shapeprint_mesh_io::{ReadOptions, real_path};

use super::shapes::summarised;
use crate::{choices::at_least_one, console, inputs};

/// Find the shapes that go best with one shape, or with a whole scene
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint style search furniture.style table.obj --type chair
  shapeprint style search furniture.style --scene room.glb --type lamp")]
pub struct Search {
    /// A file from `style train`
    model: PathBuf,
    /// Shape files, folders, or names in the model. Several make a scene
    #[arg(value_name = "QUERY", required_unless_present = "scene")]
    queries: Vec<PathBuf>,
    /// One file with several objects that do not touch, and no floor or walls
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    /// Only results of this object type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Search this file or folder instead of the model's shapes; may be repeated
    #[arg(long, value_name = "PATH")]
    among: Vec<PathBuf>,
    /// How many results
    #[arg(long, value_name = "N", default_value = "10")]
    #[arg(value_parser = at_least_one::<NonZeroUsize>)]
    top: NonZeroUsize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Search {
    pub fn run(self) -> Result<()> {
        match super::open(&self.model)? {
            StyleModel::Similarity(catalogue) => self.search(*catalogue),
            StyleModel::Compatibility(catalogue) => self.search(*catalogue),
        }
    }

    fn search<M: StyleMeasure>(&self, mut catalogue: Catalogue<M>) -> Result<()> {
        let (mut named, mut read) = (Vec::new(), self.scene(catalogue.measure())?);
        let (mut query_files, mut left_out) = (HashSet::new(), HashSet::new());
        for query in &self.queries {
            if real_path(query).is_err() {
                named.push(find(catalogue.items(), query)?);
                continue;
            }
            let shapes = summarised(catalogue.measure(), slice::from_ref(query))?;
            for (path, summary) in shapes.paths.iter().zip(&shapes.prepared) {
                let file = real_file(path);
                let items = 0..catalogue.items().len();
                left_out.extend(items.filter(|&item| is_file_of(&catalogue, item, &file, summary)));
                query_files.insert(file);
            }
            read.extend(shapes.prepared);
        }
        left_out.extend(&named);
        let first = if self.among.is_empty() { 0 } else { catalogue.items().len() };
        if !self.among.is_empty() {
            let mut shapes = summarised(catalogue.measure(), &self.among)?;
            shapes.set_types(shapes.folders());
            for ((item, path), summary) in (first..).zip(&shapes.paths).zip(&shapes.prepared) {
                let file = real_file(path);
                let is_named = |&own: &usize| is_file_of(&catalogue, own, &file, summary);
                if query_files.contains(&file) || named.iter().any(is_named) {
                    left_out.insert(item);
                }
            }
            shapes.items.into_iter().zip(shapes.prepared).for_each(|(i, s)| catalogue.push(i, s));
        }
        let items = catalogue.items();
        let kind = self.kind.as_ref().map(|kind| kind.to_lowercase());
        let fits = |item: &Item| kind.as_ref().is_none_or(|kind| *kind == item.kind.to_lowercase());
        if !items[first..].iter().any(fits) {
            let kinds: BTreeSet<_> = items[first..].iter().map(|item| &*item.kind).collect();
            let kinds = Vec::from_iter(kinds).join(", ");
            bail!("no shape is of type {:?}; the types are {kinds}", kind.unwrap_or_default());
        }

        let scene: Vec<_> =
            named.iter().map(|&item| catalogue.summary(item)).chain(&read).collect();
        let is_wanted =
            |item: usize| item >= first && !left_out.contains(&item) && fits(&items[item]);
        let hits = catalogue.search(&scene, self.top.get(), is_wanted);
        let mut rows = (1..).zip(hits).map(|(rank, hit)| (rank, &items[hit.item], hit.distance));
        if self.json {
            return console::print_json(&Value::from_iter(rows.map(|(rank, item, distance)| {
                let (Item { name, style, .. }, kind) = (item, Some(&item.kind).filter(|k| !k.is_empty()));
                json!({ "rank": rank, "name": name, "distance": distance, "type": kind, "style": style })
            })));
        }
        console::print(|out| {
            rows.try_for_each(|(rank, item, distance)| {
                let style =
                    item.style.as_ref().map_or(String::new(), |style| format!("  ({style})"));
                writeln!(
                    out,
                    "{rank:>4}  {distance:.4}  {}",
                    console::printable(&(item.name.clone() + &style))
                )
            })
        })
    }

    fn scene<M: StyleMeasure>(&self, measure: &M) -> Result<Vec<M::Summary>> {
        let Some(file) = &self.scene else { return Ok(Vec::new()) };
        let (name, scene) = (file.display(), inputs::shape(file, &ReadOptions::WITHOUT_TEXTURES)?);
        let objects = scene_objects(&scene).with_context(|| name.to_string())?;
        ensure!(
            objects.len() > 1,
            "{name}: everything in it touches; take out the floor and walls, or give one object as QUERY"
        );
        console::note(format_args!("{name}: {}", console::count(objects.len(), "object")));
        let summaries = objects.par_iter().map(|mesh| measure.summarise(Piece { mesh, kind: "" }));
        summaries.collect::<Result<_, _>>().with_context(|| name.to_string())
    }
}

fn real_file(path: &str) -> PathBuf {
    real_path(path).unwrap_or_else(|_| path.into())
}

/// A model keeps only the end of each path, which another shape's may share. So the item must also
/// be among the tenth of the model that is most like the file.
fn is_file_of<M: StyleMeasure>(
    catalogue: &Catalogue<M>,
    item: usize,
    file: &Path,
    summary: &M::Summary,
) -> bool {
    let name = Path::new(&catalogue.items()[item].name);
    let steps = name.components().filter(|step| matches!(step, Component::Normal(_)));
    file.ends_with(steps.collect::<PathBuf>()) && {
        let estimate = |item: usize| catalogue.measure().estimate(summary, catalogue.summary(item));
        let (own, count) = (estimate(item), catalogue.items().len());
        (0..count).into_par_iter().filter(|&other| estimate(other) < own).count() <= count / 10
    }
}

fn find(items: &[Item], query: &Path) -> Result<usize> {
    let names: Vec<_> = items.iter().map(|item| &item.name).collect();
    let matching = Labels::from_pairs([(query.to_string_lossy(), "")]).match_names(&names);
    if let Some(ambiguity) = matching.ambiguous.first() {
        bail!("{}: could be any of {:?}", query.display(), ambiguity.shapes);
    }
    let found = matching.truth.shapes().first().copied();
    found.with_context(|| format!("{}: neither a file nor a shape of the model", query.display()))
}
