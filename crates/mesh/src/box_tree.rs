//! The hierarchy of boxes behind ray casting and closest points.

use crate::{Bounds, Mesh, Point};

pub(crate) const WIDTH: usize = 16;
/// Boxes grow by this share of the shape's size, which covers all rounding in `f32`.
const PADDING: f32 = 2e-6;
/// Marks a child as a triangle, or a point of a cloud, rather than a node.
pub(crate) const TRIANGLE: u32 = 1 << 31;

#[derive(Debug, Clone)]
pub(crate) struct BoxTree {
    /// Children come before their parents, so the root is last.
    pub nodes: Vec<Node>,
    /// The origin and unit of the boxes' coordinates.
    pub centre: Point,
    pub inverse_size: f64,
}

#[derive(Debug, Clone)]
#[repr(align(64))]
pub(crate) struct Node {
    /// For each axis, the low and the high plane of each child. A spare child's box is inside out.
    pub planes: [[[f32; WIDTH]; 2]; 3],
    pub children: [u32; WIDTH],
}

#[derive(Clone, Copy)]
struct Child {
    low: [f32; 3],
    high: [f32; 3],
    id: u32,
}

impl Child {
    const SPARE: Self = Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3], id: 0 };

    fn including(self, low: [f32; 3], high: [f32; 3]) -> Self {
        let low = [0, 1, 2].map(|axis| lesser(self.low[axis], low[axis]));
        Self { low, high: [0, 1, 2].map(|axis| greater(self.high[axis], high[axis])), ..self }
    }
}

#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl BoxTree {
    pub fn new(mesh: &Mesh) -> Self {
        let bounds = mesh.bounds().unwrap_or(Bounds { min: Point::origin(), max: Point::origin() });
        let centre = bounds.centre();
        let inverse_size = bounds.extent().max().max(f64::MIN_POSITIVE).recip();
        let local = |p: &Point| ((p - centre) * inverse_size).map(|x| x as f32).into();
        let points: Vec<[f32; 3]> = mesh.positions().iter().map(local).collect();
        let boxed = |t: u32| {
            mesh.element(t).iter().fold(Child { id: TRIANGLE | t, ..Child::SPARE }, |child, &v| {
                let p = points[v as usize];
                child.including(p.map(|x| x - PADDING), p.map(|x| x + PADDING))
            })
        };
        let boxes: Vec<Child> = (0..mesh.elements() as u32).map(boxed).collect();
        let centres = boxes.iter().map(|b| [0, 1, 2].map(|axis| b.low[axis] + b.high[axis]));
        let mut builder = Builder {
            centres: centres.collect(),
            nodes: Vec::with_capacity(boxes.len() / (WIDTH - 2) + 1),
            boxes,
        };
        builder.node(&mut (0..mesh.elements() as u64).collect::<Vec<_>>());
        Self { nodes: builder.nodes, centre, inverse_size }
    }
}

/// Works on keys that hold a triangle's number below its place along the current axis.
struct Builder {
    boxes: Vec<Child>,
    centres: Vec<[f32; 3]>,
    nodes: Vec<Node>,
}

impl Builder {
    fn node(&mut self, keys: &mut [u64]) -> Child {
        let mut children = [Child::SPARE; WIDTH];
        if keys.len() <= WIDTH {
            let boxes = keys.iter().map(|&key| self.boxes[key as u32 as usize]);
            children.iter_mut().zip(boxes).for_each(|(child, triangle)| *child = triangle);
        } else {
            let capacity = WIDTH.pow((keys.len() - 1).ilog(WIDTH));
            self.divide(keys, &mut children[..keys.len().div_ceil(capacity)]);
        }
        let planes = |axis: usize| [children.map(|c| c.low[axis]), children.map(|c| c.high[axis])];
        let whole = Child { id: self.nodes.len() as u32, ..Child::SPARE };
        self.nodes.push(Node { planes: [0, 1, 2].map(planes), children: children.map(|c| c.id) });
        children.iter().fold(whole, |whole, child| whole.including(child.low, child.high))
    }

    /// Shares the triangles evenly among `children` by cuts across the longest axis.
    fn divide(&mut self, keys: &mut [u64], children: &mut [Child]) {
        if let [child] = children {
            *child = self.node(keys);
            return;
        }
        let centre = |key: u64| self.centres[key as u32 as usize];
        let Child { low, high, .. } =
            keys.iter().fold(Child::SPARE, |span, &key| span.including(centre(key), centre(key)));
        let axis = nalgebra::Vector3::from([0, 1, 2].map(|axis| high[axis] - low[axis])).imax();
        for key in keys.iter_mut() {
            *key = u64::from((centre(*key)[axis] - low[axis]).to_bits()) << 32 | *key & 0xFFFF_FFFF;
        }
        let cut = keys.len() * (children.len() / 2) / children.len();
        keys.select_nth_unstable(cut);
        let (first, second) = children.split_at_mut(children.len() / 2);
        self.divide(&mut keys[..cut], first);
        self.divide(&mut keys[cut..], second);
    }
}
