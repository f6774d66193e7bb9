//! Findings about the whole collection.

use std::{
    hash::{Hash, Hasher},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::{extract::State, response::Response};
use serde_json::json;
use shapeprint_eval::{class_scores_svg, precision_recall_svg};
use shapeprint_retrieval::{DuplicateOptions, Kind, Reranking};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{
    choices::Rerank,
    duplicates::as_json,
    json::evaluation_json,
    web::{Failure, Shared},
};

pub async fn duplicates(State(server): Shared) -> Result<Response, Failure> {
    let searcher = server.index.searcher(None).await?.searcher;
    // Labels and tags change often, and make no difference here.
    let fingerprint = move || {
        let mut files = Xxh3Default::new();
        for entry in searcher.entries() {
            (&entry.name, entry.content_id(), entry.missing).hash(&mut files);
        }
        Ok(files.finish())
    };
    let (live, is_private) = (server.index.clone(), server.access.is_private);
    Ok(server.duplicates.poll(server.lookups.run(fingerprint).await?, move |progress| {
        let options = DuplicateOptions { progress: Some(&*progress), ..Default::default() };
        let mut found = live.open()?.duplicates(&options)?;
        for file in found.skipped.iter_mut().filter(|_| !is_private) {
            (file.path, file.message) = Default::default();
        }
        Ok(as_json(&found))
    }))
}

pub async fn evaluation(State(server): Shared) -> Result<Response, Failure> {
    let (snapshot, live) = (server.index.searcher(None).await?, server.index.clone());
    Ok(server.evaluation.poll(snapshot.generation, move |progress| {
        let searcher = snapshot.searcher;
        let stored = searcher.stored_labels();
        let source = if stored.is_some() { "labels" } else { "folders" };
        let truth = stored.unwrap_or_else(|| searcher.folder_labels());
        let reranking = searcher.ranker(Some(Reranking::default())).reranking_for(Kind::Surface);
        let ways = [Rerank::None].into_iter().chain(reranking.map(|_| Rerank::Diffusion));
        let (done, total) = (AtomicUsize::new(0), ways.clone().count() * truth.shapes().len());
        let score = |how: Rerank| {
            let advance = || progress(done.fetch_add(1, Relaxed), total);
            Ok((
                how.title(&searcher.name()),
                searcher.ranker(how.into()).evaluate(&truth, advance)?,
            ))
        };
        let scored = ways.map(score).collect::<Result<Vec<_>, Failure>>()?;
        let all = Vec::from_iter(scored.iter().map(|(name, scores)| (name.as_str(), scores)));
        let curves = Vec::from_iter(all.iter().map(|&(name, scores)| (name, &scores.micro.curve)));
        Ok(json!({
            "classes_from": source,
            "teachers": live.open()?.teachers(&searcher, &truth)?,
            "plain": evaluation_json(all[0].1),
            "reranked": all.get(1).map(|(_, scores)| evaluation_json(scores)),
            "precision_recall": precision_recall_svg(&curves),
            "class_scores": class_scores_svg(&all),
        }))
    }))
}
