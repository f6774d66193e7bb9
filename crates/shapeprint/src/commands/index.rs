use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::json;
use shapeprint_eval::Labels;
use shapeprint_retrieval::{
    AnyMethod, Index, Kind, Method, Report, Scope, UpdateOptions,
    methods::{self, NetworkChoice, Points, Precision, Textured},
};

use crate::{
    Usage,
    console::{self, count},
    inputs,
    json::skipped_json,
    progress::{summarise, update_with},
};

/// Create or update an index of the shapes in folders and files
///
/// Only new and changed files are read. A bad file is reported and skipped. If the command is
/// interrupted, running it again carries on from where it stopped.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shapeprint index models/ scans/ -o all.index --labels labels.csv"
)]
pub struct Update {
    /// Folders to walk, or single files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The index file
    #[arg(short, long, value_name = "INDEX")]
    output: PathBuf,
    #[arg(long, value_parser = method_parser(), help = format!(
        "Add this method and search with it from now on [default: the index's, or {}]",
        methods::DEFAULT
    ))]
    method: Option<AnyMethod>,
    /// Whether shape-google or ss-bof pools over all points or over stable feature points
    /// [default: all]
    #[arg(long, requires = "method", conflicts_with = "model_from", value_parser =
        PossibleValuesParser::new(["all", "stable"])
            .map(|name| if name == "all" { Points::All } else { Points::Stable }))]
    points: Option<Points>,
    /// Store the classes in a .cla file, or a CSV or TSV file of name and class; supervised
    /// methods learn from them
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Use the model fitted in another index, that of --method if given, and never refit it
    #[arg(long, value_name = "INDEX")]
    model_from: Option<PathBuf>,
    /// The length of the codes of hash or hash-supervised [default: 1024 or 64]
    #[arg(long, value_name = "N", requires = "method", conflicts_with = "model_from")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=16_384))]
    bits: Option<u16>,
    #[arg(long, value_name = "NAME|FOLDER", requires = "method", conflicts_with = "model_from")]
    #[arg(help = format!(
        "The DINOv2 of views or joint, on the Hugging Face hub or in a folder \
         [default: the index's, or {}]",
        methods::DEFAULT_NETWORK
    ))]
    network: Option<String>,
    /// The arithmetic of views or joint; float32 is several times slower [default: the index's, or
    /// int8]
    #[arg(long, requires = "method", conflicts_with = "model_from", value_parser =
        PossibleValuesParser::new(["int8", "float32"])
            .map(|name| if name == "int8" { Precision::Int8 } else { Precision::Float32 }))]
    precision: Option<Precision>,
    /// Index photographs and drawings too, for a method that takes images
    #[arg(long)]
    images: bool,
    /// How much colour counts for textured, from 0 for shape alone to 1 for colour alone
    /// [default: 0.5]; or for phog and phog-hybrid, from 0 to 1000 [default: 4]
    #[arg(long, alias = "color-weight", value_name = "W", requires = "method")]
    #[arg(conflicts_with = "model_from")]
    colour_weight: Option<f32>,
    /// Only fit the model, as a whole run would, for other machines to describe the shapes with
    #[arg(long, conflicts_with_all = ["model_from", "shard"])]
    fit_only: bool,
    /// Describe only the Kth of N shares of the files, for merge to join
    #[arg(long, value_name = "K/N", requires = "model_from", value_parser = share)]
    shard: Option<Scope<'static>>,
    #[arg(long, value_name = "N", help = format!(
        "Search through graphs above this many shapes [default: the index's, or {}]",
        Index::EXACT_LIMIT
    ))]
    exact_limit: Option<u32>,
    /// Print what was done as JSON
    #[arg(long)]
    json: bool,
}

fn method_parser() -> impl TypedValueParser<Value = AnyMethod> {
    let offer = |method: AnyMethod| PossibleValue::new(method.name()).help(method.summary());
    PossibleValuesParser::new(methods::all().into_iter().map(offer))
        .try_map(|name| methods::named(&name).ok_or("unknown method"))
}

fn share(text: &str) -> Result<Scope<'static>, &'static str> {
    let parse = |(number, count): (&str, &str)| number.parse().ok().zip(count.parse().ok());
    match text.split_once('/').and_then(parse) {
        Some((number, count)) if (1..=count).contains(&number) => {
            Ok(Scope::Share { number, count })
        }
        _ => Err("expected a share such as 3/8, counted from 1"),
    }
}

