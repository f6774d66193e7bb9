//! The size of a surface.

use serde::{Deserialize, Serialize};
use shapeprint_mesh::{Mesh, OrientedBox, enclosed_volume};
use shapeprint_mesh_io::Unit;

/// A surface's size, whatever its pose, in the units of its file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measurements {
    /// None unless the file states one. Sizes are then compared as if in millimetres.
    #[serde(with = "by_symbol")]
    pub unit: Option<Unit>,
    /// Length, width and height: the sides of the [`OrientedBox`], the longest first.
    pub dimensions: [f64; 3],
    /// None for a point cloud.
    pub area: Option<f64>,
    /// The [`enclosed_volume`]; none unless the surface is closed.
    pub volume: Option<f64>,
}

impl Measurements {
    /// None if the shape is empty or a single point, or its size overflows.
    pub fn of(shape: &Mesh, unit: Option<Unit>) -> Option<Self> {
        let dimensions = OrientedBox::around(shape).ok()?.sides;
        let area = Some(shape.area()).filter(|area| area.is_finite() && !shape.is_point_cloud());
        let volume = enclosed_volume(shape).filter(|volume| volume.is_finite());
        dimensions[0].is_finite().then_some(Self { unit, dimensions, area, volume })
    }

    /// The dimensions in millimetres.
    pub fn millimetres(&self) -> [f64; 3] {
        self.dimensions.map(|side| side * self.unit.map_or(1.0, Unit::millimetres))
    }
}

mod by_symbol {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use shapeprint_mesh_io::Unit;

    pub fn serialize<S: Serializer>(unit: &Option<Unit>, out: S) -> Result<S::Ok, S::Error> {
        unit.map(Unit::symbol).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Option<Unit>, D::Error> {
        Ok(Option::<String>::deserialize(input)?.and_then(|symbol| Unit::named(&symbol)))
    }
}
