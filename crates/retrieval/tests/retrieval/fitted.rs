//! A method at work without an index.

use ndarray::Array2;
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::Method;

/// A method fitted on some shapes, and their signatures.
pub struct Fitted<M: Method> {
    pub method: M,
    model: M::Model,
    pub signatures: Vec<Vec<f32>>,
}

impl<M: Method> Fitted<M> {
    pub fn on<'a>(shapes: impl IntoIterator<Item = &'a Mesh>) -> Self {
        let method = M::default();
        let features: Vec<_> = shapes.into_iter().map(|s| method.features(s).unwrap()).collect();
        let model = method.fit(&features.iter().collect::<Vec<_>>()).unwrap();
        let signatures = features.iter().map(|f| method.describe(&model, f).unwrap()).collect();
        Self { method, model, signatures }
    }

    fn distances_from(&self, signature: &[f32]) -> Vec<f32> {
        self.signatures.iter().map(|s| self.method.distance(&self.model, signature, s)).collect()
    }

    pub fn distances(&self, query: &Mesh) -> Vec<f32> {
        let features = self.method.features(query).unwrap();
        self.distances_from(&self.method.describe(&self.model, &features).unwrap())
    }

    pub fn nearest(&self, query: &Mesh) -> usize {
        (0..).zip(self.distances(query)).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    }

    pub fn matrix(&self) -> Array2<f32> {
        let rows = self.signatures.iter().flat_map(|signature| self.distances_from(signature));
        Array2::from_shape_vec([self.signatures.len(); 2], rows.collect()).unwrap()
    }
}
