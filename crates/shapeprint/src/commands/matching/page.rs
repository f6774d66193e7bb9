//! The two shapes of a map in matching colours.

use std::path::Path;

use anyhow::Result;
use shapeprint_matching::{PointMap, guide_colours};
use shapeprint_mesh::{Colouring, Mesh, Rgb};
use shapeprint_render::ThumbnailOptions;

use super::partial::Place;
use crate::{html, paint::UNMATCHED, picture::Picture};

const PIXELS: usize = 720;
const DOUBTED: Rgb = [213, 94, 0];
const TRUSTED: Rgb = [215, 225, 235];

pub fn page(
    paths: [&Path; 2],
    [source, target]: [&Mesh; 2],
    map: &PointMap,
    place: Option<&Place>,
) -> Result<String> {
    let [source_name, target_name] = paths.map(Path::to_string_lossy);
    let mut colours = guide_colours(target);
    let carried = map.pull_back(&colours)?.into_iter().map(|colour| colour.unwrap_or(UNMATCHED));
    let mut cards = card(source, carried.collect(), &source_name, "source")?;
    let region = place.iter().flat_map(|place| &place.region);
    colours.iter_mut().zip(region).filter(|pair| !pair.1).for_each(|pair| *pair.0 = UNMATCHED);
    let role = if place.is_some() { "target: grey is not covered" } else { "target" };
    cards += &card(target, colours, &target_name, role)?;
    if let Some(confidence) = map.confidence() {
        let shade = |&trust: &f32| {
            std::array::from_fn(|channel| {
                let [low, high] = [DOUBTED, TRUSTED].map(|end| f32::from(end[channel]));
                (low + (high - low) * (trust / 0.8).min(1.0)) as u8
            })
        };
        let shades = confidence.iter().map(shade).collect();
        cards += &card(source, shades, &source_name, "confidence: orange is low")?;
    }
    let body = format!(
        "<p>{}. Each source vertex has the colour of its match, or grey if it has none.</p>\n\
         <div class=\"ranking large\">\n{cards}</div>\n",
        super::summary(map, place)
    );
    Ok(html::page(&format!("{source_name} to {target_name}"), &body))
}

fn card(shape: &Mesh, colours: Vec<Rgb>, name: &str, detail: &str) -> Result<String> {
    let painted = shape.clone().with_colouring(Colouring::Vertex(colours))?;
    let options = ThumbnailOptions { size: PIXELS, ..Default::default() };
    Ok(html::figure(&[Picture::of_surface(&painted, &options)?], name, detail, "hit"))
}
