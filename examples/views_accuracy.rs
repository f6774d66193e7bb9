//! Measures the methods `views` and `joint` on the benchmark sets:
//! `cargo run --release --example views_accuracy DATA CACHE [TABLE...]`.
//!
//! The tables are `shapes`, `rotated`, `thumbnails`, `photos`, `album`, `sketches`, `labels`, `joint`
//! and `precision`. The network's features are kept in the folder `CACHE`; empty it when they change.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use nalgebra::Rotation3;
use ndarray::{Array2, s};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use shapeprint_embedding::{
    DEFAULT_NETWORK, Gallery, Hub, JointFeatures, JointSpace, Network, Precision, ViewFeatures,
    ViewSpace, signature_distance,
};
use shapeprint_eval::{GroundTruth, Labels, evaluate};
use shapeprint_mesh::Mesh;
use shapeprint_vectors::{Metric, NeighbourGraph, Reach, Reranking, rerank_matrix};

const TABLES: [&str; 9] = [
    "shapes",
    "rotated",
    "thumbnails",
    "photos",
    "album",
    "sketches",
    "labels",
    "joint",
    "precision",
];
/// As many as an index fits on.
const SAMPLE: usize = 1024;

/// A model of the Princeton benchmark, with its class and then the classes above that.
#[derive(Clone)]
struct Model {
    id: u64,
    classes: Vec<String>,
}

impl Model {
    fn is_any(&self, classes: &[&str]) -> bool {
        self.classes.iter().any(|own| classes.contains(&own.as_str()))
    }
}

type Signatures = Vec<Arc<[f32]>>;

struct Bench {
    data: PathBuf,
    cache: PathBuf,
    network: Network,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [data, cache, tables @ ..] = &arguments[..] else { bail!("give DATA CACHE [TABLE...]") };
    let bench = Bench { data: data.into(), cache: cache.into(), network: load(Precision::Int8)? };
    let tables: Vec<_> = tables.iter().map(String::as_str).collect();
    for &table in if tables.is_empty() { &TABLES[..] } else { &tables } {
        let test = bench.split("test")?;
        match table {
            "shapes" => score("As given", &test, &signatures(&bench.shapes(&test)?)?)?,
            "rotated" => score("Rotated", &test, &signatures(&bench.rotated(&test)?)?)?,
            "thumbnails" => bench.thumbnails(&test)?,
            "photos" => bench.photos(&[test, bench.split("train")?].concat())?,
            "album" => bench.album(&test)?,
            "sketches" => bench.sketches()?,
            "labels" => bench.labels(&test)?,
            "joint" => bench.joint(&test)?,
            "precision" => bench.precision(&test)?,
            _ => bail!("the tables are {TABLES:?}"),
        }
    }
    Ok(())
}

fn load(precision: Precision) -> Result<Network> {
    Ok(Network::load(Hub::from_environment()?.fetch(DEFAULT_NETWORK, |_| {})?, precision)?)
}

impl Bench {
    fn thumbnails(&self, models: &[Model]) -> Result<()> {
        let shapes = self.shapes(models)?;
        let space = fit(&shapes)?;
        let (shapes, pictures) =
            (describe(&space, &shapes)?, describe(&space, &self.thumbs(models)?)?);
        both_ways("Direct", models, &shapes, &pictures, signature_distance)
    }

    fn photos(&self, models: &[Model]) -> Result<()> {
        self.queries("photos", models, furniture_classes)
    }

    /// The models of furniture against an index of the photographs alone.
    fn album(&self, models: &[Model]) -> Result<()> {
        let (mut photos, mut classes) = (Vec::new(), Vec::new());
        for (class, pictures) in self.picture_classes("photos")? {
            classes.extend(vec![class; pictures.len()]);
            photos.extend(pictures);
        }
        let shows = |photo: usize, model: &Model| model.is_any(&furniture_classes(&classes[photo]));
        let mut models = models.to_vec();
        models.retain(|model| (0..photos.len()).any(|photo| shows(photo, model)));
        let shapes = self.shapes(&models)?;
        let stand_ins = ViewFeatures::stand_ins(&self.network)?;
        for (title, added) in [("Album", &stand_ins[..]), ("Album without stand-ins", &[])] {
            let space = fit(&[&photos, added].concat())?;
            let (shapes, photos) = (describe(&space, &shapes)?, describe(&space, &photos)?);
            let graph = graph(&photos, signature_distance);
            let outcome = |(shape, model): (&Arc<[f32]>, &Model)| {
                let found = firsts(shape, &photos, &graph, signature_distance, None)?;
                Ok(found.map(|photo| shows(photo, model)))
            };
            report(title, &shapes.iter().zip(&models).map(outcome).collect::<Result<Vec<_>>>()?);
        }
        Ok(())
    }

