use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_contour::{ClassMeans, GroupOptions};
use shapeprint_eval::Labels;
use shapeprint_retrieval::Kind;

use crate::{console, files::names_of_kind, inputs, outlines};

/// Give each 2D outline the class whose mean is nearest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint classify leaves/ found/ --labels species.csv")]
pub struct Classify {
    /// A folder of labelled silhouettes or CSV outlines
    examples: PathBuf,
    /// Outlines to classify, or folders of them
    #[arg(value_name = "QUERY", required = true)]
    queries: Vec<PathBuf>,
    /// A .cla file, or a CSV or TSV file of name and class [default: the folder names]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Print JSON, with every class's distance
    #[arg(long)]
    json: bool,
}

impl Classify {
    pub fn run(self) -> Result<()> {
        let files = outlines::files(&self.queries)?;
        let means = self.class_means()?;
        let rankings: Vec<_> = (outlines::read_all(&files)?.par_iter())
            .map(|(place, outline)| (files[*place].to_string_lossy(), means.rank(outline)))
            .collect();
        if self.json {
            let objects = rankings.iter().map(|(name, ranking)| {
                let all = ranking.iter().map(|(class, d)| json!({ "class": class, "distance": d }));
                json!({ "name": name, "class": ranking[0].0, "ranking": Value::from_iter(all) })
            });
            return console::print_json(&Value::from_iter(objects));
        }
        console::print(|out| {
            rankings.iter().try_for_each(|(name, ranking)| {
                let [name, class] = [name.as_ref(), ranking[0].0].map(console::printable);
                writeln!(out, "{name}\t{class}\t{:.6}", ranking[0].1)
            })
        })
    }

    fn class_means(&self) -> Result<ClassMeans<String>> {
        let folder = self.examples.display();
        ensure!(self.examples.is_dir(), "{folder}: not a folder");
        let paths = names_of_kind(&self.examples, Kind::Outline);
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let truth = match &self.labels {
            Some(file) => inputs::matched(Labels::read(file)?.match_names(&names), file)?,
            None => Labels::from_folders(&names).match_names(&names).truth,
        };
        let (files, classes): (Vec<_>, Vec<_>) = truth
            .labelled()
            .map(|(shape, class)| (self.examples.join(&paths[shape]), class))
            .unzip();
        let has_choice = classes.iter().any(|class| *class != classes[0]);
        ensure!(has_choice, "{folder}: it takes two classes, as folders or in --labels");

        let examples = outlines::read_all(&files)?;
        let _spinner = console::spinner("finding the means");
        let examples = examples.iter().map(|(place, outline)| (classes[*place].into(), outline));
        Ok(ClassMeans::fit(examples, &GroupOptions::default())?)
    }
}
