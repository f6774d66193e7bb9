//! Histograms of oriented gradients of one depth image, after Dalal and Triggs, "Histograms of
//! oriented gradients for human detection", 2005.

use std::{array::from_fn, f32::consts::FRAC_1_SQRT_2, sync::LazyLock};

use shapeprint_mesh::with_simd;

/// Pixels on a side as drawn, and after smoothing.
pub(super) const DRAWN: usize = 128;
const SIDE: usize = DRAWN / 2;
/// Cells on a side.
pub(super) const CELLS: usize = 6;
/// Directions in a full turn, from rightwards through downwards.
pub(super) const DIRECTIONS: usize = 8;
/// The depth of the background.
const BACKDROP: f32 = 2.0;
/// A gradient of this size counts half as much as the steepest, so outlines do not drown slopes.
const HALF_SATURATION: f32 = 0.2;
/// A view with less gradient than this, such as a sheet seen edge on, is not scaled up in full.
const FAINT: f32 = 0.05;

/// By row, column and direction.
pub(super) type Histogram = [[[f32; DIRECTIONS]; CELLS]; CELLS];

/// What each pixel of a row or column counts for in each cell: a Gaussian half a cell wide.
static WINDOWS: LazyLock<[[f32; SIDE]; CELLS]> = LazyLock::new(|| {
    from_fn(|cell| {
        let offset = |pixel| (pixel as f32 + 0.5) * CELLS as f32 / SIDE as f32 - cell as f32 - 0.5;
        let window: [f32; SIDE] = from_fn(|pixel| (-2.0 * offset(pixel).powi(2)).exp());
        let total: f32 = window.iter().sum();
        window.map(|weight| weight / total)
    })
});

/// The square roots of the mean gradients, scaled to a length of about 1; zero for an empty view.
pub(super) fn histogram(depths: &[f32]) -> Histogram {
    let windows = &*WINDOWS;
    with_simd(
        #[inline(always)]
        || {
            let image = smoothed(depths);
            let mut bands = [[[0.0; SIDE]; DIRECTIONS]; CELLS];
            for (row, rows) in image.array_windows().enumerate() {
                let responses = responses(rows);
                for (band, window) in bands.iter_mut().zip(windows) {
                    let sums = band.as_flattened_mut().iter_mut();
                    for (sum, response) in sums.zip(responses.as_flattened()) {
                        *sum += window[row] * response;
                    }
                }
            }
            let mut cells = [[[0.0; DIRECTIONS]; CELLS]; CELLS];
            for (cells, band) in cells.iter_mut().zip(&bands) {
                for (cell, window) in cells.iter_mut().zip(windows) {
                    for (sum, responses) in cell.iter_mut().zip(band) {
                        *sum = super::distance::dot(responses, window);
                    }
                }
            }
            let entries = cells.as_flattened_mut().as_flattened_mut();
            let total = entries.iter().sum::<f32>() + FAINT;
            entries.iter_mut().for_each(|entry| *entry = (*entry / total).sqrt());
            cells
        },
    )
}

/// Height above the backdrop at half the resolution, inside a border of zeros.
#[inline(always)]
fn smoothed(depths: &[f32]) -> [[f32; SIDE + 2]; SIDE + 2] {
    let mut image = [[0.0; SIDE + 2]; SIDE + 2];
    let rows = depths.as_chunks::<DRAWN>().0;
    for row in 0..SIDE {
        let mut sums = [0.0; DRAWN + 2];
        for (offset, weight) in [1.0, 3.0, 3.0, 1.0].into_iter().enumerate() {
            let Some(depths) = rows.get((2 * row + offset).wrapping_sub(1)) else { continue };
            for (sum, depth) in sums[1..].iter_mut().zip(depths) {
                *sum += weight * positive(BACKDROP - depth);
            }
        }
        for column in 0..SIDE {
            let at = 2 * column;
            let sum = sums[at] + sums[at + 3] + 3.0 * (sums[at + 1] + sums[at + 2]);
            image[row + 1][column + 1] = sum / 64.0;
        }
    }
    image
}

/// Each pixel's Scharr gradient, shared between the two directions nearest to it.
#[inline(always)]
fn responses([above, level, below]: &[[f32; SIDE + 2]; 3]) -> [[f32; SIDE]; DIRECTIONS] {
    let mut responses = [[0.0; SIDE]; DIRECTIONS];
    for x in 0..SIDE {
        let (falling, rising) = (below[x + 2] - above[x], above[x + 2] - below[x]);
        let right = 0.625 * (level[x + 2] - level[x]) + 0.1875 * (falling + rising);
        let down = 0.625 * (below[x + 1] - above[x + 1]) + 0.1875 * (falling - rising);
        let gain = 1.0 / ((right * right + down * down).sqrt() + HALF_SATURATION);
        let (right, down) = (right * gain, down * gain);
        let (first, second) = ((right + down) * FRAC_1_SQRT_2, (down - right) * FRAC_1_SQRT_2);
        let along = [right, first, down, second];
        for direction in 0..4 {
            let across = along[(direction + 2) % 4].abs();
            responses[direction][x] = positive(along[direction] - across);
            responses[direction + 4][x] = positive(-along[direction] - across);
        }
    }
    responses
}

/// One instruction, where `f32::max` must handle NaN.
#[inline(always)]
fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_fills_the_direction_in_which_it_rises() {
        for direction in 0..DIRECTIONS {
            let (down, right) = (direction as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
            let depth = |at| -0.005 * (right * (at % DRAWN) as f32 + down * (at / DRAWN) as f32);
            let middle = histogram(&(0..DRAWN * DRAWN).map(depth).collect::<Vec<_>>())[2][3];
            let total: f32 = middle.iter().map(|root| root * root).sum();
            assert!(middle[direction].powi(2) > 0.99 * total, "{direction}: {middle:?}");
        }
    }
}
