use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result, ensure};
use shapeprint_retrieval::{Index, Kind, Shape};

use crate::{
    console, html,
    inputs::{self, Rerank},
    output::Output,
};

/// Rank the shapes of an index by their distance from a query
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shapeprint search models.index query.stl --top 5 --html hits.html"
)]
pub struct Search {
    /// The index file
    index: PathBuf,
    /// A shape or image file, or else a name in the index
    query: PathBuf,
    /// How many results
    #[arg(long, default_value = "10", value_name = "N")]
    top: NonZeroUsize,
    /// Which of the index's methods to use; A+B fuses two [default: the one last given to index]
    #[arg(long)]
    method: Option<String>,
    /// How to re-rank
    #[arg(long, value_enum, value_name = "HOW", default_value_t = Rerank::Diffusion)]
    rerank: Rerank,
    /// Find only this kind of entry
    #[arg(long, value_enum, value_name = "KIND")]
    only: Option<Only>,
    /// Also write the results as a page of thumbnails
    #[arg(long, value_name = "F.html")]
    html: Option<PathBuf>,
    /// Print a JSON list of rank, name and distance
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    Surfaces,
    Images,
}

impl From<Only> for Kind {
    fn from(only: Only) -> Self {
        match only {
            Only::Surfaces => Self::Surface,
            Only::Images => Self::Image,
        }
    }
}

impl Search {
    pub fn run(self) -> Result<()> {
        let sources = [&*self.index, &*self.query];
        let page = self.html.as_deref().map(|path| Output::new(path, &["html", "htm"], sources));
        let page = page.transpose()?;
        let mut index = Index::open(&self.index)?;
        let searcher = inputs::searcher(&mut index, self.method.as_deref())?;
        let ranker = searcher.ranker(self.rerank.into()).among(self.only.map(Kind::from));
        let (name, top) = (self.query.to_string_lossy(), self.top.get());

        let (hits, shape) = if self.query.exists() {
            let shape = inputs::any_shape(&self.query, searcher.query_kind(&self.query)?)?;
            let is_plain = matches!(&shape, Shape::Surface(mesh) if mesh.colouring().is_none());
            if is_plain && searcher.uses_colour() {
                console::warn(format_args!(
                    "{name}: has no colour, so is compared by geometry alone"
                ));
            }
            let _spinner = console::spinner("describing the query");
            let hits = match searcher.copy_of(&self.query) {
                Some(copy) => ranker.search_name(&copy.name, top),
                None => ranker.search(&shape, top),
            };
            (hits.with_context(|| name.to_string())?, Some(shape))
        } else {
            let is_indexed = searcher.position(&name).is_some();
            ensure!(is_indexed, "{name}: neither a file nor a name in {}", self.index.display());
            (ranker.search_name(&name, top)?, None)
        };
        if let Some(page) = page {
            let _spinner = console::spinner("drawing");
            let shape = shape.map_or_else(|| index.stored_shape(&name), Ok)?;
            let ranking = html::ranking(&index, (&name, (&shape).into()), &hits, |_| false)?;
            let title = self.rerank.title(&searcher.name());
            let method = html::escape(&title);
            let body = format!("<p>Rank and distance by {method}.</p>\n{ranking}");
            page.write_text(&html::page(&format!("Shapes like {name}"), &body))?;
        }
        if self.json {
            return console::print_json(&hits);
        }
        console::print(|out| {
            hits.iter().try_for_each(|hit| {
                let name = console::printable(&hit.name);
                writeln!(out, "{:>4}  {:>10.6}  {name}", hit.rank, hit.distance)
            })
        })
    }
}
