//! A page with a row of pictures for each class, and one for the labels that look wrong.

use std::collections::HashSet;

use anyhow::Result;
use ndarray::aview1;
use rayon::prelude::*;
use shapeprint_collection::Class;
use shapeprint_mesh::{Colouring, Mesh, Vector};
use shapeprint_render::ThumbnailOptions;

use super::Outcome;
use crate::{console, html, paint, picture::Picture};

/// How many members of a class are shown, from the surest to the least sure.
const MEMBERS: usize = 6;
const MOST_SUSPECTS: usize = 64;

pub fn draw(outcome: &Outcome, given: &[(usize, &String)]) -> Result<String> {
    let labelled: HashSet<usize> = given.iter().map(|&(shape, _)| shape).collect();
    let classes = outcome.labelling.classes.par_iter().enumerate();
    let rows = classes.map(|(number, class)| class_row(outcome, number, class, &labelled));
    let mut body = String::from(
        "<p>Each row starts with where the class's metric looks, from two sides: yellow counts most \
         and purple least. Shapes that had no label follow, from the surest to the least sure.</p>\n",
    );
    body += &rows.collect::<Result<String>>()?;

    let suspects = &outcome.labelling.suspects;
    if !suspects.is_empty() {
        let cards = suspects.par_iter().take(MOST_SUSPECTS).map(|suspect| {
            card(outcome, suspect.shape, &html::escape(&outcome.complaint(suspect)), "other")
        });
        let (count, cards) = (suspects.len(), cards.collect::<Result<String>>()?);
        body += &format!(
            "<h2>Labels that look wrong: {count}</h2>\n<div class=\"ranking\">\n{cards}</div>\n"
        );
    }
    Ok(html::page("Fine-grained labels", &body))
}

fn class_row(
    outcome: &Outcome,
    number: usize,
    class: &Class,
    labelled: &HashSet<usize>,
) -> Result<String> {
    let shape = shapeprint_mesh_io::read(&outcome.files[class.exemplar])?;
    let (shape, weights) = class.attention(&shape, &outcome.placements[class.exemplar])?;
    let shape = shape.with_colouring(Colouring::Vertex(paint::colours(aview1(&weights))))?;
    let [low, high] =
        [f64::min, f64::max].map(|pick| weights.iter().copied().fold(weights[0], pick));
    let mut cards = String::new();
    for side in [1.0, -1.0] {
        let detail = format!("weights {low:.1} to {high:.1}");
        cards += &html::figure(&[picture(&shape, side)?], &class.name, &detail, "query");
    }

    let mut members: Vec<_> = outcome.members(number).collect();
    let size = console::count(members.len(), "shape");
    members.retain(|(shape, _)| !labelled.contains(shape));
    members.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shown = members.len().min(MEMBERS);
    for step in 0..shown {
        let (shape, confidence) = members[step * (members.len() - 1) / (shown - 1).max(1)];
        cards += &card(outcome, shape, &format!("{confidence:.2}"), "hit")?;
    }
    let name = html::escape(&class.name);
    Ok(format!("<h2>{name}: {size}</h2>\n<div class=\"ranking\">\n{cards}</div>\n"))
}

fn card(outcome: &Outcome, shape: usize, detail: &str, style: &str) -> Result<String> {
    let mesh = shapeprint_mesh_io::read(&outcome.files[shape])?;
    let mesh = mesh.map_positions(|point| outcome.placements[shape].similarity * point)?;
    Ok(html::figure(&[picture(&mesh, 1.0)?], &outcome.names[shape], detail, style))
}

/// From the same corner of the common frame for every shape; `side` is 1, or -1 for the opposite.
fn picture(shape: &Mesh, side: f64) -> Result<Picture> {
    let side = Some(Vector::new(0.9, 0.5, side));
    Picture::of_surface(
        shape,
        &ThumbnailOptions { up: Some(Vector::y()), side, ..Picture::options() },
    )
}
