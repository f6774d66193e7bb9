//! Numbers as colours.

use ndarray::ArrayView1;
use shapeprint_mesh::Rgb;

/// For a vertex that a map gives no colour.
pub const UNMATCHED: Rgb = [128; 3];
/// From low to high. Lightness rises all the way, so the order survives colour blindness.
const RAMP: [Rgb; 5] =
    [[40, 20, 90], [45, 90, 150], [30, 150, 140], [130, 200, 80], [250, 230, 50]];
/// The share of values at each end that is clipped, so that a few spikes do not flatten the rest.
const CLIPPED: f64 = 0.02;

pub fn colours(values: ArrayView1<f64>) -> Vec<Rgb> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let clipped = (sorted.len() as f64 * CLIPPED) as usize;
    let colour = |value: &f64| {
        let (low, high) = (sorted[clipped], sorted[sorted.len() - 1 - clipped]);
        let share = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
        let place = share * (RAMP.len() - 1) as f64;
        let stop = (place as usize).min(RAMP.len() - 2);
        std::array::from_fn(|channel| {
            let [from, to] = [stop, stop + 1].map(|stop| f64::from(RAMP[stop][channel]));
            (from + (to - from) * (place - stop as f64)).round() as u8
        })
    };
    values.iter().map(colour).collect()
}
