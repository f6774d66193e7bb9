//! Colours to carry across a map.

use shapeprint_mesh::{Colouring, Mesh, Point, Rgb};

/// A colour for each vertex that shows where it lies: hue follows the position, and bands of
/// lightness make small shifts visible.
pub fn guide_colours(shape: &Mesh) -> Vec<Rgb> {
    let Some(bounds) = shape.bounds() else { return Vec::new() };
    let extent = bounds.extent().map(|side| side.max(f64::MIN_POSITIVE));
    let colour = |point: &Point| {
        let offset = point - bounds.min;
        let waves = (offset / extent.max()).map(|along| (50.0 * along).sin());
        let lightness = 0.85 + 0.05 * waves.sum();
        offset.component_div(&extent).map(|share| (lightness * (40.0 + 215.0 * share)) as u8).into()
    };
    shape.positions().iter().map(colour).collect()
}

/// The shape's own colour at each vertex, if it has any.
///
/// Where faces or textures disagree, the largest triangle at the vertex decides, so colours that
/// stand for labels are never mixed.
pub fn vertex_colours(shape: &Mesh) -> Option<Vec<Rgb>> {
    if let Colouring::Vertex(colours) = shape.colouring()? {
        return Some(colours.clone());
    }
    let mut best = vec![(-1.0, [128; 3]); shape.positions().len()];
    for (number, triangle) in shape.triangles().iter().enumerate() {
        let area = shape.area_vector(triangle).norm();
        for (corner, &vertex) in triangle.iter().enumerate() {
            if area > best[vertex as usize].0 {
                let weights = std::array::from_fn(|other| f32::from(other == corner));
                best[vertex as usize] = (area, shape.colour_at(number, weights)?);
            }
        }
    }
    Some(best.into_iter().map(|(_, colour)| colour).collect())
}
