//! What `info` and the web page say about a surface.

use serde_json::{Value, json};
use shapeprint_mesh::{Components, Defects, Mesh};

/// Keys and values, in the order in which to show them.
pub struct Measurements {
    pub facts: [(&'static str, Value); 8],
    pub defects: [(&'static str, Value); 7],
}

impl Measurements {
    pub fn of(shape: &Mesh) -> Self {
        let (defects, components) = rayon::join(|| Defects::new(shape), || Components::new(shape));
        let is_closed = !shape.is_point_cloud()
            && defects.boundary_edges + defects.non_manifold_edges + defects.inconsistent_edges
                == 0;
        let bounds = shape.bounds();
        let facts = [
            ("vertices", json!(shape.positions().len())),
            ("triangles", json!(shape.triangles().len())),
            ("components", json!(components.count)),
            ("area", json!(shape.area())),
            ("volume", json!(is_closed.then(|| shape.volume().abs()))),
            ("min", json!(bounds.map(|bounds| <[f64; 3]>::from(bounds.min)))),
            ("max", json!(bounds.map(|bounds| <[f64; 3]>::from(bounds.max)))),
            ("has_colour", json!(shape.colouring().is_some())),
        ];
        let defects = [
            ("boundary_edges", defects.boundary_edges),
            ("non_manifold_edges", defects.non_manifold_edges),
            ("inconsistent_edges", defects.inconsistent_edges),
            ("zero_area_triangles", defects.zero_area_triangles),
            ("duplicate_triangles", defects.duplicate_triangles),
            ("duplicate_positions", defects.duplicate_positions),
            ("loose_vertices", defects.loose_vertices),
        ]
        .map(|(key, count)| (key, json!(count)));
        Self { facts, defects }
    }

    pub fn into_json(self) -> Value {
        let mut all = Value::from_iter(self.facts);
        all["defects"] = Value::from_iter(self.defects);
        all
    }
}