    /// The pictures in each folder of a set, with the folder's name.
    fn picture_classes(&self, set: &str) -> Result<Vec<(String, Vec<ViewFeatures>)>> {
        let folders = sorted_files(&self.data.join(set))?.into_iter().filter(|path| path.is_dir());
        let read = |folder: PathBuf| {
            let class = folder.file_name().context("no name")?.to_string_lossy();
            Ok((class.into_owned(), self.pictures(&sorted_files(&folder)?)?))
        };
        folders.map(read).collect()
    }

    fn sketches(&self) -> Result<()> {
        self.queries("sketches", &self.models("sketches/models.cla")?, |class| vec![class])
    }

    /// Pictures in a folder for each class, against `models`.
    fn queries(&self, set: &str, models: &[Model], right: fn(&str) -> Vec<&str>) -> Result<()> {
        let shapes = self.shapes(models)?;
        let space = fit(&shapes)?;
        let shapes = describe(&space, &shapes)?;
        let graph = graph(&shapes, signature_distance);
        let (mut all, mut unseen) = (Vec::new(), Vec::new());
        for (place, (class, pictures)) in self.picture_classes(set)?.into_iter().enumerate() {
            let pictures = describe(&space, &pictures)?;
            let is_right = |model: usize| models[model].is_any(&right(&class));
            let outcome = |picture: &Arc<[f32]>| {
                Ok(firsts(picture, &shapes, &graph, signature_distance, None)?.map(is_right))
            };
            let outcomes = pictures.iter().map(outcome).collect::<Result<Vec<_>>>()?;
            report(&format!("{set}/{class}"), &outcomes);
            // Every third class of the first twelve was used for tuning.
            if place % 3 != 0 || place >= 12 {
                unseen.extend(&outcomes);
            }
            all.extend(outcomes);
        }
        report(&format!("{set}, all"), &all);
        report(&format!("{set}, classes not used for tuning"), &unseen);
        Ok(())
    }

    /// Every other model of each class is scored, and the rest lend their labels.
    fn labels(&self, models: &[Model]) -> Result<()> {
        let [taught, scored] =
            [0, 1].map(|at| models[at..].iter().step_by(2).cloned().collect::<Vec<_>>());
        let train = self.split("train")?;
        for (title, teachers, models) in [
            ("Labels of the other half", &taught, &scored[..]),
            ("Labels of the training split", &train, models),
        ] {
            let mut numbers = HashMap::new();
            let number = |model| {
                let next = numbers.len();
                *numbers.entry(class_of(model)).or_insert(next)
            };
            let classes: Vec<_> = teachers.iter().map(number).collect();
            let (sample, shapes) = (self.shapes(teachers)?, self.shapes(models)?);
            let space = ViewSpace::fit_labelled(&sample.iter().collect::<Vec<_>>(), &classes)?;
            score(title, models, &describe(&space, &shapes)?)?;
            score("The same without labels", models, &describe(&fit(&sample)?, &shapes)?)?;
        }
        Ok(())
    }

    fn joint(&self, models: &[Model]) -> Result<()> {
        let shapes = models.par_iter().zip(self.shapes(models)?).map(|(model, views)| {
            self.cached(&format!("joint/{}", model.id), || {
                Ok(JointFeatures::of_shape(&self.network, &self.mesh(model)?, views)?)
            })
        });
        let shapes: Vec<JointFeatures> = shapes.collect::<Result<_>>()?;
        let pictures = self.thumbs(models)?.into_iter().map(JointFeatures::of_picture).collect();
        let space = JointSpace::fit(&shapes.iter().collect::<Vec<_>>())?;
        let [shapes, pictures] = [shapes, pictures].map(|items| -> Result<Signatures> {
            items.par_iter().map(|item| Ok(space.signature(item)?.into())).collect()
        });
        both_ways("Joint", models, &shapes?, &pictures?, |a, b| Metric::Euclidean.distance(a, b))
    }

