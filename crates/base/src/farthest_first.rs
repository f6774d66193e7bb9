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
    let Some(&(mut next)) = items.first() else { return Vec::new() };
    let mut gaps: Vec<Gap> = items.iter().map(|item| gap(item, &next)).collect();
    let pick = |_| {
        let (taken, mut widest) = (next, Gap::default());
        for (least, item) in gaps.iter_mut().zip(items) {
            let own = gap(item, &taken);
            *least = if own < *least { own } else { *least };
            if *least > widest {
                (widest, next) = (*least, *item);
            }
        }
        taken
    };
    (0..count).map(pick).collect()
}
