//! The features of one view, as small whole numbers.
//!
//! Columns that a mirror swaps are replaced by their sum and difference over √2. Distances stay the
//! same, and a mirror now only negates the *odd* columns, so one product serves both images. Sums
//! of products of bytes are exact in single precision, whatever the processor.

use std::f32::consts::FRAC_1_SQRT_2;

use ndarray::ArrayView2;

use crate::Feature;

pub(super) const SAMPLES: usize = 64;
pub(super) const COLUMNS: usize = 39;
/// They come first.
pub(super) const EVEN_COLUMNS: usize = 23;
/// What a distance of 1 between features becomes.
pub(super) const UNIT: f32 = 180.0;
/// Three bytes make a whole number that single precision holds exactly.
pub(super) const VIEW_LENGTH: usize = SAMPLES * COLUMNS / 3;

pub(super) type Packed = [f32; VIEW_LENGTH];
/// One number for each sample.
pub(super) type Line = [f32; SAMPLES];

pub(super) fn pack(features: ArrayView2<f32>) -> Packed {
    let (mut even, mut odd) = (Vec::new(), Vec::new());
    for (column, image) in Feature::Combined.mirror_columns().into_iter().enumerate() {
        let (a, b) = (features.column(column), features.column(image));
        if column == image {
            even.extend(a.iter());
        } else if column < image {
            even.extend((&a + &b) * FRAC_1_SQRT_2);
            odd.extend((&a - &b) * FRAC_1_SQRT_2);
        }
    }
    debug_assert_eq!(even.len(), EVEN_COLUMNS * SAMPLES);
    let byte = |value: f32| (UNIT * value).round().clamp(-127.0, 127.0) + 128.0;
    let bytes: Vec<_> = even.into_iter().chain(odd).map(byte).collect();
    std::array::from_fn(|k| {
        bytes[k] + 256.0 * bytes[k + VIEW_LENGTH] + 65536.0 * bytes[k + 2 * VIEW_LENGTH]
    })
}

#[inline(always)]
pub(super) fn unpack(packed: &Packed, columns: &mut [Line; COLUMNS]) {
    let (low, rest) = columns.as_flattened_mut().split_at_mut(VIEW_LENGTH);
    let (middle, high) = rest.split_at_mut(VIEW_LENGTH);
    for (((&number, low), middle), high) in packed.iter().zip(low).zip(middle).zip(high) {
        // From 2²³ up, the significand is the number itself.
        let is_small = number < ROUNDER;
        let bits = if is_small { (number + ROUNDER).to_bits() } else { number.to_bits() };
        let whole = (bits & 0x7f_ffff | u32::from(!is_small) << 23) as i32;
        *low = ((whole & 255) - 128) as f32;
        *middle = ((whole >> 8 & 255) - 128) as f32;
        *high = ((whole >> 16) - 128) as f32;
    }
}

/// Adding 2²³ leaves the rounded value in the low bits, and unlike a cast it is vectorised.
pub(super) const ROUNDER: f32 = (1 << 23) as f32;
