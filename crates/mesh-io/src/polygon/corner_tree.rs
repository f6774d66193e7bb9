//! A k-d tree that finds the corners of a polygon inside a triangle.

pub(super) type Flat = [f64; 2];

const LEAF_SIZE: usize = 8;

/// Twice the signed area of a triangle; positive if it runs anticlockwise.
#[inline]
pub(super) fn turn(a: Flat, b: Flat, c: Flat) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub(super) struct CornerTree {
    corners: Vec<(Flat, usize)>,
    /// The bounding box of each node. Node k has the children 2k + 1 and 2k + 2.
    boxes: Vec<[Flat; 2]>,
}

fn bounds(points: impl Iterator<Item = Flat>) -> [Flat; 2] {
    points.fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

impl CornerTree {
    /// Takes positions and the numbers by which to report them.
    pub fn new(mut corners: Vec<(Flat, usize)>) -> Self {
        let leaves = corners.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut boxes = vec![[[0.0; 2]; 2]; 2 * leaves];
        split(&mut corners, 0, &mut boxes);
        Self { corners, boxes }
    }

    /// Whether `test` holds for a corner that may lie in the anticlockwise `triangle`. Adds the
    /// nodes that it visits to `steps`.
    pub fn any_near(
        &self,
        triangle: [Flat; 3],
        steps: &mut usize,
        test: impl Fn(Flat, usize) -> bool,
    ) -> bool {
        let [least, most] = bounds(triangle.into_iter());
        let mut overlaps = |[low, high]: [Flat; 2]| {
            *steps += 1;
            (0..2).all(|axis| low[axis] <= most[axis] && least[axis] <= high[axis])
                && (0..3).all(|edge| {
                    let (a, b) = (triangle[edge], triangle[(edge + 1) % 3]);
                    let x = if b[1] > a[1] { low[0] } else { high[0] };
                    let y = if b[0] > a[0] { high[1] } else { low[1] };
                    turn(a, b, [x, y]) >= 0.0
                })
        };
        self.search(&self.corners, 0, &mut overlaps, &test)
    }

    fn search(
        &self,
        corners: &[(Flat, usize)],
        node: usize,
        overlaps: &mut impl FnMut([Flat; 2]) -> bool,
        test: &impl Fn(Flat, usize) -> bool,
    ) -> bool {
        if !overlaps(self.boxes[node]) {
            return false;
        }
        if corners.len() <= LEAF_SIZE {
            return corners.iter().any(|&(position, number)| test(position, number));
        }
        let (left, right) = corners.split_at(corners.len() / 2);
        self.search(left, 2 * node + 1, overlaps, test)
            || self.search(right, 2 * node + 2, overlaps, test)
    }
}

fn split(corners: &mut [(Flat, usize)], node: usize, boxes: &mut [[Flat; 2]]) {
    let [low, high] = bounds(corners.iter().map(|corner| corner.0));
    boxes[node] = [low, high];
    if corners.len() > LEAF_SIZE {
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        let middle = corners.len() / 2;
        corners.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (left, right) = corners.split_at_mut(middle);
        split(left, 2 * node + 1, boxes);
        split(right, 2 * node + 2, boxes);
    }
}
