use crate::{Bounds, Mesh, Point, Vector, with_simd};

const WIDTH: usize = 16;
/// Boxes grow by this share of the shape's size, which covers all rounding in `f32`.
const PADDING: f32 = 2e-6;
/// Barycentric overlap between neighbours, so that no ray slips through an edge.
const OVERLAP: f64 = 1e-9;
/// Marks a child as a triangle rather than a node.
const TRIANGLE: u32 = 1 << 31;

/// Where a ray meets a mesh.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// From the ray's origin, in the mesh's units.
    pub distance: f64,
    /// The number of the triangle.
    pub triangle: u32,
}

/// A hierarchy of boxes over a mesh's triangles, for casting many rays.
///
/// Sixteen boxes are tested at once in `f32`, and triangles in `f64` after Möller and Trumbore,
/// *Fast, Minimum Storage Ray/Triangle Intersection* (1997). Both faces of a triangle count.
#[derive(Debug, Clone)]
pub struct RayCaster<'a> {
    mesh: &'a Mesh,
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    centre: Point,
    inverse_size: f64,
}

#[derive(Debug, Clone)]
#[repr(align(64))]
struct Node {
    /// For each axis, the low and the high plane of each child. A spare child's box is inside out.
    planes: [[[f32; WIDTH]; 2]; 3],
    children: [u32; WIDTH],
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
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl<'a> RayCaster<'a> {
    /// Builds the hierarchy in O(n log n).
    pub fn new(mesh: &'a Mesh) -> Self {
        let bounds = mesh.bounds().unwrap_or(Bounds { min: Point::origin(), max: Point::origin() });
        let centre = bounds.centre();
        let inverse_size = bounds.extent().max().max(f64::MIN_POSITIVE).recip();
        let local = |p: &Point| ((p - centre) * inverse_size).map(|x| x as f32).into();
        let points: Vec<[f32; 3]> = mesh.positions().iter().map(local).collect();
        let boxed = |(triangle, t): (&[u32; 3], u32)| {
            triangle.iter().fold(Child { id: TRIANGLE | t, ..Child::SPARE }, |child, &v| {
                let p = points[v as usize];
                child.including(p.map(|x| x - PADDING), p.map(|x| x + PADDING))
            })
        };
        let boxes: Vec<Child> = mesh.triangles().iter().zip(0..).map(boxed).collect();
        let centres = boxes.iter().map(|b| [0, 1, 2].map(|axis| b.low[axis] + b.high[axis]));
        let mut builder = Builder {
            centres: centres.collect(),
            nodes: Vec::with_capacity(boxes.len() / (WIDTH - 2) + 1),
            boxes,
        };
        builder.node(&mut (0..mesh.triangles().len() as u64).collect::<Vec<_>>());
        Self { mesh, nodes: builder.nodes, centre, inverse_size }
    }

    /// The first hit farther than `min_distance` from `origin` along `direction`, which may have
    /// any length but zero.
    ///
    /// To cast from the surface itself, pass a `min_distance` of about 10⁻⁶ of the shape's size.
    pub fn cast(&self, origin: &Point, direction: &Vector, min_distance: f64) -> Option<Hit> {
        let direction = direction.try_normalize(0.0)?;
        // The boxes see the ray from its point nearest the centre, where `f32` is most precise.
        let advance = (self.centre - origin).dot(&direction);
        let start = (origin - self.centre + direction * advance) * self.inverse_size;
        if start.norm_squared().is_nan() || start.norm_squared() > 1.0 {
            return None;
        }
        let ray = Ray { origin: *origin, direction, min_distance, advance, start };
        with_simd(
            #[inline(always)]
            || self.traverse(&ray),
        )
    }

    #[inline(always)]
    fn traverse(&self, ray: &Ray) -> Option<Hit> {
        let local = |distance: f64| ((distance - ray.advance) * self.inverse_size) as f32;
        let start: [f32; 3] = ray.start.map(|x| x as f32).into();
        let slope: [f32; 3] = ray.direction.map(|x| (x as f32).recip().clamp(-1e30, 1e30)).into();
        let fronts = slope.map(|slope| usize::from(slope < 0.0));
        let (near, mut far) = (local(ray.min_distance), f32::MAX);
        let mut best = Hit { distance: f64::INFINITY, triangle: 0 };
        // Eight levels hold the largest mesh, and each leaves at most its siblings waiting.
        let mut stack = [(0.0_f32, 0_u32); 8 * WIDTH];
        stack[0] = (near, self.nodes.len() as u32 - 1);
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            if stack[waiting].0 > far {
                continue;
            }
            let node = &self.nodes[stack[waiting].1 as usize];
            let (mut enter, mut crossed) = ([0.0; WIDTH], 0_u32);
            for (lane, enter) in enter.iter_mut().enumerate() {
                let (mut from, mut to) = (near, far);
                for axis in 0..3 {
                    let reach =
                        |side: usize| (node.planes[axis][side][lane] - start[axis]) * slope[axis];
                    from = greater(from, reach(fronts[axis]));
                    to = lesser(to, reach(1 - fronts[axis]));
                }
                *enter = from;
                crossed |= u32::from(from <= to) << lane;
            }
            let siblings = waiting;
            while crossed != 0 {
                let lane = crossed.trailing_zeros() as usize % WIDTH;
                crossed &= crossed - 1;
                let child = node.children[lane];
                if child & TRIANGLE == 0 {
                    stack[waiting] = (enter[lane], child);
                    if waiting > siblings && stack[waiting - 1].0 < enter[lane] {
                        stack.swap(waiting - 1, waiting);
                    }
                    waiting += 1;
                    continue;
                }
                let triangle = child ^ TRIANGLE;
                let distance = ray.to(self.mesh.corners(&self.mesh.triangles()[triangle as usize]));
                if (distance, triangle) < (best.distance, best.triangle) {
                    (best, far) = (Hit { distance, triangle }, local(distance));
                }
            }
        }
        best.distance.is_finite().then_some(best)
    }
}

struct Ray {
    origin: Point,
    direction: Vector,
    min_distance: f64,
    /// How far along the ray `start` is.
    advance: f64,
    /// In the frame of the boxes.
    start: Vector,
}

impl Ray {
    /// Infinity for a miss.
    #[inline(always)]
    fn to(&self, [a, b, c]: [Point; 3]) -> f64 {
        let (ab, ac, offset) = (b - a, c - a, self.origin - a);
        let (normal, moment) = (ab.cross(&ac), offset.cross(&self.direction));
        let inverse = -normal.dot(&self.direction).recip();
        let (u, v) = (ac.dot(&moment) * inverse, -ab.dot(&moment) * inverse);
        let distance = offset.dot(&normal) * inverse;
        let is_inside = (u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0 + OVERLAP);
        if is_inside & (distance > self.min_distance) { distance } else { f64::INFINITY }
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
