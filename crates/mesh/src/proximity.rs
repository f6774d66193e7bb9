use std::sync::OnceLock;

use crate::{
    Mesh, Point, Vector,
    box_tree::{BoxTree, TRIANGLE, WIDTH, greater},
    with_simd,
};

/// The point of a shape that is closest to a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Closest {
    /// Where it is.
    pub position: Point,
    /// How far it is from the query.
    pub distance: f64,
    /// The number of its triangle, or its own number in a cloud. See [`Mesh::element`].
    pub element: u32,
    /// Its barycentric weights, as [`Mesh::colour_at`] takes them.
    pub weights: [f32; 3],
}

/// Exact closest points on a mesh's triangles, or among a cloud's points.
#[derive(Debug, Clone)]
pub struct Proximity {
    mesh: Mesh,
    boxes: OnceLock<BoxTree>,
}

impl Proximity {
    /// The first query builds a hierarchy of boxes, in O(n log n).
    pub fn new(mesh: Mesh) -> Self {
        Self { boxes: OnceLock::new(), mesh }
    }

    /// The shape that is searched.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The closest point; none if the shape is empty or the distance is not finite.
    pub fn closest(&self, query: &Point) -> Option<Closest> {
        self.closest_within(query, f64::INFINITY)
    }

    /// The closest point, if it is nearer than `radius`. A small radius is faster.
    pub fn closest_within(&self, query: &Point, radius: f64) -> Option<Closest> {
        if !(radius > 0.0 && query.iter().all(|x| x.is_finite())) {
            return None;
        }
        with_simd(
            #[inline(always)]
            || self.traverse(query, radius * radius),
        )
    }

    #[inline(always)]
    fn traverse(&self, query: &Point, mut least: f64) -> Option<Closest> {
        let BoxTree { nodes, centre, inverse_size } =
            self.boxes.get_or_init(|| BoxTree::new(&self.mesh));
        let local: [f32; 3] =
            ((query - centre) * *inverse_size).map(|x| x.clamp(-1e15, 1e15) as f32).into();
        // The factor covers rounding far from the boxes, and the cap keeps spare children out.
        let in_boxes =
            |squared: f64| ((squared * inverse_size * inverse_size * 1.00001) as f32).min(f32::MAX);
        let (mut bound, mut best) = (in_boxes(least), None);
        // Eight levels hold the largest mesh, and each leaves at most its siblings waiting.
        let mut stack = [(0.0_f32, 0_u32); 8 * WIDTH];
        stack[0].1 = nodes.len() as u32 - 1;
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            let (gap, child) = stack[waiting];
            if gap > bound {
                continue;
            }
            if child & TRIANGLE != 0 {
                let element = child ^ TRIANGLE;
                let (offset, weights) =
                    offset_to(&self.mesh.corners(&self.mesh.element(element)), query);
                if offset.norm_squared() < least {
                    least = offset.norm_squared();
                    (bound, best) = (in_boxes(least), Some((element, offset, weights)));
                }
                continue;
            }
            let node = &nodes[child as usize];
            let (mut gaps, mut reached) = ([0.0; WIDTH], 0_u32);
            for (lane, sum) in gaps.iter_mut().enumerate() {
                for ([low, high], x) in node.planes.iter().zip(local) {
                    let gap = greater(greater(low[lane] - x, x - high[lane]), 0.0);
                    *sum += gap * gap;
                }
                reached |= u32::from(*sum <= bound) << lane;
            }
            let siblings = waiting;
            while reached != 0 {
                let lane = reached.trailing_zeros() as usize % WIDTH;
                reached &= reached - 1;
                stack[waiting] = (gaps[lane], node.children[lane]);
                if waiting > siblings && stack[waiting - 1].0 < gaps[lane] {
                    stack.swap(waiting - 1, waiting);
                }
                waiting += 1;
            }
        }
        best.map(|(element, offset, weights)| Closest {
            position: query + offset,
            distance: least.sqrt(),
            element,
            weights: weights.map(|weight| weight as f32),
        })
    }
}

/// The way from `query` to the closest point of a triangle, and that point's barycentric weights.
#[inline(always)]
pub(crate) fn offset_to(corners: &[Point; 3], query: &Point) -> (Vector, [f64; 3]) {
    let [a, b, c] = *corners;
    let (ab, ac, to_query) = (b - a, c - a, query - a);
    let normal = ab.cross(&ac);
    let mut weights = [-1.0; 3];
    // A thinner triangle has a normal made of rounding, and is as good as its sides.
    if normal.norm_squared() > 1e-20 * ab.norm_squared() * ac.norm_squared() {
        let dual = normal * normal.norm_squared().recip();
        let (v, w) = (to_query.cross(&ac).dot(&dual), ab.cross(&to_query).dot(&dual));
        weights = [1.0 - v - w, v, w];
        if (weights[0] >= 0.0) & (v >= 0.0) & (w >= 0.0) {
            return (ab * v + ac * w - to_query, weights);
        }
    }
    let mut best = (-to_query, [1.0, 0.0, 0.0]);
    for (opposite, from, to) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if weights[opposite] < 0.0 {
            let (side, start) = (corners[to] - corners[from], corners[from] - query);
            let along = -start.dot(&side) / side.norm_squared();
            let along = if along > 0.0 { along.min(1.0) } else { 0.0 };
            let offset = start + side * along;
            if offset.norm_squared() < best.0.norm_squared() {
                best = (offset, [0.0; 3]);
                (best.1[from], best.1[to]) = (1.0 - along, along);
            }
        }
    }
    best
}