    /// On every fourth class, since floats are slow.
    fn precision(&self, models: &[Model]) -> Result<()> {
        let classes = models.chunk_by(|a, b| class_of(a) == class_of(b));
        let models: Vec<_> = classes.step_by(4).flatten().cloned().collect();
        let network = load(Precision::Float32)?;
        let floats =
            self.each("floats", &models, |mesh, _| Ok(ViewFeatures::of_shape(&network, &mesh)?));
        score("Floats, every token", &models, &signatures(&floats?)?)?;
        score("Bytes, merged background", &models, &signatures(&self.shapes(&models)?)?)
    }

    fn split(&self, name: &str) -> Result<Vec<Model>> {
        self.models(&format!("psb/classification/v1/base/{name}.cla"))
    }

    fn models(&self, file: &str) -> Result<Vec<Model>> {
        let labels = Labels::read(self.data.join(file))?;
        let categories = labels.categories();
        let model = |label: &shapeprint_eval::Label| {
            let own = categories.iter().find(|category| category.name == label.class);
            let lineage =
                std::iter::successors(own, |category| Some(&categories[category.parent?]));
            let classes = lineage.map(|category| category.name.clone()).collect();
            Ok(Model { id: label.name.parse()?, classes })
        };
        labels.entries().iter().map(model).collect()
    }

    fn file(&self, Model { id, .. }: &Model, ending: &str) -> PathBuf {
        self.data.join(format!("psb/db/{}/m{id}/m{id}{ending}", id / 100))
    }

    fn mesh(&self, model: &Model) -> Result<Mesh> {
        Ok(shapeprint_mesh_io::read(self.file(model, ".off"))?)
    }

    fn shapes(&self, models: &[Model]) -> Result<Vec<ViewFeatures>> {
        self.each("shapes", models, |mesh, _| Ok(ViewFeatures::of_shape(&self.network, &mesh)?))
    }

    fn rotated(&self, models: &[Model]) -> Result<Vec<ViewFeatures>> {
        self.each("rotated", models, |mesh, seed| {
            let [roll, height, yaw] = Pcg64::seed_from_u64(seed).random::<[f64; 3]>();
            let (turn, pitch) = (std::f64::consts::TAU, (2.0 * height - 1.0).asin());
            let rotation = Rotation3::from_euler_angles(roll * turn, pitch, yaw * turn);
            Ok(ViewFeatures::of_shape(&self.network, &mesh.map_positions(|p| rotation * p)?)?)
        })
    }

    fn each(
        &self,
        variant: &str,
        models: &[Model],
        features: impl Fn(Mesh, u64) -> Result<ViewFeatures> + Sync,
    ) -> Result<Vec<ViewFeatures>> {
        let of_model = |model: &Model| {
            self.cached(&format!("{variant}/{}", model.id), || {
                features(self.mesh(model)?, model.id)
            })
        };
        models.par_iter().map(of_model).collect()
    }

    fn thumbs(&self, models: &[Model]) -> Result<Vec<ViewFeatures>> {
        self.pictures(
            &models.iter().map(|model| self.file(model, "_thumb.jpg")).collect::<Vec<_>>(),
        )
    }

    fn pictures(&self, files: &[PathBuf]) -> Result<Vec<ViewFeatures>> {
        let of_file = |file: &PathBuf| {
            self.cached(&file.strip_prefix(&self.data)?.to_string_lossy(), || {
                let picture = image::load_from_memory(&fs::read(file)?)?.into_rgba8();
                Ok(ViewFeatures::of_picture(&self.network, &picture)?)
            })
        };
        files.par_iter().map(of_file).collect()
    }

    fn cached<T>(&self, name: &str, compute: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        let path = self.cache.join(name.replace('/', "-") + ".features");
        if let Ok(bytes) = fs::read(&path) {
            return postcard::from_bytes(&bytes).with_context(|| path.display().to_string());
        }
        let value = compute().with_context(|| name.to_owned())?;
        fs::create_dir_all(&self.cache)?;
        fs::write(path, postcard::to_stdvec(&value)?)?;
        Ok(value)
    }
}

