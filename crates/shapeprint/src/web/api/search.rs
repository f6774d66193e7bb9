//! Searching by an indexed shape or by an upload.

use std::path::PathBuf;

use axum::{
    Json,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use shapeprint_retrieval::{Error, Feedback, Index, Kind, Measurements, Searcher, Shape, Subject};
use xxhash_rust::xxh3::xxh3_128;

use super::{Answer, catalogue::card};
use crate::{
    choices::{Only, Rerank},
    progress::warm_up,
    results::{Found, with_regions},
    sizes::SizeOptions,
    web::{Failure, Shared, parameters::Parameters, uploads::Upload},
};

const MOST_RESULTS: usize = 10_000;
/// Each result may have to be aligned with the query, to tell a mirror image.
const MOST_QUICK: usize = 200;
const MOST_MARKS: usize = 100;

pub async fn similar(State(server): Shared, given: Parameters) -> Result<Response, Failure> {
    let top = given.number("top", 1..=MOST_RESULTS, Some(10))?;
    let rerank = given.choice("rerank")?.unwrap_or(Rerank::Diffusion);
    let only = given.choice::<Only>("only")?.map(Kind::from);
    let [length, width, height] = ["length", "width", "height"].map(|key| given.parsed(key));
    let same_size = given.parsed("same_size")?;
    let size = SizeOptions { same_size, length: length?, width: width?, height: height? };
    let with_details = given.get("details") == Some("true");
    let [good, bad] = ["good", "bad"].map(|key| Vec::from_iter(given.all(key).map(String::from)));
    if good.len() + bad.len() > MOST_MARKS {
        return Err(Failure::bad_request(format_args!("up to {MOST_MARKS} results can be marked")));
    }
    let upload = given.get("upload").map(|id| server.uploads.get(id)).transpose()?;
    let name = if upload.is_some() { String::new() } else { given.text("name")? };
    let is_heavy = upload.is_some() || good.len() + bad.len() > 0 || top > MOST_QUICK;
    let searcher = server.index.searcher(given.get("method")).await?.searcher;
    let search = move |index: &mut Index| {
        let subject =
            upload.as_ref().map_or(Subject::Name(&name), |u| Subject::Shape((&u.shape).into()));
        let measure =
            || upload.as_ref().map_or_else(|| Ok(index.measurements(&name)?), |u| Ok(u.size));
        let selection = size.selection(index, measure)?;
        let ranker = searcher.ranker(rerank.into()).among(only).within(selection.as_ref());
        let mut hits = ranker.refine(subject, &Feedback { good, bad }, top)?;
        // During a slow reload, the signatures still hold shapes that were removed.
        hits.retain(|hit| !matches!(index.entry(&hit.name), Err(Error::UnknownName { .. })));
        let has_regions = searcher.has_regions() && !with_details;
        let matches = has_regions.then(|| searcher.matched_regions(subject, &hits)).transpose()?;
        let found = Found::all(index, Some(subject), hits)?;
        Ok(match matches {
            Some(matches) => Json(with_regions(&found, &matches)).into_response(),
            None if with_details => {
                let cards = found.iter().filter_map(|found| detailed(&searcher, found));
                Json(cards.collect::<Value>()).into_response()
            }
            None => Json(found).into_response(),
        })
    };
    server.with_index(if is_heavy { &server.heavy } else { &server.searches }, search).await
}

pub(super) fn detailed(searcher: &Searcher, found: &Found) -> Option<Value> {
    Some(card(&*searcher.entry(searcher.position(&found.hit.name)?)?, found))
}

pub async fn upload(State(server): Shared, given: Parameters, request: Request) -> Answer {
    let (bytes, _turn) = server.uploads.receive(request).await?;
    let name = PathBuf::from(given.text("name")?);
    let searcher = server.index.searcher(given.get("method")).await?.searcher;
    let kind = searcher.query_kind(&name)?;
    let read = move || {
        warm_up(&searcher)?;
        let upload = match kind {
            Kind::Surface => {
                let model = shapeprint_mesh_io::read_alone(&bytes, &name)?;
                Upload {
                    size: Measurements::of(&model.mesh, model.unit),
                    shape: Shape::Surface(model.mesh),
                }
            }
            _ => Upload { shape: Shape::from_bytes(&bytes, &name, kind)?, size: None },
        };
        Ok((format!("{kind}-{:032x}", xxh3_128(&bytes)), upload))
    };
    let (id, upload) = server.heavy.run(read).await?;
    server.uploads.keep(id.clone(), upload);
    Ok(Json(json!({ "upload": id, "kind": kind })))
}
