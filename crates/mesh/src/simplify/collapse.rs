//! One edge collapse: what it would change, whether that is allowed, and doing it.

use super::{
    LANES,
    quadric::{Offset, Vertex, in_lane},
    surface::{Kind, REMOVED, Surface, Wedge},
};

/// The cosine of the largest turn of a triangle's normal in one collapse.
const LEAST_COSINE: f32 = 0.3;
/// A triangle of lower quality has no normal to speak of.
const DEGENERATE: f32 = 1e-5;

/// The triangles around an edge. Reused from one edge to the next.
pub(super) struct Collapse {
    ends: [u32; 2],
    /// The triangles that stay: the first end's up to `cuts[0]`, then the second's up to `cuts[1]`.
    kept: Vec<Wedge>,
    cuts: [usize; 2],
    /// The first `lost_count` are the triangles on the edge, seen from its first end.
    lost: Vec<Wedge>,
    lost_count: usize,
    /// For each vertex, `stamp` if it is beside the first end, or one more if opposite the edge.
    marks: Vec<u32>,
    stamp: u32,
    /// For each kept triangle, the offsets of its two fixed corners and of its old moving corner.
    lanes: [[f32; LANES]; 9],
}

impl Collapse {
    pub fn new(surface: &Surface) -> Self {
        Self {
            ends: [0; 2],
            kept: Vec::new(),
            cuts: [0; 2],
            lost: Vec::new(),
            lost_count: 0,
            marks: vec![0; surface.vertices.len()],
            stamp: 0,
            lanes: Default::default(),
        }
    }

    #[inline(always)]
    pub fn gather(&mut self, surface: &Surface, ends @ [first, second]: [u32; 2]) {
        let (first_fan, second_fan) = (surface.fan(first), surface.fan(second));
        let room = first_fan.len() + second_fan.len();
        if self.kept.len() < room {
            self.kept.resize(room, Wedge::default());
            self.lost.resize(room, Wedge::default());
        }
        // Written always and counted if wanted, since branches here cannot be predicted.
        let (mut kept, mut lost) = (0, 0);
        for wedge in first_fan {
            let is_lost = (wedge.next == second) | (wedge.previous == second);
            (self.kept[kept], self.lost[lost]) = (wedge, wedge);
            kept += usize::from(!is_lost & (wedge.next != REMOVED));
            lost += usize::from(is_lost);
        }
        let cut = kept;
        for wedge in second_fan {
            self.kept[kept] = wedge;
            kept += usize::from(
                (wedge.next != first) & (wedge.previous != first) & (wedge.next != REMOVED),
            );
        }
        (self.ends, self.cuts, self.lost_count) = (ends, [cut, kept], lost);
    }

