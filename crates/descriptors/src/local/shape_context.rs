use shapeprint_spectral::PreparedShape;

use super::{
    HARMONICS, Neighbourhoods, area, between_bins, checked_radius, patches::Patches, powers,
};
use crate::{Error, Units, error::check_range};

/// Patches across the radius, or across the innermost shell's where that takes more.
const PATCHES: (f64, f64) = (14.0, 2.4);
/// Closer than this share of the radius, a patch has no clear direction.
const BLUR: f64 = 0.01;

/// Options of [`shape_contexts()`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShapeContextOptions {
    /// The radius of the ball. Default 0.15.
    pub radius: f64,
    /// Shells, each √2 times as wide as the one before: 1 to 8, and 5 by default.
    pub shells: usize,
    /// Bands of equal solid angle, from below the vertex to above it: 2 to 32, and 5 by default.
    pub bands: usize,
    /// Of the radius. By default, unit area.
    pub units: Units,
}

impl Default for ShapeContextOptions {
    fn default() -> Self {
        Self { radius: 0.15, shells: 5, bands: 5, units: Units::default() }
    }
}

/// How the area in a ball around each vertex is spread over distance, elevation and azimuth.
///
/// Frome, Huber, Kolluri, Bülow and Malik, "Recognizing objects in range data using regional point
/// descriptors", 2004. The paper stores a copy for each turn about the normal. Here each shell and
/// band keeps the magnitudes of frequencies 0 to 3 in azimuth, which no turn changes.
///
/// A row is `shells` × `bands` × 4. Area is divided by the square of its shell's radius, so that
/// shells weigh alike, and the entries of frequency 0 sum to 1.
pub fn shape_contexts(
    shape: &PreparedShape,
    options: &ShapeContextOptions,
) -> Result<Neighbourhoods<ShapeContextOptions>, Error> {
    let &ShapeContextOptions { radius, shells, bands, units } = options;
    check_range("shells", shells, 1..=8)?;
    check_range("bands", bands, 2..=32)?;
    let radius = checked_radius(area(shape)?, radius, units)?;
    let (outermost, top) = ((shells as f64).exp2(), (bands - 1) as f64);
    let per_radius = PATCHES.0.max(PATCHES.1 * outermost.sqrt());
    let values = Patches::new(shape, radius, per_radius, 1.0)?.describe(
        shells * bands * HARMONICS,
        (shells + 2) * (bands + 1) * 2 * HARMONICS,
        #[inline(always)]
        |nearby, sums, row| {
            let (sums, _) = sums.as_chunks_mut::<{ 2 * HARMONICS }>();
            let places = nearby.x.iter().zip(&nearby.y).zip(&nearby.z);
            for (((x, y), z), area) in places.zip(&nearby.area) {
                let square = x * x + y * y + z * z;
                let inverse = (square + BLUR * BLUR).sqrt().recip();
                let terms = powers(x * inverse, y * inverse);
                for (shell, outer) in between_bins(octaves((square * outermost).max(1.0))) {
                    for (band, upper) in between_bins((z * inverse + 1.0) * 0.5 * top) {
                        let (sum, weight) =
                            (&mut sums[shell * (bands + 1) + band], area * outer * upper);
                        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
                    }
                }
            }
            let mut total = f64::MIN_POSITIVE;
            for (bin, magnitudes) in row.chunks_mut(HARMONICS).enumerate() {
                let (shell, sum) = (bin / bands, sums[bin + bin / bands]);
                for (magnitude, [real, imaginary]) in magnitudes.iter_mut().zip(sum.as_chunks().0) {
                    *magnitude =
                        (real * real + imaginary * imaginary).sqrt() / f64::from(1 << shell);
                }
                total += magnitudes[0];
            }
            row.iter_mut().for_each(|value| *value /= total);
        },
    );
    Ok(Neighbourhoods { values, options: *options, radius })
}

/// The logarithm to base 2 at the powers of 2, and linear between them. `value` is 1 or more.
#[inline(always)]
fn octaves(value: f64) -> f64 {
    (value.to_bits() - 1.0_f64.to_bits()) as i64 as f64 / (1_u64 << 52) as f64
}
