//! What the index says of itself and of each entry.

use axum::{
    Json,
    extract::{State, rejection::JsonRejection},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shapeprint_distinction::icon_side;
use shapeprint_render::ThumbnailOptions;
use shapeprint_retrieval::{Entry, Index, Kind, Shape, Subject};
use unicode_normalization::UnicodeNormalization;

use super::Answer;
use crate::{
    picture::Picture,
    regions::{self, Canvas},
    web::{Failure, Shared, parameters::Parameters, uploads},
};

const LONGEST_PAGE: usize = 1000;
const LONGEST_TAG: usize = 200;
const MOST_TAGS: usize = 100;

pub async fn summary(State(server): Shared) -> Answer {
    let describe = |index: &mut Index| {
        let method = index.default_method()?;
        let kinds = [Kind::Surface, Kind::Outline, Kind::Image].into_iter();
        let kinds = kinds.filter(|&kind| method.as_ref().is_some_and(|method| method.takes(kind)));
        Ok(json!({
            "counts": index.census()?,
            "kinds": kinds.collect::<Vec<_>>(),
            "method": method.map(|method| method.name()),
            "methods": index.stamps()?.into_iter().map(|stamp| stamp.name).collect::<Value>(),
        }))
    };
    let mut summary = server.with_index(&server.lookups, describe).await?;
    summary["name"] = json!(server.index.path().file_name().unwrap_or_default().to_string_lossy());
    summary["editable"] = json!(server.access.allows_edits());
    summary["needs_token"] = json!(server.access.token.is_some());
    summary["upload_bytes"] = json!(uploads::LARGEST_BYTES);
    Ok(Json(summary))
}

/// The keys of `rest`, if it has any, and what every view shows of an entry.
pub(super) fn card(
    Entry { kind, name, label, missing, .. }: &Entry,
    rest: impl Serialize,
) -> Value {
    let mut card = json!(rest);
    (card["name"], card["kind"]) = (json!(name), json!(kind));
    (card["label"], card["missing"]) = (json!(label), json!(missing));
    card
}

pub async fn page(State(server): Shared, given: Parameters) -> Answer {
    let text = given.get("text").unwrap_or_default().to_owned();
    let offset = given.number("offset", 0..=u32::MAX as usize, Some(0))?;
    let limit = given.number("limit", 1..=LONGEST_PAGE, Some(60))?;
    let find = move |index: &mut Index| {
        let page = index.find(&text, offset..offset.saturating_add(limit))?;
        let cards =
            page.entries.iter().map(|entry| Ok(card(entry, index.measurements(&entry.name)?)));
        Ok(Json(
            json!({ "total": page.total, "shapes": cards.collect::<Result<Value, Failure>>()? }),
        ))
    };
    server.with_index(&server.lookups, find).await
}

fn details(index: &Index, name: &str, with_path: bool) -> Answer {
    let entry = index.entry(name)?;
    let mut details = card(&entry, index.measurements(name)?);
    details["tags"] = json!(index.tags(&entry)?);
    details["path"] = json!(with_path.then(|| entry.path.to_string_lossy()));
    Ok(Json(details))
}

pub async fn shape(State(server): Shared, given: Parameters) -> Answer {
    let (name, with_path) = (given.text("name")?, server.access.is_private);
    server.with_index(&server.lookups, move |index| details(index, &name, with_path)).await
}

/// Both keys are required, so that leaving one out cannot erase it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Annotation {
    #[serde(deserialize_with = "Option::deserialize")]
    label: Option<String>,
    tags: Vec<String>,
}

pub async fn annotate(
    State(server): Shared,
    given: Parameters,
    headers: HeaderMap,
    body: Result<Json<Annotation>, JsonRejection>,
) -> Answer {
    server.access.check_editor(&headers)?;
    let (name, with_path) = (given.text("name")?, server.access.is_private);
    let Annotation { label, tags } = body.map_err(|e| Failure::new(e.status(), e.body_text()))?.0;
    let is_plain =
        |text: &String| text.chars().count() <= LONGEST_TAG && !text.contains(char::is_control);
    if tags.len() > MOST_TAGS || !label.iter().chain(&tags).all(is_plain) {
        return Err(Failure::bad_request(format_args!(
            "a shape takes up to {MOST_TAGS} tags, and a label or tag is one line of up to \
             {LONGEST_TAG} characters"
        )));
    }
    let tidy = |text: String| Some(text.trim().nfc().collect::<String>()).filter(|t| !t.is_empty());
    let (label, tags) = (label.and_then(tidy), Vec::from_iter(tags.into_iter().filter_map(tidy)));
    let save = move |index: &mut Index| {
        index.annotate(
            &name,
            label.as_deref(),
            &Vec::from_iter(tags.iter().map(String::as_str)),
        )?;
        details(index, &name, with_path)
    };
    server.with_index(&server.lookups, save).await
}

pub async fn thumbnail(
    State(server): Shared,
    given: Parameters,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let show = |picture: Picture| ([(header::CONTENT_TYPE, picture.media_type)], picture.bytes);
    if let Some(id) = given.get("upload") {
        let upload = server.uploads.get(id)?;
        let picture = server.heavy.run(move || Ok(Picture::of((&upload.shape).into())?)).await?;
        return Ok(show(picture).into_response());
    }
    let name = given.text("name")?;
    let has_regions = |index: &mut Index| Ok(index.held_method(regions::METHOD)?.is_some());
    let parts = match server.with_index(&server.lookups, has_regions).await? {
        true => server.index.searcher(Some(regions::METHOD)).await.ok(),
        false => None,
    };
    let draw = move |index: &mut Index| {
        let generation = parts.as_ref().map_or(0, |parts| parts.generation + 1);
        let version = format!("\"{:x}-{generation}\"", index.entry(&name)?.content_id());
        if headers.get(header::IF_NONE_MATCH).is_some_and(|held| held == version.as_str()) {
            return Ok(StatusCode::NOT_MODIFIED.into_response());
        }
        let picture = match (index.stored_shape(&name)?, parts) {
            (Shape::Surface(mesh), Some(parts)) => {
                // A shape that `parts` could not describe is shown from the usual side.
                let canvas = Canvas::new(&parts.searcher, Subject::Name(&name), &mesh).ok();
                let side = canvas.and_then(|c| icon_side(&c.mesh, &c.distinction).ok());
                Picture::of_surface(&mesh, &ThumbnailOptions { side, ..Picture::options() })?
            }
            (shape, _) => Picture::of((&shape).into())?,
        };
        Ok(([(header::ETAG, version)], show(picture)).into_response())
    };
    server.with_index(&server.pictures, draw).await
}