impl Update {
    pub fn run(mut self) -> Result<()> {
        if let Some((method, bits)) = self.method.as_mut().zip(self.bits) {
            let no_bits = || Usage("--bits is for --method hash or hash-supervised".into());
            *method = methods::with_bits(method.name(), bits.into()).ok_or_else(no_bits)?;
        }
        if let Some((method, points)) = self.method.as_mut().zip(self.points) {
            let no_choice = || Usage("--points is for --method shape-google or ss-bof".into());
            *method = methods::pooling_over(method.name(), points).ok_or_else(no_choice)?;
        }
        if let Some((method, colour_weight)) = self.method.as_mut().zip(self.colour_weight) {
            let weighted = match (method.name(), colour_weight) {
                (Textured::NAME, 0.0..=1.0) => {
                    Some(AnyMethod::new(Textured { colour_weight, ..Textured::default() }))
                }
                (name, 0.0..=1000.0) => {
                    methods::phog_with_colour_weight(name, colour_weight.into())
                }
                _ => None,
            };
            let usage = "--colour-weight is from 0 to 1, and is for --method textured; \
                         or from 0 to 1000, for phog and phog-hybrid";
            *method = weighted.ok_or_else(|| Usage(usage.into()))?;
        }
        let chooses_network = self.chooses_network();
        if let Some(method) = self.method.as_mut().filter(|_| chooses_network) {
            // An index that cannot be opened is reported by the update.
            let held = Index::open(&self.output).and_then(|index| index.held_method(method.name()));
            let held = held.ok().flatten().as_ref().and_then(NetworkChoice::of);
            let choice = held.unwrap_or_default().changed(self.network.as_deref(), self.precision);
            let none = || Usage("--network and --precision are for --method views or joint".into());
            *method = choice
                .map_err(anyhow::Error::from_boxed)?
                .for_method(method.name())
                .ok_or_else(none)?;
        }
        // A slip in the arguments must neither leave an empty index nor show only after the work.
        let labels = self.labels.as_ref().map(Labels::read).transpose()?;
        for path in &self.paths {
            fs::metadata(shapeprint_mesh_io::file_on_disk(path))
                .with_context(|| path.display().to_string())?;
        }
        if let Some((lender, own)) = self.model_from.as_ref().zip(self.output.canonicalize().ok()) {
            // It would keep its model for good, however the collection or the labels changed.
            let is_itself = lender.canonicalize().is_ok_and(|lender| lender == own);
            ensure!(!is_itself, Usage("--model-from takes another index than --output".into()));
        }
        let is_new = !self.output.exists();
        // A share may well get no file.
        let is_fruitless = |report: &Report| {
            report.shapes == 0 && report.pending.is_empty() && self.shard.is_none()
        };
        let outcome = self.bring_up_to_date(labels.as_ref());
        let is_empty = || {
            Index::open(&self.output)
                .and_then(|index| index.entries())
                .is_ok_and(|entries| entries.is_empty())
        };
        if is_new && outcome.as_ref().map_or_else(is_slip, is_fruitless) && is_empty() {
            fs::remove_file(&self.output).with_context(|| self.output.display().to_string())?;
        }
        let mut report = outcome?;
        summarise(&self.output, &report);
        let is_picture = |extension: &String| {
            Kind::of_file(&Path::new("file").with_extension(extension)).contains(&Kind::Image)
        };
        let takes_images = self.method.as_ref().is_some_and(|method| method.takes(Kind::Image));
        if takes_images && report.unsupported.keys().any(is_picture) {
            console::note(format_args!("pictures are indexed only with --images"));
        }
        ensure!(!is_fruitless(&report), "{}: no shape was indexed", self.output.display());
        if let Some((matching, file)) = report.labels.take().zip(self.labels) {
            let truth = inputs::matched(matching, &file)?;
            console::note(format_args!("labelled {}", count(truth.shapes().len(), "shape")));
        }
        if !self.json {
            return Ok(());
        }
        console::print_json(&json!({
            "shapes": report.shapes,
            "added": report.added,
            "changed": report.changed,
            "moved": report.moved,
            "missing": report.missing,
            "computed": report.computed,
            "fitted": report.fitted,
            "pending": report.pending.len(),
            "skipped": skipped_json(&report.skipped),
            "without_colour": Vec::from_iter(report.without_colour.iter().map(|path| path.to_string_lossy())),
            "unsupported": report.unsupported,
        }))
    }

    fn chooses_network(&self) -> bool {
        self.network.is_some() || self.precision.is_some()
    }

    fn bring_up_to_date(&self, labels: Option<&Labels>) -> Result<Report> {
        let lender = self.model_from.as_ref().map(Index::open).transpose()?;
        let mut index = Index::open_or_create(&self.output)?;
        self.exact_limit.map_or(Ok(()), |shapes| index.set_exact_limit(shapes))?;
        let mut method = self.method.clone();
        if let Some(lender) = lender {
            index.borrow_model(&lender, method.take().map(|method| method.name()))?;
        }
        // Naming a method again must not reset its options, which would discard its model.
        if let Some(named) = &method
            && self.bits.is_none()
            && self.points.is_none()
            && self.colour_weight.is_none()
            && !self.chooses_network()
        {
            method = index.held_method(named.name())?.or(method);
        }
        let scope = self.shard.unwrap_or(if self.fit_only { Scope::Model } else { Scope::All });
        let options = UpdateOptions { method, labels, images: self.images, scope, progress: None };
        update_with(&mut index, &self.paths, options)
    }
}

/// Whether the arguments are at fault, so that running the command again would not help.
fn is_slip(error: &anyhow::Error) -> bool {
    use shapeprint_retrieval::Error::{
        Empty, MethodNotIndexed, Stale, TooFewLabels, Unavailable, UnknownMethod, WrongKind,
    };
    matches!(
        error.downcast_ref(),
        Some(
            TooFewLabels { .. }
                | Empty { .. }
                | MethodNotIndexed { .. }
                | Unavailable { .. }
                | UnknownMethod { .. }
                | Stale { .. }
                | WrongKind { .. }
        )
    )
}
