use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_bof::Whitening;
use shapeprint_mesh::{Mesh, Point, Triangle};
use shapeprint_samples::{Distortion, Transformation, transform};

use super::{
    NonRigid, check_fitted_length,
    codebook::Codebook,
    healing::heal,
    nonrigid::{self, TIMES},
    working_copy,
};
use crate::{Method, MethodError, Metric};

/// A shape is kept with at most this many times the triangles that are described.
const KEPT_TRIANGLES: usize = 4;
/// A cloud is kept with at most this many points for each triangle that is described.
const KEPT_POINTS: usize = 12;
/// The words whose deviations are part of a signature.
const RELIEF_WORDS: usize = 64;
/// Relief's other principal axes hold mostly the effects of meshing.
const RELIEF_AXES: usize = 8;
/// What the deviations count for, beside the signature of [`NonRigid`].
const RELIEF_WEIGHT: f32 = 2.0;
/// What the copies of a mesh suffer in turn. Healing undoes the other kinds.
const MESH_DAMAGE: [Distortion; 7] = [
    Distortion::Partial,
    Distortion::Holes,
    Distortion::Noise,
    Distortion::Topology,
    Distortion::LocalScale,
    Distortion::Resampling,
    Distortion::Cloud,
];
/// What the copies of a cloud suffer in turn.
const CLOUD_DAMAGE: [Distortion; 4] =
    [Distortion::Cloud, Distortion::Partial, Distortion::Cloud, Distortion::Holes];

/// The `robust` method: for queries that are noisy, holed, partial or point clouds.
///
/// It fills holes, removes spikes and noise, and measures what [`NonRigid`] does. Fitting damages
/// copies of the sample, and learns which differences damage makes and so do not count. It uses no
/// labels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Robust {
    /// How the healed shape is measured.
    pub measures: NonRigid,
    /// Damaged copies of each sample mesh, from 1 to 100. Default 7. A cloud, which costs more,
    /// gets a third as many.
    pub copies: usize,
}

impl Default for Robust {
    fn default() -> Self {
        Self { measures: NonRigid::default(), copies: 7 }
    }
}

/// What [`Robust`] measures on one shape, and the healed shape to make copies of.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Features {
    pub(super) measured: nonrigid::Features,
    /// About the centroid, at a radius of 1.
    positions: Vec<[f32; 3]>,
    triangles: Vec<Triangle>,
}

/// Turns measurements into a vector of fixed length.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Pooling {
    surface: Codebook,
    /// Relief alone is local, so cuts and short cuts leave most of it as it was.
    relief: Codebook,
}

impl Pooling {
    pub fn fit(sample: &[&nonrigid::Features], words: usize) -> Result<Self, MethodError> {
        let points: Vec<_> = sample.iter().map(|shape| &shape.points).collect();
        let relief: Vec<_> = points.iter().map(|points| points.after(TIMES.len())).collect();
        let relief =
            Codebook::fit_on_axes(&Vec::from_iter(&relief), RELIEF_WORDS, Some(RELIEF_AXES))?;
        Ok(Self { surface: Codebook::fit(&points, words)?, relief })
    }

    pub fn vector(&self, shape: &nonrigid::Features) -> Result<Array1<f32>, MethodError> {
        let deviations = self.relief.deviations(&shape.points.after(TIMES.len()))?;
        let deviations = deviations.into_iter().map(|deviation| RELIEF_WEIGHT * deviation);
        Ok(shape.joined(&self.surface)?.into_iter().chain(deviations).collect())
    }
}

/// Vectors to learn from, and a number for each that is shared by those that should match.
pub(super) struct Examples {
    pub pooling: Pooling,
    pub rows: Array2<f32>,
    pub groups: Vec<usize>,
}

impl Examples {
    /// `vectors_of` gives the vectors of the sample shape at a place, and their group.
    pub fn new(
        sample: &[&nonrigid::Features],
        words: usize,
        vectors_of: impl Fn(&Pooling, usize) -> Result<(Vec<Array1<f32>>, usize), MethodError> + Sync,
    ) -> Result<Self, MethodError> {
        let pooling = Pooling::fit(sample, words)?;
        let shapes = (0..sample.len()).into_par_iter().map(|place| vectors_of(&pooling, place));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let (rows, groups): (Vec<ArrayView1<f32>>, _) = (shapes.iter())
            .flat_map(|(vectors, group)| vectors.iter().map(|vector| (vector.view(), *group)))
            .unzip();
        Ok(Self { rows: ndarray::stack(Axis(0), &rows)?, groups, pooling })
    }
}

