//! What `info` and the web page say about a surface.

use serde_json::{Value, json};
use shapeprint_mesh::{Components, Defects, Mesh};
use shapeprint_mesh_io::Unit;

/// Keys and values, in the order in which to show them.
pub struct Measurements {
    pub facts: [(&'static str, Value); 10],
    pub defects: [(&'static str, Value); 7],
}

impl Measurements {
    pub fn of(shape: &Mesh, unit: Option<Unit>) -> Self {
        let (defects, components) = rayon::join(|| Defects::new(shape), || Components::new(shape));
        let size = shapeprint_retrieval::Measurements::of(shape, unit);
        let bounds = shape.bounds();
        let facts = [
            ("vertices", json!(shape.positions().len())),
            ("triangles", json!(shape.triangles().len())),
            ("components", json!(components.count)),
            ("unit", json!(unit.map(Unit::symbol))),
            ("dimensions", json!(size.map(|size| size.dimensions))),
            ("area", json!(shape.area())),
            ("volume", json!(size.and_then(|size| size.volume))),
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
