//! Findings about the whole collection.

use std::{
    hash::{Hash, Hasher},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::{extract::State, response::Response};
use serde_json::json;
use shapeprint_eval::{class_scores_svg, precision_recall_svg};
use shapeprint_retrieval::{DuplicateOptions, Reranking};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{
    commands::{duplicates::as_json, eval},
    inputs::Rerank,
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
    let snapshot = server.index.searcher(None).await?;
    Ok(server.evaluation.poll(snapshot.generation, move |progress| {
        let searcher = snapshot.searcher;
        let stored = searcher.stored_labels();
        let source = if stored.is_some() { "labels" } else { "folders" };
        let truth = stored.unwrap_or_else(|| searcher.folder_labels());
        let (done, total) = (AtomicUsize::new(0), 2 * truth.shapes().len());
        let score = |reranking| {
            searcher
                .ranker(reranking)
                .evaluate(&truth, || progress(done.fetch_add(1, Relaxed), total))
        };
        let (plain, reranked) = (score(None)?, score(Some(Reranking::default()))?);
        let names = [Rerank::None, Rerank::Diffusion].map(|how| how.title(&searcher.name()));
        let both = [(names[0].as_str(), &plain), (names[1].as_str(), &reranked)];
        Ok(json!({
            "classes_from": source,
            "plain": eval::to_json(&plain),
            "reranked": eval::to_json(&reranked),
            "precision_recall": precision_recall_svg(&both.map(|(name, e)| (name, &e.micro.curve))),
            "class_scores": class_scores_svg(&both),
        }))
    }))
}
