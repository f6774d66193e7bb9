use crate::{
    Mesh, Point, Vector,
    box_tree::{BoxTree, TRIANGLE, WIDTH, greater, lesser},
    with_simd,
};

/// Barycentric overlap between neighbours, so that no ray slips through an edge.
const OVERLAP: f64 = 1e-9;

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
    boxes: BoxTree,
}

impl<'a> RayCaster<'a> {
    /// Builds the hierarchy in O(n log n).
    pub fn new(mesh: &'a Mesh) -> Self {
        Self { mesh, boxes: BoxTree::new(mesh) }
    }

    /// The first hit farther than `min_distance` from `origin` along `direction`, which may have
    /// any length but zero.
    ///
    /// To cast from the surface itself, pass a `min_distance` of about 10⁻⁶ of the shape's size.
    pub fn cast(&self, origin: &Point, direction: &Vector, min_distance: f64) -> Option<Hit> {
        let direction = direction.try_normalize(0.0)?;
        // The boxes see the ray from its point nearest the centre, where `f32` is most precise.
        let advance = (self.boxes.centre - origin).dot(&direction);
        let start = (origin - self.boxes.centre + direction * advance) * self.boxes.inverse_size;
        if self.mesh.is_point_cloud() || start.norm_squared().is_nan() || start.norm_squared() > 1.0
        {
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
        let local = |distance: f64| ((distance - ray.advance) * self.boxes.inverse_size) as f32;
        let start: [f32; 3] = ray.start.map(|x| x as f32).into();
        let slope: [f32; 3] = ray.direction.map(|x| (x as f32).recip().clamp(-1e30, 1e30)).into();
        let fronts = slope.map(|slope| usize::from(slope < 0.0));
        let (near, mut far) = (local(ray.min_distance), f32::MAX);
        let mut best = Hit { distance: f64::INFINITY, triangle: 0 };
        // Eight levels hold the largest mesh, and each leaves at most its siblings waiting.
        let mut stack = [(0.0_f32, 0_u32); 8 * WIDTH];
        stack[0] = (near, self.boxes.nodes.len() as u32 - 1);
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            if stack[waiting].0 > far {
                continue;
            }
            let node = &self.boxes.nodes[stack[waiting].1 as usize];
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
