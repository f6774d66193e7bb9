//! The scan's inner loop, written once over the integer instructions of each processor.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{
    Scanner,
    codes::{BLOCK, Code, Codes, Line, Terms},
};
use crate::{Metric, Neighbour, neighbour::Best};

/// One query's progress.
pub(super) struct Search<'a> {
    pub query: &'a [f32],
    pub code: Code,
    pub best: Best,
}

/// A set of instructions that this processor is known to have.
#[derive(Debug, Clone, Copy)]
pub(super) struct Instructions(Kind);

#[derive(Debug, Clone, Copy)]
enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Vnni,
}

impl Instructions {
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// Those better than [`Self::PORTABLE`], the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let kinds = {
            use std::arch::is_x86_feature_detected as has;
            [(Kind::Vnni, has!("avx512bw") && has!("avx512vnni")), (Kind::Avx2, has!("avx2"))]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let kinds = [(Kind::Portable, false); 0];
        kinds.into_iter().filter_map(|(kind, is_there)| is_there.then_some(Self(kind)))
    }

    /// The fastest.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// How many steps to either side of the origin a row's byte may stand for.
    pub fn levels(self) -> u8 {
        match self.0 {
            // Its sums of two products saturate at 16 bits.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => 63,
            _ => 127,
        }
    }

    /// Offers to each search the rows of `blocks` that could be among its nearest.
    pub fn scan(self, rows: &Scanner, codes: &Codes, blocks: Range<usize>, all: &mut [Search]) {
        self.run(Scan { rows, codes, blocks, all });
    }

    pub fn run(self, job: impl Job) {
        match self.0 {
            Kind::Portable => job.run::<_, 1>(Portable),
            // SAFETY: only `available` makes this kind, after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { x86::run_avx2(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Vnni => unsafe { x86::run_vnni(job) },
        }
    }
}

/// Vectors of 32-bit lanes, each of which holds a sum or four bytes.
pub(super) trait Lanes: Copy {
    type Vector: Pod;
    fn splat(self, lane: u32) -> Self::Vector;
    /// The smaller of each two unsigned bytes.
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds to each sum the four products of an unsigned and a signed byte.
    fn add_dot(
        self,
        sum: Self::Vector,
        unsigned: Self::Vector,
        signed: Self::Vector,
    ) -> Self::Vector;
}

/// Work that is compiled once for each set of instructions.
pub(super) trait Job {
    /// `WIDE` vectors of rows are taken at a time: as many as leave the sums in registers.
    fn run<L: Lanes, const WIDE: usize>(self, lanes: L);
}

struct Scan<'a, 'b> {
    rows: &'a Scanner<'a>,
    codes: &'a Codes,
    blocks: Range<usize>,
    all: &'a mut [Search<'b>],
}

impl Job for Scan<'_, '_> {
    #[inline(always)]
    fn run<L: Lanes, const WIDE: usize>(self, lanes: L) {
        for block in self.blocks {
            let (fours, rest) = self.all.as_chunks_mut::<4>();
            for four in fours {
                visit::<L, WIDE, 4>(lanes, self.rows, self.codes, block, four);
            }
            for search in rest {
                visit::<L, WIDE, 1>(
                    lanes,
                    self.rows,
                    self.codes,
                    block,
                    std::array::from_mut(search),
                );
            }
        }
    }
}

#[inline(always)]
fn visit<L: Lanes, const WIDE: usize, const QUERIES: usize>(
    lanes: L,
    rows: &Scanner,
    codes: &Codes,
    block: usize,
    searches: &mut [Search; QUERIES],
) {
    let (lines, terms) = codes.block(block);
    let mut queries = [(&[][..], 0); QUERIES];
    for number in 0..QUERIES {
        queries[number] = (&searches[number].code.groups, searches[number].code.start);
    }
    let totals = match rows.metric {
        Metric::Euclidean => totals::<L, WIDE, QUERIES, true>(lanes, lines, queries),
        Metric::Manhattan => totals::<L, WIDE, QUERIES, false>(lanes, lines, queries),
    };
    for (search, totals) in searches.iter_mut().zip(&totals) {
        let mut open = match rows.metric {
            Metric::Euclidean => within_reach::<true>(search, terms, totals),
            Metric::Manhattan => within_reach::<false>(search, terms, totals),
        };
        while open != 0 {
            let row = block * BLOCK + open.trailing_zeros() as usize;
            open &= open - 1;
            if (row + 1) * rows.columns <= rows.entries.len() {
                let distance = rows.metric.inline_distance(search.query, rows.row(row as u32));
                search.best.offer(Neighbour { index: row as u32, distance });
            }
        }
    }
}