/// The classes of models that are right for a class of photographs.
fn furniture_classes(class: &str) -> Vec<&str> {
    match class {
        "bookcase" => vec!["shelves", "cabinet"],
        "chair" | "sofa" => vec!["seat"],
        "table" | "desk" => vec!["table", "desk"],
        _ => vec![class],
    }
}

fn class_of(model: &Model) -> &str {
    &model.classes[0]
}

fn sorted_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

fn fit(shapes: &[ViewFeatures]) -> Result<ViewSpace> {
    let mut sample: Vec<_> = shapes.iter().collect();
    sample.shuffle(&mut Pcg64::seed_from_u64(0));
    sample.truncate(SAMPLE);
    Ok(ViewSpace::fit(&sample)?)
}

fn describe(space: &ViewSpace, items: &[ViewFeatures]) -> Result<Signatures> {
    items.par_iter().map(|item| Ok(space.signature(item)?.into())).collect()
}

fn signatures(shapes: &[ViewFeatures]) -> Result<Signatures> {
    describe(&fit(shapes)?, shapes)
}

fn score(title: &str, models: &[Model], signatures: &Signatures) -> Result<()> {
    let gallery = Gallery::new(signatures.clone())?;
    let mut plain = Array2::zeros([models.len(); 2]);
    for (at, signature) in signatures.iter().enumerate() {
        plain.slice_mut(s![at, ..]).assign(&ndarray::aview1(&gallery.distances(signature)));
    }
    let truth = GroundTruth::new(models.iter().map(|model| Some(class_of(model))));
    print!("{title}, {} models", models.len());
    let reranked = rerank_matrix(plain.view(), Reranking::Diffusion)?;
    for (how, distances) in [("plain", plain), ("re-ranked", reranked)] {
        print!("; {how}");
        for (name, score) in &evaluate(distances.view(), &truth)?.micro.scores.named()[..6] {
            print!(" {name} {:.1}", 100.0 * score);
        }
    }
    println!();
    Ok(())
}

type Distance = fn(&[f32], &[f32]) -> f32;

fn both_ways(
    title: &str,
    models: &[Model],
    shapes: &Signatures,
    pictures: &Signatures,
    distance: Distance,
) -> Result<()> {
    for (way, queries, items) in
        [("thumbnail to model", pictures, shapes), ("model to thumbnail", shapes, pictures)]
    {
        let graph = graph(items, distance);
        for (note, leaves_out) in [("", false), (", leaving out its own", true)] {
            let outcome = |(own, query): (usize, &Arc<[f32]>)| {
                let found = firsts(query, items, &graph, distance, leaves_out.then_some(own))?;
                Ok(found.map(|item| class_of(&models[item]) == class_of(&models[own])))
            };
            let outcomes: Vec<_> =
                queries.par_iter().enumerate().map(outcome).collect::<Result<_>>()?;
            report(&format!("{title}, {way}{note}"), &outcomes);
        }
    }
    Ok(())
}

fn graph(items: &Signatures, distance: Distance) -> NeighbourGraph {
    let between = |a: u32, b: u32| distance(&items[a as usize], &items[b as usize]);
    NeighbourGraph::of_distances(items.len() as u32, Reranking::NEIGHBOURS, between)
}

/// The first result, without and with re-ranking.
fn firsts(
    query: &[f32],
    items: &Signatures,
    graph: &NeighbourGraph,
    distance: Distance,
    left_out: Option<usize>,
) -> Result<[usize; 2]> {
    let mut plain: Vec<f32> = items.iter().map(|item| distance(query, item)).collect();
    left_out.inspect(|&item| plain[item] = f32::INFINITY);
    let mut reranked = plain.clone();
    Reranking::Diffusion
        .within(Reach::Near)
        .apply_to_row(&mut reranked, None, |item| graph.neighbours(item))?;
    Ok([plain, reranked].map(|row| shapeprint_vectors::nearest_of(row, 1)[0].index as usize))
}

fn report(title: &str, outcomes: &[[bool; 2]]) {
    let [plain, reranked] = [0, 1].map(|how| {
        100.0 * outcomes.iter().filter(|outcome| outcome[how]).count() as f64
            / outcomes.len() as f64
    });
    println!(
        "{title}, {} queries: right first {plain:.1}, re-ranked {reranked:.1}",
        outcomes.len()
    );
}
