//! Searching by an indexed shape or by an upload.

use std::path::PathBuf;

use axum::{
    Json,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use shapeprint_retrieval::{Feedback, Hit, Kind, Searcher, Shape, Subject};
use xxhash_rust::xxh3::xxh3_128;

use super::{Answer, catalogue::card};
use crate::{
    commands::{search::warm_up, search_regions::with_regions},
    inputs::{Only, Rerank},
    web::{Failure, Shared, parameters::Parameters},
};

const MOST_RESULTS: usize = 10_000;
const MOST_MARKS: usize = 100;

pub async fn similar(State(server): Shared, given: Parameters) -> Result<Response, Failure> {
    let top = given.number("top", 1..=MOST_RESULTS, Some(10))?;
    let rerank = given.choice("rerank")?.unwrap_or(Rerank::Diffusion);
    let only = given.choice::<Only>("only")?.map(Kind::from);
    let with_details = given.get("details") == Some("true");
    let [good, bad] = ["good", "bad"].map(|key| Vec::from_iter(given.all(key).map(String::from)));
    if good.len() + bad.len() > MOST_MARKS {
        return Err(Failure::bad_request(format_args!("up to {MOST_MARKS} results can be marked")));
    }
    let upload = given.get("upload").map(|id| server.uploads.get(id)).transpose()?;
    let name = if upload.is_some() { String::new() } else { given.text("name")? };
    let is_heavy = upload.is_some() || good.len() + bad.len() > 0;
    let searcher = server.index.searcher(given.get("method")).await?.searcher;
    let search = move || {
        let subject = upload.as_deref().map_or(Subject::Name(&name), |s| Subject::Shape(s.into()));
        let ranker = searcher.ranker(rerank.into()).among(only);
        let hits = ranker.refine(subject, &Feedback { good, bad }, top)?;
        if with_details {
            let cards: Value = hits.iter().filter_map(|hit| detailed(&searcher, hit)).collect();
            return Ok(Json(cards).into_response());
        }
        if searcher.has_regions() {
            let matches = searcher.matched_regions(subject, &hits)?;
            return Ok(Json(with_regions(&hits, &matches)).into_response());
        }
        Ok(Json(hits).into_response())
    };
    (if is_heavy { &server.heavy } else { &server.searches }).run(search).await
}

pub(super) fn detailed(searcher: &Searcher, hit: &Hit) -> Option<Value> {
    let mut card = card(&*searcher.entry(searcher.position(&hit.name)?)?);
    (card["rank"], card["distance"]) = (json!(hit.rank), json!(hit.distance));
    Some(card)
}

pub async fn upload(State(server): Shared, given: Parameters, request: Request) -> Answer {
    let (bytes, _turn) = server.uploads.receive(request).await?;
    let name = PathBuf::from(given.text("name")?);
    let searcher = server.index.searcher(given.get("method")).await?.searcher;
    let kind = searcher.query_kind(&name)?;
    let read = move || {
        warm_up(&searcher)?;
        let shape = match kind {
            Kind::Surface => Shape::Surface(shapeprint_mesh_io::read_alone(&bytes, &name)?.mesh),
            _ => Shape::from_bytes(&bytes, &name, kind)?,
        };
        Ok((format!("{kind}-{:032x}", xxh3_128(&bytes)), shape))
    };
    let (id, shape) = server.heavy.run(read).await?;
    server.uploads.keep(id.clone(), shape);
    Ok(Json(json!({ "upload": id, "kind": kind })))
}
