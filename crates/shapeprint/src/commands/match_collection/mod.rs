mod given;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_matching::{
    Collection, CollectionMethod, CollectionOptions, LandmarkFile, Landmarks, MOST_LANDMARKS,
    Matchable, Member, Mirror, PointMap, Verdict, match_collection, synchronise,
};
use shapeprint_mesh::Handedness;

use crate::{
    batch::{self, Batch},
    console,
    names::TEMPLATE,
    output::{Output, create_folder},
    values::Values,
};

type Shapes = Batch<Matchable>;

/// Find consistent maps among many shapes, carry labels to all, or place landmarks
///
/// The shapes may be poses of a body, or specimens such as teeth and bones. Strangers are left out.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint match-collection poses/ -o maps
  shapeprint match-collection poses/ -o maps --labels poses/rest.off rest_parts.txt
  shapeprint match-collection molars/ -o study --points 256 --allow-mirror")]
pub struct MatchCollection {
    /// Meshes, point clouds, or folders or archives of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A new or empty folder for the template, the maps and the report
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// One of the shapes, and a line of text or a row of a .npy array for each of its vertices
    #[arg(long, num_args = 2, value_names = ["SHAPE", "FILE"], action = clap::ArgAction::Set)]
    labels: Vec<PathBuf>,
    /// Also write this many corresponding landmarks, and their Procrustes analysis
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(4..=MOST_LANDMARKS as i64))]
    points: Option<u32>,
    /// Mix left and right, and say which shapes were reflected
    #[arg(long)]
    allow_mirror: bool,
    /// The shapes have no left or right, as skulls: leave none out as a mirror image
    #[arg(long, conflicts_with = "allow_mirror")]
    symmetric: bool,
    /// How to match [default: smooth, unless the shapes bend at joints]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// Start from the maps in this folder, named A-to-B.txt, instead of matching pairs
    #[arg(long, value_name = "DIR", conflicts_with_all = ["pairs", "method", "allow_mirror"])]
    maps: Option<PathBuf>,
    /// How many others each shape is matched with, under the elastic method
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Match pairs by distances along the surface; for poses
    Elastic,
    /// Warp the mean shape onto each; for teeth and bones
    Smooth,
}

impl MatchCollection {
    pub fn run(self) -> Result<()> {
        crate::output::require_unused(&self.output)?;
        let shapes = Shapes::read(batch::files(&self.paths)?, |shape| Ok(Matchable::new(shape)?));
        let labels = self.read_labels(&shapes)?;
        let given = self.maps.as_deref().map(|maps| given::read_maps(&shapes, maps)).transpose()?;
        create_folder(&self.output)?;

        let spinner = console::spinner("matching");
        let collection = match given {
            Some(maps) => synchronise(&shapes.prepared, &maps)?,
            None => match_collection(&shapes.prepared, &self.options())?,
        };
        drop(spinner);
        for stranger in collection.strangers() {
            let path = shapes.paths[stranger].display();
            console::warn(match collection.mirror_images.contains(&stranger) {
                true => format!(
                    "{path}: is a mirror image of the others, and is left out; see --allow-mirror and --symmetric"
                ),
                false => format!("{path}: is unlike the others, and is left out"),
            });
        }

        // Before any file is written, or the corrected command would find its folder in use.
        if let Some((giver, _)) = labels {
            let path = shapes.paths[giver].display();
            let is_member = collection.members[giver].is_some();
            ensure!(is_member, "{path}: was left out, so its labels cannot be carried");
        }
        let is_alone = collection.members.iter().flatten().count() < 2;
        ensure!(!is_alone || self.points.is_none(), "only one shape is left; landmarks need two");
        let place = |count: u32| Landmarks::new(&collection, &shapes.prepared, count as usize);
        let landmarks = self.points.map(place).transpose()?;

        self.write_maps(&shapes, &collection)?;
        let report = report(&shapes, &collection);
        Output::new(&self.output.join("report.json"), &["json"], [])?
            .write_text(&format!("{report:#}\n"))?;
        if let Some((giver, values)) = labels {
            self.write_labels(&shapes, &collection, giver, &values)?;
        }
        if let Some(landmarks) = landmarks {
            self.write_landmarks(&shapes, &landmarks)?;
        }
        if self.json {
            return console::print_json(&report);
        }
        console::print(|out| summarise(&shapes, &collection, out))
    }

    fn options(&self) -> CollectionOptions {
        let method = self.method.map(|method| match method {
            Method::Elastic => CollectionMethod::Elastic,
            Method::Smooth => CollectionMethod::Smooth,
        });
        let mirror = if self.allow_mirror { Mirror::Allowed } else { Mirror::Forbidden };
        CollectionOptions {
            method,
            mirror,
            check_sides: !self.symmetric,
            pairs_per_shape: self.pairs.into(),
        }
    }

    fn write_landmarks(&self, shapes: &Shapes, landmarks: &Landmarks) -> Result<()> {
        let names: Vec<_> = landmarks.shapes.iter().map(|&shape| &*shapes.names[shape]).collect();
        for file in LandmarkFile::ALL {
            Output::new(&self.output.join(file.name()), &["csv", "txt"], [])?
                .write(|out| landmarks.write(file, &names, out))?;
        }
        Output::new(&self.output.join("mean.ply"), &["ply"], [])?
            .write_shape(&landmarks.mean_surface)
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
        create_folder(&folder)?;
        Ok(folder)
    }
}

fn summarise(shapes: &Shapes, collection: &Collection, out: &mut dyn Write) -> io::Result<()> {
    let (all, pairs) = (collection.members.len(), &collection.pairs);
    write!(out, "Matched {} of {all} shapes ", all - collection.strangers().count())?;
    if collection.method == CollectionMethod::Smooth {
        writeln!(out, "by warping their mean")?;
    } else {
        let repaired = pairs.iter().filter(|pair| pair.verdict == Verdict::Repaired).count();
        writeln!(out, "from {}, and repaired {repaired}", console::count(pairs.len(), "map"))?;
    }
    let members = collection.members.iter().zip(&shapes.names);
    let mut reflected = members.filter(|(member, _)| member.as_ref().is_some_and(is_reflected));
    reflected.try_for_each(|(_, name)| writeln!(out, "Reflected {}", console::printable(name)))
}

fn is_reflected(member: &Member) -> bool {
    member.handedness == Handedness::Mirrored
}

fn report(shapes: &Shapes, collection: &Collection) -> Value {
    let entry = |(shape, name): (usize, &String)| {
        let member = collection.members[shape].as_ref();
        json!({
            "name": name,
            "path": shapes.paths[shape].to_string_lossy(),
            "stranger": member.is_none(),
            "reflected": member.map_or(collection.mirror_images.contains(&shape), is_reflected),
            "agreement": member.map(|member| member.agreement),
        })
    };
    let pairs = collection.pairs.iter().map(|pair| {
        let [source, target] = pair.shapes.map(|shape| &shapes.names[shape]);
        let verdict = format!("{:?}", pair.verdict).to_lowercase();
        json!({ "source": source, "target": target, "quality": pair.quality, "verdict": verdict })
    });
    json!({
        "method": format!("{:?}", collection.method).to_lowercase(),
        "reference": shapes.names[collection.reference],
        "template_vertices": collection.template.positions().len(),
        "shapes": shapes.names.iter().enumerate().map(entry).collect::<Value>(),
        "skipped": shapes.skipped,
        "pairs": pairs.collect::<Value>(),
    })
}
