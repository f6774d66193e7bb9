//! The shapes that are most like each one as a whole. Without labels, they stand in for its class.

use shapeprint_vectors::Neighbour;

use crate::Signature;

/// How many count. One more is kept, so that any shape can be left out.
pub(crate) const PEERS: usize = 8;

/// How many are kept for each of `shapes` shapes.
pub(crate) fn kept(shapes: usize) -> usize {
    (PEERS + 1).min(shapes.saturating_sub(1))
}

/// The peers of one shape, nearest first and then by number. They must be among the `candidates`.
pub(crate) fn nearest(
    shapes: &[Signature],
    shape: usize,
    candidates: impl Iterator<Item = usize>,
) -> impl Iterator<Item = u32> {
    let measured = |other: usize| Neighbour {
        index: other as u32,
        distance: shapes[shape].whole_distance(&shapes[other]),
    };
    let mut others: Vec<_> = candidates.filter(|&other| other != shape).map(measured).collect();
    others.sort_unstable();
    others.into_iter().take(kept(shapes.len())).map(|other| other.index)
}
