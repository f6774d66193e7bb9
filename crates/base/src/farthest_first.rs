/// Picks `count` items: the first, and then always the farthest from those before it. The last one
/// repeats once the distinct items run out.
///
/// `gap` is anything that rises with distance from a default of zero, such as its square. Gonzalez,
/// *Clustering to Minimize the Maximum Intercluster Distance* (1985).
pub fn farthest_first<T: Copy, Gap: Copy + Default + PartialOrd>(
    items: &[T],
    count: usize,
    gap: impl Fn(&T, &T) -> Gap,
) -> Vec<T> {
    let mut picked: Vec<T> = items.iter().copied().take(count.min(1)).collect();
    let mut gaps = vec![Gap::default(); items.len()];
    while let Some(&last) = picked.last().filter(|_| picked.len() < count) {
        let (is_first, mut next, mut widest) = (picked.len() == 1, last, Gap::default());
        for (least, item) in gaps.iter_mut().zip(items) {
            let own = gap(item, &last);
            *least = if is_first || own < *least { own } else { *least };
            if *least > widest {
                (widest, next) = (*least, *item);
            }
        }
        picked.push(next);
    }
    picked
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn each_pick_but_the_last_is_measured_once_against_each_item() {
        let calls = Cell::new(0);
        let gap = |a: &u8, b: &u8| {
            calls.set(calls.get() + 1);
            a.abs_diff(*b)
        };
        assert_eq!(farthest_first(&[3, 0, 9, 9], 5, gap), [3, 9, 0, 0, 0]);
        assert!(farthest_first(&[3], 0, gap).is_empty() && farthest_first(&[], 2, gap).is_empty());
        assert_eq!(calls.get(), 4 * 4);
    }
}
