//! One shape on its way into the common frame.

use nalgebra::{Affine3, Matrix3, Matrix4, Rotation3, Similarity3, UnitQuaternion, Vector3};
use shapeprint_mesh::{Point, Vector};

use super::{
    Sampled, Surfel,
    affine::Affine,
    lattice::Lattice,
    probes::{Columns, probes, pulls},
    turns::spreads,
};

/// The share of the way to the usual proportions that a shape is stretched before it is fitted.
const EVENING: f32 = 0.75;

/// Where a shape goes in the common frame, in three steps that each fit more closely.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// From the file's coordinates. It keeps proportions, puts the centre of the visible surface
    /// near the origin, and makes its root mean square radius 1.
    pub similarity: Similarity3<f64>,
    /// A scale along each common axis, which follows the similarity.
    pub stretch: Affine3<f64>,
    lattice: Lattice,
}

impl Placement {
    /// The similarity and then the stretch.
    pub fn affine(&self) -> Affine3<f64> {
        self.stretch * self.similarity
    }

    /// A point of the file after the affine map and the free-form deformation.
    pub fn deformed(&self, point: &Point) -> Point {
        let point = self.stretch * (self.similarity * point);
        point + self.lattice.displacement(&point.coords.cast()).cast()
    }

    /// The shape's points after the similarity.
    pub(crate) fn moved(&self, shape: &Sampled) -> impl ExactSizeIterator<Item = Surfel> {
        let motion = (self.similarity * shape.similarity().inverse()).cast::<f32>().isometry;
        let rotation = motion.rotation.to_rotation_matrix().into_inner();
        shape.surfels().map(move |point| {
            let Surfel { position, normal } = point.turned(&rotation);
            Surfel { position: position + motion.translation.vector, normal }
        })
    }

    /// The shape's points after all three steps.
    pub(crate) fn surfels(&self, shape: &Sampled) -> impl ExactSizeIterator<Item = Surfel> {
        let scales = self.stretch.matrix().diagonal().xyz().cast();
        self.moved(shape).map(move |Surfel { position, normal }| {
            let position = position.component_mul(&scales);
            Surfel { position: position + self.lattice.displacement(&position), normal }
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Affine,
    FreeForm,
}

impl Stage {
    /// One for each round of closest points.
    pub fn rounds() -> impl Iterator<Item = Self> {
        std::iter::repeat_n(Self::Affine, 5).chain([Self::FreeForm; 3])
    }
}

pub(super) struct Fit {
    probes: Vec<Surfel>,
    affine: Affine,
    lattice: Lattice,
}

impl Fit {
    /// Starts with the shape stretched towards the `usual` spread along each axis, within limits.
    pub fn new(shape: &Sampled, rotation: Matrix3<f32>, usual: &Vector3<f32>) -> Self {
        let own = spreads(shape.surfels().map(|point| point.turned(&rotation)));
        let scales = usual.component_div(&own).map(|ratio| ratio.clamp(0.4, 2.5).powf(EVENING));
        let (affine, lattice) = (Affine::new(rotation, scales), Lattice::new(usual));
        Self { probes: probes(shape), affine, lattice }
    }

    fn stretched(&self) -> Vec<Surfel> {
        self.probes.iter().map(|probe| self.affine.apply(probe)).collect()
    }

    /// The probes where they now are.
    pub fn columns(&self) -> Columns {
        let mut probes = self.stretched();
        probes.iter_mut().for_each(|p| p.position += self.lattice.displacement(&p.position));
        Columns::new(&probes)
    }

    pub fn step(&mut self, stage: Stage, neighbours: &[&Columns], is_upright: bool) {
        let pulls = pulls(&self.columns(), neighbours);
        match stage {
            Stage::Affine => self.affine.step(&self.probes, &pulls, is_upright),
            Stage::FreeForm => self.lattice.step(&self.stretched(), &pulls),
        }
    }

    pub fn placement(self, shape: &Sampled) -> Placement {
        let rotation = Rotation3::from_matrix_unchecked(self.affine.rotation.cast());
        let rotation = UnitQuaternion::new_normalize(*UnitQuaternion::from(rotation));
        let shift: Vector = self.affine.shift.cast();
        let stretch = Matrix4::new_nonuniform_scaling(&self.affine.scales.cast());
        Placement {
            similarity: Similarity3::from_parts(shift.into(), rotation, 1.0) * shape.similarity(),
            stretch: Affine3::from_matrix_unchecked(stretch),
            lattice: self.lattice,
        }
    }
}

/// The geometric mean of the shapes' spreads along each common axis.
pub(super) fn usual_spreads(shapes: &[&Sampled], rotations: &[Matrix3<f32>]) -> Vector3<f32> {
    let logarithms = shapes.iter().zip(rotations).map(|(shape, rotation)| {
        spreads(shape.surfels().take(512).map(|point| point.turned(rotation))).map(f32::ln)
    });
    (logarithms.sum::<Vector3<f32>>() / shapes.len() as f32).map(f32::exp)
}
