//! Feature curves: the ridges, valleys and borders of a mesh, and the corners where they meet.

use shapeprint_mesh::{DisjointSets, Edges, Groups, Mesh, Vector};

/// The cosine of the least angle between two faces that makes a crease, 20°.
const SHARP: f64 = 0.94;
/// The cosine of the largest bend in a straight line, 3°.
const STRAIGHT: f64 = 0.9986;

/// One edge of a feature curve.
#[derive(Clone, Copy, Default)]
pub(crate) struct Crease {
    pub middle: Vector,
    /// From one end to the other.
    pub along: Vector,
    /// The mean of the two faces' normals, of unit length or zero.
    pub normal: Vector,
    /// The angle between those normals in right angles: negative in a valley, and 2 on a border.
    pub fold: f64,
    /// The length of the straight line of creases that it is part of.
    pub run: f64,
}

/// A vertex at which creases meet in anything but a straight line.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    pub position: Vector,
    pub normal: Vector,
    /// The share of valleys among the creases.
    pub hollowness: f64,
    pub creases: usize,
}

/// `mesh` is welded and wound outward.
pub(super) fn creases(mesh: &Mesh) -> (Vec<Crease>, Vec<Corner>) {
    let edges = Edges::new(mesh);
    let (mut creases, ends): (Vec<Crease>, Vec<[u32; 2]>) = (edges.ends().iter().enumerate())
        .filter_map(|(edge, &ends)| Some((crease(mesh, ends, edges.sides(edge))?, ends)))
        .unzip();
    let incidences = ends.iter().zip(0_u32..).flat_map(|(ends, c)| ends.map(|vertex| (vertex, c)));
    let at_vertex = Groups::new(mesh.positions().len(), incidences);

    let mut lines = DisjointSets::new(creases.len());
    let mut corners = Vec::new();
    for (vertex, position) in mesh.positions().iter().enumerate() {
        let numbers = at_vertex.of(vertex);
        let meeting = || numbers.iter().map(|&c| &creases[c as usize]);
        if let [a, b] = *numbers
            && let [u, v] = [a, b].map(|c| creases[c as usize].along.normalize())
            && u.dot(&v).abs() > STRAIGHT
        {
            lines.join(a, b);
        } else if numbers.len() >= 2 {
            let valleys = meeting().filter(|crease| crease.fold < 0.0).count();
            corners.push(Corner {
                position: position.coords,
                normal: unit(meeting().map(|crease| crease.normal).sum()),
                hollowness: valleys as f64 / numbers.len() as f64,
                creases: numbers.len(),
            });
        }
    }
    let roots = lines.into_roots();
    let mut runs = vec![0.0; creases.len()];
    for (crease, &root) in creases.iter().zip(&roots) {
        runs[root as usize] += crease.along.norm();
    }
    for (crease, &root) in creases.iter_mut().zip(&roots) {
        crease.run = runs[root as usize];
    }
    (creases, corners)
}

fn crease(mesh: &Mesh, ends: [u32; 2], sides: &[u32]) -> Option<Crease> {
    let [from, to] = ends.map(|vertex| mesh.positions()[vertex as usize].coords);
    let triangle = |side: u32| &mesh.triangles()[side as usize / 3];
    let normal = |side: u32| mesh.area_vector(triangle(side)).try_normalize(0.0);
    let (normal, fold) = match *sides {
        [side] => (normal(side)?, 2.0),
        [first, second] => {
            let (a, b) = (normal(first)?, normal(second)?);
            if a.dot(&b) > SHARP {
                return None;
            }
            let apex = mesh.corners(triangle(second))[(second as usize + 2) % 3].coords;
            let angle = a.dot(&b).max(-1.0).acos() / std::f64::consts::FRAC_PI_2;
            (unit(a + b), angle.copysign((from - apex).dot(&a)))
        }
        _ => return None,
    };
    (from != to).then(|| Crease {
        middle: from.lerp(&to, 0.5),
        along: to - from,
        normal,
        fold,
        run: 0.0,
    })
}

fn unit(vector: Vector) -> Vector {
    vector.try_normalize(1e-6).unwrap_or_default()
}
