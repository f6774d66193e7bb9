mod page;

use std::{
    collections::{HashMap, HashSet},
    io,
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use shapeprint_collection::{
    Assigned, Error, Labeller, Labelling, Placement, Suspect, Viewed, co_align,
};
use shapeprint_eval::{Cell, SeveralLabels, TableWriter};

use crate::{
    batch::{self, Batch},
    collection::{Fitted, Upright},
    console,
    names::{found_names, texts},
    output::Output,
};

/// Give every shape of one class its sub-classes, from a few labelled examples
#[derive(clap::Args)]
#[command(after_help = "Example:
  shapeprint label chairs/ --labels some.csv -o all.csv --html classes.html")]
pub struct Label {
    /// Shapes of one broad class, such as chairs, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A .cla file, or a CSV or TSV file of name and class; a name may have several rows
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    /// Write name, class and confidence, with a row for each class of each shape
    #[arg(short, long, value_name = "F.csv")]
    output: PathBuf,
    /// Draw what each class's metric attends to, its members, and the labels that look wrong
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    #[command(flatten)]
    upright: Upright,
    /// Print the classes' sizes, the labels that look wrong and the unknown names as JSON
    #[arg(long)]
    json: bool,
}

/// The number of a file, and one of its classes.
type Given = Fitted<Vec<(usize, String)>>;

/// The usable shapes, with what was found.
struct Outcome {
    files: Vec<PathBuf>,
    names: Vec<String>,
    placements: Vec<Placement>,
    labelling: Labelling,
}

impl Label {
    pub fn run(self) -> Result<()> {
        let files = batch::files(&self.paths)?;
        let inputs = || files.iter().chain([&self.labels]).map(PathBuf::as_path);
        let output = Output::new(&self.output, &["csv"], inputs())?;
        let page = Output::optional(self.html.as_deref(), &["html"], inputs())?;
        let names = texts(&found_names(&self.paths, &files));
        let matched = self.read_labels(&texts(&files), &names)?;

        let shapes = Batch::read_named(names, files.clone(), |shape| Ok(Viewed::new(shape)?));
        let usable: HashMap<_, usize> = shapes.paths.iter().zip(0..).collect();
        let given: Vec<_> = (matched.found.iter())
            .filter_map(|(file, class)| Some((*usable.get(&files[*file])?, class)))
            .collect();
        ensure!(!given.is_empty(), "{}: no labelled shape could be read", self.labels.display());

        let spinner = console::spinner("aligning");
        let placements = co_align(&shapes.prepared, &self.upright.options())?;
        spinner.set_message("labelling");
        let labelling = Labeller::new(&shapes.prepared, &placements)?.label(&given);
        let labelling = labelling.with_context(|| self.labels.display().to_string())?;
        drop(spinner);
        let outcome = Outcome { files: shapes.paths, names: shapes.names, placements, labelling };

        output.write(|out| outcome.write_table(out))?;
        if let Some(page) = page {
            page.write_text(&page::draw(&outcome, &given)?)?;
        }
        if self.json {
            return console::print_json(&outcome.json(&matched, &shapes.skipped));
        }
        console::print(|out| outcome.summarise(out))
    }

    /// Lists every label that cannot be applied, and refuses useless ones before the work starts.
    fn read_labels(&self, paths: &[String], names: &[String]) -> Result<Given> {
        ensure!(!names.is_empty(), "found no shape files");
        let (labels, file) = (SeveralLabels::read(&self.labels)?, self.labels.display());
        let given = Fitted::best(paths, names, |names| {
            let matched = labels.match_names(names);
            Fitted {
                used: matched.labels.len(),
                found: matched.labels,
                unknown: matched.unmatched.into_iter().map(|label| label.name).collect(),
                ambiguous: matched.ambiguous.into_iter().map(|case| case.label.name).collect(),
            }
        });
        if given.used == 0 && given.ambiguous.is_empty() {
            let (label, shape) = (&given.unknown[0], &names[0]);
            bail!("{file}: no label names a shape: it has {label:?}, and they are like {shape:?}");
        }
        given.warn(&self.labels);
        ensure!(given.used > 0, "{file}: no label names just one shape");
        let classes: HashSet<_> = given.found.iter().map(|(_, class)| class).collect();
        let (found, most) = (classes.len(), Labeller::MAX_CLASSES);
        ensure!((2..=most).contains(&found), "{file}: {}", Error::ClassCount { found, most });
        Ok(given)
    }
}

impl Outcome {
    fn class(&self, assigned: &Assigned) -> &str {
        &self.labelling.classes[assigned.class].name
    }

    /// The shapes that have a class, each with its confidence.
    fn members(&self, class: usize) -> impl Iterator<Item = (usize, f32)> {
        self.labelling.assigned.iter().enumerate().filter_map(move |(shape, assigned)| {
            Some((shape, assigned.iter().find(|found| found.class == class)?.confidence))
        })
    }

    /// Such as "given swivel (0.04), looks like folding (0.93)".
    fn complaint(&self, Suspect { given, instead, .. }: &Suspect) -> String {
        let rated = |class: &Assigned| format!("{} ({:.2})", self.class(class), class.confidence);
        let instead = instead.iter().map(|class| format!(", looks like {}", rated(class)));
        format!("given {}{}", rated(given), instead.collect::<String>())
    }

    fn write_table(&self, out: impl io::Write) -> io::Result<()> {
        let mut table = TableWriter::new(out, ["name", "class", "confidence"])?;
        for (name, assigned) in self.names.iter().zip(&self.labelling.assigned) {
            for assigned in assigned {
                let confidence = Cell::Number(rounded(assigned));
                table.row([Cell::Text(name), Cell::Text(self.class(assigned)), confidence])?;
            }
        }
        table.finish()
    }

    fn summarise(&self, out: &mut dyn io::Write) -> io::Result<()> {
        for (number, class) in self.labelling.classes.iter().enumerate() {
            let name = console::printable(&class.name);
            writeln!(out, "{:6}  {name}", self.members(number).count())?;
        }
        self.labelling.suspects.iter().try_for_each(|suspect| {
            let line = format!("{}: {}", self.names[suspect.shape], self.complaint(suspect));
            writeln!(out, "looks wrong: {}", console::printable(&line))
        })
    }

    fn json(&self, matched: &Given, skipped: &[String]) -> Value {
        let rated = |a: &Assigned| json!({ "class": self.class(a), "confidence": rounded(a) });
        let classes = (self.labelling.classes.iter().enumerate())
            .map(|(n, class)| json!({ "class": class.name, "shapes": self.members(n).count() }));
        let suspects =
            self.labelling.suspects.iter().map(|Suspect { shape, given, instead, .. }| {
                let instead = instead.as_ref().map(rated);
                json!({ "name": self.names[*shape], "given": rated(given), "instead": instead })
            });
        json!({
            "classes": Value::from_iter(classes),
            "suspects": Value::from_iter(suspects),
            "unknown": matched.unknown,
            "ambiguous": matched.ambiguous,
            "skipped": skipped,
        })
    }
}

fn rounded(assigned: &Assigned) -> f64 {
    (f64::from(assigned.confidence) * 1e4).round() / 1e4
}
