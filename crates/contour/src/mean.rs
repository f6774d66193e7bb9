use ndarray::{Array1, Array2, Axis};

use crate::{
    Contour, Error, GroupMatching, GroupOptions, Options, Outline,
    polygon::{self, Point},
};

/// The mean of a group of contours along their matchings, with one sample for each of the medoid's.
///
/// Its features minimise the integral of the squared distance to each member's along its matching
/// with the medoid. No curve need have exactly those features, so its outline is found apart: each
/// member's matched points are moved, turned and scaled onto the medoid, and averaged.
#[derive(Debug, Clone)]
pub struct Mean {
    contour: Contour,
    pub(crate) group: GroupMatching,
    /// For each member, where the samples of the mean lie on it.
    pub(crate) matched: Vec<Vec<Point>>,
    /// The same, laid over the mean.
    pub(crate) aligned: Vec<Vec<Point>>,
}

impl Mean {
    /// The mean of some outlines, with default options.
    pub fn of(outlines: &[Outline]) -> Result<Self, Error> {
        let contours = outlines.iter().map(|outline| Contour::new(outline, &Options::default()));
        let contours = contours.collect::<Result<Vec<_>, _>>()?;
        Ok(Self::new(GroupMatching::new(&contours, &GroupOptions::default())?))
    }

    /// The mean of a group that has been matched.
    pub fn new(group: GroupMatching) -> Self {
        let medoid = group.medoid();
        let reference = &group.contours()[medoid];
        let count = reference.samples.len();
        let mut features = Array2::zeros(reference.features.dim());
        let mut weights = Array1::zeros(count);
        let mut matched = Vec::new();
        for (member, contour) in group.contours().iter().enumerate() {
            for ([sample, partner], length) in group.between([medoid, member]).weighted_pairs() {
                features.row_mut(sample).scaled_add(length as f32, &contour.features.row(partner));
                weights[sample] += length as f32;
            }
            let (function, samples) = (group.function([medoid, member]), &contour.samples);
            let point = |share| polygon::at(samples, function.at(share) * samples.len() as f64);
            matched.push(polygon::sample_shares(count).map(point).collect::<Vec<_>>());
        }
        features /= &weights.insert_axis(Axis(1));

        let aligned: Vec<_> =
            matched.iter().map(|points| align(points, &reference.samples)).collect();
        let samples = (0..count).map(|k| average(aligned.iter().map(|points| points[k]))).collect();
        let contour = Contour::from_samples(samples, reference.feature, features);
        Self { contour, group, matched, aligned }
    }

    /// The mean's features and samples, which can be matched like any contour's.
    pub fn contour(&self) -> &Contour {
        &self.contour
    }

    /// The mean's samples as a polygon, with the medoid's position and about its size. Where the
    /// members are unlike, it may cross itself.
    pub fn outline(&self) -> &Outline {
        self.contour.outline()
    }

    /// The matchings that it came from.
    pub fn group(&self) -> &GroupMatching {
        &self.group
    }
}

fn average(points: impl ExactSizeIterator<Item = Point>) -> Point {
    let count = points.len() as f64;
    points.fold([0.0; 2], |sum, point| [0, 1].map(|axis| sum[axis] + point[axis] / count))
}

/// `points` with the centre and spread of `goals`, and turned to lie closest to them.
fn align(points: &[Point], goals: &[Point]) -> Vec<Point> {
    let normalised = |points: &[Point]| {
        let centre = average(points.iter().copied());
        let offsets = points.iter().map(|&point| polygon::minus(point, centre));
        let spread = offsets.clone().map(|offset| polygon::dot(offset, offset)).sum::<f64>().sqrt();
        let unit = spread.max(f64::MIN_POSITIVE);
        (centre, spread, offsets.map(|offset| offset.map(|x| x / unit)).collect::<Vec<_>>())
    };
    let ((_, _, points), (centre, spread, goals)) = (normalised(points), normalised(goals));
    let [cos, sin] =
        average(goals.iter().zip(&points).map(|(&goal, &point)| polygon::in_frame(goal, point)));
    let (sin, cos) = sin.atan2(cos).sin_cos();
    let turned = points.into_iter().map(|point| polygon::in_frame([cos, sin], point));
    turned.map(|point| [0, 1].map(|axis| centre[axis] + spread * point[axis])).collect()
}
