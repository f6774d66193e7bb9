use crate::with_simd;

/// A distance between two vectors of one length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// L2: the root of the sum of squared differences.
    Euclidean,
    /// L1: the sum of absolute differences.
    Manhattan,
}

impl Metric {
    /// The distance between `a` and `b`, or infinity if their lengths differ.
    pub fn distance(self, a: &[f32], b: &[f32]) -> f32 {
        if a.len() != b.len() {
            return f32::INFINITY;
        }
        with_simd(
            #[inline(always)]
            || self.inline_distance(a, b),
        )
    }

    #[inline(always)]
    pub(crate) fn inline_distance(self, a: &[f32], b: &[f32]) -> f32 {
        if self == Self::Manhattan {
            return sum_over(a, b, |a, b| (a - b).abs());
        }
        let square = sum_over(a, b, |a, b| (a - b) * (a - b));
        if (1e-30..f32::INFINITY).contains(&square) { square.sqrt() } else { wide_euclidean(a, b) }
    }
}

/// For differences whose squares vanish or overflow in single precision.
#[cold]
fn wide_euclidean(a: &[f32], b: &[f32]) -> f32 {
    let differences = a.iter().zip(b).map(|(&a, &b)| f64::from(a) - f64::from(b));
    differences.map(|difference| difference * difference).sum::<f64>().sqrt() as f32
}

/// Adds `term` over two slices of one length in independent chains, which vectorise. The order of
/// the additions is the same at any SIMD width.
#[inline(always)]
pub(crate) fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let (wide, a, b) = chains::<32>(a, b, term);
    let (mut narrow, a, b) = chains::<8>(a, b, term);
    for part in wide.as_chunks::<8>().0 {
        for lane in 0..8 {
            narrow[lane] += part[lane];
        }
    }
    let [s0, s1, s2, s3, s4, s5, s6, s7] = narrow;
    let rest = a.iter().zip(b).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    (((s0 + s4) + (s2 + s6)) + ((s1 + s5) + (s3 + s7))) + rest
}

/// The sums over whole blocks of `N`, and what is left of the slices.
#[inline(always)]
fn chains<'a, const N: usize>(
    a: &'a [f32],
    b: &'a [f32],
    term: impl Fn(f32, f32) -> f32,
) -> ([f32; N], &'a [f32], &'a [f32]) {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    let mut sums = [0.0; N];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..N {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    // Left in sight of the final additions, the sums would be vectorised only two at a time.
    (std::hint::black_box(sums), a_rest, b_rest)
}

/// One distance from several between the same two items: their geometric mean.
///
/// The units of each only scale the result, so they need no normalising and do not affect a
/// ranking. It is infinite if any is infinite or there are none, and otherwise 0 if any is 0.
pub fn fuse(distances: impl IntoIterator<Item = f32>) -> f32 {
    let (product, count) = (distances.into_iter())
        .fold((1.0, 0), |(product, count), distance| (product * f64::from(distance), count + 1));
    match count {
        _ if count == 0 || product.is_nan() => f32::INFINITY,
        1 => product as f32,
        2 => product.sqrt() as f32,
        _ => product.powf(1.0 / f64::from(count)) as f32,
    }
}
