//! Votes for the part of each surveyed point.

use nalgebra::Matrix3;
use ndarray::{Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    forest::Forest,
    lesson::Lesson,
    survey::{FEATURES, Survey, mirror, turned},
};
use crate::{Error, align::turns::Turns};

/// The most points that a forest learns from.
const MOST_ROWS: usize = 12_000;
/// The most copies of lessons that lack a part. They teach that a stool is a chair without a back.
const MOST_LACKING: usize = 24;
/// How far votes are spread along the surface.
const REACH: f32 = 3.0;
/// How many points judge a pose.
const JUDGES: usize = 64;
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

    /// The turn after which the trees agree best. They go by both place and form, so
    /// this rights a shape that co-alignment laid on its side, such as a stool among chairs.
    fn pose(&self, survey: &Survey) -> Matrix3<f32> {
        let judges = survey.features.slice(s![..survey.points.len().min(JUDGES), ..]);
        let mut best = (0.0, Matrix3::identity());
        for (number, turn) in self.turns.iter().copied().map(Matrix3::from).enumerate() {
            let votes = self.forest.votes(turned(judges, &turn).view());
            let agreement =
                votes.iter().map(|vote| vote * vote).sum::<f32>() / votes.nrows() as f32;
            if agreement > best.0 {
                best = (agreement + if number == 0 { RELUCTANCE } else { 0.0 }, turn);
            }
        }
        best.1
    }

    /// A row for each point and a column for each part.
    pub fn votes(&self, survey: &Survey) -> Array2<f32> {
        let features = turned(survey.features.view(), &self.pose(survey));
        survey.links.spread(&self.forest.votes(features.view()), REACH, 12)
    }
}
