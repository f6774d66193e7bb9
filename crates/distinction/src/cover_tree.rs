//! Nearest regions by a cover tree.

use shapeprint_mesh::with_simd;

use crate::{
    Error, MOST_SHAPES, SCALES, Signature,
    basis::{CODE, LENGTH},
    error::check_range,
    neighbours::{Key, insert, key, shape_of},
};

/// A node covers a ball this many times as wide as its children do.
const BASE: f32 = 1.3;
/// Covers the rounding of square roots.
const SLACK: f32 = 1e-2;

/// The regions of one scale in a cover tree, which takes shapes one at a time.
///
/// After Beygelzimer, Kakade and Langford, *Cover Trees for Nearest Neighbor* (2006), with one node
/// for each region as in Izbicki and Shelton, *Faster Cover Trees* (2015). Searches are exact.
#[derive(Debug, Clone)]
pub struct CoverTree {
    scale: usize,
    shapes: usize,
    /// The top level. No distance is too large for it.
    roots: Vec<Node>,
}

#[derive(Debug, Clone)]
struct Node {
    code: [u8; CODE],
    shape: u16,
    /// The distance to the farthest descendant.
    reach: f32,
    children: Vec<Node>,
}

impl Node {
    #[inline(always)]
    fn square(&self, code: &[u8; CODE]) -> i32 {
        let gaps = self.code.iter().zip(code).map(|(&a, &b)| i32::from(a) - i32::from(b));
        gaps.map(|gap| gap * gap).sum()
    }
}

impl CoverTree {
    /// An empty tree for the regions of one scale.
    pub fn new(scale: usize) -> Result<Self, Error> {
        check_range("scale", scale, 0..=SCALES - 1)?;
        Ok(Self { scale, shapes: 0, roots: Vec::new() })
    }

    /// Adds a shape's regions. Shapes are numbered as they come.
    pub fn insert(&mut self, shape: &Signature) -> Result<(), Error> {
        check_range("shapes", self.shapes + 1, 1..=MOST_SHAPES)?;
        for site in 0..shape.sites.len() {
            let (code, shape) = (self.code(shape, site), self.shapes as u16);
            let (mut siblings, mut radius) = (&mut self.roots, 2.0 * LENGTH);
            // Below a radius of 1 only equal codes are covered, and they would form a chain.
            while radius >= 1.0
                && let Some((square, nearest)) =
                    siblings.iter().zip(0..).map(|(node, at)| (node.square(&code), at)).min()
                && square as f32 <= radius * radius
            {
                let node: &mut Node = &mut siblings[nearest];
                node.reach = node.reach.max((square as f32).sqrt());
                (siblings, radius) = (&mut node.children, radius / BASE);
            }
            siblings.push(Node { code, shape, reach: 0.0, children: Vec::new() });
        }
        self.shapes += 1;
        Ok(())
    }

    /// The `count` shapes with the regions nearest to the one at a site of `query`, nearest first.
    pub fn nearest(
        &self,
        query: &Signature,
        site: usize,
        count: usize,
    ) -> Result<Vec<usize>, Error> {
        check_range("site", site, 0..=query.sites.len() - 1)?;
        Ok(self.keys(query, site, count.min(self.shapes), None).into_iter().map(shape_of).collect())
    }

    pub(crate) fn keys(
        &self,
        query: &Signature,
        site: usize,
        count: usize,
        without: Option<usize>,
    ) -> Vec<Key> {
        let (code, mut best) = (self.code(query, site), vec![Key::MAX; count]);
        let mut waiting = vec![(0, 0, &self.roots)];
        with_simd(
            #[inline(always)]
            || {
                while let Some(((_, bound, nodes), &limit)) = waiting.pop().zip(best.last()) {
                    if bound > limit {
                        continue;
                    }
                    let siblings = waiting.len();
                    for node in nodes {
                        let (square, shape) = (node.square(&code), usize::from(node.shape));
                        if key(square, shape) < limit && Some(shape) != without {
                            offer(&mut best, key(square, shape));
                        }
                        if !node.children.is_empty() {
                            let gap = ((square as f32).sqrt() - node.reach - SLACK).max(0.0);
                            let bound = key((gap * gap) as i32, 0);
                            waiting.extend((bound <= limit).then_some((
                                -square,
                                bound,
                                &node.children,
                            )));
                        }
                    }
                    waiting[siblings..].sort_unstable_by_key(|entry| entry.0);
                }
            },
        );
        best
    }

    fn code(&self, shape: &Signature, site: usize) -> [u8; CODE] {
        let row = shape.codes[self.scale].row(site);
        std::array::from_fn(|byte| row[byte])
    }
}

/// Each shape is listed once, by its nearest region.
fn offer(best: &mut [Key], key: Key) {
    let listed = best.iter().position(|&other| shape_of(other) == shape_of(key));
    let end = listed.map_or(best.len(), |place| place + 1);
    insert(&mut best[..end], key);
}
