use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use shapeprint_mesh_io::{Format, ReadOptions, read_with, real_path};
use shapeprint_retrieval::{
    Feedback, Index, Kind, Measurements, Searcher, Shape, ShapeRef, Subject,
};

use super::search_regions::{PartOptions, RegionSearch};
use crate::{
    choices::{Only, Rerank, at_least_one},
    console, html, inputs,
    output::Output,
    progress::warm_up,
    regions,
    results::{self, Found},
    sizes::SizeOptions,
};

/// Rank the shapes of an index by their distance from a query
#[derive(clap::Args)]
#[command(after_help = "Examples:
  shapeprint search models.index query.stl --top 5 --html hits.html
  shapeprint search models.index query.stl --good chairs/oak.obj --bad tables/low.obj
  shapeprint search parts.index bracket.stl --same-size 2%
  shapeprint search parts.index bolt.3mf --length 40..60 --width ..0.5in
  shapeprint search models.index --text 'oak chair'")]
pub struct Search {
    /// The index file
    index: PathBuf,
    /// A shape or image file, or else a name in the index
    #[arg(required_unless_present = "text")]
    query: Option<PathBuf>,
    /// Find these words in names, folders, labels and tags instead
    #[arg(long, value_name = "WORDS")]
    #[arg(conflicts_with_all = ["query", "method", "rerank", "only", "html", "good", "bad", "PartOptions", "SizeOptions"])]
    text: Option<String>,
    /// An indexed shape that is a good result, to find more like it
    #[arg(long, value_name = "NAME")]
    good: Vec<String>,
    /// An indexed shape that is a bad result, to find fewer like it
    #[arg(long, value_name = "NAME")]
    bad: Vec<String>,
    /// How many results
    #[arg(long, default_value = "10", value_name = "N")]
    #[arg(value_parser = at_least_one::<NonZeroUsize>)]
    top: NonZeroUsize,
    /// Which of the index's methods to use; A+B fuses two [default: the one last given to index]
    #[arg(long)]
    method: Option<String>,
    /// How to re-rank
    #[arg(long, value_enum, value_name = "HOW", default_value_t = Rerank::Diffusion)]
    rerank: Rerank,
    /// Compare the query with every shape, even in a large index
    #[arg(long, conflicts_with = "text")]
    exact: bool,
    /// Find only this kind of entry
    #[arg(long, value_enum, value_name = "KIND")]
    only: Option<Only>,
    #[command(flatten)]
    part: PartOptions,
    /// Also write the results as a page of thumbnails
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    /// Print a JSON list of rank, name, distance and size
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    size: SizeOptions,
}

impl Search {
    pub fn run(self) -> Result<()> {
        match &self.query {
            Some(query) => self.by_shape(query),
            None => self.by_words(self.text.as_deref().unwrap_or_default()),
        }
    }

    fn by_words(&self, text: &str) -> Result<()> {
        let page = Index::open(&self.index)?.find(text, 0..self.top.get())?;
        console::note(format_args!("found {}", console::count(page.total, "shape")));
        let mut found = page.entries.iter().zip(1..);
        if self.json {
            let hits =
                found.map(|(e, rank)| json!({ "rank": rank, "name": e.name, "label": e.label }));
            return console::print_json(&hits.collect::<Value>());
        }
        console::print(|out| {
            found.try_for_each(|(e, rank)| {
                writeln!(out, "{rank:>4}  {}", console::printable(&e.name))
            })
        })
    }

    fn by_shape(&self, query: &Path) -> Result<()> {
        let sources = [&*self.index, query];
        let page = Output::optional(self.html.as_deref(), &["html", "htm"], sources)?;
        let mut index = Index::open(&self.index)?;
        let method = self.method.as_deref().or(self.part.are_given().then_some(regions::METHOD));
        let searcher = inputs::searcher(&mut index, method)?;
        let selection = self.size.selection(&index, || measure(query, &index, &searcher))?;
        let ranker =
            searcher.ranker(self.rerank.into()).exact(self.exact).among(self.only.map(Kind::from));
        let ranker = ranker.within(selection.as_ref());
        let (name, top) = (query.to_string_lossy(), self.top.get());
        let feedback = Feedback { good: self.good.clone(), bad: self.bad.clone() };
        if self.part.are_given() || searcher.has_regions() {
            let (index, searcher) = (&index, &searcher);
            let search = RegionSearch { index, searcher, query, top, page, as_json: self.json };
            return search.run(&ranker, &feedback, &self.part);
        }

        let find = |subject: Subject| -> Result<_> {
            Ok(Found::all(&index, Some(subject), ranker.refine(subject, &feedback, top)?)?)
        };
        let (found, shape) = if real_path(query).is_ok() {
            let shape = inputs::any_shape(query, searcher.query_kind(query)?)?;
            let is_plain = matches!(&shape, Shape::Surface(mesh) if mesh.colouring().is_none());
            if is_plain && searcher.uses_colour() {
                console::warn(format_args!(
                    "{name}: has no colour, so is compared by geometry alone"
                ));
            }
            let copy = searcher.copy_of(query);
            let copy = copy.as_ref().map(|copy| Subject::Name(&copy.name));
            if copy.is_none() {
                warm_up(&searcher)?;
            }
            let _spinner = console::spinner("describing the query");
            let found = find(copy.unwrap_or(Subject::Shape((&shape).into())));
            (found.with_context(|| name.to_string())?, Some(shape))
        } else {
            let is_indexed = searcher.position(&name).is_some();
            ensure!(
                is_indexed,
                "{name}: neither a file nor a name in {}; --text searches for part of a name",
                self.index.display()
            );
            (find(Subject::Name(&name))?, None)
        };
        if let Some(page) = page {
            let _spinner = console::spinner("drawing");
            let shape = if shape.is_some() { shape } else { html::shape_if_any(&index, &name)? };
            let shape = shape.as_ref().map(ShapeRef::from);
            let ranking = html::ranking(&index, (&name, shape), &found, |_| false)?;
            let is_reranked =
                ranker.reranking_for(shape.map_or(Kind::Surface, ShapeRef::kind)).is_some();
            let rerank = if is_reranked { self.rerank } else { Rerank::None };
            let title = rerank.title(&searcher.name());
            let method = html::escape(&title);
            let body = format!("<p>Rank and distance by {method}.</p>\n{ranking}");
            page.write_text(&html::page(&format!("Shapes like {name}"), &body))?;
        }
        results::print(&found, self.json)
    }
}

/// The size of a file, or else of a name in the index.
fn measure(query: &Path, index: &Index, searcher: &Searcher) -> Result<Option<Measurements>> {
    if real_path(query).is_err() {
        return Ok(index.measurements(&query.to_string_lossy())?);
    }
    // An unknown format counts as a surface, so that the reader says what is wrong with it.
    let is_surface =
        Format::from_path(query).is_some() || searcher.query_kind(query)? == Kind::Surface;
    let model = is_surface.then(|| read_with(query, &ReadOptions::WITHOUT_TEXTURES)).transpose()?;
    Ok(model.and_then(|model| Measurements::of(&model.mesh, model.unit)))
}
