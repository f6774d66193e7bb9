//! Spreads what is known at some vertices to the rest.

/// Each of `count` vertices takes the label of the known vertex that is the fewest edges away.
///
/// `known` holds vertices with their labels, and the first label of a vertex counts.
pub fn flood<I: Iterator<Item = u32>>(
    count: usize,
    neighbours: impl Fn(usize) -> I,
    known: impl Iterator<Item = [u32; 2]>,
) -> Vec<Option<u32>> {
    let mut labels = vec![None; count];
    let mut queue: Vec<_> = known.collect();
    let mut next = 0;
    while let Some(&[vertex, label]) = queue.get(next) {
        if labels[vertex as usize].is_none() {
            labels[vertex as usize] = Some(label);
            let open =
                neighbours(vertex as usize).filter(|&other| labels[other as usize].is_none());
            queue.extend(open.map(|other| [other, label]));
        }
        next += 1;
    }
    labels
}
