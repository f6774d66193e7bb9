//! One edge collapse: what it would change, whether that is allowed, and doing it.

use super::{
    lanes::{LANES, in_lane, set_lane},
    quadric::{Offset, Vertex},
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
    /// For each kept triangle, the coordinates of its two fixed corners.
    lanes: [[f64; LANES]; 6],
}

impl Collapse {
    pub fn new(surface: &Surface) -> Self {
        Self {
            ends: [0; 2],
            kept: Vec::new(),
            cuts: [0; 2],
            lost: Vec::new(),
            lost_count: 0,
            marks: vec![0; surface.vertices.len() + 1],
            stamp: 0,
            lanes: Default::default(),
        }
    }

    /// Collects the triangles around an edge, and returns whether collapsing it keeps the topology.
    ///
    /// That is the link condition of Dey, Edelsbrunner, Guha and Nekhayev, *Topology Preserving
    /// Edge Contraction* (1999): the ends have nothing in common but the triangles on the edge.
    #[inline(always)]
    pub fn gather(&mut self, surface: &Surface, ends @ [first, second]: [u32; 2]) -> bool {
        let (first_fan, second_fan) = (surface.fan(first), surface.fan(second));
        let room = first_fan.len() + second_fan.len();
        if self.kept.len() < room {
            self.kept.resize(room, Wedge::default());
            self.lost.resize(room, Wedge::default());
        }
        if self.stamp >= u32::MAX - 3 {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let (beside, opposite) = (self.stamp, self.stamp + 1);
        let (kept, lost, marks) =
            (&mut self.kept[..room], &mut self.lost[..room], &mut self.marks[..]);
        // Slot 0 stands for the corners of removed triangles.
        let slot = |vertex: u32| vertex.wrapping_add(1) as usize;

        // Written always and counted if wanted, since branches here cannot be predicted.
        let (mut kept_count, mut lost_count) = (0, 0);
        for wedge in first_fan {
            let is_lost = (wedge.next == second) | (wedge.previous == second);
            (kept[kept_count], lost[lost_count]) = (wedge, wedge);
            kept_count += usize::from(!is_lost & (wedge.next != REMOVED));
            lost_count += usize::from(is_lost);
            (marks[slot(wedge.next)], marks[slot(wedge.previous)]) = (beside, beside);
        }
        for wedge in &lost[..lost_count] {
            marks[slot(wedge.next ^ wedge.previous ^ second)] = opposite;
        }
        marks[slot(REMOVED)] = 0;
        let marks = |w: &Wedge| [marks[slot(w.next)], marks[slot(w.previous)]];
        let (cut, mut pinches, mut spans_opposites) = (kept_count, false, false);
        for wedge in second_fan {
            kept[kept_count] = wedge;
            kept_count += usize::from(
                (wedge.next != first) & (wedge.previous != first) & (wedge.next != REMOVED),
            );
            let [next, previous] = marks(&wedge);
            pinches |= (next == beside) | (previous == beside);
            spans_opposites |= (next == opposite) & (previous == opposite);
        }
        (self.ends, self.cuts, self.lost_count) = (ends, [cut, kept_count], lost_count);

        let folds = spans_opposites && kept[..cut].iter().any(|w| marks(w) == [opposite; 2]);
        let joins_borders = ends.iter().all(|&v| surface.kinds[v as usize] >= Kind::Border);
        !(pinches || folds || kept_count == 0 || (joins_borders && lost_count == 2))
    }

    /// Whether, with both ends at `offset` from the first, no triangle turns over and none gets
    /// worse and ends below `least_quality`. Quality is 1 if equilateral, 0 for a line.
    #[inline(always)]
    pub fn keeps_shape(&mut self, surface: &Surface, offset: Offset, least_quality: f32) -> bool {
        let vertices = &surface.vertices[..];
        let origin = vertices[self.ends[0] as usize].position;
        let span: [f32; 3] = surface.span(self.ends[0], self.ends[1]).into();
        let relative = |x: f64, axis: usize| ((x - origin[axis]) * surface.inverse_unit) as f32;
        for (batch, wedges) in self.kept[..self.cuts[1]].chunks(LANES).enumerate() {
            for (lane, wedge) in wedges.iter().enumerate() {
                let [p, q] = [wedge.next, wedge.previous].map(|v| &vertices[v as usize].position);
                set_lane(&mut self.lanes, lane, [p.x, p.y, p.z, q.x, q.y, q.z]);
            }
            let mut corners = [[0.0; LANES]; 6];
            for (row, (narrow, wide)) in corners.iter_mut().zip(&self.lanes).enumerate() {
                narrow.iter_mut().zip(wide).for_each(|(offset, &x)| *offset = relative(x, row % 3));
            }
            let cut = self.cuts[0].saturating_sub(batch * LANES) as u32;
            let mut spoiled = 0;
            for lane in 0..LANES as u32 {
                let [px, py, pz, qx, qy, qz] = in_lane(&corners, lane as usize);
                let (p, q) = ([px, py, pz], [qx, qy, qz]);
                let side = if lane < cut { 0.0 } else { 1.0 };
                let old = Shape::new(p, q, [span[0] * side, span[1] * side, span[2] * side]);
                let new = Shape::new(p, q, offset.into());
                let is_upright = dot(new.normal, old.normal) > LEAST_COSINE * new.area * old.area;
                let is_sound = (new.area >= least_quality * new.full_area)
                    | (new.area * old.full_area >= old.area * new.full_area);
                let is_fine = (is_upright & is_sound) | (old.area <= DEGENERATE * old.full_area);
                spoiled |= u32::from(!is_fine & (lane < wedges.len() as u32));
            }
            if spoiled != 0 {
                return false;
            }
        }
        offset.sum().is_finite()
    }

    /// Prepares for a collapse that breaks the link condition: triangles that would coincide are
    /// lost too, and the whole ring counts as a junction. False if no triangle would be left.
    pub fn allow_new_topology(&mut self, surface: &mut Surface) -> bool {
        let kept = &mut self.kept[..self.cuts[1]];
        if kept.is_empty() && self.lost_count == surface.remaining {
            return false;
        }
        let far_edge = |w: &Wedge| (w.next.min(w.previous), w.next.max(w.previous));
        kept.sort_by_key(far_edge);
        for wedge in kept.iter().chain(&self.lost[..self.lost_count]) {
            surface.kinds[wedge.next as usize] = Kind::Junction;
            surface.kinds[wedge.previous as usize] = Kind::Junction;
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
        self.lost[..self.lost_count].iter().for_each(|wedge| surface.remove(wedge));
        surface.set_fan(self.ends[0], &self.kept[..self.cuts[1]]);
    }
}

#[inline(always)]
fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A triangle in plain arrays, so that a loop over many vectorises. All fields are doubled.
struct Shape {
    normal: [f32; 3],
    area: f32,
    /// Of the equilateral triangle with the same sum of squared sides.
    full_area: f32,
}

impl Shape {
    #[inline(always)]
    fn new(p: [f32; 3], q: [f32; 3], apex: [f32; 3]) -> Self {
        let p = [p[0] - apex[0], p[1] - apex[1], p[2] - apex[2]];
        let q = [q[0] - apex[0], q[1] - apex[1], q[2] - apex[2]];
        let normal =
            [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]];
        let full_area = (dot(p, p) + dot(q, q) - dot(p, q)) * 3.0_f32.sqrt().recip();
        Self { normal, area: dot(normal, normal).sqrt(), full_area }
    }
}
