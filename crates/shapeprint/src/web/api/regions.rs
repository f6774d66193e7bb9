//! What needs the method `parts`: distinction, and search by a region.

use axum::{Json, extract::State};
use serde_json::json;
use shapeprint_distinction::Cut;
use shapeprint_mesh::Point;
use shapeprint_retrieval::Index;

use super::{Answer, search::detailed};
use crate::{
    json::matrix,
    regions::METHOD,
    results::Found,
    web::{Failure, Shared, parameters::Parameters},
};

/// Each result costs an alignment.
const MOST_RESULTS: usize = 100;

pub async fn part(State(server): Shared, given: Parameters) -> Answer {
    let (name, top) = (given.text("name")?, given.number("top", 1..=MOST_RESULTS, Some(10))?);
    let [x, y, z, radius] = ["x", "y", "z", "radius"].map(|key| given.finite(key));
    let cut = Cut::Sphere { centre: Point::new(x?, y?, z?), radius: radius? };
    let searcher = server.index.searcher(Some(METHOD)).await?.searcher;
    let search = move |index: &mut Index| -> Result<_, Failure> {
        let places = searcher.search_part(index, &index.stored_copy(&name)?, Some(&cut), top)?;
        let found =
            Found::all(index, None, places.iter().map(|place| place.hit.clone()).collect())?;
        let cards = places.iter().zip(&found).filter_map(|(place, found)| {
            let mut card = detailed(&searcher, found)?;
            card["matrix"] = json!(matrix(&place.motion));
            Some(card)
        });
        Ok(Json(cards.collect()))
    };
    server.with_index(&server.heavy, search).await
}
