//! Places further shapes in the frame of an aligned collection.

use nalgebra::Matrix3;
use serde::{Deserialize, Serialize};
use shapeprint_mesh::Vector;
use shapeprint_vectors::{Metric, nearest_of};

use super::{
    CoAlignOptions, FITTED_TO, Placement, Sampled, Surfel,
    fit::{Fit, Stage, usual_spreads},
    probes::{Columns, PROBES, probes},
    rotations::best_rotation,
    turns::Turns,
};
use crate::Error;

const EXEMPLARS: usize = 32;

/// Up to 32 shapes of an aligned collection, in 11 kB each, against which others are placed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    up: Option<[f64; 3]>,
    usual_spreads: [f32; 3],
    sketches: Vec<Vec<f32>>,
    /// Position and normal, after the affine map.
    probes: Vec<Vec<[[f32; 3]; 2]>>,
}

impl Reference {
    /// Takes what [`co_align`](super::co_align) took and gave, with `up` from its options.
    pub fn new(
        shapes: &[Sampled],
        placements: &[Placement],
        up: Option<Vector>,
    ) -> Result<Self, Error> {
        let up = CoAlignOptions { up }.vertical()?;
        super::check_placements(shapes, placements)?;
        let mut order = super::canonical_order(shapes);
        order.truncate(EXEMPLARS);
        let rotation = |&shape: &usize| -> Matrix3<f32> {
            let rotation = placements[shape].similarity.isometry.rotation.to_rotation_matrix();
            rotation.into_inner().cast::<f32>() * shapes[shape].rotation().transpose()
        };
        let rotations: Vec<_> = order.iter().map(rotation).collect();
        let kept: Vec<_> = order.iter().map(|&shape| &shapes[shape]).collect();
        let placed_probes = |(&shape, rotation): (&usize, &Matrix3<f32>)| {
            let map = placements[shape].affine() * shapes[shape].similarity().inverse();
            let place = |probe: Surfel| {
                let position = map * nalgebra::Point::from(probe.position.cast());
                [position.cast().into(), (rotation * probe.normal).into()]
            };
            probes(&shapes[shape]).into_iter().map(place).collect()
        };
        let turns = Turns::new(up);
        Ok(Self {
            up: up.map(Into::into),
            usual_spreads: usual_spreads(&kept, &rotations).into(),
            sketches: kept.iter().zip(&rotations).map(|(s, r)| turns.sketch(s, r)).collect(),
            probes: order.iter().zip(&rotations).map(placed_probes).collect(),
        })
    }

    /// Where a shape goes in the collection's frame.
    pub fn place(&self, shape: &Sampled) -> Placement {
        let turns = Turns::new(self.up.map(Into::into));
        let sketches: Vec<_> = self.sketches.iter().map(|sketch| (&sketch[..], 1.0)).collect();
        let (rotation, sketch) = best_rotation(shape, &sketches, &turns);
        let distances =
            self.sketches.iter().map(|other| Metric::Euclidean.distance(&sketch, other));
        let surfel = |&[position, normal]: &[[f32; 3]; 2]| Surfel {
            position: position.into(),
            normal: normal.into(),
        };
        let nearest: Vec<_> = (nearest_of(distances, FITTED_TO).iter())
            .filter_map(|other| self.probes.get(other.index as usize))
            .filter(|probes| probes.len() == PROBES)
            .map(|probes| Columns::new(&probes.iter().map(surfel).collect::<Vec<_>>()))
            .collect();
        let nearest: Vec<_> = nearest.iter().collect();
        let mut fit = Fit::new(shape, rotation, &self.usual_spreads.into());
        Stage::rounds().for_each(|stage| fit.step(stage, &nearest, self.up.is_some()));
        fit.placement(shape)
    }
}
