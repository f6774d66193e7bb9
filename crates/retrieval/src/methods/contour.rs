use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shapeprint_contour::{Outline, Signature, distance, nearest, signature};
use shapeprint_mesh::Mesh;
use shapeprint_vectors::{Neighbour, Reach};

use crate::{Collection, Kind, Member, Method, MethodError, Query, SharedSurvey};

/// The fewest comparisons worth handing to another thread.
const PAIRS_PER_TASK: usize = 32;

/// The `contour` method: the elastic [`distance`] between outlines. It has no options.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contour {}

impl Method for Contour {
    const NAME: &'static str = "contour";
    const VERSION: u32 = 3;
    const SUMMARY: &'static str = "2D outlines and silhouettes, by elastic matching";
    const KINDS: &'static [Kind] = &[Kind::Outline];

    type Features = Vec<f32>;
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, _: &Mesh) -> Result<Vec<f32>, MethodError> {
        Err(Kind::Surface.refusal())
    }

    fn outline_features(&self, outline: &Outline) -> Result<Vec<f32>, MethodError> {
        Ok(signature(outline).into())
    }

    fn fit(&self, _: &[&Vec<f32>]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), features: &Vec<f32>) -> Result<Vec<f32>, MethodError> {
        Ok(features.clone())
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        whole(a).ok().zip(whole(b).ok()).map_or(f32::INFINITY, |(a, b)| distance(a, b))
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }

    fn collection(
        &self,
        (): &(),
        members: &[Member],
        _: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn Collection>>, MethodError> {
        Ok(Some(Box::new(Outlines(members.into()))))
    }
}

fn whole(signature: &[f32]) -> Result<&Signature, MethodError> {
    signature.try_into().map_err(|_| "a signature has the wrong length".into())
}

struct Outlines(Vec<Member>);

impl Outlines {
    fn signatures(&self) -> Result<Vec<&Signature>, MethodError> {
        self.0.iter().map(|member| whole(&member.signature)).collect()
    }
}

impl Collection for Outlines {
    fn distances(&self, query: Query) -> Result<Vec<f32>, MethodError> {
        let query = whole(query.signature)?;
        let members = self.signatures()?.into_par_iter().with_min_len(PAIRS_PER_TASK);
        Ok(members.map(|member| distance(query, member)).collect())
    }

    fn nearest(&self, query: Query, count: usize) -> Result<Vec<Neighbour>, MethodError> {
        let found = nearest(whole(query.signature)?, &self.signatures()?, count).into_iter();
        Ok(found.map(|(index, distance)| Neighbour { index: index as u32, distance }).collect())
    }
}
