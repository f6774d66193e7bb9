/// Items sorted into numbered groups by a counting sort, in the order given within each group.
#[derive(Debug, Clone)]
pub struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Sorts `(group, item)` pairs, of which there are fewer than 2³², into `count` groups.
    ///
    /// # Panics
    /// If a group number is `count` or more.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        // Counted two places up, so that the cursors of the second pass end as the starts.
        let mut starts = vec![0_u32; count + 2];
        pairs.clone().for_each(|(group, _)| starts[group as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![T::default(); total as usize];
        pairs.for_each(|(group, item)| {
            let cursor = &mut starts[group as usize + 1];
            items[*cursor as usize] = item;
            *cursor += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// The number of groups, empty ones included.
    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of one group.
    #[inline]
    pub fn of(&self, group: usize) -> &[T] {
        &self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// The items of one group, to change or reorder.
    #[inline]
    pub fn of_mut(&mut self, group: usize) -> &mut [T] {
        &mut self.items[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    /// All items, group after group.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where each group starts, with the end of the last, and the items.
    pub fn into_parts(self) -> (Vec<u32>, Vec<T>) {
        (self.starts, self.items)
    }
}