impl Robust {
    /// Healed, and no larger than copies need.
    fn kept(&self, shape: &Mesh) -> Result<Mesh, MethodError> {
        let (healed, described) = (heal(shape)?, self.measures.triangles);
        let [triangles, points] =
            [KEPT_TRIANGLES, KEPT_POINTS].map(|k| described.saturating_mul(k));
        if healed.is_point_cloud() && healed.positions().len() > points {
            Ok(transform(&healed, &[Transformation::Cloud { points }], 0)?.mesh)
        } else if healed.triangles().len() > triangles {
            working_copy::simplified(&healed, triangles)
        } else {
            Ok(healed)
        }
    }

    pub(super) fn measure(&self, shape: &Mesh) -> Result<nonrigid::Features, MethodError> {
        self.measures.features(&self.kept(shape)?)
    }

    /// Each sample shape with its damaged copies as one group.
    pub(super) fn examples(&self, sample: &[&Features]) -> Result<Examples, MethodError> {
        if !(1..=100).contains(&self.copies) {
            return Err(format!("`copies` is {}, but must be from 1 to 100", self.copies).into());
        }
        let measured: Vec<_> = sample.iter().map(|shape| &shape.measured).collect();
        Examples::new(&measured, self.measures.words, |pooling, place| {
            let Features { measured, positions, triangles } = sample[place];
            let positions = positions.iter().map(|&position| Point::from(position.map(f64::from)));
            let shape = Mesh::new(positions.collect(), triangles.clone())?;
            let (kinds, count) = if shape.is_point_cloud() {
                (&CLOUD_DAMAGE[..], self.copies.div_ceil(3))
            } else {
                (&MESH_DAMAGE[..], self.copies)
            };
            // Five strengths, and lists whose lengths are prime to five, make every pair come up.
            let copy = |number: usize| {
                let damage = kinds[number % kinds.len()].at((number % 5) as u8 + 1, &shape).ok()?;
                let copy = transform(&shape, &[damage], number as u64).ok()?.mesh;
                pooling.vector(&self.measure(&copy).ok()?).ok()
            };
            // Damage may leave too little to describe. Such a copy teaches nothing.
            let copies = (place * count..(place + 1) * count).filter_map(copy);
            Ok((std::iter::once(pooling.vector(measured)?).chain(copies).collect(), place))
        })
    }
}

/// What [`Robust`] learns from a collection.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pooling: Pooling,
    centre: Array1<f32>,
    map: Array2<f32>,
}

impl Method for Robust {
    const NAME: &'static str = "robust";
    const VERSION: u32 = 2;
    const SUMMARY: &'static str = "Any pose, despite noise, holes or missing parts; slower to fit";

    type Features = Features;
    type Model = Model;

    fn sample_size(&self) -> usize {
        512
    }

    fn features(&self, shape: &Mesh) -> Result<Features, MethodError> {
        let kept = self.kept(shape)?;
        let measured = self.measures.features(&kept)?;
        let (centre, radius) = (kept.centroid(), kept.radius());
        let positions = kept.positions().iter().map(|p| ((p - centre) / radius).cast().into());
        Ok(Features {
            measured,
            positions: positions.collect(),
            triangles: kept.triangles().into(),
        })
    }

    fn fit(&self, sample: &[&Features]) -> Result<Model, MethodError> {
        let Examples { pooling, rows, groups } = self.examples(sample)?;
        let map = Whitening::of_groups(rows.view(), &groups)?.map;
        let centre = rows.sum_axis(Axis(0)) / rows.nrows() as f32;
        Ok(Model {
            pooling,
            centre,
            map: map.t().mapv(|entry| entry as f32).as_standard_layout().into_owned(),
        })
    }

    /// Damage mostly shrinks or stretches a vector about the centre, so only its direction is kept.
    fn describe(&self, model: &Model, features: &Features) -> Result<Vec<f32>, MethodError> {
        let vector = model.pooling.vector(&features.measured)?;
        check_fitted_length(vector.len(), model.centre.len())?;
        check_fitted_length(vector.len(), model.map.ncols())?;
        let mapped = model.map.dot(&(vector - &model.centre));
        let length = mapped.dot(&mapped).sqrt().max(f32::MIN_POSITIVE);
        Ok((mapped / length).to_vec())
    }

    fn distance(&self, _: &Model, a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
