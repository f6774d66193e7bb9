use crate::Error;

/// So many that few shapes share a bucket with a classmate.
const BUCKETS_PER_CLASSMATE: usize = 32;

/// Finds the places of a query's classmates in its ranking without sorting the row.
///
/// Only the R classmates are sorted. Each of the N shapes is then counted into the gap between two
/// of them, which a table over the range of distances mostly gives at once: O(N log R) at worst.
#[derive(Default)]
pub(crate) struct Ranker {
    /// Distance and position of each classmate, ascending.
    classmates: Vec<(f64, usize)>,
    /// For each bucket, how many classmates lie in lower ones.
    before_bucket: Vec<u32>,
    places: Vec<usize>,
}

impl Ranker {
    /// The ascending places, from 1, of the other `members` in the ranking for `query`.
    ///
    /// `query` and `members` are positions in `shapes`, which holds columns of `row`.
    pub fn places<T: Copy + Into<f64>>(
        &mut self,
        row: &[T],
        shapes: &[usize],
        query: usize,
        members: &[usize],
    ) -> Result<&[usize], Error> {
        let is_nan = |&distance: &T| distance.into().is_nan();
        if row.iter().fold(false, |any, distance| any | is_nan(distance))
            && let Some(&column) = shapes.iter().find(|&&s| s != shapes[query] && is_nan(&row[s]))
        {
            return Err(Error::NotANumber { row: shapes[query], column });
        }
        let Self { classmates, before_bucket, places } = self;
        classmates.clear();
        let others = members.iter().filter(|&&member| member != query);
        classmates.extend(others.map(|&member| (row[shapes[member]].into(), member)));
        classmates.sort_unstable_by(|a, b| a.partial_cmp(b).expect("NaN was refused"));

        let count = (BUCKETS_PER_CLASSMATE * classmates.len()).min(2 * shapes.len());
        let buckets = Buckets::new(classmates, count);
        before_bucket.clear();
        for (rank, &(distance, _)) in classmates.iter().enumerate() {
            before_bucket.resize(buckets.of(distance) + 1, rank as u32);
        }
        before_bucket.resize(count + 1, classmates.len() as u32);

        places.clear();
        places.resize(classmates.len() + 1, 0);
        for positions in [0..query, query + 1..shapes.len()] {
            for (&shape, position) in shapes[positions.clone()].iter().zip(positions) {
                let entry = (row[shape].into(), position);
                let bucket = buckets.of(entry.0);
                let (mut gap, end) =
                    (before_bucket[bucket] as usize, before_bucket[bucket + 1] as usize);
                if gap < end {
                    gap += classmates[gap..end].partition_point(|&mate| mate < entry);
                }
                places[gap] += 1;
            }
        }
        places.pop();
        let mut so_far = 0;
        for place in places.iter_mut() {
            so_far += *place;
            *place = so_far;
        }
        Ok(places)
    }
}

/// Equal steps over the classmates' finite distances, with a spare one at each end.
///
/// Ranks are exact whatever the rounding, since a greater distance never gets a lower bucket.
struct Buckets {
    lowest: f64,
    scale: f64,
    last: f64,
}

impl Buckets {
    fn new(classmates: &[(f64, usize)], count: usize) -> Self {
        let mut finite = classmates.iter().map(|mate| mate.0).filter(|d| d.is_finite());
        let lowest = finite.next().unwrap_or(0.0);
        let scale = (count - 3) as f64 / (finite.next_back().unwrap_or(lowest) - lowest);
        Self { lowest, scale: scale.clamp(f64::MIN_POSITIVE, f64::MAX), last: (count - 1) as f64 }
    }

    fn of(&self, distance: f64) -> usize {
        // Adding 2⁵² leaves the rounded value in the low bits, and is quicker than a cast.
        let bucket = ((distance - self.lowest) * self.scale + 1.0).clamp(0.0, self.last);
        (bucket + (1_u64 << 52) as f64).to_bits() as u32 as usize
    }
}
