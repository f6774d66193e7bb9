//! From a map between two pieces to one between the shapes as they were given.

use rayon::prelude::*;
use shapeprint_mesh::{KdTree, Point, Vector, nearest_neighbours};

use super::piece::Piece;

/// The vertices of a simplified piece whose images are blended, besides the nearest.
const BLENDED: usize = 6;
/// Images that lie this many times further apart than their vertices are across a tear in the map.
const TORN: f64 = 3.0;

/// The target of each vertex of the source as given. `images` is the map between the pieces.
pub(super) fn lift(source: &Piece, target: &Piece, images: &[u32]) -> Vec<Option<u32>> {
    if source.unsimplified.is_none() && target.unsimplified.is_none() {
        let original = |vertex: u32| target.to_original[images[vertex as usize] as usize];
        return source.from_original.iter().map(|vertex| vertex.map(original)).collect();
    }
    let choices = target.unsimplified.as_ref().unwrap_or(&target.to_original);
    let places: Vec<_> = choices.iter().map(|&vertex| target.originals[vertex as usize]).collect();
    let (tree, neighbours) =
        (KdTree::new(&places), nearest_neighbours(source.mesh.positions(), BLENDED));
    let spacing = (target.areas.len() as f64).sqrt().recip();
    let ends = |vertex: u32| {
        let vertex = vertex as usize;
        (source.mesh.positions()[vertex], target.mesh.positions()[images[vertex] as usize])
    };
    // Shepard's interpolation, which keeps the image of a vertex that was not simplified away.
    let place = |(point, &parent): (&Point, &Option<u32>)| {
        let (centre, centre_image) = ends(parent?);
        let (mut sum, mut total) = (Vector::zeros(), 0.0);
        for (from, to) in neighbours.of(parent? as usize).iter().chain(&parent).map(|&v| ends(v)) {
            if (to - centre_image).norm() <= TORN * ((from - centre).norm() + spacing) {
                let weight = ((from - point).norm_squared() + 1e-12).powi(-2);
                (sum, total) = (sum + to.coords * weight, total + weight);
            }
        }
        Some(choices[tree.nearest(&Point::from(sum / total))? as usize])
    };
    source.originals.par_iter().zip(&source.from_original).map(place).collect()
}
