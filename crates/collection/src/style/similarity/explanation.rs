//! Shows which elements of two shapes were matched.

use shapeprint_mesh::{Colouring, Mesh, Point, Rgb, refine};

use super::{
    Description, Similarity,
    cut::members,
    segmentation::{Atoms, Segmentation},
    surface::Surface,
};
use crate::{Error, StyleMeasure};

/// After Okabe and Ito, so that they stay apart for the colour-blind.
const COLOURS: [(&str, Rgb); 6] = [
    ("orange", [230, 159, 0]),
    ("blue", [0, 114, 178]),
    ("green", [0, 158, 115]),
    ("pink", [204, 121, 167]),
    ("red", [213, 60, 0]),
    ("sky", [86, 180, 233]),
];
const GREY: Rgb = [215; 3];
/// Triangles are split until they are this share of the radius, so that each has one colour.
const FINENESS: f64 = 0.03;
const MAX_TRIANGLES: usize = 100_000;

/// Why two shapes are as far apart as they are.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// As [`StyleMeasure::distance`] gives it.
    pub distance: f32,
    /// The part of the distance that comes from the embedding.
    pub embedded: f32,
    /// The share of each shape's saliency that is in no element.
    pub unmatched: [f32; 2],
    /// Up to six pairs of elements that do not overlap, the most alike first.
    pub elements: Vec<MatchedElement>,
    /// The two shapes in those elements' colours, turned so that +y is what was taken for up.
    pub painted: [Mesh; 2],
}

/// Elements of one shape, and the like of them on the other.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MatchedElement {
    /// The name of its colour.
    pub colour: &'static str,
    /// Its share of each shape's saliency.
    pub saliency: [f32; 2],
    /// The distance between its closest patches, where 1 is as far apart as elements may be.
    pub distance: f32,
    atoms: [Atoms; 2],
}

impl Similarity {
    /// Matches two shapes, and paints what they have in common.
    pub fn explain(&self, first: &Mesh, second: &Mesh) -> Result<Explanation, Error> {
        let surfaces =
            [Surface::new(first).map_err(|e| e.on(0))?, Surface::new(second).map_err(|e| e.on(1))?];
        let parts = surfaces.each_ref().map(Segmentation::new);
        let shapes = [0, 1].map(|s| self.elements(&Description::of(&surfaces[s], &parts[s])));
        let saliency = |side: usize, atoms: Atoms| {
            members(atoms.into()).fold(0.0, |sum, atom| sum + shapes[side].saliency[atom])
        };

        let (mut found, mut matched) = (Vec::new(), [0; 2]);
        for (own, other) in [(0, 1), (1, 0)] {
            let (from, to) = (&shapes[own].patches, &shapes[other].patches);
            for element in self.matcher.elements(from, to) {
                let links = element.iter().map(|pair| {
                    let mut atoms = [to[pair.to].atoms; 2];
                    atoms[own] = from[pair.from].atoms;
                    matched[own] |= atoms[own];
                    let distance = pair.terms.dot(&self.matcher.weights) / self.matcher.threshold;
                    (distance, atoms)
                });
                found.push(links.collect());
            }
        }
        let mut elements = distinct(found);
        for element in &mut elements {
            element.saliency = [0, 1].map(|side| saliency(side, element.atoms[side]));
        }
        let paint = |side: usize, shape| {
            painted(shape, &surfaces[side], &parts[side], |atom| {
                let holder = elements.iter().position(|element| element.atoms[side] & atom != 0);
                holder.map_or(GREY, |place| COLOURS[place].1)
            })
        };
        Ok(Explanation {
            distance: self.distance(&shapes[0], &shapes[1]),
            embedded: self.embedded(shapes.each_ref()),
            unmatched: [0, 1].map(|side| saliency(side, !matched[side])),
            painted: [paint(0, first)?, paint(1, second)?],
            elements,
        })
    }
}

/// Colours pairs of patches, the closest first. A pair that repeats a coloured patch on one side,
/// as a second leg does, takes its colour. Other pairs of one element share a colour of their own.
fn distinct(found: Vec<Vec<(f32, [Atoms; 2])>>) -> Vec<MatchedElement> {
    let numbered =
        found.iter().enumerate().flat_map(|(n, links)| links.iter().map(move |l| (n, *l)));
    let mut links: Vec<_> = numbered.collect();
    links.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
    let (mut elements, mut taken) = (Vec::<MatchedElement>::new(), [0; 2]);
    let mut places = vec![None; found.len()];
    for (element, (distance, atoms)) in links {
        let is_new = [0, 1].map(|side| atoms[side] & taken[side] == 0);
        let is_repeated = |known: &MatchedElement| {
            (0..2).any(|side| atoms[side] & !known.atoms[side] == 0 && is_new[1 - side])
        };
        let place = match is_new {
            [true, true] => Some(*places[element].get_or_insert(elements.len())),
            _ => elements.iter().position(is_repeated),
        };
        let Some(place) = place.filter(|&place| place < COLOURS.len()) else { continue };
        if place == elements.len() {
            let colour = COLOURS[place].0;
            elements.push(MatchedElement { colour, saliency: [0.0; 2], distance, atoms });
        }
        for side in 0..2 {
            elements[place].atoms[side] |= atoms[side];
            taken[side] |= atoms[side];
        }
    }
    elements
}

fn painted(
    shape: &Mesh,
    surface: &Surface,
    parts: &Segmentation,
    colour_of: impl Fn(Atoms) -> Rgb,
) -> Result<Mesh, Error> {
    let fine = refine(shape, FINENESS * shape.radius(), MAX_TRIANGLES)?;
    let colours = fine.triangles().iter().map(|triangle| {
        let [a, b, c] = fine.corners(triangle);
        colour_of(parts.atom_at(surface.sample_at(&(a + ((b - a) + (c - a)) / 3.0))))
    });
    let colouring = Colouring::Face(colours.collect());
    let mut turn = surface.axes;
    turn.row_mut(0).scale_mut(surface.axes.determinant().signum());
    Ok(fine.map_positions(|point| Point::from(turn * point.coords))?.with_colouring(colouring)?)
}
