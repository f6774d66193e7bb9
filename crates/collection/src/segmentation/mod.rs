//! Consistent segmentation: the same parts, by the same numbers, on every shape of a class.
//!
//! As in Kalogerakis, Hertzmann and Singh, "Learning 3D mesh segmentation and labeling", 2010, a
//! classifier judges each place and the judgements are smoothed up to concave creases. Here its
//! features include the place in the co-aligned frame, so that few examples are needed, or none.

mod classifier;
mod discovery;
mod edges;
mod forest;
mod lesson;
mod links;
mod mixture;
mod parts;
mod survey;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Colouring, Mesh, Point, Proximity, Rgb};

use self::{classifier::Classifier, lesson::Lesson, survey::Survey};
pub use self::{edges::parts_from_edges, parts::Parts};
use crate::{
    CoAlignOptions, Error, Placement, Sampled,
    align::{canonical_order, check_placements, turns::Turns},
    error::all_in_order,
};

const MOST_PARTS: usize = 64;
/// Parts are discovered on no more shapes than this.
const MOST_SURVEYS: usize = 128;

/// Okabe and Ito's colours, which stay distinct with colour blindness.
const COLOURS: [Rgb; 7] = [
    [86, 180, 233],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [240, 228, 66],
    [0, 114, 178],
    [213, 94, 0],
];

/// A shape of the collection whose parts are known.
#[derive(Debug, Clone, Copy)]
pub struct Example<'a> {
    /// Its number in the collection.
    pub shape: usize,
    /// The shape itself.
    pub mesh: &'a Mesh,
    /// The part of each triangle, or of each point of a cloud. Any 64 numbers may be used.
    pub parts: &'a [u32],
}

/// Where the parts of a class come from.
#[derive(Debug, Clone, Copy)]
pub enum Guidance<'a> {
    /// From the shapes alone, which also decide how many there are, from 2 to 6.
    None,
    /// From the shapes alone: this many, from 1 to 64, numbered from 0 and from the largest.
    Count(usize),
    /// From one or more examples, whose numbers are kept.
    Examples(&'a [Example<'a>]),
}

/// Finds the parts of any shape of one class.
///
/// ```
/// use shapeprint_collection::{CoAlignOptions, Guidance, Sampled, Segmenter, co_align};
/// use shapeprint_samples::{FurnitureKind, FurnitureOptions, furniture};
///
/// let kinds = vec![FurnitureKind::Chair];
/// let chairs = furniture(&FurnitureOptions { kinds, count: 8, ..Default::default() })?;
/// let shapes = chairs.iter().map(|c| Sampled::new(&c.mesh)).collect::<Result<Vec<_>, _>>()?;
/// let alignment = CoAlignOptions::default();
/// let placements = co_align(&shapes, &alignment)?;
///
/// let segmenter = Segmenter::learn(&shapes, &placements, &alignment, Guidance::Count(3))?;
/// let parts = segmenter.segment(&shapes[0], &placements[0])?.of(&chairs[0].mesh);
/// assert_eq!(parts.len(), chairs[0].mesh.triangles().len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Segmenter {
    classifier: Classifier,
    numbers: Vec<u32>,
}

impl Segmenter {
    /// Takes what [`co_align`](crate::co_align) took and gave.
    ///
    /// Time does not grow beyond 128 shapes, and the result does not depend on their order.
    pub fn learn(
        shapes: &[Sampled],
        placements: &[Placement],
        alignment: &CoAlignOptions,
        guidance: Guidance,
    ) -> Result<Self, Error> {
        check_placements(shapes, placements)?;
        let turns = Turns::new(alignment.up);
        match guidance {
            Guidance::None => Self::discover(shapes, placements, &turns, None),
            Guidance::Count(parts) => Self::discover(shapes, placements, &turns, Some(parts)),
            Guidance::Examples(examples) => Self::imitate(shapes, placements, &turns, examples),
        }
    }

