//! Copies of some shapes with a part cut off, to which shapes that lack that part can be linked.
//!
//! A stool is unlike any whole chair, however it is turned, but much like a chair without its back.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

use super::{
    Sampled, Surfel,
    turns::{SKETCHED, Sketch, Turns},
};

/// How many shapes are trimmed, whatever the size of the collection.
const TRIMMED: usize = 256;
/// Bounds on the share of the surface that a cut leaves.
const LEAST_KEPT: f32 = 0.35;
const MOST_KEPT: f32 = 0.95;
/// A ledge is at most this thick, and has at least this share of the surface facing one way.
const LEDGE_DEPTH: f32 = 0.15;
const LEAST_LEDGE: f32 = 0.07;

pub(super) struct Trim {
    /// The shape that it was cut from, and whose pose it has.
    pub owner: usize,
    pub sketch: Sketch,
}

/// Up to six for each of the first shapes: one for each direction in which it has a ledge.
pub(super) fn trims(shapes: &[&Sampled], poses: &[Matrix3<f32>], turns: &Turns) -> Vec<Trim> {
    let of_shape = |owner: usize| {
        let points = shapes[owner].surfels().take(SKETCHED);
        let points: Vec<_> = points.map(|point| point.turned(&poses[owner])).collect();
        let sides = (0..6).map(|side| Vector3::ith(side / 2, [1.0, -1.0][side % 2]));
        (sides.filter_map(move |side| cut_at_ledge(points.clone(), side)))
            .map(move |kept| Trim { owner, sketch: turns.sketch_of_points(kept.into_iter()) })
    };
    (0..shapes.len().min(TRIMMED)).into_par_iter().flat_map_iter(of_shape).collect()
}

/// The points up to the widest ledge that faces `side`, centred anew. A cut there leaves no hole.
fn cut_at_ledge(mut points: Vec<Surfel>, side: Vector3<f32>) -> Option<Vec<Surfel>> {
    let (height, count) = (|point: &Surfel| point.position.dot(&side), points.len() as f32);
    let facing = |point: &Surfel| point.normal.dot(&side).max(0.0).powi(2);
    points.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let (mut bottom, mut ledge, mut widest) = (0, 0.0, (LEAST_LEDGE * count, None));
    for (top, point) in points.iter().enumerate().take((MOST_KEPT * count) as usize) {
        ledge += facing(point);
        while height(&points[bottom]) < height(point) - LEDGE_DEPTH {
            ledge -= facing(&points[bottom]);
            bottom += 1;
        }
        if top as f32 >= LEAST_KEPT * count && ledge > widest.0 {
            widest = (ledge, Some(top));
        }
    }
    points.truncate(widest.1? + 1);
    let centre = points.iter().map(|p| p.position).sum::<Vector3<f32>>() / points.len() as f32;
    points.iter_mut().for_each(|point| point.position -= centre);
    Some(points)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn a_post_is_cut_off_at_the_plate_that_it_stands_on() {
        let plate = (0..60_u8).map(|n| Surfel {
            position: Vector3::new(f32::from(n), 1.0, 0.0),
            normal: Vector3::y(),
        });
        let post = |from: f32| {
            let position = move |n: u8| Vector3::new(0.0, from + f32::from(n) / 40.0, 0.0);
            (0..20).map(move |n| Surfel { position: position(n), normal: Vector3::x() })
        };
        let points: Vec<_> = post(1.1).chain(plate).chain(post(0.0)).collect();
        let kept = cut_at_ledge(points.clone(), Vector3::y()).unwrap();
        assert_eq!(kept.len(), 80);
        assert_eq!(kept[79].normal, Vector3::y());
        let sum: Vector3<f32> = kept.iter().map(|point| point.position).sum();
        assert_abs_diff_eq!(sum, Vector3::zeros(), epsilon = 1e-3);
        assert!(cut_at_ledge(points, -Vector3::y()).is_none());
    }
}
