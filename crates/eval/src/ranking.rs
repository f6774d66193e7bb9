use crate::Error;

/// Finds the places of a query's classmates in its ranking without sorting the row.
///
/// Only the R classmates are sorted. Each of the N shapes is then counted into the gap between two
/// of them, in O(N log R).
pub(crate) struct Ranker<T> {
    /// Distance and position of each classmate, ascending.
    classmates: Vec<(T, usize)>,
    /// The same distances alone, which are quicker to search.
    thresholds: Vec<T>,
    places: Vec<usize>,
}

/// Searches that advance in step, so that the processor overlaps their loads.
const LANES: usize = 8;

impl<T: Copy + PartialOrd> Ranker<T> {
    pub fn new() -> Self {
        Self { classmates: Vec::new(), thresholds: Vec::new(), places: Vec::new() }
    }

    /// The ascending places, from 1, of the other `members` in the ranking for `query`.
    ///
    /// `query` and `members` are positions in `shapes`, which holds columns of `row`.
    pub fn places(
        &mut self,
        row: &[T],
        shapes: &[usize],
        query: usize,
        members: &[usize],
    ) -> Result<&[usize], Error> {
        let is_nan = |distance: &T| distance.partial_cmp(distance).is_none();
        if row.iter().fold(false, |any, distance| any | is_nan(distance))
            && let Some(&column) = shapes.iter().find(|&&s| s != shapes[query] && is_nan(&row[s]))
        {
            return Err(Error::NotANumber { row: shapes[query], column });
        }
        self.classmates.clear();
        self.classmates
            .extend(members.iter().filter(|&&m| m != query).map(|&m| (row[shapes[m]], m)));
        self.classmates.sort_unstable_by(|a, b| a.partial_cmp(b).expect("NaN was refused"));
        self.thresholds.clear();
        self.thresholds.extend(self.classmates.iter().map(|&(distance, _)| distance));

        self.places.clear();
        self.places.resize(self.classmates.len() + 1, 0);
        self.count_into_gaps(row, &shapes[..query], 0);
        self.count_into_gaps(row, &shapes[query + 1..], query + 1);
        self.places.pop();
        let mut so_far = 0;
        for place in &mut self.places {
            so_far += *place;
            *place = so_far;
        }
        Ok(&self.places)
    }

    fn count_into_gaps(&mut self, row: &[T], shapes: &[usize], first_position: usize) {
        let (batches, rest) = shapes.as_chunks::<LANES>();
        for (batch, position) in batches.iter().zip((first_position..).step_by(LANES)) {
            self.count_batch(batch.map(|shape| row[shape]), position);
        }
        for (&shape, position) in rest.iter().zip(first_position + batches.len() * LANES..) {
            self.count_batch([row[shape]], position);
        }
    }

    #[inline(always)]
    fn count_batch<const N: usize>(&mut self, distances: [T; N], first_position: usize) {
        let thresholds = self.thresholds.as_slice();
        let mut gaps = [0; N];
        let mut span = thresholds.len();
        while span > 1 {
            let half = span / 2;
            for (gap, distance) in gaps.iter_mut().zip(distances) {
                let beyond = thresholds[*gap + half - 1] < distance;
                *gap = std::hint::select_unpredictable(beyond, *gap + half, *gap);
            }
            span -= half;
        }
        for (lane, (gap, distance)) in gaps.into_iter().zip(distances).enumerate() {
            let gap = if thresholds[gap] == distance {
                self.classmates.partition_point(|&mate| mate < (distance, first_position + lane))
            } else {
                gap + usize::from(thresholds[gap] < distance)
            };
            self.places[gap] += 1;
        }
    }
}
