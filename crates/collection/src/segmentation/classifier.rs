//! Votes for the part of each surveyed point.

use nalgebra::Matrix3;
use ndarray::{Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    forest::Forest,
    lesson::Lesson,
    survey::{FEATURES, Survey, turned},
};
use crate::{
    Error,
    align::turns::{Turns, mirror},
};

/// The most points that a forest learns from.
const MOST_ROWS: usize = 12_000;
/// The most copies of lessons that lack a part. They teach that a stool is a chair without a back.
const MOST_LACKING: usize = 24;
/// How far votes are spread along the surface.
const REACH: f32 = 3.0;
/// How many points judge a pose.
const JUDGES: usize = 64;
/// Up to this many poses, whose agreement is this close to the best, are judged on all points.
const FINALISTS: usize = 8;
const CLOSE: f32 = 0.15;
/// How far their votes are spread.
const FAR_REACH: f32 = 20.0;
/// By how much the trees must agree better before a shape leaves the pose that it was given.
const RELUCTANCE: f32 = 0.03;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Classifier {
    forest: Forest,
    /// The poses that it tries, the identity first.
    turns: Vec<[[f32; 3]; 3]>,
}

impl Classifier {
    /// Every other point is mirrored, so that left and right are alike unless the lessons differ.
    pub fn learn(lessons: &[Lesson], parts: usize, turns: &Turns) -> Result<Self, Error> {
        let is_sided =
            2 * lessons.iter().filter(|lesson| lesson.is_sided()).count() > lessons.len();
        let orders: Vec<_> = (lessons.iter())
            .flat_map(|lesson| lesson.outer_parts().into_iter().map(move |part| (lesson, part)))
            .take(MOST_LACKING)
            .collect();
        let lacking = orders.into_par_iter().map(|(lesson, part)| lesson.without(part));
        let lacking = lacking.collect::<Result<Vec<_>, _>>()?;

        let (mut rows, mut labels) = (Array2::zeros((0, FEATURES)), Vec::<u8>::new());
        for (group, total) in [(lessons, MOST_ROWS), (&lacking, MOST_ROWS / 3)] {
            for Lesson { survey, parts } in group {
                let count = parts.len().min(total.div_ceil(group.len()));
                let features = survey.features.slice(s![..count, ..]);
                rows.append(Axis(0), features).expect("all surveys have the same features");
                labels.extend(&parts[..count]);
            }
        }
        if !is_sided {
            let mirrored = turned(rows.slice(s![..;2, ..]), &mirror(0));
            rows.slice_mut(s![..;2, ..]).assign(&mirrored);
        }
        let turns = turns.matrices.iter().map(|&turn| turn.into()).collect();
        Ok(Self { forest: Forest::grow(rows.view(), &labels, parts), turns })
    }

    /// A row for each point and a column for each part, in the turn whose votes are the most
    /// decided once they are smoothed.
    ///
    /// The trees go by both place and form, and a border across a smooth surface blurs. So this
    /// rights a shape that co-alignment laid on its side, such as a stool among chairs.
    pub fn votes(&self, survey: &Survey) -> Array2<f32> {
        let judges = survey.features.slice(s![..survey.points.len().min(JUDGES), ..]);
        let rate = |(number, &turn): (usize, &[[f32; 3]; 3])| {
            let votes = self.forest.votes(turned(judges, &turn.into()).view());
            let head_start = if number == 0 { RELUCTANCE } else { 0.0 };
            (agreement(&votes) + head_start, head_start, Matrix3::from(turn))
        };
        let mut rated: Vec<_> = self.turns.iter().enumerate().map(rate).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_close = |other: &&(f32, _, _)| other.0 > rated[0].0 - CLOSE;
        let finalists =
            rated.iter().take(FINALISTS).take_while(is_close).map(|(_, head_start, turn)| {
                let votes = self.forest.votes(turned(survey.features.view(), turn).view());
                (agreement(&survey.links.spread(&votes, FAR_REACH, 24)) + head_start, votes)
            });
        let best = finalists.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, votes)| votes);
        survey.links.spread(&best.unwrap_or_default(), REACH, 12)
    }
}

/// How often two trees vote alike.
fn agreement(votes: &Array2<f32>) -> f32 {
    votes.iter().map(|vote| vote * vote).sum::<f32>() / votes.nrows() as f32
}
