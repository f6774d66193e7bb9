//! Refines a map by passing it through ever larger functional maps.
//!
//! Melzi, Ren, Rodolà, Sharma, Wonka and Ovsjanikov, *ZoomOut: Spectral Upsampling for Efficient
//! Shape Correspondence* (2019). Here one matrix is fitted to both directions. Its entries between
//! unlike frequencies are damped, as in Hu, Li, Liu and Liu, *Efficient Deformable Shape
//! Correspondence via Multiscale Spectral Manifold Wavelets Preservation* (2021), and it is then
//! brought near to a rotation.

use ndarray::{Array2, s};

use super::{basis::Basis, nearest::nearest_both_ways, pairing::Pairing};

/// Frequencies that differ by this share of their mean, plus the margin, are coupled at 40%.
const BAND: f32 = 1.0;
const BAND_MARGIN: f32 = 0.5;
/// Newton-Schulz steps towards the nearest rotation.
const ORTHOGONAL_STEPS: usize = 2;

/// The square matrix C with Φ C ≈ Ψ, where Φ holds the first `size` eigenfunctions of the first
/// shape at its vertices, and Ψ those of the second at their partners.
pub fn functional_map([first, second]: [&Basis; 2], pairing: &Pairing, size: usize) -> Array2<f32> {
    let size = size.min(first.len()).min(second.len());
    let mut pulled = vec![0.0; first.areas.len() * size];
    let theirs = second.vectors.as_slice().expect("a basis is stored by rows");
    for (a, b, area) in pairing.weighted([&first.areas, &second.areas]) {
        let row = &theirs[b * second.len()..][..size];
        pulled[a * size..][..size].iter_mut().zip(row).for_each(|(sum, x)| *sum += 0.5 * area * x);
    }
    let pulled = Array2::from_shape_vec((first.areas.len(), size), pulled).expect("sized above");
    let mut map = first.vectors.slice(s![.., ..size]).t().dot(&pulled);
    for ((row, column), entry) in map.indexed_iter_mut() {
        let (ours, theirs) = (first.frequencies[row], second.frequencies[column]);
        let gap = ((ours - theirs) / (0.5 * BAND * (ours + theirs) + BAND_MARGIN)).powi(2);
        *entry /= 1.0 + gap + 0.5 * gap * gap;
    }
    // The steps converge only if no singular value is above √3.
    let largest_row = map.outer_iter().map(|row| row.dot(&row)).fold(1.0, f32::max);
    map /= largest_row.sqrt();
    for _ in 0..ORTHOGONAL_STEPS {
        map = &map * 1.5 - map.dot(&map.t().dot(&map)) * 0.5;
    }
    map
}

/// Coordinates of both shapes' vertices that agree where `map` pairs them. Rows have about length 1.
pub fn embeddings([first, second]: [&Basis; 2], map: &Array2<f32>) -> [Array2<f32>; 2] {
    let size = map.nrows();
    let scale = (size as f32).sqrt().recip();
    let ours = first.vectors.slice(s![.., ..size]).dot(&(map * scale));
    let theirs = &second.vectors.slice(s![.., ..size]) * scale;
    [ours, theirs].map(|rows| rows.as_standard_layout().into_owned())
}

/// The pairing that a functional map stands for.
pub fn pairing_of(bases: [&Basis; 2], map: &Array2<f32>) -> Pairing {
    let [ours, theirs] = embeddings(bases, map).map(|rows| rows.into_raw_vec_and_offset().0);
    nearest_both_ways(&ours, &theirs, map.nrows())
}

/// One round for each of `sizes`.
pub fn zoom_out(bases: [&Basis; 2], start: Pairing, sizes: impl Iterator<Item = usize>) -> Pairing {
    sizes.fold(start, |pairing, size| pairing_of(bases, &functional_map(bases, &pairing, size)))
}
