//! The cyclic edit distance between two views, with one starting point in each SIMD lane.

use pulp::{Simd, bytemuck};

use super::view::SAMPLES;

/// No pair costs more, so that one odd part cannot outweigh the rest. This is 0.9 units.
const LARGEST_COST: u16 = 162;
/// A path strays at most this many samples from the diagonal through its start.
const BAND: usize = SAMPLES / 4;

/// Passing over a sample costs 0.15 units, and 0.4 of what it would to pair it there.
#[inline(always)]
fn skip_cost(pair_cost: u16) -> u16 {
    27 + ((13 * pair_cost) >> 5)
}

/// What it costs to pair, or to pass over one of, any two samples. Each row is written twice, so
/// that the costs for consecutive starts lie side by side.
#[repr(C, align(64))]
pub(super) struct Edits {
    pair: [[u16; 2 * SAMPLES]; SAMPLES],
    skip: [[u16; 2 * SAMPLES]; SAMPLES],
}

impl Edits {
    pub const EMPTY: Self = Self { pair: [[0; _]; _], skip: [[0; _]; _] };
    /// More than any path costs, with room to add a step.
    pub const MOST: u16 = 1 << 15;

    #[inline(always)]
    pub fn set_row(&mut self, row: usize, costs: &[u16; SAMPLES]) {
        for (k, &cost) in costs.iter().enumerate() {
            let cost = cost.min(LARGEST_COST);
            (self.pair[row][k], self.pair[row][k + SAMPLES]) = (cost, cost);
            (self.skip[row][k], self.skip[row][k + SAMPLES]) = (skip_cost(cost), skip_cost(cost));
        }
    }

    /// Every sample is paired or passed over once. So each column is charged the least that it can
    /// cost, and each row the least that it can add to that.
    #[inline(always)]
    pub fn lower_bound(&self) -> u16 {
        let mut columns = [LARGEST_COST; SAMPLES];
        for row in &self.pair {
            for (least, &cost) in columns.iter_mut().zip(row) {
                *least = cost.min(*least);
            }
        }
        let mut bound = 0;
        for least in &mut columns {
            *least = skip_cost(*least).min(*least);
            bound += *least;
        }
        for (pair, skip) in self.pair.iter().zip(&self.skip) {
            let mut least = u16::MAX;
            for k in 0..SAMPLES {
                least = least.min((pair[k] - columns[k]).min(skip[k]));
            }
            bound += least;
        }
        bound
    }

    #[inline(always)]
    pub fn cyclic_distance<S: Simd>(&self, simd: S) -> u16 {
        let lanes = S::U16_LANES;
        let most = [simd.splat_u16s(Self::MOST); 2];
        let mut least = Self::MOST;
        for start in (0..SAMPLES).step_by(2 * lanes) {
            // The cost of each prefix of the columns, with the rows so far.
            let mut totals = [most; SAMPLES + 1];
            totals[0] = [simd.splat_u16s(0); 2];
            for column in 1..=BAND {
                let skip = load::<S>(&self.skip[SAMPLES - 1][start + column - 1..]);
                totals[column] = add(simd, totals[column - 1], skip);
            }
            for (row, (pair, skip)) in (1_usize..).zip(self.pair.iter().zip(&self.skip)) {
                let (first, last) = (row.saturating_sub(BAND).max(1), SAMPLES.min(row + BAND));
                let (mut corner, mut left) = (totals[first - 1], most);
                if row <= BAND {
                    left = add(simd, corner, load::<S>(&skip[start + SAMPLES - 1..]));
                    totals[0] = left;
                }
                let [pairs, skips] =
                    [pair, skip].map(|costs| costs[start + first - 1..].windows(2 * lanes));
                for (total, (pair, skip)) in totals[first..=last].iter_mut().zip(pairs.zip(skips)) {
                    let (above, skip) = (*total, load::<S>(skip));
                    let paired = add(simd, corner, load::<S>(pair));
                    let from_above = min(simd, paired, add(simd, above, skip));
                    left = min(simd, from_above, add(simd, left, skip));
                    (corner, *total) = (above, left);
                }
            }
            for &total in bytemuck::cast_slice::<_, u16>(&totals[SAMPLES]) {
                least = least.min(total);
            }
        }
        least
    }
}

/// Two vectors, so that one is worked on while the other waits for its last result.
type Lanes<S> = [<S as Simd>::u16s; 2];

#[inline(always)]
fn load<S: Simd>(costs: &[u16]) -> Lanes<S> {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&costs[..2 * S::U16_LANES]))
}

#[inline(always)]
fn add<S: Simd>(simd: S, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    [simd.add_u16s(a[0], b[0]), simd.add_u16s(a[1], b[1])]
}

#[inline(always)]
fn min<S: Simd>(simd: S, a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    [simd.min_u16s(a[0], b[0]), simd.min_u16s(a[1], b[1])]
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn from_one_start(edits: &Edits, start: usize) -> u16 {
        let mut totals = [[Edits::MOST; SAMPLES + 1]; SAMPLES + 1];
        totals[0][0] = 0;
        for i in 0..=SAMPLES {
            for j in (0..=SAMPLES).filter(|&j| i + j > 0 && i.abs_diff(j) <= BAND) {
                let (row, column) =
                    ((i + SAMPLES - 1) % SAMPLES, (start + j + SAMPLES - 1) % SAMPLES);
                let (pair, skip) = (edits.pair[row][column], edits.skip[row][column]);
                let steps = [(1, 1, pair), (1, 0, skip), (0, 1, skip)].into_iter();
                let steps = steps.filter(|&(down, across, _)| down <= i && across <= j);
                let arrivals =
                    steps.map(|(down, across, cost)| totals[i - down][j - across] + cost);
                totals[i][j] = arrivals.min().unwrap();
            }
        }
        totals[SAMPLES][SAMPLES]
    }

    #[test]
    fn every_instruction_set_agrees_with_one_start_at_a_time_and_with_the_bound() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for largest in [3, 60, 200, 400, 3000] {
            let mut edits = Edits::EMPTY;
            for row in 0..SAMPLES {
                edits.set_row(row, &std::array::from_fn(|_| random.random_range(0..largest)));
            }
            let expected = (0..SAMPLES).map(|start| from_one_start(&edits, start)).min().unwrap();
            assert!(edits.lower_bound() <= expected);
            assert_eq!(edits.cyclic_distance(pulp::Scalar::new()), expected);
            #[cfg(target_arch = "x86_64")]
            {
                let avx2 = pulp::x86::V3::try_new().map(|simd| edits.cyclic_distance(simd));
                let avx512 = pulp::x86::V4::try_new().map(|simd| edits.cyclic_distance(simd));
                assert!([avx2, avx512].into_iter().flatten().all(|found| found == expected));
            }
        }
    }
}
