//! Methods that survey the collection and search it themselves.

use serde::{Deserialize, Serialize};
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::{
    AnyMethod, EarlierSurvey, LabelUse, Member, Method, MethodError, Query, SharedSurvey, Survey,
};

use crate::collection::{Collection, ball};

/// Its survey counts the updates that each member has been through. Whatever the query, a member's
/// distance is that count, plus 100 if it has a label.
#[derive(Default, Serialize, Deserialize)]
struct Age;

struct Ages(Vec<f32>);

impl shapeprint_retrieval::Collection for Ages {
    fn distances(&self, _: Query) -> Result<Vec<f32>, MethodError> {
        Ok(self.0.clone())
    }
}

impl Method for Age {
    const NAME: &'static str = "age";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Prefers newcomers";
    type Features = ();
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, _: &Mesh) -> Result<(), MethodError> {
        Ok(())
    }

    fn fit(&self, _: &[&()]) -> Result<(), MethodError> {
        Ok(())
    }

    fn label_use(&self) -> LabelUse {
        LabelUse::InSearch
    }

    fn describe(&self, (): &(), (): &()) -> Result<Vec<f32>, MethodError> {
        Ok(vec![0.0])
    }

    fn distance(&self, (): &(), _: &[f32], _: &[f32]) -> f32 {
        0.0
    }

    fn reranks(&self) -> bool {
        false
    }

    fn survey(
        &self,
        (): &(),
        signatures: &[&[f32]],
        earlier: Option<EarlierSurvey>,
    ) -> Result<Option<Survey>, MethodError> {
        let earlier = earlier.as_ref();
        let before = |member: usize| Some(earlier?.rows[earlier?.sources[member]? as usize][0]);
        Ok(Some((0..signatures.len()).map(|at| vec![before(at).unwrap_or(0) + 1]).collect()))
    }

    fn collection(
        &self,
        (): &(),
        members: &[Member],
        survey: Option<SharedSurvey>,
    ) -> Result<Option<Box<dyn shapeprint_retrieval::Collection>>, MethodError> {
        let ages = members.iter().zip(survey.ok_or("no survey")?);
        let ages = ages.map(|(member, age)| {
            ((*age).as_ref()[0] + 100 * u32::from(member.class.is_some())) as f32
        });
        Ok(Some(Box::new(Ages(ages.collect()))))
    }
}

#[test]
fn a_survey_is_stored_and_follows_its_members() {
    let collection = Collection::of(3);
    collection.update_with(&["shapes"], AnyMethod::new(Age));
    collection.add_numbered(4);
    collection.update_with(&["shapes"], AnyMethod::new(Age));
    collection.update_with(&["shapes"], AnyMethod::new(Age));
    let mut index = collection.index();
    index.register(AnyMethod::new(Age));
    index.remove(&["02.off"]).unwrap();
    index.set_labels([("01.off", "small")]).unwrap();

    let hits = index.searcher(None).unwrap().search(&ball(1.0), 5).unwrap();
    let found: Vec<_> = hits.iter().map(|hit| (hit.name.as_str(), hit.distance)).collect();
    assert_eq!(found, [("04.off", 2.0), ("03.off", 3.0), ("01.off", 103.0)]);
}
