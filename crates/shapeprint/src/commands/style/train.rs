use std::{
    collections::BTreeSet,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use shapeprint_collection::{Catalogue, Error, Item, StyleModel, Triplet};
use shapeprint_eval::{Answers, Labels, MatchedAnswers};
use shapeprint_mesh::Mesh;

use super::shapes::Shapes;
use crate::{collection::Fitted, console, output::Output};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Measure {
    /// By the elements that two shapes share; needs no types
    Similarity,
    /// By the parts of each type of object
    Compatibility,
}

/// Learn style from triplets or style labels, and save it with the shapes' summaries
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("lessons").required(true).multiple(true),
    after_help = "Example:
  shapeprint style train furniture/ --labels styles.csv -o furniture.style
  shapeprint style train chairs/ tables/ --triplets answers.csv -o dining.style"
)]
pub struct Train {
    /// Shape files, or folders of them. All can be searched, whether or not a table names them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The .style file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A table of triplets (anchor, closer, farther) or of the best among several; may be repeated
    #[arg(long, value_name = "FILE", group = "lessons")]
    triplets: Vec<PathBuf>,
    /// A table of name and style, for tags and, without --triplets, to learn from
    #[arg(long, value_name = "FILE", group = "lessons")]
    labels: Option<PathBuf>,
    /// The folders' names are styles, not types
    #[arg(long, group = "lessons", conflicts_with = "labels")]
    style_folders: bool,
    /// Learn nothing, and weigh every feature alike
    #[arg(long, group = "lessons", conflicts_with = "triplets")]
    unlearned: bool,
    /// A table of name and object type [default: a "type" column beside the "style" column of
    /// --labels, or else the folders' names]
    #[arg(long, value_name = "FILE")]
    types: Option<PathBuf>,
    /// What to judge style by
    #[arg(long, value_enum, default_value_t = Measure::Similarity)]
    measure: Measure,
}

impl Train {
    pub fn run(self) -> Result<()> {
        let tables = self.triplets.iter().chain(&self.labels).chain(&self.types);
        let inputs = tables.chain(&self.paths).map(PathBuf::as_path);
        let output = Output::new(&self.output, &["style"], inputs)?;
        let answers = self.triplets.iter().map(Answers::read).collect::<Result<Vec<_>, _>>()?;
        let styles = self.labels.as_deref().map(|file| column(file, "style")).transpose()?;
        let types = self.types()?;

        let mut shapes = Shapes::read(&self.paths, |mesh| {
            ensure!(mesh.area().is_normal(), Error::NoSurface);
            Ok(Mesh::new(mesh.positions().to_vec(), mesh.triangles().to_vec())?)
        })?;
        let mut listed = None;
        let mut classes = |(labels, file): (Labels, &Path)| {
            let classes = shapes.classes(&labels);
            // One file may give both the styles and the types.
            if listed.replace(file.to_owned()).is_none_or(|earlier| earlier != file) {
                classes.warn(file);
            }
            ensure!(classes.used > 0, "{}: no label names a shape", file.display());
            Ok(classes.found)
        };
        let styles = styles.map(&mut classes).transpose()?;
        let types = types.map(classes).transpose()?;
        let (styles, types) = match self.style_folders {
            true => (Some(shapes.folders()), types),
            false => (styles, types.or_else(|| Some(shapes.folders()))),
        };
        shapes.set_types(types.unwrap_or_default());
        for (item, style) in shapes.items.iter_mut().zip(styles.unwrap_or_default()) {
            item.style = style;
        }

        let triplets = self.lessons(&answers, &shapes)?;
        let summary = summary(&shapes.items, &triplets);
        let spinner = console::spinner("learning");
        let Shapes { paths, items, prepared } = shapes;
        let model = match self.measure {
            Measure::Similarity => Catalogue::train(items, &prepared, &triplets)
                .map(|c| StyleModel::Similarity(c.into())),
            Measure::Compatibility => Catalogue::train(items, &prepared, &triplets)
                .map(|c| StyleModel::Compatibility(c.into())),
        };
        let model = model.map_err(|error| match error {
            Error::Shape { shape, cause } => {
                anyhow::Error::new(cause).context(paths[shape].clone())
            }
            other => other.into(),
        })?;
        drop(spinner);
        output.write(|out| out.write_all(&model.to_bytes()))?;
        console::note(format_args!("{}: {summary}", self.output.display()));
        Ok(())
    }

    fn types(&self) -> Result<Option<(Labels, &Path)>> {
        match (&self.types, &self.labels) {
            (Some(file), _) => column(file, "type").map(Some),
            (None, Some(file)) if Labels::read_column(file, "style")?.is_some() => {
                Ok(Labels::read_column(file, "type")?.map(|types| (types, file.as_path())))
            }
            _ => Ok(None),
        }
    }

    fn lessons(&self, tables: &[Answers], shapes: &Shapes<Mesh>) -> Result<Vec<Triplet>> {
        if self.unlearned {
            return Ok(Vec::new());
        }
        let mut triplets =
            if tables.is_empty() { Item::triplets(&shapes.items) } else { Vec::new() };
        for (table, file) in tables.iter().zip(&self.triplets) {
            let matched = shapes.fit(|names| {
                let MatchedAnswers { answers, unknown, ambiguous, .. } = table.match_names(names);
                Fitted { used: answers.len(), found: answers, unknown, ambiguous }
            });
            matched.warn(file);
            ensure!(matched.used > 0, "{}: no answer is about these shapes", file.display());
            for answer in matched.found {
                let found = Triplet::from_choice(answer.anchor, &answer.options, &answer.chosen);
                triplets.extend(
                    found.into_iter().map(|t| Triplet { confidence: answer.confidence, ..t }),
                );
            }
        }
        ensure!(
            !triplets.is_empty(),
            "nothing to learn from: it takes two styles, and two examples of one of them; \
             --unlearned tags by single examples"
        );
        Ok(triplets)
    }
}

/// The column with this heading, or else the table's column of classes.
fn column<'a>(file: &'a Path, heading: &str) -> Result<(Labels, &'a Path)> {
    Ok((Labels::read_column(file, heading)?.map_or_else(|| Labels::read(file), Ok)?, file))
}

fn summary(items: &[Item], triplets: &[Triplet]) -> String {
    let kinds: BTreeSet<_> =
        items.iter().map(|item| &item.kind).filter(|k| !k.is_empty()).collect();
    let styles: BTreeSet<_> = items.iter().flat_map(|item| &item.style).collect();
    let counts = [
        (items.len(), "shape"),
        (kinds.len(), "type"),
        (styles.len(), "style"),
        (triplets.len(), "triplet"),
    ];
    counts.map(|(count, noun)| console::count(count, noun)).join(", ")
}
