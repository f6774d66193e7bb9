//! The side of `search` that tells where shapes match: by part, or by the method `parts`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shapeprint_distinction::Cut;
use shapeprint_mesh::{Bounds, Frame, Point, Proximity, Rgb};
use shapeprint_retrieval::{Feedback, Hit, Index, Ranker, Region, RegionPair, Searcher, Subject};

use crate::{
    console, html,
    json::matrix,
    output::Output,
    regions::{Canvas, Given},
    results::{self, Found, with_regions},
};

/// One for each pair of a match, told apart with any colour vision.
const COLOURS: [Rgb; 3] = [[213, 94, 0], [0, 114, 178], [0, 158, 115]];
/// Surface within this share of a part's size from it is marked as the part.
const NEAR: f64 = 0.1;

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with_all = ["good", "bad", "only", "SizeOptions"])]
pub struct PartOptions {
    /// The query is a fragment: find the shapes that have a part like it (needs the method parts)
    #[arg(long)]
    part: bool,
    /// Search by the part of the query inside this sphere
    #[arg(long, value_name = "X,Y,Z,R", value_parser = sphere, allow_hyphen_values = true)]
    sphere: Option<Cut>,
    /// Search by the part of the query inside the box with these opposite corners
    #[arg(long = "box", value_name = "X,Y,Z,X,Y,Z", value_parser = cuboid, allow_hyphen_values = true)]
    cuboid: Option<Cut>,
}

fn numbers<const COUNT: usize>(text: &str) -> Result<[f64; COUNT], String> {
    let parse = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = text.split(',').map(parse).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or(format!("expected {COUNT} numbers with commas between them"))
}

fn sphere(text: &str) -> Result<Cut, String> {
    let [x, y, z, radius] = numbers(text)?;
    let sphere = Cut::Sphere { centre: Point::new(x, y, z), radius };
    (radius > 0.0).then_some(sphere).ok_or("the radius must be above 0".into())
}

fn cuboid(text: &str) -> Result<Cut, String> {
    let [a, b, c, x, y, z] = numbers(text)?;
    let bounds = Bounds::around([Point::new(a, b, c), Point::new(x, y, z)]);
    let bounds = bounds.filter(|bounds| bounds.extent().min() > 0.0);
    bounds.map(Cut::Box).ok_or("the corners must differ along every axis".into())
}

impl PartOptions {
    pub fn are_given(&self) -> bool {
        self.part || self.cut().is_some()
    }

    fn cut(&self) -> Option<Cut> {
        self.sphere.or(self.cuboid)
    }
}

pub struct RegionSearch<'a> {
    pub index: &'a Index,
    pub searcher: &'a Searcher,
    pub query: &'a Path,
    pub top: usize,
    pub page: Option<Output<'a>>,
    pub as_json: bool,
}

struct Results {
    found: Vec<Found>,
    /// The hits, each with where it matches.
    json: Vec<Value>,
    /// The body of the page, if one is wanted.
    page: String,
}

impl RegionSearch<'_> {
    pub fn run(&self, ranker: &Ranker, feedback: &Feedback, part: &PartOptions) -> Result<()> {
        if shapeprint_mesh_io::real_path(self.query).is_ok() {
            self.searcher.query_kind(self.query)?;
        }
        let given = Given::new(self.query, self.index, self.searcher)?;
        let spinner = console::spinner("searching");
        let results = match part.are_given() {
            true => self.by_part(&given, part.cut()),
            false => self.by_whole(&given, ranker, feedback),
        };
        let name = self.query.display();
        let results = results.with_context(|| name.to_string())?;
        drop(spinner);
        if let Some(page) = &self.page {
            page.write_text(&html::page(&format!("Shapes like {name}"), &results.page))?;
        }
        if self.as_json {
            console::print_json(&results.json)
        } else {
            results::print(&results.found, false)
        }
    }

    fn by_whole(&self, given: &Given, ranker: &Ranker, feedback: &Feedback) -> Result<Results> {
        let hits = ranker.refine(given.subject(), feedback, self.top)?;
        let matches = self.searcher.matched_regions(given.subject(), &hits)?;
        let found = Found::all(self.index, Some(given.subject()), hits)?;
        let mut page = String::new();
        if self.page.is_some() {
            let query = Canvas::new(self.searcher, given.subject(), &given.mesh)?;
            page += "<p>Each result is shown below the query, with the regions that matched in the \
                     same colours.</p>\n<div class=\"ranking\">\n";
            for (found @ Found { hit, .. }, pairs) in found.iter().zip(&matches) {
                let pictures = [
                    query.marked(|point| colour(pairs, |pair| pair.query, point))?,
                    self.canvas(hit)?.marked(|point| colour(pairs, |pair| pair.found, point))?,
                ];
                page += &html::figure(&pictures, &hit.name, &found.caption(), "hit");
            }
            page += "</div>\n";
        }
        Ok(Results { json: with_regions(&found, &matches), found, page })
    }

    fn by_part(&self, given: &Given, cut: Option<Cut>) -> Result<Results> {
        let places = self.searcher.search_part(self.index, &given.mesh, cut.as_ref(), self.top)?;
        let found =
            Found::all(self.index, None, places.iter().map(|place| place.hit.clone()).collect())?;
        let mut page = String::new();
        if self.page.is_some() {
            let part = cut.map_or_else(|| Ok(given.mesh.clone()), |cut| cut.apply(&given.mesh))?;
            let (reach, part) = (NEAR * Frame::new(&part)?.scale, Proximity::new(part));
            let mark = |point: &Point| part.closest_within(point, reach).map(|_| COLOURS[0]);
            let query = Canvas::new(self.searcher, given.subject(), &given.mesh)?.marked(mark)?;
            page += "<p>The part is marked where it lies best on each shape. Distances are mean \
                     gaps, in radii of the part.</p>\n<div class=\"ranking\">\n";
            page += &html::figure(&[query], &self.query.to_string_lossy(), "query", "query");
            for (place, found) in places.iter().zip(&found) {
                let back = place.motion.inverse();
                let picture = self.canvas(&place.hit)?.marked(|point| mark(&back.apply(point)))?;
                page += &html::figure(&[picture], &place.hit.name, &found.caption(), "hit");
            }
            page += "</div>\n";
        }
        let json = places
            .iter()
            .zip(&found)
            .map(|(place, found)| found.json_with("matrix", json!(matrix(&place.motion))));
        Ok(Results { json: json.collect(), found, page })
    }

    fn canvas(&self, hit: &Hit) -> Result<Canvas> {
        Canvas::new(self.searcher, Subject::Name(&hit.name), &self.index.stored_copy(&hit.name)?)
    }
}

/// That of the nearest region that holds the point.
fn colour(pairs: &[RegionPair], side: fn(&RegionPair) -> Region, point: &Point) -> Option<Rgb> {
    let reach = |region: Region| (Point::from(region.centre) - point).norm() / region.radius;
    let reaches = pairs.iter().map(side).map(reach).zip(COLOURS).filter(|(reach, _)| *reach <= 1.0);
    reaches.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, colour)| colour)
}
