//! The inner loop of every matrix product, written once for floats and for bytes.
//!
//! Both operands are tables of 32-bit *words*, each a float or four bytes.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use pulp::{Arch, Simd, WithSimd};

/// A tile of a product has this many rows, and up to this many columns in multiples of [`LINE`].
pub(super) const ROWS: usize = 6;
pub(super) const COLUMNS: usize = 64;
pub(super) const LINE: usize = 16;

/// Sums, as floats or as signed integers.
pub(super) type Tile = [[u32; COLUMNS]; ROWS];

/// `left[row][k] · right[k * stride + column]`, summed over k.
#[derive(Clone, Copy)]
pub(super) struct Factors<'a> {
    pub left: [&'a [u32]; ROWS],
    pub right: &'a [u32],
    pub stride: usize,
    pub columns: usize,
}

/// The first `depth` words of the rows from `first` on. The last row stands in for those beyond it.
#[inline(always)]
pub(super) fn rows_of(table: &[u32], stride: usize, first: usize, depth: usize) -> [&[u32]; ROWS] {
    let last = (table.len() - 1) / stride;
    std::array::from_fn(|row| &table[(first + row).min(last) * stride..][..depth])
}

/// Multiplies floats.
pub(super) fn multiply(factors: Factors, tile: &mut Tile) {
    struct Job<'a>(Factors<'a>, &'a mut Tile);
    impl WithSimd for Job<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            fill(Floats(simd), self.0, self.1);
        }
    }
    Arch::new().dispatch(Job(factors, tile));
}

/// Instructions for products of bytes that this processor is known to have.
#[derive(Debug, Clone, Copy)]
pub(super) struct ByteInstructions(Kind);

#[derive(Debug, Clone, Copy)]
enum Kind {
    #[cfg(target_arch = "x86_64")]
    Vnni,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl ByteInstructions {
    /// The fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let kinds = {
            use std::arch::is_x86_feature_detected as has;
            [(Kind::Vnni, has!("avx512bw") && has!("avx512vnni")), (Kind::Avx2, has!("avx2"))]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let kinds: [(Kind, bool); 0] = [];
        kinds.into_iter().filter_map(|(kind, is_there)| is_there.then_some(Self(kind)))
    }

    /// The largest signed byte that is safe.
    pub fn levels(self) -> f32 {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Vnni => 127.0,
            // Its sums of two products saturate at 16 bits.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => 64.0,
        }
    }

    /// Multiplies unsigned bytes on the left by signed bytes on the right.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn multiply(self, factors: Factors, tile: &mut Tile) {
        match self.0 {
            // SAFETY: only `available` makes this kind, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Vnni => unsafe { x86::multiply_vnni(factors, tile) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { x86::multiply_avx2(factors, tile) },
        }
    }
}

trait Words: Copy {
    type Vector: Pod;
    const LANES: usize = size_of::<Self::Vector>() / 4;
    fn splat(self, word: u32) -> Self::Vector;
    fn add_product(
        self,
        sum: Self::Vector,
        left: Self::Vector,
        right: Self::Vector,
    ) -> Self::Vector;
}

#[derive(Clone, Copy)]
struct Floats<S>(S);

impl<S: Simd> Words for Floats<S> {
    type Vector = S::f32s;

    #[inline(always)]
    fn splat(self, word: u32) -> S::f32s {
        self.0.splat_f32s(cast(word))
    }

    #[inline(always)]
    fn add_product(self, sum: S::f32s, left: S::f32s, right: S::f32s) -> S::f32s {
        self.0.mul_add_e_f32s(left, right, sum)
    }
}

/// Takes as many vectors of columns at a time as leave the sums in registers.
#[inline(always)]
fn fill<W: Words>(words: W, factors: Factors, tile: &mut Tile) {
    match (W::LANES, factors.columns / LINE) {
        (LINE, 4) => strip::<W, 4>(words, factors, 0, tile),
        (LINE, 3) => strip::<W, 3>(words, factors, 0, tile),
        (LINE, 1) => strip::<W, 1>(words, factors, 0, tile),
        _ => {
            for first in (0..factors.columns).step_by(2 * W::LANES) {
                strip::<W, 2>(words, factors, first, tile);
            }
        }
    }
}

