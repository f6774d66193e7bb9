use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use shapeprint_collection::{Catalogue, StyleMeasure, StyleModel};
use shapeprint_eval::{Cell, TableWriter};

use super::shapes::summarised;
use crate::{console, output::Output};

/// Give each shape the style whose examples it is most like
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shapeprint style tag furniture.style new/ -o tags.csv")]
pub struct Tag {
    /// A file from `style train`, with style labels
    model: PathBuf,
    /// Shape files, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write name, style and confidence to a .csv file instead of printing them
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print JSON, with the probability of every style
    #[arg(long)]
    json: bool,
}

impl Tag {
    pub fn run(self) -> Result<()> {
        match super::open(&self.model)? {
            StyleModel::Similarity(catalogue) => self.tag(&catalogue),
            StyleModel::Compatibility(catalogue) => self.tag(&catalogue),
        }
    }

    fn tag<M: StyleMeasure>(&self, catalogue: &Catalogue<M>) -> Result<()> {
        let inputs = self.paths.iter().chain([&self.model]).map(PathBuf::as_path);
        let output = Output::optional(self.output.as_deref(), &["csv"], inputs)?;
        let has_styles = catalogue.items().iter().any(|item| item.style.is_some());
        ensure!(
            has_styles,
            "{}: knows no style's name; train it with --labels",
            self.model.display()
        );
        let shapes = summarised(catalogue.measure(), &self.paths)?;
        let tags: Vec<_> = shapes.prepared.par_iter().map(|shape| catalogue.tag(shape)).collect();
        let rows = || shapes.items.iter().map(|item| item.name.as_str()).zip(&tags);

        if let Some(output) = &output {
            output.write(|out| {
                let mut table = TableWriter::new(out, ["name", "style", "confidence"])?;
                for (name, tags) in rows() {
                    let confidence = Cell::Number((tags[0].1 * 1e3).round() / 1e3);
                    table.row([Cell::Text(name), Cell::Text(tags[0].0), confidence])?;
                }
                table.finish()
            })?;
        }
        if self.json {
            return console::print_json(&Value::from_iter(rows().map(|(name, tags)| {
                let all = tags.iter().map(|(style, p)| json!({ "style": style, "confidence": p }));
                let (style, confidence, all) = (tags[0].0, tags[0].1, Value::from_iter(all));
                json!({ "name": name, "style": style, "confidence": confidence, "ranking": all })
            })));
        }
        console::print(|out| {
            rows().filter(|_| output.is_none()).try_for_each(|(name, tags)| {
                let [name, style] = [name, tags[0].0].map(console::printable);
                writeln!(out, "{name}\t{style}\t{:.3}", tags[0].1)
            })
        })
    }
}
