use serde::{Deserialize, Serialize};
use shapeprint_mesh::Mesh;

use crate::{Method, MethodError, Metric};

/// The `vectors` method: [imported](crate::Index::import) rows of any origin, compared by Euclidean
/// distance. It describes no shape, so its searches are by name or by signature.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vectors {}

impl Method for Vectors {
    const NAME: &'static str = "vectors";
    // It cannot rise, since nothing could compute the signatures again.
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Imported vectors, by Euclidean distance";

    type Features = ();
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, _: &Mesh) -> Result<(), MethodError> {
        Err("imported vectors describe no shape; search by a name in the index".into())
    }

    fn fit(&self, _: &[&()]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), (): &()) -> Result<Vec<f32>, MethodError> {
        Err("imported vectors describe no shape".into())
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        Metric::Euclidean.distance(a, b)
    }

    fn metric(&self) -> Option<Metric> {
        Some(Metric::Euclidean)
    }
}
