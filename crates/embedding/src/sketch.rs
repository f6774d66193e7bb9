//! Line drawings, repainted in the style of the views.
//!
//! To the network an outline is a wire, not a body, until what it encloses is filled.

use image::{Rgb, RgbImage};
use ndarray::{Array2, ArrayView2, s};

use crate::drawing::{GREY, LINE_TONE};

/// Strokes are at most twice this many pixels wide, and gaps as wide as that are closed.
const REACH: usize = 3;
/// A line drawing has at most this share of its ink deeper inside a stroke.
const MOST_SOLID: f32 = 0.1;
/// Full ink is what this share of the inked pixels fall short of.
const FULL_INK: f32 = 0.9;
/// A pixel with this share of full ink is part of a stroke.
const STROKE: f32 = 0.25;

/// `ink` is how far each pixel is from the colour of the paper. None unless it is all thin strokes.
pub(crate) fn filled_sketch(ink: ArrayView2<u8>) -> Option<RgbImage> {
    let faint = ink.iter().max()? / 8;
    let mut levels: Vec<u8> = ink.iter().copied().filter(|&level| level > faint).collect();
    levels.sort_unstable();
    let full = f32::from(*levels.get((FULL_INK * levels.len() as f32) as usize)?);

    // The rim lets the outside flow round strokes that touch the edge.
    let ((rows, columns), rim) = (ink.dim(), REACH + 1);
    let mut strokes = Array2::from_elem((rows + 2 * rim, columns + 2 * rim), false);
    let inner = s![rim..rim + rows, rim..rim + columns];
    strokes.slice_mut(inner).assign(&ink.mapv(|level| f32::from(level) > STROKE * full));
    let count = |mask: &Array2<bool>| mask.iter().filter(|&&is_set| is_set).count() as f32;
    if count(&!grown(!&strokes)) > MOST_SOLID * count(&strokes) {
        return None;
    }

    let outside = grown(reached_from_corner(&grown(strokes)));
    Some(RgbImage::from_fn(columns as u32, rows as u32, |x, y| {
        let (row, column) = (y as usize, x as usize);
        let paper = if outside[[row + rim, column + rim]] { 255.0 } else { f32::from(GREY) };
        let share = (f32::from(ink[[row, column]]) / full).min(1.0);
        Rgb([(paper * (1.0 - (1.0 - LINE_TONE) * share)) as u8; 3])
    }))
}

/// Beyond the top or left edge, an index wraps round to one that is out of range.
fn beside((row, column): (usize, usize)) -> [(usize, usize); 4] {
    [
        (row + 1, column),
        (row.wrapping_sub(1), column),
        (row, column + 1),
        (row, column.wrapping_sub(1)),
    ]
}

/// All pixels within [`REACH`] steps of the mask.
fn grown(mask: Array2<bool>) -> Array2<bool> {
    (0..REACH).fold(mask, |mask, _| {
        Array2::from_shape_fn(mask.dim(), |at| {
            mask[at] || beside(at).iter().any(|&other| mask.get(other) == Some(&true))
        })
    })
}

fn reached_from_corner(walls: &Array2<bool>) -> Array2<bool> {
    let (mut reached, mut front) = (Array2::from_elem(walls.dim(), false), vec![(0, 0)]);
    while let Some(at) = front.pop() {
        if walls.get(at) == Some(&false) && !reached[at] {
            reached[at] = true;
            front.extend(beside(at));
        }
    }
    reached
}