#[inline(always)]
fn strip<W: Words, const VECTORS: usize>(
    words: W,
    Factors { left, right, stride, .. }: Factors,
    first: usize,
    tile: &mut Tile,
) {
    let (depth, size) = (left[0].len(), size_of::<W::Vector>());
    let [a, b, c, d, e, f] = left;
    let left = [a, &b[..depth], &c[..depth], &d[..depth], &e[..depth], &f[..depth]];
    assert!(depth > 0 && (depth - 1) * stride + first + VECTORS * W::LANES <= right.len());
    let mut sums = [[W::Vector::zeroed(); VECTORS]; ROWS];
    for k in 0..depth {
        let start = k * stride + first;
        // SAFETY: the assertion above covers the last row.
        let line = unsafe { right.get_unchecked(start..start + VECTORS * W::LANES) };
        let line: [W::Vector; VECTORS] = std::array::from_fn(
            #[inline(always)]
            |at| pod_read_unaligned(cast_slice(&line[at * W::LANES..][..W::LANES])),
        );
        for (sums, left) in sums.iter_mut().zip(left) {
            let left = words.splat(left[k]);
            for (sum, &right) in sums.iter_mut().zip(&line) {
                *sum = words.add_product(*sum, left, right);
            }
        }
    }
    for (row, sums) in tile.iter_mut().zip(sums) {
        cast_slice_mut::<_, u8>(&mut row[first..])[..VECTORS * size]
            .copy_from_slice(cast_slice(&sums));
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Factors, Tile, Words, fill};

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    pub fn multiply_vnni(factors: Factors, tile: &mut Tile) {
        fill(Vnni, factors, tile);
    }

    #[target_feature(enable = "avx2")]
    pub fn multiply_avx2(factors: Factors, tile: &mut Tile) {
        fill(Avx2, factors, tile);
    }

    #[derive(Clone, Copy)]
    struct Vnni;

    impl Words for Vnni {
        type Vector = __m512i;

        #[inline(always)]
        fn splat(self, word: u32) -> __m512i {
            // SAFETY: only `multiply_vnni` makes a `Vnni`.
            unsafe { _mm512_set1_epi32(word.cast_signed()) }
        }

        #[inline(always)]
        fn add_product(self, sum: __m512i, left: __m512i, right: __m512i) -> __m512i {
            // SAFETY: as above.
            unsafe { _mm512_dpbusd_epi32(sum, left, right) }
        }
    }

    #[derive(Clone, Copy)]
    struct Avx2;

    impl Words for Avx2 {
        type Vector = __m256i;

        #[inline(always)]
        fn splat(self, word: u32) -> __m256i {
            // SAFETY: only `multiply_avx2` makes an `Avx2`.
            unsafe { _mm256_set1_epi32(word.cast_signed()) }
        }

        #[inline(always)]
        fn add_product(self, sum: __m256i, left: __m256i, right: __m256i) -> __m256i {
            // SAFETY: as above.
            unsafe {
                let pairs = _mm256_maddubs_epi16(left, right);
                _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn products_of_bytes_are_exact_up_to_the_extremes() {
        let (random, depth) = (&mut Pcg64::seed_from_u64(0), 5);
        for instructions in ByteInstructions::available() {
            let most = instructions.levels() as i8;
            let mut left: Vec<[u8; 4]> = (0..ROWS * depth).map(|_| random.random()).collect();
            let mut right: Vec<[i8; 4]> = (0..depth * COLUMNS)
                .map(|_| [(); 4].map(|()| random.random_range(-most..=most)))
                .collect();
            (left[0], right[0], right[1]) = ([255; 4], [most; 4], [-most; 4]);
            let words: Vec<u32> = left.iter().map(|&word| cast(word)).collect();
            let factors = Factors {
                left: rows_of(&words, depth, 0, depth),
                right: &right.iter().map(|&word| cast(word)).collect::<Vec<u32>>(),
                stride: COLUMNS,
                columns: COLUMNS,
            };
            let mut tile = [[0; COLUMNS]; ROWS];
            instructions.multiply(factors, &mut tile);
            for (at, sum) in tile.as_flattened().iter().enumerate() {
                let pairs = (0..depth).flat_map(|k| {
                    left[at / COLUMNS * depth + k]
                        .into_iter()
                        .zip(right[k * COLUMNS + at % COLUMNS])
                });
                let expected: i32 = pairs.map(|(a, b)| i32::from(a) * i32::from(b)).sum();
                assert_eq!(sum.cast_signed(), expected, "{instructions:?}");
            }
        }
    }
}
