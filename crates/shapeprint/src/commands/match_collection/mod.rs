mod shapes;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_matching::{
    Collection, CollectionOptions, PointMap, Verdict, match_pairs, synchronise,
};
use shapes::{Shapes, TEMPLATE};

use crate::{console, output::Output, values::Values};

/// Find consistent maps among many shapes, and carry one shape's labels to all
///
/// Each shape is matched with a few others. Wrong maps are repaired, and strangers are left out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint match-collection poses/ -o maps
  shapeprint match-collection poses/ -o maps --labels poses/rest.off rest_parts.txt")]
pub struct MatchCollection {
    /// Meshes, point clouds, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A new or empty folder for the template, the maps and the report
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// One of the shapes, and a line of text or a row of a .npy array for each of its vertices
    #[arg(long, num_args = 2, value_names = ["SHAPE", "FILE"], action = clap::ArgAction::Set)]
    labels: Vec<PathBuf>,
    /// Start from the maps in this folder, named A-to-B.txt, instead of matching pairs
    #[arg(long, value_name = "DIR", conflicts_with = "pairs")]
    maps: Option<PathBuf>,
    /// How many others each shape is matched with
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100),
        default_value_t = CollectionOptions::default().pairs_per_shape as u8)]
    pairs: u8,
    /// Also write A-to-B.txt for every two shapes
    #[arg(long)]
    all_pairs: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl MatchCollection {
    pub fn run(self) -> Result<()> {
        let folder = self.output.display();
        crate::output::require_unused(&self.output)?;
        let shapes = Shapes::read(&self.paths)?;
        let labels = self.read_labels(&shapes)?;
        let given = self.maps.as_deref().map(|maps| shapes.read_maps(maps)).transpose()?;
        fs::create_dir_all(&self.output).with_context(|| folder.to_string())?;

        let spinner = console::spinner("matching");
        let options = CollectionOptions { pairs_per_shape: self.pairs.into() };
        let maps = given.map_or_else(|| match_pairs(&shapes.prepared, &options), Ok)?;
        let collection = synchronise(&shapes.prepared, &maps)?;
        drop(spinner);
        for stranger in collection.strangers() {
            let path = shapes.paths[stranger].display();
            console::warn(format_args!("{path}: is unlike the others, and is left out"));
        }

        self.write_maps(&shapes, &collection)?;
        let report = report(&shapes, &collection);
        Output::new(&self.output.join("report.json"), &["json"], [])?
            .write_text(&format!("{report:#}\n"))?;
        if let Some((giver, values)) = labels {
            self.write_labels(&shapes, &collection, giver, &values)?;
        }
        if self.json {
            return console::print_json(&report);
        }
        let (all, pairs) = (collection.members.len(), &collection.pairs);
        let members = all - collection.strangers().count();
        let repaired = pairs.iter().filter(|pair| pair.verdict == Verdict::Repaired).count();
        let maps = console::count(pairs.len(), "map");
        console::print(|out| {
            writeln!(out, "Matched {members} of {all} shapes from {maps}, and repaired {repaired}")
        })
    }

    fn read_labels(&self, shapes: &Shapes) -> Result<Option<(usize, Values)>> {
        let [shape, file] = &self.labels[..] else { return Ok(None) };
        let lacking = || format!("{}: is not one of the shapes to match", shape.display());
        let giver = shapes.find(shape).with_context(lacking)?;
        Ok(Some((giver, Values::read(file, shapes.prepared[giver].vertex_count())?)))
    }

    fn write_maps(&self, shapes: &Shapes, collection: &Collection) -> Result<()> {
        let template = self.output.join(format!("{TEMPLATE}.ply"));
        Output::new(&template, &["ply"], [])?.write_shape(&collection.template)?;
        let folder = self.subfolder("maps")?;
        let write = |from: &str, to: &str, map: &PointMap| {
            Output::new(&folder.join(format!("{from}-to-{to}.txt")), &["txt"], [])?
                .write(|out| map.write(out))
        };
        shapes.names.par_iter().enumerate().try_for_each(|(shape, name)| {
            let Some(member) = &collection.members[shape] else { return Ok(()) };
            write(name, TEMPLATE, &member.to_template)?;
            write(TEMPLATE, name, &member.from_template)?;
            let others = (0..shapes.names.len()).filter(|&other| self.all_pairs && other != shape);
            let mut maps = others.filter_map(|other| Some((other, collection.map(shape, other)?)));
            maps.try_for_each(|(other, map)| write(name, &shapes.names[other], &map))
        })
    }

    fn write_labels(
        &self,
        shapes: &Shapes,
        collection: &Collection,
        giver: usize,
        values: &Values,
    ) -> Result<()> {
        let path = shapes.paths[giver].display();
        ensure!(
            collection.members[giver].is_some(),
            "{path}: was left out, so its labels cannot be carried"
        );
        let (folder, extension) =
            (self.subfolder("labels")?, Values::extensions(&self.labels[1])[0]);
        shapes.names.par_iter().enumerate().try_for_each(|(shape, name)| {
            let Some(origins) = collection.map(shape, giver) else { return Ok(()) };
            values.carry(
                &origins,
                &Output::new(&folder.join(format!("{name}.{extension}")), &[extension], [])?,
            )
        })
    }

    fn subfolder(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let folder = self.output.join(name);
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        Ok(folder)
    }
}

fn report(shapes: &Shapes, collection: &Collection) -> Value {
    let entry = |(shape, name): (usize, &String)| {
        let member = collection.members[shape].as_ref();
        json!({
            "name": name,
            "path": shapes.paths[shape].to_string_lossy(),
            "stranger": member.is_none(),
            "agreement": member.map(|member| member.agreement),
        })
    };
    let pairs = collection.pairs.iter().map(|pair| {
        let [source, target] = pair.shapes.map(|shape| &shapes.names[shape]);
        let verdict = format!("{:?}", pair.verdict).to_lowercase();
        json!({ "source": source, "target": target, "quality": pair.quality, "verdict": verdict })
    });
    json!({
        "reference": shapes.names[collection.reference],
        "template_vertices": collection.template.positions().len(),
        "shapes": shapes.names.iter().enumerate().map(entry).collect::<Value>(),
        "skipped": shapes.skipped,
        "pairs": pairs.collect::<Value>(),
    })
}
