//! Self-contained pages: no script, and nothing loaded from elsewhere.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
pub use html_escape::encode_quoted_attribute as escape;
use rayon::prelude::*;
use shapeprint_retrieval::{Error, Hit, Index, Shape, ShapeRef};

use crate::{picture::Picture, results::Found};

/// How many stored copies are in memory at once.
const CARDS_AT_ONCE: usize = 64;

/// `body` is markup; `title` is text.
pub fn page(title: &str, body: &str) -> String {
    let (title, style) = (escape(title), include_str!("report.css"));
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
<h1>{title}</h1>
{body}</html>
"#
    )
}

/// A query and its hits as a row of pictures. Hits that `is_other_class` are marked.
pub fn ranking(
    index: &Index,
    (query_name, query): (&str, Option<ShapeRef>),
    hits: &[Found],
    is_other_class: impl Fn(&Hit) -> bool + Sync,
) -> Result<String> {
    let mut cards = card(query, query_name, "query", "query")?;
    for hits in hits.chunks(CARDS_AT_ONCE) {
        let shapes = hits.iter().map(|found| shape_if_any(index, &found.hit.name));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let drawn = hits.par_iter().zip(shapes).map(|(found @ Found { hit, .. }, shape)| {
            let (style, remark) =
                if is_other_class(hit) { ("other", ", other class") } else { ("hit", "") };
            card(shape.as_ref().map(ShapeRef::from), &hit.name, &(found.caption() + remark), style)
        });
        cards += &drawn.collect::<Result<String>>()?;
    }
    Ok(format!("<div class=\"ranking\">\n{cards}</div>\n"))
}

/// None if only its signature was imported, or an update has taken the name away since the search.
pub fn shape_if_any(index: &Index, name: &str) -> Result<Option<Shape>> {
    match index.stored_shape(name) {
        Err(Error::Imported { .. } | Error::UnknownName { .. }) => Ok(None),
        shape => Ok(Some(shape?)),
    }
}

fn card(shape: Option<ShapeRef>, name: &str, detail: &str, style: &str) -> Result<String> {
    Ok(figure(shape.map(Picture::of).transpose()?.as_slice(), name, detail, style))
}

/// Pictures above one caption. `name` is text; `detail` and `style` are markup.
pub fn figure(pictures: &[Picture], name: &str, detail: &str, style: &str) -> String {
    let name = escape(name);
    let image = |Picture { media_type, bytes }: &Picture| {
        let data = BASE64_STANDARD.encode(bytes);
        format!("<img alt=\"{name}\" src=\"data:{media_type};base64,{data}\">")
    };
    let (images, caption): (String, _) =
        (pictures.iter().map(image).collect(), name.replace('/', "/<wbr>"));
    format!(
        "<figure class=\"{style}\">{images}\
         <figcaption>{caption}<span>{detail}</span></figcaption></figure>\n"
    )
}

/// The first row is the heading.
pub fn table(rows: &[Vec<String>]) -> String {
    let row = |(number, cells): (usize, &Vec<String>)| {
        let tag = if number == 0 { "th" } else { "td" };
        let cells = cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    format!("<table>\n{}</table>\n", rows.iter().enumerate().map(row).collect::<String>())
}