/// For each query and each row of a block, the dot product or the sum of minima of their bytes.
/// A query is its groups of bytes, and what its totals start from.
#[inline(always)]
pub(super) fn totals<L: Lanes, const WIDE: usize, const QUERIES: usize, const EUCLIDEAN: bool>(
    lanes: L,
    lines: &[Line],
    codes: [(&[u32], i32); QUERIES],
) -> [[i32; BLOCK]; QUERIES] {
    let width = size_of::<[L::Vector; WIDE]>() / size_of::<u32>();
    let ones = lanes.splat(0x0101_0101);
    let mut queries = [&codes[0].0[..lines.len()]; QUERIES];
    let mut starts = [[ones; WIDE]; QUERIES];
    for number in 0..QUERIES {
        queries[number] = &codes[number].0[..lines.len()];
        starts[number] = [lanes.splat(codes[number].1 as u32); WIDE];
    }
    let mut totals = [[0; BLOCK]; QUERIES];
    for part in 0..BLOCK / width {
        let mut sums = starts;
        for (group, line) in lines.iter().enumerate() {
            let mut rows = [ones; WIDE];
            cast_slice_mut(&mut rows).copy_from_slice(&line.0[part * width..][..width]);
            for number in 0..QUERIES {
                let query = lanes.splat(queries[number][group]);
                for (sum, rows) in sums[number].iter_mut().zip(rows) {
                    *sum = match EUCLIDEAN {
                        true => lanes.add_dot(*sum, rows, query),
                        false => lanes.add_dot(*sum, lanes.min(rows, query), ones),
                    };
                }
            }
        }
        for number in 0..QUERIES {
            totals[number][part * width..][..width].copy_from_slice(cast_slice(&sums[number]));
        }
    }
    totals
}

/// A bit for each row of a block that the bound cannot rule out.
#[inline(always)]
fn within_reach<const EUCLIDEAN: bool>(
    search: &Search,
    rows: &Terms<[f32; BLOCK]>,
    totals: &[i32; BLOCK],
) -> u64 {
    let query = search.code.terms;
    let (reach, step) = (search.best.reach + query.slack, 2.0 * query.step);
    let mut open = [0_u8; BLOCK];
    for lane in 0..BLOCK {
        let rounded = query.size + rows.size[lane] - step * rows.step[lane] * totals[lane] as f32;
        let reach = reach + rows.slack[lane];
        open[lane] = u8::from(rounded <= if EUCLIDEAN { reach * reach } else { reach });
    }
    if open == [0; BLOCK] {
        return 0;
    }
    // The product gathers the lowest bits of eight bytes in the highest byte.
    let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    open.as_chunks().0.iter().rev().fold(0, |bits, &bytes| bits << 8 | gather(bytes))
}

#[derive(Clone, Copy)]
struct Portable;

impl Lanes for Portable {
    type Vector = [u32; 8];

    #[inline(always)]
    fn splat(self, lane: u32) -> [u32; 8] {
        [lane; 8]
    }

    #[inline(always)]
    fn min(self, a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
        let [a, b]: [[u8; 32]; 2] = bytemuck::cast([a, b]);
        bytemuck::cast::<[u8; 32], _>(std::array::from_fn(|byte| a[byte].min(b[byte])))
    }

    #[inline(always)]
    fn add_dot(self, sum: [u32; 8], unsigned: [u32; 8], signed: [u32; 8]) -> [u32; 8] {
        std::array::from_fn(|lane| {
            let bytes = unsigned[lane].to_ne_bytes().into_iter().zip(signed[lane].to_ne_bytes());
            sum[lane].wrapping_add_signed(bytes.map(|(a, b)| a as i32 * b as i8 as i32).sum())
        })
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Job, Lanes};

    #[target_feature(enable = "avx2")]
    pub fn run_avx2(job: impl Job) {
        job.run::<_, 2>(Avx2);
    }

    #[target_feature(enable = "avx512bw,avx512vnni")]
    pub fn run_vnni(job: impl Job) {
        job.run::<_, 4>(Vnni);
    }

    #[derive(Clone, Copy)]
    struct Avx2;

    impl Lanes for Avx2 {
        type Vector = __m256i;

        #[inline(always)]
        fn splat(self, lane: u32) -> __m256i {
            // SAFETY: `self` exists only inside `run_avx2`.
            unsafe { _mm256_set1_epi32(lane as i32) }
        }

        #[inline(always)]
        fn min(self, a: __m256i, b: __m256i) -> __m256i {
            // SAFETY: as above.
            unsafe { _mm256_min_epu8(a, b) }
        }

        #[inline(always)]
        fn add_dot(self, sum: __m256i, unsigned: __m256i, signed: __m256i) -> __m256i {
            // SAFETY: as above.
            unsafe {
                let pairs = _mm256_maddubs_epi16(unsigned, signed);
                _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            }
        }
    }

    #[derive(Clone, Copy)]
    struct Vnni;

    impl Lanes for Vnni {
        type Vector = __m512i;

        #[inline(always)]
        fn splat(self, lane: u32) -> __m512i {
            // SAFETY: `self` exists only inside `run_vnni`.
            unsafe { _mm512_set1_epi32(lane as i32) }
        }

        #[inline(always)]
        fn min(self, a: __m512i, b: __m512i) -> __m512i {
            // SAFETY: as above.
            unsafe { _mm512_min_epu8(a, b) }
        }

        #[inline(always)]
        fn add_dot(self, sum: __m512i, unsigned: __m512i, signed: __m512i) -> __m512i {
            // SAFETY: as above.
            unsafe { _mm512_dpbusd_epi32(sum, unsigned, signed) }
        }
    }
}