    /// The link condition of Dey, Edelsbrunner, Guha and Nekhayev, *Topology Preserving Edge
    /// Contraction* (1999): the ends have nothing in common but the triangles on the edge.
    #[inline(always)]
    pub fn keeps_topology(&mut self, surface: &Surface) -> bool {
        let second = self.ends[1];
        let joins_borders = self.ends.iter().all(|&v| surface.kinds[v as usize] == Kind::Border);
        if self.cuts[1] == 0 || (joins_borders && self.lost_count == 2) {
            return false;
        }
        if self.stamp >= u32::MAX - 3 {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let (beside, opposite) = (self.stamp, self.stamp + 1);
        let (around_first, around_second) = self.kept[..self.cuts[1]].split_at(self.cuts[0]);
        for wedge in around_first {
            self.marks[wedge.next as usize] = beside;
            self.marks[wedge.previous as usize] = beside;
        }
        for wedge in &self.lost[..self.lost_count] {
            self.marks[(wedge.next ^ wedge.previous ^ second) as usize] = opposite;
        }
        let marks = |w: &Wedge| [self.marks[w.next as usize], self.marks[w.previous as usize]];
        let (mut pinches, mut spans_opposites) = (false, false);
        for [next, previous] in around_second.iter().map(marks) {
            pinches |= (next == beside) | (previous == beside);
            spans_opposites |= (next == opposite) & (previous == opposite);
        }
        !(pinches || (spans_opposites && around_first.iter().any(|w| marks(w) == [opposite; 2])))
    }

    /// Whether, with both ends at `offset` from the first, no triangle turns over and none gets
    /// worse and ends below `least_quality`. Quality is 1 for an equilateral triangle, 0 for a line.
    #[inline(always)]
    pub fn keeps_shape(&mut self, surface: &Surface, offset: Offset, least_quality: f32) -> bool {
        let origin = surface.vertices[self.ends[0] as usize].position;
        let old_corners = [Offset::zeros(), surface.span(self.ends[0], self.ends[1])];
        let relative = |v: u32| surface.offset(&origin, &surface.vertices[v as usize].position);
        for (batch, wedges) in self.kept[..self.cuts[1]].chunks(LANES).enumerate() {
            for (lane, wedge) in wedges.iter().enumerate() {
                let old = old_corners[usize::from(batch * LANES + lane >= self.cuts[0])];
                let corners = [relative(wedge.next), relative(wedge.previous), old];
                for (rows, corner) in self.lanes.chunks_exact_mut(3).zip(corners) {
                    (rows[0][lane], rows[1][lane], rows[2][lane]) = (corner.x, corner.y, corner.z);
                }
            }
            let mut spoiled = 0;
            for lane in 0..LANES {
                let [px, py, pz, qx, qy, qz, x, y, z] = in_lane(&self.lanes, lane);
                let (old_normal, old_quality) = shape([px, py, pz], [qx, qy, qz], [x, y, z]);
                let (normal, quality) = shape([px, py, pz], [qx, qy, qz], offset.into());
                let is_upright = dot(normal, old_normal) > LEAST_COSINE;
                let is_sound = (quality >= least_quality) | (quality >= old_quality);
                let is_fine = (is_upright & is_sound) | (old_quality < DEGENERATE);
                spoiled += u32::from(!is_fine & ((lane as u32) < wedges.len() as u32));
            }
            if spoiled > 0 {
                return false;
            }
        }
        offset.iter().all(|x| x.is_finite())
    }

    /// Prepares for a collapse that breaks the link condition: triangles that would coincide are
    /// lost too, and the whole ring counts as border. False if nothing would be left of the mesh.
    pub fn allow_new_topology(&mut self, surface: &mut Surface) -> bool {
        let kept = &mut self.kept[..self.cuts[1]];
        if kept.is_empty() && self.lost_count == surface.remaining {
            return false;
        }
        let far_edge = |w: &Wedge| (w.next.min(w.previous), w.next.max(w.previous));
        kept.sort_by_key(far_edge);
        for wedge in kept.iter().chain(&self.lost[..self.lost_count]) {
            surface.kinds[wedge.next as usize] = Kind::Border;
            surface.kinds[wedge.previous as usize] = Kind::Border;
        }
        let mut distinct = 0;
        for i in 0..kept.len() {
            if distinct > 0 && far_edge(&kept[distinct - 1]) == far_edge(&kept[i]) {
                self.lost[self.lost_count] = kept[i];
                self.lost_count += 1;
            } else {
                kept[distinct] = kept[i];
                distinct += 1;
            }
        }
        self.cuts = [distinct; 2];
        true
    }

    /// Merges the second end into the first, and moves that by `offset`.
    #[inline(always)]
    pub fn apply(&self, surface: &mut Surface, offset: Offset) {
        let [first, second] = self.ends.map(|v| v as usize);
        let span = surface.span(self.ends[0], self.ends[1]);
        let (stays, goes) = (&surface.vertices[first], &surface.vertices[second]);
        surface.vertices[first] = Vertex {
            position: stays.position + offset.map(f64::from) * surface.unit,
            quadric: stays.quadric.merged(&goes.quadric, span.into(), offset.into()),
        };
        surface.kinds[first] = surface.kinds[first].max(surface.kinds[second]);
        surface.merges.push(self.ends);
        for wedge in &self.lost[..self.lost_count] {
            surface.triangles[wedge.triangle()] = [REMOVED; 3];
        }
        surface.remaining -= self.lost_count;
        surface.set_fan(self.ends[0], &self.kept[..self.cuts[1]]);
    }
}

#[inline(always)]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A triangle's unit normal and its quality. Plain arrays, so that the caller's loop vectorises.
#[inline(always)]
fn shape(p: [f32; 3], q: [f32; 3], apex: [f32; 3]) -> ([f32; 3], f32) {
    let p = [p[0] - apex[0], p[1] - apex[1], p[2] - apex[2]];
    let q = [q[0] - apex[0], q[1] - apex[1], q[2] - apex[2]];
    let n = [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]];
    let length = dot(n, n).sqrt();
    let half_squared_sides = dot(p, p) + dot(q, q) - dot(p, q) + f32::MIN_POSITIVE;
    let inverse = length.recip();
    ([n[0] * inverse, n[1] * inverse, n[2] * inverse], 3.0_f32.sqrt() * length / half_squared_sides)
}
