//! A surveyed shape whose parts are known, and what else can be made of it.

use std::collections::BTreeMap;

use nalgebra::Vector3;

use super::survey::Survey;
use crate::{Error, align::Surfel};

pub(super) struct Lesson {
    pub survey: Survey,
    /// For each of the survey's points.
    pub parts: Vec<u8>,
}

impl Lesson {
    /// For each part that has points, their number and their mean of `measure`.
    fn means(&self, measure: impl Fn(&Surfel) -> f32) -> Vec<(u8, usize, f32)> {
        let mut sums = BTreeMap::<u8, (usize, f32)>::new();
        for (&part, point) in self.parts.iter().zip(&self.survey.points) {
            let (count, sum) = sums.entry(part).or_default();
            (*count, *sum) = (*count + 1, *sum + measure(point));
        }
        sums.into_iter().map(|(part, (count, sum))| (part, count, sum / count as f32)).collect()
    }

    /// Whether parts keep to their own sides of the mirror plane, as a left and a right arm do.
    pub fn is_sided(&self) -> bool {
        let sides = self.means(|point| point.position.x.signum());
        [1.0, -1.0].iter().all(|sign| sides.iter().any(|&(_, n, side)| n > 8 && sign * side > 0.6))
    }

    /// The parts that a shape could do without: neither the innermost, nor most of the surface.
    pub fn outer_parts(&self) -> Vec<u8> {
        let mut parts = self.means(|point| point.position.norm());
        parts.sort_by(|a, b| a.2.total_cmp(&b.2));
        let minor = parts.iter().skip(1).filter(|(_, count, _)| 2 * count < self.parts.len());
        minor.map(|&(part, ..)| part).collect()
    }

    /// The shape as it would be placed if it lacked one of its outer parts.
    pub fn without(&self, lacking: u8) -> Result<Self, Error> {
        let all = self.survey.points.iter().copied().zip(self.parts.iter().copied());
        let (mut points, parts): (Vec<_>, Vec<_>) =
            all.filter(|&(_, part)| part != lacking).unzip();
        let count = points.len() as f32;
        let centre = points.iter().map(|point| point.position).sum::<Vector3<f32>>() / count;
        let squares: f32 =
            points.iter().map(|point| (point.position - centre).norm_squared()).sum();
        let radius = (squares / count + 1e-6).sqrt();
        points.iter_mut().for_each(|point| point.position = (point.position - centre) / radius);
        Ok(Self { survey: Survey::of_points(points)?, parts })
    }
}
