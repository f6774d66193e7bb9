use shapeprint_mesh::Vector;

use crate::EdgePaths;

impl EdgePaths {
    /// The same links in six dimensions. `lift` gives three further coordinates of each vertex,
    /// such as its colour. They must be finite, and in the shape's units.
    pub fn lifted(&self, lift: impl Fn(usize) -> Vector) -> Self {
        let lift: Vec<Vector> = (0..self.vertex_count()).map(lift).collect();
        let mut paths = self.clone();
        for (vertex, here) in lift.iter().enumerate() {
            for link in paths.links.of_mut(vertex) {
                let rise = lift[link.to as usize] - here;
                link.length = (link.length.powi(2) + rise.norm_squared()).sqrt();
            }
        }
        paths
    }
}
