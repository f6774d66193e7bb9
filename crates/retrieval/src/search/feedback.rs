//! Relevance feedback: a search again, with some results marked good or bad.

use super::{Hit, Ranker};
use crate::{Error, ShapeRef};

/// What a search is for.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    /// An indexed shape.
    Name(&'a str),
    /// Any shape.
    Shape(ShapeRef<'a>),
}

/// Names of indexed shapes that are, or are not, what the user wants.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Feedback {
    /// These count as further queries.
    pub good: Vec<String>,
    /// These are left out, and push their neighbours back. Bad outranks good.
    pub bad: Vec<String>,
}

impl Ranker<'_> {
    /// The `top` shapes closest to the subject and the good ones, and not close to the bad ones.
    /// Without feedback it is [`Self::search`] or [`Self::search_name`].
    ///
    /// The subject and the good shapes come first, at 0. With *m* and *g* the mean and the least
    /// distance to them, and *b* the least to a bad shape, any other is at *m* (1 + *g* / *b*). The
    /// ratio follows Giacinto and Roli, "Instance-based relevance feedback for image retrieval",
    /// 2004.
    pub fn refine(
        &self,
        subject: Subject,
        feedback: &Feedback,
        top: usize,
    ) -> Result<Vec<Hit>, Error> {
        let row_of = |name: &str| self.distances(self.searcher.locate(name)?.0);
        let first = match (subject, *feedback == Feedback::default()) {
            (Subject::Name(name), true) => return self.search_name(name, top),
            (Subject::Shape(shape), true) => return self.search(shape, top),
            (Subject::Name(name), false) => row_of(name)?,
            (Subject::Shape(shape), false) => self.query_distances(shape)?,
        };
        let (mut sums, mut good) = (first.clone(), first.clone());
        for name in &feedback.good {
            for ((sum, least), distance) in sums.iter_mut().zip(&mut good).zip(row_of(name)?) {
                (*sum, *least) = (*sum + distance, least.min(distance));
            }
        }
        let mut bad = vec![f32::INFINITY; first.len()];
        for name in &feedback.bad {
            bad.iter_mut().zip(row_of(name)?).for_each(|(least, other)| *least = least.min(other));
        }
        let entries = self.searcher.entries();
        let distances = sums.iter().zip(good).zip(bad).map(|((sum, good), bad)| {
            let mean = if good == 0.0 { 0.0 } else { sum / (feedback.good.len() + 1) as f32 };
            mean * (1.0 + good / bad)
        });
        let mut found: Vec<_> = distances.zip(0..).filter(|(d, _)| d.is_finite()).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(first[a.1].total_cmp(&first[b.1])));
        let hit = |((distance, at), rank): ((f32, usize), usize)| Hit {
            rank,
            name: entries[at].name.clone(),
            distance,
        };
        Ok(found.into_iter().take(top).zip(1..).map(hit).collect())
    }
}