    /// The numbers of the parts, ascending.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// Segments a shape of the collection, or a new one that a [`Reference`](crate::Reference)
    /// has placed in its frame.
    pub fn segment(&self, shape: &Sampled, placement: &Placement) -> Result<Parts, Error> {
        let survey = Survey::new(shape, placement)?;
        let votes = self.classifier.votes(&survey);
        let (similarity, numbers) = (placement.similarity, self.numbers.clone());
        Ok(Parts { points: survey.points, tree: survey.tree, votes, similarity, numbers })
    }

    /// A copy of the shape with a colour for each of its `parts`, the same on every shape. After
    /// seven parts the colours repeat, darker.
    pub fn painted(&self, shape: &Mesh, parts: &[u32]) -> Result<Mesh, Error> {
        let colour = |part: &u32| {
            let place = self.numbers.partition_point(|number| number < part);
            let shade = 0.7_f32.powi((place / COLOURS.len()) as i32);
            COLOURS[place % COLOURS.len()].map(|channel| (f32::from(channel) * shade) as u8)
        };
        let colouring = if shape.is_point_cloud() { Colouring::Vertex } else { Colouring::Face };
        Ok(shape.clone().with_colouring(colouring(parts.iter().map(colour).collect()))?)
    }

    fn discover(
        shapes: &[Sampled],
        placements: &[Placement],
        turns: &Turns,
        parts: Option<usize>,
    ) -> Result<Self, Error> {
        parts.map(check_count).transpose()?;
        let chosen = canonical_order(shapes).into_par_iter().take(MOST_SURVEYS);
        let survey = |at: usize| Survey::new(&shapes[at], &placements[at]).map_err(|e| e.on(at));
        let surveys = discovery::typical(all_in_order(chosen.map(survey))?);
        let (lessons, count) = discovery::divide(surveys, parts)?;
        let classifier = Classifier::learn(&lessons, count, turns)?;
        Ok(Self { classifier, numbers: (0..count as u32).collect() })
    }

    fn imitate(
        shapes: &[Sampled],
        placements: &[Placement],
        turns: &Turns,
        examples: &[Example],
    ) -> Result<Self, Error> {
        if examples.is_empty() {
            return Err(Error::TooFewShapes { found: 0, least: 1 });
        }
        if let Some(&Example { shape, .. }) = examples.iter().find(|e| e.shape >= shapes.len()) {
            return Err(Error::NoSuchShape { shape, count: shapes.len() });
        }
        let mut numbers: Vec<_> =
            examples.iter().flat_map(|example| example.parts).copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut examples = examples.to_vec();
        examples.sort_by_cached_key(|example| shapes[example.shape].fingerprint());
        check_count(numbers.len())?;
        let lesson = |example: &Example| {
            let (shape, placement) = (&shapes[example.shape], &placements[example.shape]);
            example.lesson(shape, placement, &numbers).map_err(|error| error.on(example.shape))
        };
        let lessons = all_in_order(examples.par_iter().map(lesson))?;
        Ok(Self { classifier: Classifier::learn(&lessons, numbers.len(), turns)?, numbers })
    }
}

impl Example<'_> {
    fn lesson(
        &self,
        shape: &Sampled,
        placement: &Placement,
        numbers: &[u32],
    ) -> Result<Lesson, Error> {
        let (found, expected) = (self.parts.len(), self.mesh.elements());
        if found != expected || found == 0 {
            return Err(Error::WrongLength { what: "parts", found, expected });
        }
        let survey = Survey::new(shape, placement)?;
        let surface =
            Proximity::new(self.mesh.map_positions(|point| placement.similarity * point)?);
        let parts = survey.points.iter().map(|point| {
            let closest = surface.closest(&Point::from(point.position.cast()));
            let part = self.parts[closest.map_or(0, |closest| closest.element as usize)];
            numbers.partition_point(|&number| number < part) as u8
        });
        Ok(Lesson { parts: parts.collect(), survey })
    }
}

fn check_count(parts: usize) -> Result<(), Error> {
    let (name, value, expected) = ("the number of parts", parts as f64, "from 1 to 64");
    (1..=MOST_PARTS).contains(&parts).then_some(()).ok_or(Error::BadOption {
        name,
        value,
        expected,
    })
}
