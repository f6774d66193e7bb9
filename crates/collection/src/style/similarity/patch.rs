//! What is kept of a patch: its frame, a few points, and descriptors that the frame normalises.

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};
use shapeprint_base::farthest_first;
use shapeprint_mesh::Vector;

use super::{
    samples::Sample,
    segmentation::{Atoms, Segmentation},
    surface::{Surface, joined},
};

/// The points of a [`Cloud`], and the entries of a descriptor: one SIMD register.
pub(super) const LANES: usize = 16;
/// No patch counts as thinner than this, so that scales between flat ones are finite.
const LEAST_SIZE: f64 = 0.008;
/// Axes that are correlated less than this are taken as they are, since sampling alone does that.
const UNCORRELATED: f64 = 0.3;
/// The steps of a stored coordinate in one standard deviation.
pub(super) const STEPS: f32 = 40.0;
/// Shape distribution, convexity, concavity, roundness, diameter, and three silhouettes.
pub(super) const DESCRIPTORS: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Patch {
    pub atoms: Atoms,
    /// Its atoms and those that touch them.
    pub reach: Atoms,
    pub centre: [f32; 3],
    /// Columns from the longest axis to the shortest, each pointing up or else outward.
    pub axes: [[f32; 3]; 3],
    /// The standard deviation along each axis.
    pub sizes: [f32; 3],
    /// The surface with its normals, and the ridges and valleys with their tangents.
    pub clouds: [Option<Cloud>; 3],
    pub descriptors: [[u8; LANES]; DESCRIPTORS],
}

/// Evenly spread points along the patch's axes, in units of its sizes. Each has a direction.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Cloud {
    pub points: [[i8; LANES]; 3],
    pub directions: [[i8; LANES]; 3],
}

impl Patch {
    pub fn new(surface: &Surface, segmentation: &Segmentation, atoms: Atoms) -> Self {
        let holds = |sample: usize| segmentation.atom_at(sample) & atoms != 0;
        let samples: Vec<&Sample> =
            (0..surface.samples.len()).filter(|&s| holds(s)).map(|s| &surface.samples[s]).collect();
        let (centre, axes, sizes) = frame(&samples);
        let local = |position: &Vector| axes.tr_mul(&(position - centre)).component_div(&sizes);
        let placed =
            |position, direction: Vector| joined(&local(&position), &axes.tr_mul(&direction));

        let points: Vec<_> = samples.iter().map(|s| placed(s.position, s.normal)).collect();
        let curve = |sign: f64| {
            let creases =
                surface.creases.iter().filter(|(c, at)| holds(*at) && c.fold * sign > 0.0);
            let points = creases.flat_map(|(crease, _)| {
                let steps = (crease.along.norm() / 0.05).ceil();
                (0..steps as u32).map(move |step| {
                    let offset = crease.along * ((f64::from(step) + 0.5) / steps - 0.5);
                    placed(crease.middle + offset, crease.along.normalize())
                })
            });
            // A long edge may run on into other patches.
            Cloud::new(&points.filter(|p| p[..3].iter().all(|x| x.abs() < 3.0)).collect::<Vec<_>>())
        };
        let of_samples = |value: fn(&Sample) -> f64| quantiles(samples.iter().map(|s| value(s)));
        let pairs = samples.iter().zip(samples.iter().cycle().skip(1));
        Self {
            atoms,
            reach: segmentation.grown(atoms),
            centre: centre.cast().into(),
            axes: axes.cast().into(),
            sizes: sizes.cast().into(),
            clouds: [Cloud::new(&points), curve(1.0), curve(-1.0)],
            descriptors: [
                quantiles(
                    pairs.map(|(a, b)| (a.position - b.position).norm() / (4.0 * sizes.norm())),
                ),
                of_samples(|sample| sample.bends.convex),
                of_samples(|sample| sample.bends.concave),
                of_samples(|sample| sample.bends.rounded),
                of_samples(|sample| sample.thickness.powf(0.25)),
                silhouette(&points, [0, 1]),
                silhouette(&points, [0, 2]),
                silhouette(&points, [1, 2]),
            ],
        }
    }

    /// Takes a point from units of the sizes to the shape's frame, but for the centre.
    pub fn stretch(&self) -> Matrix3<f32> {
        Matrix3::from(self.axes) * Matrix3::from_diagonal(&Vector3::from(self.sizes))
    }
}

fn frame(samples: &[&Sample]) -> (Vector, Matrix3<f64>, Vector) {
    let count = samples.len() as f64;
    let centre = samples.iter().map(|sample| sample.position).sum::<Vector>() / count;
    let offsets = samples.iter().map(|sample| sample.position - centre);
    let scatter = offsets.map(|p| p * p.transpose()).sum::<Matrix3<f64>>() / count;
    let is_correlated = |i: usize, j: usize| {
        scatter[(i, j)].abs() > UNCORRELATED * (scatter[(i, i)] * scatter[(j, j)]).sqrt()
    };
    let principal =
        Matrix3::from_fn(|i, j| if is_correlated(i, j) { scatter[(i, j)] } else { 0.0 })
            .symmetric_eigen();
    let mut order = [0, 1, 2];
    order.sort_by(|&i, &j| principal.eigenvalues[j].total_cmp(&principal.eigenvalues[i]));
    let axes = order.map(|i| {
        let axis: Vector = principal.eigenvectors.column(i).into();
        axis * if axis.y.abs() > 0.5 { axis.y } else { axis.dot(&centre) }.signum()
    });
    let sizes = axes.map(|axis| axis.dot(&(scatter * axis)).sqrt().max(LEAST_SIZE));
    (centre, Matrix3::from_columns(&axes), sizes.into())
}

impl Cloud {
    fn new(points: &[[f32; 6]]) -> Option<Self> {
        let picked = Some(farthest_first(points, LANES)).filter(|picked| !picked.is_empty())?;
        let rows = |first: usize, steps: f32| {
            let entry =
                |axis, lane: usize| points[picked[lane % picked.len()]][first + axis] * steps;
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| entry(axis, lane).round() as i8))
        };
        Some(Self { points: rows(0, STEPS), directions: rows(3, i8::MAX.into()) })
    }
}

/// Of values from 0 to 1. The sum of the differences between two such lists is the earth mover's
/// distance between the histograms.
fn quantiles(values: impl Iterator<Item = f64>) -> [u8; LANES] {
    let mut bytes: Vec<u8> = values.map(|value| (value * 255.0).round() as u8).collect();
    bytes.sort_unstable();
    std::array::from_fn(|lane| bytes[(2 * lane + 1) * bytes.len() / (2 * LANES)])
}

/// The patch seen along one axis, folded into a quadrant so that the axes' signs do not matter.
fn silhouette(points: &[[f32; 6]], plane: [usize; 2]) -> [u8; LANES] {
    let mut counts = [0.0_f32; LANES];
    for point in points {
        let [row, column] = plane.map(|axis| ((point[axis].abs() * 2.0) as usize).min(3));
        counts[4 * row + column] += 1.0;
    }
    counts.map(|count| (255.0 * (count / points.len() as f32).sqrt()) as u8)
}
